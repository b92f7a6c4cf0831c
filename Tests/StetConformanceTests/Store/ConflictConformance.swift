import StetDrafts
import StetStore
import Testing

/// By default a save never writes over a row that changed since its sandbox saw it.
@Suite struct ConflictConformance {
  @Test(arguments: Backend.allCases, [(Store.Side.mine, "1"), (.theirs, "2")])
  func theSameFieldIsAConflict(backend: Backend, choice: (side: Store.Side, qty: String)) throws {
    let shop = try Shop(backend)
    try shop.store.run("UPDATE item SET qty = 1, title = 'tack' WHERE id = 1")
    try shop.database.execute("UPDATE item SET qty = 2 WHERE id = 1")
    let stop = try shop.store.stop()
    #expect(stop.isContention && stop.conflicts.count == 1)
    try shop.store.resolve(choice.side)
    try shop.store.done()
    #expect(try shop.saved("title, qty").first == "tack|\(choice.qty)")
  }

  @Test(arguments: Backend.allCases, [false, true])
  func anotherFieldIsMerged(backend: Backend, atOnce: Bool) throws {
    let shop = try Shop(backend, merges: atOnce)
    try shop.store.run("UPDATE item SET qty = 1 WHERE id = 1")
    try shop.database.execute("UPDATE item SET maker = NULL WHERE id = 1")
    if !atOnce { #expect(try shop.store.stop().incoming.count == 1) }
    #expect(try shop.store.done()?.merged.count == (atOnce ? 1 : 0))
    #expect(try shop.saved("maker, qty").first == "NULL|1")
  }

  @Test(
    arguments: Backend.allCases,
    [
      ("UPDATE item SET qty = 1 WHERE id = 3", "DELETE FROM item WHERE id = 3"),
      ("DELETE FROM item WHERE id = 3", "UPDATE item SET qty = 1 WHERE id = 3"),
      ("DELETE FROM maker WHERE id = 2", "INSERT INTO item(maker) VALUES (2)"),
    ])
  func othersWorkIsNeverLostInSilence(backend: Backend, race: (mine: String, theirs: String)) throws
  {
    let shop = try Shop(backend)
    try shop.store.run(race.mine)
    try shop.database.execute(race.theirs)
    let theirs = try shop.contents()
    #expect(try shop.store.stop().conflicts.count == 1)
    #expect(try shop.contents() == theirs)
  }

  @Test(arguments: Backend.allCases)
  func mineSparesARowThatOthersMovedOutOfACascade(backend: Backend) throws {
    let shop = try Shop(backend)
    try shop.store.run("DELETE FROM maker WHERE id = 1")
    try shop.database.execute("UPDATE item SET maker = 2 WHERE id = 1")
    #expect(try shop.store.stop().conflicts.count == 1)
    try shop.store.resolve(.mine)
    try shop.store.done()
    #expect(try shop.saved("id, maker") == ["1|2", "3|2"])
  }

  @Test(arguments: Backend.allCases)
  func aLockStopsTheSaveAndKeepsTheDraft(backend: Backend) throws {
    let shop = try Shop(backend)
    try shop.store.run("UPDATE item SET qty = 1")
    let rival = try shop.database.lock("item", running: "")
    #expect(try shop.store.stop().isContention)
    try rival.commit()
    try shop.store.done()
    #expect(try shop.saved("qty") == ["1", "1", "1"])
  }

  @Test(arguments: Backend.allCases)
  func aChangedTableStopsTheSaveUntilARefresh(backend: Backend) throws {
    let shop = try Shop(backend)
    try shop.store.run("UPDATE maker SET city = 'York' WHERE id = 1")
    try shop.database.execute("ALTER TABLE maker ADD COLUMN size INTEGER DEFAULT 5")
    #expect(try shop.store.stop().isContention)
    try shop.store.refresh()
    try shop.store.done()
    #expect(try shop.database.rows("SELECT * FROM maker WHERE id = 1") == ["1|Ada|York|5"])
  }
}
