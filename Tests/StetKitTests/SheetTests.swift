import Foundation
import StetKit
import Testing

struct SheetTests {
  @Test(arguments: Kitchen.Engine.allCases)
  func droppingItCancels(engine: Kitchen.Engine) throws {
    let kitchen = try Kitchen(engine)
    var sheet: Sheet<Dish>? = try kitchen.context.sheet(for: Kitchen.soup)
    let sandbox = try #require(sheet?.sandbox)
    #expect(sheet?.id == Kitchen.soup && sheet?.canSave == false)
    sheet?.value.title = "Stew"
    #expect(try sheet?.canSave == true && sandbox.fetch(Kitchen.soup)?.title == "Stew")
    sheet = nil
    #expect(try !sandbox.isOpen && kitchen.context.sheet(for: Kitchen.soup).value.title == "Soup")
  }

  @Test(arguments: Kitchen.Engine.allCases)
  func canSaveCoversItsChildrenAndIsObserved(engine: Kitchen.Engine) throws {
    let kitchen = try Kitchen(engine)
    let sheet = try kitchen.context.sheet(for: Kitchen.soup)
    let steps: [(change: () throws -> Void, canSave: Bool)] = [
      ({ try sheet.sandbox.add(Stage(dish: sheet.id, text: "Serve")) }, true),
      ({ try sheet.sandbox.add(Stage(dish: sheet.id, text: "")) }, false),
      ({ try sheet.sandbox.undo() }, true), ({ sheet.value.title = "Cake" }, false),
      ({ sheet.value.title = "" }, false), ({ sheet.value.title = "Soup" }, true),
      ({ try sheet.done() }, false),
    ]
    for (place, step) in steps.enumerated() {
      #expect(try isObserved(sheet.canSave, during: step.change), "step \(place)")
      #expect(sheet.canSave == step.canSave, "step \(place)")
    }
    #expect(try kitchen.rows("SELECT text FROM stage ORDER BY id") == ["Chop", "Boil", "Serve"])
  }

  @Test(arguments: Kitchen.Engine.allCases)
  func aNewRecordTakesChildrenAndSurvivesAFailedSave(engine: Kitchen.Engine) throws {
    let kitchen = try Kitchen(engine)
    #expect(try kitchen.context.sheet(adding: Dish(title: "Tea")).canSave)
    let sheet = try kitchen.context.sheet(adding: Dish(title: "Soup", servings: 4))
    #expect(try !sheet.sandbox.undo() && sheet.violations.map(\.field) == ["title"])
    try sheet.sandbox.add(Stage(dish: sheet.id, text: "Brew"))
    try sheet.sandbox.link(sheet.id, to: Key<Label>(1))
    #expect(throws: SaveError.self) { try sheet.done() }
    #expect(sheet.error is SaveError && sheet.value.servings == 4)
    sheet.value = Dish(title: "Tea", servings: 1)
    let key = try #require(try sheet.done()?.key(for: sheet.id))
    #expect(try sheet.error == nil && kitchen.context.fetch(key)?.title == "Tea")
    #expect(try kitchen.context.fetch(Stage.self, of: key).map(\.text) == ["Brew"])
    #expect(try kitchen.context.fetch(Label.self, of: key).map(\.name) == ["quick"])
  }

  @Test(arguments: Kitchen.Engine.allCases, [EditConflict.Side.mine, .theirs])
  func afterAConflictItsValueIsWhatWillBeSaved(engine: Kitchen.Engine, side: EditConflict.Side)
    throws
  {
    let kitchen = try Kitchen(engine)
    let sheet = try kitchen.context.sheet(for: Kitchen.soup)
    try kitchen.rows("UPDATE dish SET servings = 5, cook = 2 WHERE id = 1")
    sheet.value.servings = 3
    #expect(try conflicts { try sheet.done() } == ["servings"])
    #expect(!sheet.canSave && sheet.conflicts.map(\.theirs) == ["5"] && sheet.value.cook == Key(2))
    try sheet.sandbox.resolve(side)
    sheet.value.title = "Stew"
    #expect(sheet.value.servings == (side == .mine ? 3 : 5) && sheet.canSave)
    try sheet.done()
    #expect(try kitchen.context.fetch(Kitchen.soup) == sheet.value)
  }

  @Test func itsValueFollowsWhateverChangesTheRecord() throws {
    let kitchen = try Kitchen()
    let sheet = try kitchen.context.sheet(for: Kitchen.soup)
    sheet.value.servings = 3
    try sheet.sandbox.link(sheet.id, to: Key<Cook>(2))
    let inner = try sheet.sandbox.sheet(for: Kitchen.soup)
    inner.value.title = "Stew"
    sheet.value.servings = 4
    #expect(inner.value == Dish(id: Kitchen.soup, title: "Stew", servings: 4, cook: Key(2)))
    #expect(try isObserved(sheet.value) { try inner.done() } && sheet.value == inner.value)
    for _ in 0..<3 { try sheet.sandbox.undo() }
    #expect(sheet.value == Dish(id: Kitchen.soup, title: "Soup", servings: 3, cook: Key(1)))
    sheet.value.servings = 2
    #expect(try !sheet.hasChanges && sheet.done() == nil)
  }

  @Test func aValueThatNoColumnTakesIsKeptAndShown() throws {
    struct Measured: Model {
      static let table: String = "dish"
      var servings: Double
    }
    let kitchen = try Kitchen()
    let sheet = try kitchen.context.sheet(for: Key<Measured>(1))
    sheet.value.servings = .nan
    #expect(
      !sheet.canSave && sheet.hasChanges && sheet.error is StetError && sheet.value.servings.isNaN)
    #expect(sheet.violations.map(\.field) == ["servings"])
    #expect(throws: StetError.self) { try sheet.done() }
    sheet.value.servings = 3
    #expect(try sheet.canSave && sheet.error == nil && sheet.done()?.counts.updated == 1)
  }

  @Test func itsIdMeansItsRecordWhileTheKeyIsEdited() throws {
    struct Land: Model {
      static let table: String = "land"
      var code: String
    }
    struct Town: Model {
      static let table: String = "town"
      var land: Key<Land>
    }
    let context = try Context(
      schema: """
        CREATE TABLE land(code TEXT PRIMARY KEY); CREATE TABLE town(land TEXT REFERENCES land ON UPDATE CASCADE);
        INSERT INTO land VALUES ('d')
        """)
    let new = try context.sheet(adding: Land(code: "d"))
    new.value.code = "dk"
    try new.sandbox.add(Town(land: new.id))
    let key = try #require(try new.done()?.key(for: new.id))
    #expect(try key == Key("dk") && context.fetch(Town.self).map(\.land) == [key])
    let old = try context.sheet(for: key)
    let towns = try old.sandbox.live(Town.self, where: "\(\Town.land) = \(old.id)")
    old.value.code = "da"
    #expect(old.id == key && towns.models.map(\.land) == [Key("da")])
    #expect(try old.sandbox.fetch(Town.self, of: old.id).count == 1)
  }

  @Test func itsValueHasWhatTheColumnsMakeOfIt() throws {
    struct Line: Model {
      static let table: String = "line"
      var quantity: Int
      var total: Int
      var at: Date
    }
    let context = try Context(
      schema:
        "CREATE TABLE line(quantity INT, total INT AS (quantity * 2), at DATETIME); INSERT INTO line VALUES (1, '2026-01-01 10:00:00')"
    )
    let sheet = try context.sheet(for: Key<Line>(1))
    let time = sheet.value.at
    sheet.value.quantity = 50
    sheet.value.at += 1.75
    #expect(sheet.value.total == 100 && sheet.value.at == time + 1 && sheet.canSave)
  }

  @Test func aValueThatWasTypedUnderALockIsNeitherLostNorSkipped() throws {
    let kitchen = try Kitchen()
    let sheet = try kitchen.context.sheet(for: Kitchen.soup)
    sheet.value.servings = 7
    try kitchen.whileLocked { sheet.value.title = "Undone" }
    #expect(try sheet.sandbox.undo() && sheet.value.title == "Soup" && sheet.value.servings == 7)
    try kitchen.whileLocked { sheet.value.title = "Stew" }
    try sheet.sandbox.done()
    #expect(try kitchen.rows("SELECT title, servings FROM dish WHERE id = 1") == ["Stew|7"])
  }

  /// With this timeout, a wait would outlast the test.
  @Test(.timeLimit(.minutes(10)), arguments: Kitchen.Engine.allCases)
  func neitherTypingNorCanSaveWaitsForALock(engine: Kitchen.Engine) throws {
    let kitchen = try Kitchen(engine, timeout: 100_000)
    let sheet = try kitchen.context.sheet(for: Kitchen.soup)
    let child = try sheet.sandbox.sandbox()
    try child.add(Dish(title: "Tea"))
    try sheet.sandbox.add(Dish(title: "Pie"))
    try kitchen.whileLocked {
      sheet.value.title = ""
      #expect(!sheet.canSave && sheet.violations.count == 1)
      sheet.value.title = "Stew"
      #expect(sheet.canSave && sheet.error == nil && child.canSave)
    }
    try sheet.done()
    #expect(try kitchen.rows("SELECT title FROM dish ORDER BY id") == ["Stew", "Cake", "Pie"])
  }
}
