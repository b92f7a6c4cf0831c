import StetDrafts
import StetStore
import StetValues
import Testing

/// A broken rule is named as it is staged, stops the save, and can be mended.
@Suite struct RuleConformance {
  @Test(
    arguments: Backend.allCases,
    [
      ("UPDATE maker SET name = NULL WHERE id = 1", "name is required"),
      ("UPDATE item SET qty = -1 WHERE id = 1", "qty must satisfy"),
      ("INSERT INTO maker(name) VALUES ('Ada')", "name must be unique, and maker 1 has the same"),
      ("UPDATE item SET title = 'BOLT' WHERE id = 1", "must be unique, and item 2 has the same"),
      ("UPDATE item SET maker = 9 WHERE id = 1", "maker refers to maker 9, which does not exist"),
      ("UPDATE item SET id = 8 WHERE id = 1", "1 row of label still refers to it by item"),
    ])
  func aBrokenRuleStopsTheSave(backend: Backend, fault: (sql: String, message: String)) throws {
    let shop = try Shop(backend)
    let before = try shop.contents()
    #expect(
      try shop.store.run(fault.sql).violations.map { $0.message.holds(fault.message) } == [true])
    #expect(try shop.store.stop().violations.count == 1)
    #expect(try shop.contents() == before)
    try shop.store.undo()
    #expect(shop.store.draft?.violations == [])
  }

  @Test(arguments: Backend.allCases)
  func aDraftMayBeInvalidForAWhile(backend: Backend) throws {
    let shop = try Shop(backend)
    try shop.store.run("UPDATE maker SET name = 'Bo' WHERE id = 1")
    #expect(shop.store.draft?.canSave == false)
    try shop.store.run("UPDATE maker SET name = 'Ada' WHERE id = 2")
    try shop.store.done()
    #expect(try shop.database.rows("SELECT name FROM maker ORDER BY id") == ["Bo", "Ada"])
  }

  @Test(arguments: Backend.allCases)
  func aNewParentGetsItsKeyAndItsChildrenGetItToo(backend: Backend) throws {
    let shop = try Shop(backend)
    try shop.store.edit()
    try shop.store.add(to: shop.store.table(named: "maker"), ["name": Value("new1")])
    try shop.store.add(to: shop.store.table(named: "item"), ["maker": Value("new1")])
    try shop.store.done()
    let query = "SELECT name, city FROM maker JOIN item ON item.maker = maker.id WHERE qty = 0"
    #expect(try shop.database.rows(query) == ["new1|Leeds"])
  }
}
