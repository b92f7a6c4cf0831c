import StetKit
import TestSupport
import Testing

/// An editor that is stopped always has a next step that works.
struct SecondThoughtTests {
  @Test func aContextStopsOnceForOthersChangesAndThenSaves() throws {
    let shop = try Shop()
    var editor = try shop.context.editor(for: Shop.bolt)
    editor.reserved = 1
    for stock in [11, 12] {
      try shop.bench.application("UPDATE part SET in_stock = \(stock) WHERE id = 1")
      #expect(
        refusal { try shop.context.apply(editor) }.contains("inStock 10 → \(stock); save again"))
    }
    try shop.context.apply(editor)
    #expect(try shop.bench.rows("SELECT in_stock, reserved FROM part WHERE id = 1") == ["12|1"])
  }

  @Test func twoEditorsOfOneFieldAreListedAndResolved() throws {
    let shop = try Shop()
    let sandbox = try shop.context.sandbox()
    var (first, second) = (try sandbox.editor(for: Shop.bolt), try sandbox.editor(for: Shop.bolt))
    (first.name, first.inStock) = ("first", 11)
    (second.name, second.inStock, second.reserved) = ("second", 12, 2)
    try sandbox.apply(first)
    for _ in 0..<2 { #expect(try conflicts { try sandbox.apply(second) } == ["name", "inStock"]) }
    let listed = try sandbox.conflicts()
    try #require(listed.map(\.mine) == ["second", "12"])
    try sandbox.resolve(.theirs, for: listed[0])
    try sandbox.resolve(.mine, for: listed[1])
    #expect(try sandbox.conflicts() == [] && sandbox.done() != nil)
    #expect(
      try shop.bench.rows("SELECT name, in_stock, reserved FROM part WHERE id = 1") == [
        "first|12|2"
      ])
  }

  @Test(arguments: [EditConflict.Side.mine, .theirs])
  func soIsAnEditorOfARecordThatTheSandboxHasDeleted(side: EditConflict.Side) throws {
    let shop = try Shop()
    let sandbox = try shop.context.sandbox()
    var editor = try sandbox.editor(for: Shop.bolt)
    editor.inStock = 11
    try sandbox.delete(Shop.bolt)
    #expect(try conflicts { try sandbox.apply(editor) } == ["deleted"])
    try sandbox.resolve(side)
    try sandbox.done()
    #expect(try shop.savedBolt() == (side == .mine ? ["bolt|11"] : []))
  }

  @Test func theOrderOfASetIsNoChange() throws {
    struct Options: Codable {
      enum Rule: Codable {
        case none
        case only(Set<Int>)
      }
      var words: Set<String>
      var rules: [String: Rule]
    }
    struct Profile: Model {
      static let table: String = "profile"
      var id: Key<Profile>?
      var options: Options?
    }
    let context = try Context(schema: "CREATE TABLE profile(id INTEGER PRIMARY KEY, options TEXT)")
    let options = Options(
      words: Set("the quick brown fox".split(separator: " ").map(String.init)),
      rules: ["a": .none, "b": .only(Set(1...9))])
    for _ in 0..<20 {
      let key = try context.add(Profile(options: options))
      var editor = Editor(try #require(try context.fetch(key)))
      editor.options = options
      #expect(!editor.hasChanges)
      editor.options?.words.insert("dog")
      try context.apply(editor)
      try context.delete(try #require(try context.fetch(key)))
    }
    #expect(try context.count(Profile.self) == 0)
  }
}
