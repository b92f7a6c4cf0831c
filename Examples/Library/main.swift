// An edit sheet with no screen: a list, an editor, Cancel, and Done. Run it: swift run LibraryExample
import StetKit

struct Book: Model {
  static let table: String = "book"
  static let rules: [Rule<Book>] = [Rule(\.title, "must not be empty") { !$0.isEmpty }]

  var id: Key<Book>?
  var title: String
  var shelf: String
}

/// What a view would hold while it is shown. Dismissing it is the whole rollback.
struct EditSheet {
  private let sandbox: Sandbox
  /// In SwiftUI: `TextField("Title", text: $sheet.editor.title)`.
  var editor: Editor<Book>
  private(set) var problem: String?

  init(editing key: Key<Book>, in context: Context) throws {
    sandbox = try context.sandbox()
    editor = try sandbox.editor(for: key)
  }

  /// Returns whether to dismiss the sheet.
  mutating func done() -> Bool {
    do {
      try sandbox.apply(editor)
      try sandbox.done(note: "edit \(editor.baseline.title)")
      return true
    } catch {
      problem = "\(error)"
      return false
    }
  }
}

func list(in context: Context) throws {
  let books = try context.fetch(Book.self, orderBy: "\(\Book.title)")
  print(books.map { "\($0.title) (\($0.shelf))" }.joined(separator: ", "))
}

// Context(path:) opens a file in the same way.
let context: Context = try Context(
  schema: """
    CREATE TABLE book(id INTEGER PRIMARY KEY, title TEXT NOT NULL, shelf TEXT NOT NULL UNIQUE);
    INSERT INTO book VALUES (1, 'Emma', 'A1'), (2, 'Middlemarch', 'A2');
    """)
let emma: Key<Book> = Key(1)
try list(in: context)

// Cancel.
do {
  var sheet = try EditSheet(editing: emma, in: context)
  sheet.editor.title = ""
  print("Done is enabled:", sheet.editor.canSave, sheet.editor.violations.map(\.message))
}
try list(in: context)

// Done. The first save fails, and the sheet stays open with all that was typed.
var sheet: EditSheet = try EditSheet(editing: emma, in: context)
sheet.editor.title = "Emma, annotated"
sheet.editor.shelf = "A2"
if !sheet.done() { print(sheet.problem ?? "") }
sheet.editor.shelf = "B7"
if sheet.done() { try list(in: context) }
