// The flow of an app, with no screen: a live list, edit sheets, and undo. Run it: swift run LibraryExample
import Foundation
import StetKit

struct Book: Model {
  static let table: String = "book"
  static let rules: [Rule<Book>] = [Rule(\.title, "must not be empty") { !$0.isEmpty }]

  var id: Key<Book>?
  var title: String
  var shelf: String
}

// A new version of the app adds to the end of this list.
let migrations: [String] = [
  "CREATE TABLE book(id INTEGER PRIMARY KEY, title TEXT NOT NULL, shelf TEXT NOT NULL UNIQUE)"
]
let folder: URL = URL.temporaryDirectory.appending(path: UUID().uuidString)
try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
defer { try? FileManager.default.removeItem(at: folder) }
let context: Context = try Context(path: folder.path + "/books.db", migrations: migrations)

// The main screen. In SwiftUI: List(books.models) { … }. Nothing here ever reloads it.
let books: LiveList<Book> = try context.live(Book.self, orderBy: \.title)
@MainActor func show(_ step: String) {
  print("\(step):", books.models.map { "\($0.title) (\($0.shelf))" }.joined(separator: ", "))
}

let emma: Key<Book> = try context.add(Book(title: "Emma", shelf: "A1"))
try context.add(Book(title: "Middlemarch", shelf: "A2"))
show("Added")

// A sheet that is cancelled. Dropping it is the whole rollback.
var sheet: Sheet<Book>? = try context.sheet(for: emma)
if let sheet {
  sheet.value.title = ""
  print("Done is enabled:", sheet.canSave, sheet.violations.map(\.message))
}
sheet = nil
show("Cancelled")

// A sheet whose save fails, because another program takes its shelf meanwhile. It keeps all that was typed.
sheet = try context.sheet(for: emma)
if let sheet {
  sheet.value.title = "Emma, annotated"
  sheet.value.shelf = "B7"
  try Context(path: folder.path + "/books.db").add(Book(title: "Persuasion", shelf: "B7"))
  do { try sheet.done() } catch { print(error) }
  sheet.value.shelf = "B8"
  try sheet.done(note: "annotated")
}
sheet = nil
show("Saved")

// Undo takes back this context's own save, and leaves the other program's.
try context.undo()
show("Undone")
