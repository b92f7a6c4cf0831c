import Foundation
import StetKit
import TestSupport
import Testing

struct UndoTests {
  @Test func anEditorThatHasBeenUndoneCanBeAppliedAgain() throws {
    let kitchen = try Kitchen()
    let sandbox = try kitchen.context.sandbox()
    var editor = try sandbox.editor(for: Kitchen.soup)
    editor.servings = 3
    try sandbox.apply(editor)
    try sandbox.undo()
    try sandbox.redo()
    editor.title = "Stew"
    try sandbox.apply(editor)
    #expect(try sandbox.undo() && sandbox.undo() && !sandbox.hasChanges)
    try sandbox.apply(editor)
    #expect(try sandbox.fetch(Kitchen.soup) == editor.value && sandbox.conflicts() == [])
  }

  @Test(arguments: Kitchen.Engine.allCases)
  func aContextTakesBackItsOwnSavesOneByOne(engine: Kitchen.Engine) throws {
    let kitchen = try Kitchen(engine)
    let context = kitchen.context
    #expect(try !context.canUndo && context.undo() == nil)
    try context.save(Kitchen.cake) { $0.servings = 9 }
    try context.delete(Kitchen.soup)
    try kitchen.rows("INSERT INTO label(name) VALUES ('hot')")
    #expect(try context.undo()?.counts.inserted == 4)
    try kitchen.rows("UPDATE dish SET servings = 10 WHERE id = 2")
    #expect(try conflicts { try context.undo() } == ["servings"] && context.canUndo)
    try kitchen.rows("UPDATE dish SET servings = 9 WHERE id = 2")
    try context.undo()
    #expect(
      try context.fetch(Dish.self).map(\.servings) == [2, 8] && context.count(Label.self) == 3)
    #expect(try context.undo() == nil && context.fetch(Key<Cook>(1))?.dishCount == 1)
  }

  @Test func withoutAHistoryItSaysSo() throws {
    let shop = try Shop(options: Context.Options(keepsHistory: false))
    try shop.context.delete(Shop.bolt)
    #expect(refusal { try shop.context.undo() }.contains("keepsHistory"))
  }

  @Test func whatIsForgottenLeavesNoByteAndCannotBeUndone() throws {
    let shop = try Shop()
    try shop.context.add(Maker(name: "Earlier"))
    let secret = try shop.context.add(Maker(name: "Rumpelstiltskin"))
    try shop.context.erase(secret)
    #expect(try shop.context.forget(secret) == [2, 3] && !shop.context.canUndo)
    for name in try shop.bench.folder.names() where name.contains("-stet") {
      #expect(try !shop.bench.folder.bytes(name).contains(Array("Rumpel".utf8)))
    }
    try shop.context.delete(Shop.bolt)
    #expect(try shop.context.forget(save: 4) == [4])
    #expect(try shop.context.forget(before: .now + 1) == [1])
  }
}
