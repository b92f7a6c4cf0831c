import StetDrafts
import StetStore
import Testing

/// Every save can be looked up and reverted, and typed work survives a crash.
@Suite struct HistoryConformance {
  @Test(arguments: Backend.allCases)
  func anotherProcessFindsTheSaveAndRevertsIt(backend: Backend) throws {
    let shop = try Shop(backend)
    let before = try shop.contents()
    try shop.store.run("UPDATE item SET qty = 1 WHERE id = 2")
    try shop.store.run("INSERT INTO maker(name) VALUES ('Cy')")
    #expect(try shop.store.done(note: "why")?.number == 1)
    let other = try Shop(shop.database).store
    #expect(
      try other.log().map { "\($0.tally): \($0.note ?? "")" } == ["1 inserted, 1 updated: why"])
    #expect(try other.log(of: other.table(named: "item"), key: [.integer(2)]).count == 1)
    try other.revertLastSave()
    try other.done()
    #expect(try shop.contents() == before && shop.store.log().last?.reverts == 1)
  }

  @Test(arguments: Backend.allCases)
  func aRevertKeepsLaterWorkAndConflictsWithItInTheSameField(backend: Backend) throws {
    let shop = try Shop(backend)
    try shop.store.run("UPDATE item SET qty = 1")
    try shop.store.done()
    try shop.database.execute(
      "UPDATE item SET maker = NULL WHERE id = 1; UPDATE item SET qty = 2 WHERE id = 2")
    try shop.store.revertLastSave()
    #expect(shop.store.conflicts.count == 1)
    try shop.store.resolve(.theirs)
    try shop.store.done()
    #expect(try shop.saved("qty") == ["10", "2", "30"] && shop.saved("maker").first == "NULL")
  }

  @Test(arguments: Backend.allCases)
  func anAbandonedStackIsResumedAgainstTodaysRows(backend: Backend) throws {
    let shop = try Shop(backend)
    shop.store.enableRecovery()
    try shop.store.run("INSERT INTO maker(name) VALUES ('Cy')")
    try shop.store.edit(shop.store.table(named: "item"), key: [.integer(1)])
    try shop.store.set("maker", to: Value("new1"))
    try shop.store.checkpoint(summary: "two changes")
    let heir = try Shop(shop.database).store
    #expect(try heir.abandonedDrafts().isEmpty)
    shop.store.releaseStoredDraft()
    try shop.database.execute("UPDATE item SET qty = 11 WHERE id = 1")
    #expect(try heir.resume(#require(heir.abandonedDrafts().first)).count == 1)
    try heir.done()
    try heir.done()
    #expect(try shop.saved("maker, qty").first == "3|11")
    #expect(try heir.abandonedDrafts().isEmpty)
  }
}
