import StetKit
import TestSupport
import Testing

struct SandboxTests {
  private let shop: Shop
  private var context: Context { shop.context }

  init() throws {
    shop = try Shop()
  }

  @Test func aDroppedSandboxLeavesTheFileAsItWas() throws {
    let before = try shop.bench.folder.bytes(Workbench.name)
    do {
      let sandbox = try context.sandbox()
      try sandbox.delete(Key<Maker>(1))
      #expect(try sandbox.count(Part.self) == 0 && context.count(Part.self) == 2)
      #expect(try context.sandbox().count(Part.self) == 2)
    }
    #expect(try shop.bench.folder.bytes(Workbench.name) == before)
    #expect(try shop.bench.folder.names() == [Workbench.name])
  }

  @Test func changesAreReviewedByProperty() throws {
    let sandbox = try context.sandbox()
    try sandbox.edit(Shop.bolt) { ($0.inStock, $0.maker) = (3, Key(2)) }
    try sandbox.add(Maker(name: "Ace"))
    try sandbox.delete(Key<Maker>(1))
    let changes = try sandbox.changes()
    #expect(
      changes.map(\.description) == [
        "part 1: inStock 10 → 3, maker 1 → 2", "maker new1: inserted", "maker 1: deleted",
        "part 2: deleted",
      ])
    #expect(changes.map(\.isCascade) == [false, false, false, true])
    let counts = try #require(try sandbox.done()).counts
    #expect([counts.inserted, counts.updated, counts.deleted] == [1, 1, 2])
  }

  @Test func aClosedSandboxThrowsAndSoDoThoseInsideIt() throws {
    let closings: [(inout Sandbox?) throws -> Void] = [
      { $0?.cancel() }, { try $0?.done() }, { $0 = nil },
    ]
    for close in closings {
      var parent: Sandbox? = try context.sandbox()
      let child = try #require(parent).sandbox()
      try child.add(Maker(name: "Ace"))
      try close(&parent)
      for sandbox in [parent, child].compactMap(\.self) {
        #expect(!sandbox.isOpen && !sandbox.hasChanges && !sandbox.canSave)
        #expect(throws: StetError.closed) { try sandbox.fetch(Shop.bolt) }
        #expect(throws: StetError.closed) { try sandbox.add(Maker(name: "Ace")) }
        #expect(throws: StetError.closed) { try sandbox.sandbox() }
        #expect(throws: StetError.closed) { try sandbox.done() }
        sandbox.cancel()
      }
    }
    #expect(try context.count(Maker.self) == 2)
  }

  @Test func twoChildrenAddRecordsWithKeysOfTheirOwn() throws {
    let parent = try context.sandbox()
    let (left, right) = (try parent.sandbox(), try parent.sandbox())
    let (ace, best) = (try left.add(Maker(name: "Ace")), try right.add(Maker(name: "Best")))
    try left.add(Part(name: "a", maker: ace))
    #expect(try ace != best && right.fetch(ace) == nil && parent.fetch(ace) == nil)
    #expect(throws: StetError.unknownUnsavedKey(key: "new1")) {
      try right.add(Part(name: "b", maker: ace))
    }
    #expect(try left.done() == nil && right.fetch(ace)?.name == "Ace")
    try right.add(Part(name: "b", maker: best))
    try right.done()
    let save = try #require(try parent.done())
    #expect(save.key(for: ace) == Key(3) && save.key(for: best) == Key(4))
    #expect(try shop.bench.rows("SELECT name, maker FROM part WHERE id > 2") == ["a|3", "b|4"])
  }

  @Test func anUnsavedKeyMeansNothingInAnotherSandbox() throws {
    let (mine, other) = (try context.sandbox(), try context.sandbox())
    let ace = try mine.add(Maker(name: "Ace"))
    try other.add(Maker(name: "Best"))
    #expect(try ace.isUnsaved && other.fetch(ace) == nil && context.fetch(ace) == nil)
    let expected = StetError.unknownUnsavedKey(key: "new1")
    #expect(throws: expected) { try other.edit(Shop.bolt) { $0.maker = ace } }
    #expect(throws: expected) { try other.delete(ace) }
    #expect(throws: expected) { try other.count(Part.self, where: "maker = \(ace)") }
    #expect(try other.done()?.key(for: ace) == nil)
  }

  @Test func aChildMergesWithLaterChangesOfItsParent() throws {
    let parent = try context.sandbox()
    let child = try parent.sandbox()
    try child.edit(Shop.bolt) { ($0.name, $0.reserved) = ("screw", 1) }
    try parent.edit(Shop.bolt) { ($0.name, $0.inStock) = ("rivet", 5) }
    #expect(try child.fetch(Shop.bolt)?.inStock == 5 && parent.fetch(Shop.bolt)?.reserved == 0)
    #expect(try conflicts { try child.done() } == ["name"])
    try child.resolve(.theirs)
    try child.done()
    try parent.done()
    #expect(try shop.bench.rows("SELECT * FROM part WHERE id = 1") == ["1|rivet|5|1|1|keep"])
  }

  @Test func aChildsDeleteStopsIfItsParentHasAddedToTheCascade() throws {
    let parent = try context.sandbox()
    let child = try parent.sandbox()
    try child.delete(Key<Maker>(2))
    try parent.add(Part(name: "cog", maker: Key(2)))
    #expect(try conflicts { try child.done() } == ["cascadeGrew"])
  }

  @Test func aWaitingChildStillMeetsOtherWriters() throws {
    let parent = try context.sandbox()
    let child = try parent.sandbox()
    try child.edit(Shop.bolt) { $0.inStock = 1 }
    try shop.bench.application("UPDATE part SET in_stock = 2")
    #expect(try parent.fetch(Shop.bolt)?.inStock == 2)
    try child.done()
    #expect(try conflicts { try parent.done() } == ["inStock"])
  }

  @Test func aChangedSchemaStopsTheSaveUntilRefresh() throws {
    let parent = try context.sandbox()
    let (child, waiting) = (try parent.sandbox(), try parent.sandbox())
    try waiting.edit(Key<Part>(2)) { $0.inStock = 1 }
    try child.edit(Shop.bolt) { $0.inStock = 1 }
    try child.done()
    try shop.bench.application("ALTER TABLE part DROP COLUMN memo")
    #expect(refusal { try parent.done() }.contains("refresh"))
    try parent.refresh()
    #expect(refusal { try waiting.done() }.contains("has changed") && waiting.hasChanges)
    try parent.done()
    #expect(try shop.bench.rows("SELECT in_stock FROM part") == ["1", "20"])
  }

  @Test func aFailedSaveNamesEveryRuleAndKeepsTheWork() throws {
    let sandbox = try context.sandbox()
    try sandbox.add(Maker(name: ""))
    var editor = try sandbox.editor(for: Shop.bolt)
    (editor.name, editor.inStock) = ("nut", -1)
    try sandbox.apply(editor)
    let violations = try sandbox.violations()
    #expect(violations.map(\.field) == ["name", "", "inStock", "name"] && !sandbox.canSave)
    #expect(violations.map(\.key) == ["new1", "1", "1", "1"])
    #expect(throws: SaveError.violations(violations)) { try sandbox.done() }
    try sandbox.delete(Maker.self, where: "name = ''")
    (editor.name, editor.inStock) = ("bolt", 4)
    try sandbox.apply(editor)
    #expect(try sandbox.canSave && sandbox.done() != nil && shop.savedBolt() == ["bolt|4"])
  }

  @Test func rulesThatSpanRecordsWaitForTheOutermostSandbox() throws {
    let parent = try context.sandbox()
    let child = try parent.sandbox()
    let twin = try child.add(Part(name: "nut"))
    try child.done()
    #expect(refusal { try parent.done() }.contains("must be unique"))
    try parent.edit(twin) { $0.name = "washer" }
    #expect(try parent.done()?.key(for: twin) == Key(3))
  }

  @Test func theContextSavesAtOnceIntoTheShellsHistory() throws {
    #expect(try context.add(Maker(name: "Ace")) == Key(3))
    try context.delete(Key<Maker>(1))
    #expect(throws: SaveError.self) { try context.add(Maker(name: "")) }
    #expect(throws: StetError.notFound(table: "maker", key: "1")) {
      try context.delete(Key<Maker>(1))
    }
    #expect(try shop.bench.accept("log").contains("3 deleted"))
    try shop.bench.accept("revert 2", "done back")
    #expect(try context.count(Part.self) == 2 && context.log().map(\.reverts) == [nil, nil, 2])
    let sandbox = try context.sandbox()
    #expect(throws: StetError.noSuchSave(number: -1)) { try sandbox.revert(-1) }
    try sandbox.revert(1)
    try sandbox.done(note: "no Ace")
    #expect(try context.count(Maker.self) == 2 && context.log().last?.note == "no Ace")
  }

  @Test func whatStopsTheWriteItselfKeepsTheSandbox() throws {
    let hasty = try Context(path: shop.bench.path, options: Context.Options(timeout: 0))
    let sandbox = try hasty.sandbox()
    try sandbox.edit(Shop.bolt) { $0.inStock = 1 }
    let writer = try shop.bench.application("BEGIN IMMEDIATE")
    #expect(throws: SaveError.locked) { try sandbox.done() }
    try writer.execute("COMMIT")
    #expect(try sandbox.done()?.number == 1)

    let reader = try Context(path: shop.bench.path, options: Context.Options(isReadOnly: true))
    #expect(refusal { try reader.add(Maker(name: "Ace")) }.contains("read-only"))
    try writer.execute(
      "CREATE TRIGGER t BEFORE INSERT ON maker BEGIN SELECT RAISE(ABORT, 'no more'); END")
    #expect(refusal { try context.add(Maker(name: "Ace")) }.contains("no more"))
  }

  @Test func oddArgumentsAreErrors() throws {
    #expect(throws: StetError.self) { try Context(path: shop.bench.folder.path("none.db")) }
    #expect(throws: StetError.self) { try Context(creating: shop.bench.path, schema: "") }
    #expect(throws: StetError.self) { try Context(schema: "CREATE") }
    #expect(throws: StetError.self) { try Context(path: shop.bench.path + "\0x") }
    for timeout in [-1, .infinity, Double.nan] {
      let context = try Context(path: shop.bench.path, options: Context.Options(timeout: timeout))
      #expect(try context.fetch(Part.self, limit: .max).count == 2)
    }
    var nest = [try context.sandbox()]
    #expect(throws: StetError.self) {
      for depth in 0..<200 { nest.append(try nest[depth].sandbox()) }
    }
  }
}
