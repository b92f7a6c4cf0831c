import StetKit
import TestSupport
import Testing

struct StaleEditorTests {
  @Test func anEditorThatWasSavedCannotPutAValueBackUnnoticed() throws {
    let shop = try Shop()
    var editor = try shop.context.editor(for: Shop.bolt)
    editor.name = "screw"
    try shop.context.apply(editor)
    (editor.name, editor.inStock) = ("bolt", 3)
    let error = #expect(throws: StetError.self) { try shop.context.apply(editor) }
    #expect(error?.localizedDescription.hasSuffix("make a new editor") == true)
    #expect(try shop.savedBolt() == ["screw|10"])
  }
  private let shop: Shop
  private let sandbox: Sandbox

  init() throws {
    shop = try Shop()
    sandbox = try shop.context.sandbox()
  }

  private func editor(isFromModel: Bool = false) throws -> Editor<Part> {
    let editor = try shop.context.editor(for: Shop.bolt)
    return isFromModel ? Editor(editor.value) : editor
  }

  @Test(arguments: [false, true], [EditConflict.Side.mine, .theirs])
  func aFieldThatBothChangedIsAConflict(isFromModel: Bool, side: EditConflict.Side) throws {
    var editor = try editor(isFromModel: isFromModel)
    (editor.name, editor.inStock) = ("screw", 9)
    try shop.bench.application("UPDATE part SET in_stock = 7, reserved = 1")
    try sandbox.apply(editor)
    let conflict = try #require(try sandbox.conflicts().first)
    #expect([conflict.original, conflict.mine, conflict.theirs] == ["10", "9", "7"])
    #expect(try conflicts { try sandbox.done() } == ["inStock"] && !sandbox.canSave)
    try sandbox.resolve(side, for: conflict)
    try sandbox.apply(editor)
    try sandbox.done()
    #expect(try shop.savedBolt() == [side == .mine ? "screw|9" : "screw|7"])
  }

  @Test func aStrangerUnderAReusedKeyIsAConflictEvenWithMerges() throws {
    var options = Context.Options()
    options.merges = true
    let shop = try Shop(Shop.schema.replacing(" AUTOINCREMENT", with: ""), options: options)
    var editor = try shop.context.editor(for: Shop.bolt)
    editor.inStock = 3
    try shop.bench.application("REPLACE INTO part VALUES (1, 'rivet', 10, 0, 1, 'keep')")
    #expect(try conflicts { try shop.context.apply(editor) } == ["changed"])
    #expect(try shop.savedBolt() == ["rivet|10"])
  }

  /// Each side changes some fields, and the other's come before or after the editor is applied.
  @Test(arguments: 0..<40) func nothingIsLostButWhatWasResolvedAway(seed: Int) throws {
    var random = SeededGenerator(seed: seed)
    func coin() -> Bool { Bool.random(using: &random) }
    let fields = [("name", "name"), ("inStock", "in_stock"), ("maker", "maker")]
    let (mine, theirs) = (fields.map { _ in coin() }, fields.map { _ in coin() })
    var editor = try editor(isFromModel: coin())
    if mine[0] { editor.name = "screw" }
    if mine[1] { editor.inStock = 9 }
    if mine[2] { editor.maker = Key(2) }
    let (scope, isAppliedFirst, prefersMine) = (
      coin() ? sandbox : try sandbox.sandbox(), coin(), coin()
    )
    let values = (
      original: ["bolt", "10", "1"], mine: ["screw", "9", "2"], theirs: ["'rivet'", "9", "NULL"]
    )
    if isAppliedFirst { try scope.apply(editor) }
    for place in 0..<3 where theirs[place] {
      try shop.bench.application(
        "UPDATE part SET \(fields[place].1) = \(values.theirs[place]) WHERE id = 1")
    }
    try scope.apply(editor)
    var (clashes, stops): ([String?], Int) = ([], 0)
    for open in [scope, sandbox] {
      while open.isOpen && stops < 3 {
        do { try open.done() } catch SaveError.conflicts(let conflicts) {
          (clashes, stops) = (clashes + conflicts.map(\.field), stops + 1)
          try open.resolve(prefersMine ? .mine : .theirs)
        } catch SaveError.changedMeanwhile { stops += 1 }
      }
    }
    #expect(clashes == (0..<3).filter { mine[$0] && theirs[$0] }.map { fields[$0].0 })
    #expect(stops == (mine.contains(true) && theirs.contains(true) ? 1 : 0))
    let expected = (0..<3).map { place in
      mine[place] && (prefersMine || !theirs[place])
        ? values.mine[place]
        : theirs[place] ? values.theirs[place].replacing("'", with: "") : values.original[place]
    }
    #expect(
      try shop.bench.rows("SELECT name, in_stock, maker FROM part WHERE id = 1") == [
        expected.joined(separator: "|")
      ])
  }

  @Test func twoDecrementsDoNotPassForOne() throws {
    var editor = try editor()
    editor.inStock -= 1
    try shop.bench.application("UPDATE part SET in_stock = in_stock - 1")
    try sandbox.apply(editor)
    #expect(try conflicts { try sandbox.done() } == ["inStock"])
  }

  @Test(arguments: [false, true], [false, true])
  func otherFieldsStopTheSaveOnce(isFromModel: Bool, isAppliedFirst: Bool) throws {
    var editor = try editor(isFromModel: isFromModel)
    editor.name = "screw"
    if isAppliedFirst { try sandbox.apply(editor) }
    try shop.bench.application("UPDATE part SET in_stock = 7")
    try sandbox.apply(editor)
    #expect(refusal { try sandbox.done() }.contains("others have changed part 1: inStock 10 → 7"))
    try sandbox.done()
    #expect(try shop.savedBolt() == ["screw|7"])
  }

  @Test func whenMergingTheModelsRulesHoldOfTheMergedRecord() throws {
    let context = try Context(path: shop.bench.path, options: Context.Options(merges: true))
    let sandbox = try context.sandbox()
    try sandbox.edit(Shop.bolt) { $0.reserved = 8 }
    try shop.bench.application("UPDATE part SET in_stock = 7")
    #expect(refusal { try sandbox.done() }.contains("cannot reserve more"))
    try sandbox.edit(Shop.bolt) { $0.reserved = 6 }
    try shop.bench.application("UPDATE part SET in_stock = 6")
    #expect(try sandbox.done() != nil && shop.savedBolt() == ["bolt|6"])
  }

  @Test(arguments: [EditConflict.Side.mine, .theirs])
  func aDeletedRecordComesBackWholeOrNotAtAll(side: EditConflict.Side) throws {
    var editor = try editor()
    editor.name = "screw"
    try shop.bench.application("DELETE FROM part WHERE id = 1")
    try sandbox.apply(editor)
    #expect(try conflicts { try sandbox.done() } == ["deleted"])
    try sandbox.resolve(side)
    try sandbox.done()
    let rows = try shop.bench.rows("SELECT * FROM part WHERE id = 1")
    #expect(rows == (side == .mine ? ["1|screw|10|0|1|keep"] : []))
  }

  @Test func copiesOfAnEditorDoNotUndoEachOther() throws {
    var first = try editor()
    var (second, third) = (first, first)
    (first.name, second.inStock, third.name) = ("screw", 5, "rivet")
    try sandbox.apply(first)
    try sandbox.apply(second)
    #expect(try conflicts { try sandbox.apply(third) } == ["name"])
    try sandbox.done()
    #expect(try shop.savedBolt() == ["screw|5"])
  }

  @Test func applyingAgainDoesNotHideAChangeThatTheEditorNeverShowed() throws {
    var editor = try editor()
    editor.name = "screw"
    try shop.bench.application("UPDATE part SET in_stock = 7")
    try sandbox.apply(editor)
    editor.inStock += 1
    try sandbox.apply(editor)
    #expect(try conflicts { try sandbox.done() } == ["inStock"])
  }

  @Test func anEditorOfARecordThatThisSandboxDeletedIsRefused() throws {
    var editor = try editor()
    editor.name = "screw"
    try sandbox.delete(Shop.bolt)
    #expect(try conflicts { try sandbox.apply(editor) } == ["deleted"])
    #expect(try sandbox.fetch(Shop.bolt) == nil && sandbox.canSave)
  }

  @Test func aModelThatHasChangedIsNotDeletedUnasked() throws {
    let parts = try shop.context.fetch(Part.self)
    try shop.bench.application("UPDATE part SET in_stock = 7 WHERE id = 1")
    #expect(try conflicts { try shop.context.delete(parts[0]) } == ["changed"])
    try shop.context.delete(parts[1])
    #expect(try shop.bench.rows("SELECT name FROM part") == ["bolt"])
  }

  @Test func anEditorOutlastsAChangeOfColumnsOnlyUntilItIsApplied() throws {
    var (applied, waiting) = (try editor(), try editor())
    (applied.name, waiting.inStock) = ("screw", 5)
    try sandbox.apply(applied)
    try shop.bench.application("ALTER TABLE part DROP COLUMN memo")
    try sandbox.refresh()
    applied.name = "bolt"
    #expect(refusal { try sandbox.apply(applied) }.contains("make a new editor"))
    try sandbox.apply(waiting)
    #expect(try sandbox.done() != nil && shop.savedBolt() == ["screw|5"])
  }

  @Test func anEditorWithNoKeyIsNoRecord() throws {
    var editor = Editor(Maker(name: "Ace"))
    editor.name = "Best"
    #expect(refusal { try sandbox.apply(editor) }.contains("has no key") && !sandbox.hasChanges)
  }
}
