import Foundation
import StetKit
import TestSupport
import Testing

/// The Swift in the README and on the Library page stands here too, where it is compiled and run. Only the
/// SwiftUI view cannot be.
struct ManualTests {
  @Test(arguments: ["README.md", "Sources/stet/Stet.docc/Library.md"])
  func everyExampleStandsInThisFile(page: String) throws {
    func bare(_ code: String) -> String { code.filter { !$0.isWhitespace } }
    let own = try String(contentsOfFile: #filePath, encoding: .utf8)
      .replacing("path: bench.path", with: #"path: "app.db""#)
    let text = try String(contentsOfFile: "\(Project.root)/\(page)", encoding: .utf8)
    let blocks = text.components(separatedBy: "```swift\n").dropFirst()
      .map { $0.components(separatedBy: "```")[0] }
      .filter { !$0.contains("import SwiftUI") }
    #expect(!blocks.isEmpty && blocks.filter { !bare(own).contains(bare($0)) } == [])
  }

  @Test func theReadmeRenamesAPerson() throws {
    let bench = try Workbench(
      "CREATE TABLE person(id INTEGER PRIMARY KEY, name); INSERT INTO person VALUES (2, 'Edna')")
    struct Person: Model {
      static let table = "person"
      var id: Key<Person>?
      var name: String
    }

    let context = try Context(path: bench.path)
    let people = try context.live(Person.self, orderBy: \.name)  // observable, for a List
    let sheet = try context.sheet(for: Key<Person>(2))  // for .sheet(item:); drop it to cancel
    sheet.value.name = "Edna Regina Lewis"
    try sheet.done()  // people updates itself; a conflict throws, and the work is kept
    #expect(people.models.map(\.name) == ["Edna Regina Lewis"])
    #expect(try bench.rows("SELECT name FROM person") == ["Edna Regina Lewis"])
  }

  @Test func theLibraryPageAppliesAnEditorAndDeclaresAUnit() throws {
    let context = try Context(
      schema: """
        CREATE TABLE recipe(id INTEGER PRIMARY KEY, tags);
        INSERT INTO recipe VALUES (1, '[]'); CREATE TABLE visit(at INTEGER)
        """)
    struct Recipe: Model {
      static let table = "recipe"
      var tags: [String]
    }
    let soup = Key<Recipe>(1)

    let sandbox = try context.sandbox()
    var editor = try sandbox.editor(for: soup)
    editor.tags.append("winter")
    try sandbox.apply(editor)
    try sandbox.done(note: "a new tag")
    #expect(try context.fetch(soup)?.tags == ["winter"])

    struct Visit: Model {
      static let table = "visit"
      static var forms: [PartialKeyPath<Visit>: ColumnForm] { [\.at: .unixMilliseconds] }

      var at: Date
    }
    try context.add(Visit(at: Date(timeIntervalSince1970: 2)))
    #expect(try context.count(Visit.self, where: "at = 2000") == 1)
  }

  @Test func theLibraryPageListsEditsAndLinks() throws {
    let folder = try TemporaryFolder()
    let path = folder.path("kitchen.db")
    struct Recipe: Model {
      static let table = "recipe"
      static let rules = [Rule(\Recipe.title, "must not be empty") { !$0.isEmpty }]

      var id: Key<Recipe>?
      var title: String
      var tags: [String]
    }

    let context = try Context(
      path: path,
      migrations: [
        "CREATE TABLE recipe(id INTEGER PRIMARY KEY, title TEXT NOT NULL)",
        "ALTER TABLE recipe ADD COLUMN tags TEXT NOT NULL DEFAULT '[]'",
      ])
    let recipes = try context.live(Recipe.self, orderBy: \.title)
    let soup = try context.add(Recipe(title: "Soup", tags: []))

    let sheet = try context.sheet(for: soup)
    sheet.value.tags.append("winter")
    try sheet.done()  // recipes.models has the new tag
    #expect(recipes.models.map(\.tags) == [["winter"]])
  }

  @Test func theExampleGoesThroughAnAppsWholeFlow() throws {
    #expect(
      try StetProcess.run(program: Project.executable("LibraryExample")).output == """
        Added: Emma (A1), Middlemarch (A2)
        Done is enabled: false ["must not be empty"]
        Cancelled: Emma (A1), Middlemarch (A2)
        not saved: book 1, shelf: shelf must be unique, and book 3 has the same; correct that, or cancel
        Saved: Emma, annotated (B8), Middlemarch (A2), Persuasion (B7)
        Undone: Emma (A1), Middlemarch (A2), Persuasion (B7)

        """)
  }
}
