import Foundation
import StetKit
import TestSupport
import Testing

struct ModelTests {
  @Test func textKeysAreFoundByTheirSpellingAndCanChange() throws {
    struct Country: Model, Equatable {
      static let table: String = "country"
      var code: String
      var name: String
    }
    let shop = try Shop(
      """
      CREATE TABLE country(code TEXT PRIMARY KEY, name TEXT) WITHOUT ROWID;
      INSERT INTO country VALUES ('007', 'Bond'), ('7', 'Seven')
      """)
    let sandbox = try shop.context.sandbox()
    #expect(try sandbox.add(Country(code: "new1", name: "New")) == Key("new1"))
    var editor = try sandbox.editor(for: Key<Country>("007"))
    for code in ["008", "009"] {
      editor.code = code
      try sandbox.apply(editor)
    }
    try sandbox.done()
    #expect(try shop.bench.rows("SELECT * FROM country") == ["009|Bond", "7|Seven", "new1|New"])
  }

  @Test(arguments: [
    "x'0F8FAD5BD9CB469FA16570867728950E'", "x'5BAD8F0FCBD99F46A16570867728950E'",
    "'0f8fad5b-d9cb-469f-a165-70867728950e'", "'0f8fad5bd9cb469fa16570867728950e'",
  ])
  func aUUIDKeyIsTheSameHoweverItIsStored(stored: String) throws {
    struct Node: Model {
      static let table: String = "node"
      var id: Key<Node>
      var parent: Key<Node>?
    }
    let shop = try Shop(
      """
      CREATE TABLE node(id PRIMARY KEY, parent REFERENCES node);
      INSERT INTO node VALUES (\(stored), NULL)
      """)
    let key = Key<Node>(try #require(UUID(uuidString: "0F8FAD5B-D9CB-469F-A165-70867728950E")))
    #expect(try shop.context.fetch(key)?.id == key)
    let child = try shop.context.add(Node(id: Key(UUID()), parent: key))
    #expect(try shop.bench.rows("SELECT count(*) FROM node WHERE parent = \(stored)") == ["1"])
    #expect(try shop.context.fetch(Node.self, where: "parent = \(key)").map(\.id) == [child])
  }

  @Test func aCompositeKeyMayHoldAnUnsavedOne() throws {
    struct Label: Model {
      static let table: String = "label"
      var id: Key<Label>?
      var part: Key<Part>
      var language: String
      var text: String
    }
    let shop = try Shop(
      Shop.schema + """
        ; CREATE TABLE label(text, language TEXT, part INTEGER REFERENCES part,
          PRIMARY KEY (part, language))
        """)
    let sandbox = try shop.context.sandbox()
    let cog = try sandbox.add(Part(name: "cog"))
    let key = try sandbox.add(Label(part: cog, language: "de", text: "Rad"))
    #expect(try key == Key(cog, "de") && key.isUnsaved && sandbox.fetch(key)?.id == key)
    try sandbox.edit(key) { $0.text = "Zahnrad" }
    let saved = try #require(try sandbox.done()?.key(for: key))
    #expect(try saved == Key(3, "de") && shop.context.fetch(saved)?.text == "Zahnrad")
    #expect(try shop.context.count(Label.self, where: "\(\Label.id) = \(saved)") == 1)
    #expect(try shop.context.count(Label.self, where: "\(\Label.id) IN \([saved, saved])") == 1)
    #expect(try shop.context.count(Label.self, where: "\(\Label.id) IN \([Key<Label>]())") == 0)
    #expect(refusal { try shop.context.fetch(Key<Label>(3)) }.contains("needs 2"))
    let torn = Label(id: Key(1, "fr"), part: Key(2), language: "fr", text: "")
    #expect(refusal { try shop.context.add(torn) }.contains("make them agree"))
  }

  @Test func withoutAPrimaryKeyAnyChangeIsAConflict() throws {
    struct Line: Model {
      static let table: String = "line"
      var id: Key<Line>?
      var text: String
    }
    let shop = try Shop("CREATE TABLE line(text, level); INSERT INTO line VALUES ('a', 1)")
    let key = try shop.context.add(Line(text: "a"))
    try shop.context.save(key) { $0.text = "b" }
    #expect(try shop.bench.rows("SELECT rowid, text FROM line") == ["1|a", "2|b"])
    var editor = try shop.context.editor(for: key)
    editor.text = "c"
    try shop.bench.application("UPDATE line SET level = 9")
    let sandbox = try shop.context.sandbox()
    try sandbox.apply(editor)
    #expect(try conflicts { try sandbox.done() } == ["changed"])
  }

  @Test func codingKeysNameColumnsAndPropertiesNameEverythingElse() throws {
    struct Swapped: Model {
      enum CodingKeys: String, CodingKey {
        case number = "id"
        case title = "name"
        case name = "memo"
      }

      static let table: String = "part"
      var number: Int?
      var name: String?
      var title: String
      var isSelected: Bool = false
    }
    let shop = try Shop()
    let found = try shop.context.fetch(Swapped.self, where: "\(\Swapped.name) = \("keep")")
    #expect(found.map(\.title) == ["bolt"])
    let sandbox = try shop.context.sandbox()
    var editor = Editor(found[0])
    (editor.title, editor.isSelected) = ("nut", true)
    try sandbox.apply(editor)
    #expect(try sandbox.violations().map(\.field) == ["title"])
    #expect(try sandbox.fetch(sandbox.add(Swapped(title: "cog")))?.number == nil)
    let unstored: SQL = "\(\Swapped.isSelected)"
    #expect(refusal { try sandbox.count(Swapped.self, where: unstored) }.contains("not a stored"))
  }

  @Test func aModelThatDecodesItselfGetsEveryColumnThatItAsksFor() throws {
    struct Stock: Decodable {
      var inStock: Int?
    }
    struct Flat: Model {
      enum CodingKeys: CodingKey {
        case name
      }

      static let table: String = "part"
      var name: String
      var stock: Int?

      init(from decoder: any Decoder) throws {
        name = try decoder.container(keyedBy: CodingKeys.self).decode(String.self, forKey: .name)
        stock = name == "nut" ? try? Stock(from: decoder).inStock : nil
      }
    }
    let shop = try Shop()
    #expect(try shop.context.fetch(Flat.self).map(\.stock) == [nil, 20])
  }

  @Test func theDatabaseFillsInWhatAModelCannotGive() throws {
    struct Box: Model {
      static let table: String = "box"
      var id: Key<Box>?
      var side: Int
      var area: Int = 0
      var colour: String?
      var label: String?
    }
    let shop = try Shop(
      """
      CREATE TABLE box(code TEXT PRIMARY KEY DEFAULT 'B1', side INTEGER, area AS (side * side),
        colour TEXT NOT NULL DEFAULT 'red', label TEXT DEFAULT 'none', shelf DEFAULT 4)
      """)
    let key = try shop.context.add(Box(side: 3))
    #expect(try key == Key("B1") && shop.bench.rows("SELECT * FROM box") == ["B1|3|9|red|NULL|4"])
    try shop.context.save(key) { $0.side = 4 }
    #expect(try shop.context.fetch(key)?.area == 16)
    #expect(refusal { try shop.context.save(key) { $0.area = 1 } }.hasPrefix("cannot store area"))
  }

  @Test func aModelThatDoesNotFitItsTableIsRefused() throws {
    struct Misspelt: Model {
      static let table: String = "part"
      var reservd: Int?
    }
    struct Misdirected: Model {
      static let table: String = "part"
      var maker: Key<Part>?
    }
    struct Homeless: Model {
      static let table: String = "parts"
    }
    struct Twice: Model {
      static let table: String = "odd"
      var ab: Int
    }
    struct NoKey: Model {
      static let table: String = "odd"
      var id: Key<NoKey>
    }
    struct Listed: Model {
      static let table: String = "part"
      init() {}
      init(from decoder: any Decoder) throws { _ = try decoder.unkeyedContainer() }
      func encode(to encoder: any Encoder) throws { try [1].encode(to: encoder) }
    }
    let shop = try Shop(Shop.schema + "; CREATE TABLE odd AS SELECT 1 AS a_b, 2 AS _ab, 3 AS id")
    let context = shop.context
    let missing = StetError.noSuchColumn(table: "part", field: "reservd", nearest: "reserved")
    #expect(throws: missing) { try context.fetch(Misspelt.self) }
    #expect(throws: missing) { try context.add(Misspelt()) }
    #expect(throws: StetError.noSuchTable(name: "parts", nearest: "part")) {
      try context.count(Homeless.self)
    }
    #expect(refusal { try context.fetch(Misdirected.self) }.contains("does not hold keys of part"))
    #expect(refusal { try context.fetch(Twice.self) }.contains("could be a_b or _ab"))
    #expect(refusal { try context.fetch(NoKey.self) }.contains("is not its key"))
    #expect(refusal { try context.fetch(Listed.self) }.contains("named properties"))
    #expect(refusal { try context.add(Listed()) }.contains("named properties"))
  }

  @Test func aViewShowsPendingRecordsAndTakesNone() throws {
    struct Total: Model, Equatable {
      static let table: String = "total"
      var stock: Int
    }
    let shop = try Shop(Shop.schema + "; CREATE VIEW total AS SELECT sum(in_stock) stock FROM part")
    let sandbox = try shop.context.sandbox()
    try sandbox.add(Part(name: "cog", inStock: 5))
    #expect(try sandbox.fetch(Total.self) == [Total(stock: 35)])
    #expect(refusal { try sandbox.add(Total(stock: 1)) }.contains("view"))
    #expect(refusal { try sandbox.fetch(Key<Total>(1)) }.contains("has no key"))
  }

  @Test func theRulesFileHoldsForProgramsAsForTheShell() throws {
    struct Visit: Model {
      static let table: String = "a visit"
      var at: Date
      var guest: Int
    }
    let bench = try Workbench(
      #"CREATE TABLE guest(id INTEGER PRIMARY KEY); CREATE TABLE "a visit"(at INTEGER, guest)"#)
    let rules = try bench.accept(
      #"declare "a visit".at as apple-seconds"#, #"declare "a visit".guest references guest"#,
      #"declare "a visit" check guest <> 13"#, "declare")
    try bench.folder.write(Workbench.name + "-rules", "# Ours\r\n\n" + rules)
    let sandbox = try Context(path: bench.path).sandbox()
    try sandbox.add(Visit(at: Date(timeIntervalSinceReferenceDate: 5), guest: 13))
    #expect(try sandbox.count(Visit.self, where: "at = 5") == 1 && sandbox.violations().count == 2)
    for line in ["delete guest 1", "declare guest.id as sound", "declare ghost check 1"] {
      try bench.folder.write(Workbench.name + "-rules", "\n" + line)
      #expect(refusal { try Context(path: bench.path) }.contains("line 2"))
    }
    try bench.folder.write(
      Workbench.name + "-rules", "# Ours\r" + rules.replacing("\n", with: "\r"))
    #expect(refusal { try Context(path: bench.path) }.contains("carriage returns"))
  }
}
