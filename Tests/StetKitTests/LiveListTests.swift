import Observation
import StetKit
import Testing

/// Counts how often its table is read.
private struct Counted: Model {
  final class Tally: @unchecked Sendable {
    var count: Int = 0
  }

  @TaskLocal static var tally: Tally?
  static let table: String = "label"
  var name: String

  init(from decoder: any Decoder) throws {
    name = try decoder.container(keyedBy: CodingKeys.self).decode(String.self, forKey: .name)
    Self.tally?.count += 1
  }

  static func isRead(during body: () throws -> Void) rethrows -> Bool {
    let tally = Tally()
    try $tally.withValue(tally, operation: body)
    return tally.count > 0
  }
}

struct LiveListTests {
  @Test(arguments: Kitchen.Engine.allCases)
  func aSaveShowsAtOnceAndASandboxsWorkDoesNot(engine: Kitchen.Engine) throws {
    let kitchen = try Kitchen(engine)
    let list = try kitchen.context.live(
      Dish.self, where: "\(\Dish.servings) > \(1)", orderBy: \.title, limit: 2)
    let sandbox = try kitchen.context.sandbox()
    #expect(try !isObserved(list.models) { try sandbox.add(Dish(title: "Bread")) })
    #expect(try isObserved(list.models) { try sandbox.done() })
    #expect(list.models.map(\.title) == ["Bread", "Cake"])
    #expect(try !isObserved(list.models) { try kitchen.context.add(Dish(title: "Tea")) })
  }

  @Test(arguments: Kitchen.Engine.allCases)
  func cascadesTriggersViewsAndSubqueriesCount(engine: Kitchen.Engine) throws {
    struct MenuLine: Model {
      static let table: String = "menu"
      var stages: Int
    }
    let kitchen = try Kitchen(engine)
    let context = kitchen.context
    let (stages, cooks) = (try context.live(Stage.self), try context.live(Cook.self))
    let menu = try context.live(MenuLine.self, orderBy: "title")
    let used = try context.live(Label.self, where: "id IN (SELECT label FROM dish_label)")
    let byLength = try context.live(
      Dish.self, orderBy: "(SELECT count(*) FROM stage WHERE stage.dish = dish.id) DESC")
    try context.add(Dish(title: "Tea", cook: Key(2)))
    #expect(cooks.models.map(\.dishCount) == [1, 1])
    for text in ["Mix", "Bake", "Ice"] { try context.add(Stage(dish: Kitchen.cake, text: text)) }
    #expect(menu.models.map(\.stages) == [3, 2, 0] && byLength.models.first?.title == "Cake")
    try context.link(Kitchen.cake, to: Key<Label>(2))
    #expect(used.models.count == 2)
    try context.delete(Kitchen.cake)
    #expect(stages.models.map(\.text) == ["Chop", "Boil"] && used.models.count == 1)
  }

  @Test(arguments: Kitchen.Engine.allCases)
  func itIsReloadedOnlyForItsOwnTablesAndUntilItIsDropped(engine: Kitchen.Engine) throws {
    let kitchen = try Kitchen(engine)
    let context = kitchen.context
    var list: LiveList<Counted>? = try context.live(
      Counted.self, where: "name <> ''", orderBy: "name")
    #expect(try !Counted.isRead { try context.add(Dish(title: "Tea", cook: Key(1))) })
    #expect(try Counted.isRead { try context.add(Label(name: "hot")) })
    #expect(list?.models.count == 3)
    list = nil
    #expect(try !Counted.isRead { try context.add(Label(name: "cold")) })
  }

  @Test(arguments: Kitchen.Engine.allCases)
  func refreshBringsOtherWritersSaves(engine: Kitchen.Engine) throws {
    let kitchen = try Kitchen(engine)
    let list = try kitchen.context.live(Dish.self)
    try kitchen.rows("UPDATE dish SET servings = 3 WHERE id = 1")
    // Neither a save of its own nor a new list may hide theirs.
    try kitchen.context.add(Label(name: "hot"))
    _ = try kitchen.context.live(Cook.self)
    #expect(try isObserved(list.models) { try kitchen.context.refresh() })
    #expect(list.models.map(\.servings) == [3, 8])
    try kitchen.rows("UPDATE dish SET memo = 'no model has this'")
    #expect(try !isObserved(list.models) { try kitchen.context.refresh() })
  }

  /// On a server, a commit in any database counts.
  @Test func refreshReadsNothingIfNobodyElseHasSaved() throws {
    let kitchen = try Kitchen()
    let list = try kitchen.context.live(Counted.self)
    try kitchen.context.add(Dish(title: "Tea"))
    #expect(try !Counted.isRead(during: kitchen.context.refresh) && list.models.count == 2)
  }

  @Test func aFailedReloadKeepsTheModelsAndShowsItsError() throws {
    let kitchen = try Kitchen()
    let list = try kitchen.context.live(Dish.self)
    try kitchen.rows("UPDATE dish SET servings = 'many' WHERE id = 2")
    #expect(try isObserved(list.error) { try kitchen.context.refresh() })
    #expect(list.models.map(\.servings) == [2, 8])
    #expect(list.error.map { "\($0)" }?.hasPrefix("cannot read servings of dish 2") == true)
    try kitchen.rows("UPDATE dish SET servings = 9 WHERE id = 2")
    try kitchen.context.refresh()
    #expect(list.models.map(\.servings) == [2, 9] && list.error == nil)
  }

  @Test(arguments: Kitchen.Engine.allCases)
  func inASandboxItSeesWhatThatSees(engine: Kitchen.Engine) throws {
    let kitchen = try Kitchen(engine)
    let outer = try kitchen.context.sandbox()
    var inner: Sandbox? = try outer.sandbox()
    let outerList = try outer.live(Stage.self, of: Kitchen.soup)
    let innerList = try #require(inner).live(Stage.self, of: Kitchen.soup, orderBy: "text")
    let texts = { [outerList, innerList].map { $0.models.map(\.text).joined(separator: " ") } }
    try inner?.add(Stage(dish: Kitchen.soup, text: "Serve"))
    try outer.delete(Key<Stage>(1))
    #expect(texts() == ["Boil", "Boil Serve"])
    try outer.undo()
    try kitchen.context.delete(Key<Stage>(2))
    #expect(texts() == ["Chop", "Chop Serve"])
    try inner?.done()
    #expect(texts() == ["Chop Serve", "Chop Serve"])
    inner = nil
    try outer.delete(Kitchen.soup)
    #expect(texts() == ["", "Chop Serve"] && outerList.error == nil && innerList.error == nil)
  }

  @Test func anObserverMaySave() throws {
    final class Screen {
      let kitchen: Kitchen
      var hasSaved: Bool = false
      init() throws { kitchen = try Kitchen() }
    }
    nonisolated(unsafe) let screen = try Screen()
    let list = try screen.kitchen.context.live(Label.self)
    withObservationTracking {
      _ = list.models
    } onChange: {
      // Its own save calls it again.
      guard !screen.hasSaved else { return }
      screen.hasSaved = true
      #expect(throws: Never.self) { try screen.kitchen.context.add(Label(name: "second")) }
    }
    try screen.kitchen.context.add(Label(name: "first"))
    #expect(list.models.map(\.name).suffix(2) == ["first", "second"])
  }

  @Test func itDoesNotKeepItsSandboxOpen() throws {
    let kitchen = try Kitchen()
    var sandbox: Sandbox? = try kitchen.context.sandbox()
    let child = try #require(sandbox).sandbox()
    let list = try #require(sandbox).live(Dish.self)
    sandbox = nil
    #expect(!child.isOpen && list.models.count == 2)
  }
}
