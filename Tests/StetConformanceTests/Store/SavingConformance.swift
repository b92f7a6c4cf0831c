import StetDrafts
import StetStore
import Testing

/// A save leaves what the engine would after the same changes in the same order, or saves nothing.
@Suite struct SavingConformance {
  @Test(arguments: Backend.allCases)
  func cascadesAreShownSavedAndReverted(backend: Backend) throws {
    let (shop, copy) = (try Shop(backend), try Shop(backend))
    let before = try shop.contents()
    for sql in ["UPDATE maker SET id = 5 WHERE id = 2", "DELETE FROM maker WHERE id = 1"] {
      #expect(try !shop.store.run(sql).cascades.isEmpty)
      try copy.database.execute(sql)
    }
    let report = try #require(try shop.store.done())
    #expect(
      report.cascades.map { "\($0.table): \($0.tally)" } == [
        "item: 1 updated, 2 deleted", "label: 1 updated",
      ])
    #expect(try shop.contents() == copy.contents())
    try shop.store.revertLastSave()
    try shop.store.done()
    #expect(try shop.contents() == before)
  }

  @Test(arguments: Backend.allCases)
  func triggersSeeTheStagedOrder(backend: Backend) throws {
    let shop = try Shop(backend)
    try shop.database.add(
      Trigger("AFTER DELETE ON label", runs: "INSERT INTO audit(what) VALUES (old.word)"))
    try shop.database.add(
      Trigger("AFTER INSERT ON label", runs: "INSERT INTO audit(what) VALUES (new.word)"))
    try shop.store.run("DELETE FROM label")
    try shop.store.run("INSERT INTO label VALUES (1, 'blunt')")
    #expect(try shop.store.check().triggers.map(\.table) == ["audit"])
    #expect(try shop.database.rows("SELECT what FROM audit") == [])
    try shop.store.done()
    #expect(try shop.database.rows("SELECT what FROM audit ORDER BY id") == ["sharp", "blunt"])
  }

  @Test(arguments: Backend.allCases)
  func aCascadeThatATriggerAvertsIsToldAndReverted(backend: Backend) throws {
    let shop = try Shop(backend)
    try shop.database.add(
      Trigger("BEFORE DELETE ON maker", runs: "UPDATE item SET maker = 1 WHERE maker = old.id"))
    let before = try shop.contents()
    try shop.store.run("DELETE FROM maker WHERE id = 2")
    #expect(try shop.store.done()?.warnings.count == 1)
    #expect(try shop.saved("maker") == ["1", "1", "1"])
    try shop.store.revertLastSave()
    try shop.store.done()
    #expect(try shop.contents() == before)
  }

  @Test(arguments: Backend.allCases)
  func aSaveThatFailsHalfwayLeavesNothing(backend: Backend) throws {
    let shop = try Shop(backend)
    try shop.database.add(Trigger("AFTER INSERT ON label", runs: "UPDATE item SET qty = -1"))
    let before = try shop.contents()
    try shop.store.run("UPDATE maker SET city = 'York'")
    try shop.store.run("INSERT INTO label VALUES (1, 'blunt')")
    #expect(throws: Refusal.self) { try shop.store.done() }
    #expect(try shop.contents() == before && shop.store.log().isEmpty)
    #expect(shop.store.draft?.changes.count == 3)
  }
}
