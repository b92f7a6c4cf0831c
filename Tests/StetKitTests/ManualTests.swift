import Foundation
import StetKit
import TestSupport
import Testing

/// The Swift in the README and on the Library page stands here too, where it is compiled and run.
struct ManualTests {
  @Test(arguments: ["README.md", "Sources/stet/Stet.docc/Library.md"])
  func everyExampleStandsInThisFile(page: String) throws {
    func bare(_ code: String) -> String { code.filter { !$0.isWhitespace } }
    let own = try String(contentsOfFile: #filePath, encoding: .utf8)
      .replacing("path: bench.path", with: #"path: "app.db""#)
    let text = try String(contentsOfFile: "\(Project.root)/\(page)", encoding: .utf8)
    let blocks = text.components(separatedBy: "```swift\n").dropFirst()
      .map { $0.components(separatedBy: "```")[0] }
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

    let sandbox = try Context(path: bench.path).sandbox()  // drop it to cancel
    var editor = try sandbox.editor(for: Key<Person>(2))  // a pure value, for a form to bind to
    editor.name = "Edna Regina Lewis"
    try sandbox.apply(editor)  // stages only the name
    try sandbox.done(note: "full name")  // a conflict or a broken rule throws, and the work is kept
    #expect(try bench.rows("SELECT name FROM person") == ["Edna Regina Lewis"])
  }

  @Test func theLibraryPageAddsARecipeAndDeclaresAUnit() throws {
    let context = try Context(
      schema: """
        CREATE TABLE recipe(id INTEGER PRIMARY KEY, title, prep_time_minutes, tags);
        INSERT INTO recipe VALUES (1, 'Toast', 5, '[]'); CREATE TABLE visit(at INTEGER)
        """)
    struct Recipe: Model {
      static let table = "recipe"
      static let rules = [Rule(\Recipe.title, "must not be empty") { !$0.isEmpty }]

      var id: Key<Recipe>?
      var title: String
      var prepTimeMinutes: Int?
      var tags: [String]
    }

    let sandbox = try context.sandbox()
    let soup = try sandbox.add(Recipe(title: "Soup", tags: []))
    var editor = try sandbox.editor(for: soup)
    editor.tags.append("winter")
    try sandbox.apply(editor)
    let saved = try sandbox.done(note: "a new soup")?.key(for: soup)
    let quick = try context.fetch(Recipe.self, where: "\(\Recipe.prepTimeMinutes) < \(30)")
    #expect(try saved.flatMap(context.fetch)?.tags == ["winter"] && quick.map(\.title) == ["Toast"])

    struct Visit: Model {
      static let table = "visit"
      static var forms: [PartialKeyPath<Visit>: ColumnForm] { [\.at: .unixMilliseconds] }

      var at: Date
    }
    try context.add(Visit(at: Date(timeIntervalSince1970: 2)))
    #expect(try context.count(Visit.self, where: "at = 2000") == 1)
  }

  @Test func theExampleKeepsItsEditorAfterAFailedSave() throws {
    #expect(
      try StetProcess.run(program: Project.executable("LibraryExample")).output == """
        Emma (A1), Middlemarch (A2)
        Done is enabled: false ["must not be empty"]
        Emma (A1), Middlemarch (A2)
        not saved: book 1, shelf: shelf must be unique, and book 2 has the same; correct that, or cancel
        Emma, annotated (B7), Middlemarch (A2)

        """)
  }
}
