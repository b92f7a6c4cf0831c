import StetDrafts
import StetStore
import Testing

/// Stacks on one connection are as independent as two processes are.
@Suite struct StackConformance {
  @Test(arguments: Backend.allCases)
  func eachSeesOnlyItsOwnChanges(backend: Backend) throws {
    let shop = try Shop(backend)
    let (mine, theirs) = (shop.store, shop.store.sibling())
    for (store, name) in [(mine, "Cy"), (theirs, "Di")] {
      try store.run("INSERT INTO maker(name) VALUES ('\(name)')")
      try store.run("UPDATE item SET maker = new1 WHERE id = \(store === mine ? 1 : 2)")
    }
    let query = "SELECT name FROM item JOIN maker ON maker.id = item.maker ORDER BY item.id"
    #expect(
      try mine.ask(query) == ["Cy", "Ada", "Bo"] && theirs.ask(query) == ["Ada", "Di", "Bo"])
    try theirs.done()
    #expect(try mine.ask(query) == ["Cy", "Di", "Bo"])
    try mine.done()
    #expect(try shop.saved("maker") == ["4", "3", "2"] && theirs.log().count == 2)
  }

  @Test(
    arguments: Backend.allCases,
    [
      ("UPDATE item SET qty = 1", "UPDATE item SET qty = 2 WHERE id = 2"),
      ("DELETE FROM maker WHERE id = 2", "INSERT INTO item(maker) VALUES (2)"),
      ("INSERT INTO item(maker) VALUES (2)", "DELETE FROM maker WHERE id = 2"),
      ("INSERT INTO maker(name) VALUES ('Cy')", "INSERT INTO maker(name) VALUES ('Cy')"),
    ])
  func theyMeetAtTheSave(backend: Backend, race: (mine: String, theirs: String)) throws {
    let shop = try Shop(backend)
    let theirs = shop.store.sibling()
    try shop.store.run(race.mine)
    try theirs.run(race.theirs)
    try theirs.done()
    let saved = try shop.contents()
    let stop = try shop.store.stop()
    #expect(stop.conflicts.count + stop.violations.count == 1)
    #expect(try shop.contents() == saved)
  }

  @Test(arguments: Backend.allCases)
  func oneThatHoldsAnOldDefinitionDoesNotHoldBackAnother(backend: Backend) throws {
    let shop = try Shop(backend)
    let theirs = shop.store.sibling()
    try shop.store.run("UPDATE maker SET city = 'York' WHERE id = 1")
    try shop.database.execute("ALTER TABLE maker ADD COLUMN size INTEGER")
    try theirs.run("UPDATE maker SET size = 5")
    try theirs.done()
    #expect(try shop.store.refresh().count == 1)
    try shop.store.done()
    #expect(
      try shop.database.rows("SELECT city, size FROM maker ORDER BY id") == ["York|5", "Leeds|5"])
  }
}
