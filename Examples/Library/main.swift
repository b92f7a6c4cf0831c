// Edits a record through the library. Run it with: swift run LibraryExample
import StetDrafts
import StetStore

// Store(path:) opens a file in the same way.
let store: Store = try Store(
  schema: """
    CREATE TABLE person(id INTEGER PRIMARY KEY, name TEXT NOT NULL CHECK (trim(name) <> ''));
    INSERT INTO person VALUES (1, 'Ada Byron');
    """)
let people: Table = try store.table(named: "person")

try store.edit(people, key: [.integer(1)])

// A draft may be invalid for a while.
try store.set("name", to: Value(" "))
print("can save:", store.draft?.canSave == true)
for violation in store.draft?.violations ?? [] { print(violation.message) }

try store.set("name", to: Value("Ada Lovelace"))
print("can save:", store.draft?.canSave == true)

// If this throws, the sandbox stays open. cancel() would drop it.
if let report = try store.done(note: "married name") { print("saved:", report.tally) }

let name: Field = try people.requireField(named: "name")
for row in try store.rows(in: people) { print(row.record[name.column].string ?? "") }
