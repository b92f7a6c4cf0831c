import StetDrafts
import StetEngine
import StetStore
import Testing

/// A read through a sandbox gives what the engine would give on a copy with those changes.
@Suite struct ReadingConformance {
  private static let changes: [String] = [
    "UPDATE item SET qty = qty + 1 WHERE maker = 1", "DELETE FROM maker WHERE id = 2",
    "INSERT INTO maker(id, name) VALUES (7, 'Cy')",
    "INSERT INTO item(id, maker, title) VALUES (9, 7, 'pin')",
  ]

  @Test(
    arguments: Backend.allCases,
    [
      "SELECT id, title, qty, pairs FROM item ORDER BY qty DESC",
      "SELECT name, city, count(*) FROM maker JOIN item ON item.maker = maker.id GROUP BY name, city ORDER BY name",
      "SELECT name FROM maker WHERE id IN (SELECT maker FROM item WHERE qty = 0 OR qty = 30)",
    ])
  func aQuerySeesThePendingRows(backend: Backend, query: String) throws {
    let (shop, copy) = (try Shop(backend), try Shop(backend))
    let before = try shop.contents()
    for sql in Self.changes {
      try shop.store.run(sql)
      try copy.database.execute(sql)
    }
    #expect(try shop.store.ask(query) == copy.database.rows(query))
    #expect(try shop.contents() == before)
  }

  @Test(arguments: Backend.allCases)
  func rowsAreFoundByKeyAndByCondition(backend: Backend) throws {
    let shop = try Shop(backend)
    let (store, item) = (shop.store, try shop.store.table(named: "item"))
    for sql in Self.changes { try store.run(sql) }
    #expect(try store.row(in: item, key: [.integer(3)]) == nil)
    #expect(try store.row(in: item, key: [.integer(9)])?.record[2] == Value("pin"))
    let rows = try store.rows(in: item, RowQuery(where: "qty < 25", orderBy: "qty DESC", limit: 2))
    #expect(rows.map { $0.record[3] } == [.integer(21), .integer(11)])
    #expect(try store.count(item, where: "pairs = 22") == 1)
  }

  @Test(arguments: Backend.allCases)
  func aChildSeesItsParentAndSavesIntoItOnly(backend: Backend) throws {
    let shop = try Shop(backend)
    try shop.store.run("UPDATE item SET qty = 1")
    for isKept in [false, true] {
      try shop.store.edit(shop.store.table(named: "item"), key: [.integer(2)])
      try shop.store.set("qty", toExpression: "qty + 1")
      if isKept { try shop.store.done() } else { try shop.store.cancel() }
    }
    #expect(try shop.store.ask("SELECT qty FROM item ORDER BY id") == ["1", "2", "1"])
    #expect(try shop.saved("qty") == ["10", "20", "30"])
  }

  @Test(arguments: Backend.allCases)
  func noTransactionIsOpenBetweenCalls(backend: Backend) throws {
    let shop = try Shop(backend)
    try shop.store.run("DELETE FROM maker")
    #expect(!shop.engine.isInTransaction)
    #expect(try shop.store.check().tally.deleted == 5)
    #expect(!shop.engine.isInTransaction)
    #expect(throws: Refusal.self) { try shop.store.ask("SELECT nothing_here FROM item") }
    #expect(!shop.engine.isInTransaction)
  }
}
