import TestSupport
import Testing

/// A revert that shares its draft with other work, or that is not just the inverse of its save.
@Suite struct AlteredRevertConformance {
  private static let shop: Setup = Setup(
    """
    CREATE TABLE cust(id KEY, note TEXT); CREATE TABLE prod(id KEY, stock INTEGER);
    CREATE TABLE ord(id KEY, cust INTEGER REFERENCES cust ON DELETE CASCADE, qty INTEGER, note TEXT);
    INSERT INTO prod VALUES (1, 100)
    """,
    triggers: [Trigger("AFTER INSERT ON ord", runs: "UPDATE prod SET stock = stock - new.qty")])
  private static let restocking: Setup = shop.adding(triggers: [
    Trigger("AFTER DELETE ON ord", runs: "UPDATE prod SET stock = stock + old.qty"),
    Trigger(
      "AFTER UPDATE OF qty ON ord", runs: "UPDATE prod SET stock = stock + old.qty - new.qty"),
  ])
  private static let doubt: String = "which of the triggers' changes to prod should stay"

  private func stock(_ bench: Bench) throws -> [String] { try bench.rows("SELECT stock FROM prod") }

  @Test(arguments: Backend.engines, ["add ord qty=7\nrevert", "revert\nadd ord qty=7"])
  func theTriggersOfOtherCommandsKeepTheirWork(backend: Backend, commands: String) throws {
    let bench = try Bench(backend, Self.restocking)
    try bench.accept("add ord qty=3", "edit", commands, "done")
    #expect(try stock(bench) == ["93"])
  }

  @Test(arguments: Backend.engines)
  func whereNoTriggerGivesTheStockBackAnEarlierCommandStopsIt(backend: Backend) throws {
    let bench = try Bench(backend, Self.shop)
    try bench.accept("add ord qty=3")
    #expect(try bench.refuse("edit", "add ord qty=7", "revert", "done").contains("stock of prod 1"))
    #expect(try stock(bench) == ["97"])
  }

  @Test(arguments: Backend.engines)
  func twoRevertsAreNotMisledByABalanceThatHasComeRound(backend: Backend) throws {
    let bench = try Bench(backend, Self.restocking)
    try bench.accept(
      "add ord qty=10", "add ord qty=20", "add ord qty=-20", "revert 1", "revert 2", "done")
    #expect(try stock(bench) == ["120"])
  }

  @Test(
    arguments: Backend.engines,
    [("max(qty)", "add ord qty=50", "50"), ("count(DISTINCT qty)", "add ord qty=100", "1")])
  func aSummaryThatLaterWorkHasAShareInIsNotWrittenOver(
    backend: Backend, summary: (of: String, after: String, is: String)
  ) throws {
    let summing = "UPDATE prod SET stock = (SELECT \(summary.of) FROM ord)"
    let setup = Setup(
      "CREATE TABLE prod(id KEY, stock INTEGER); CREATE TABLE ord(id KEY, qty INTEGER); INSERT INTO prod VALUES (1, 0)",
      triggers: ["INSERT", "DELETE"].map { Trigger("AFTER \($0) ON ord", runs: summing) })
    let bench = try Bench(backend, setup)
    try bench.accept("add ord qty=100", summary.after)
    #expect(try bench.refuse("revert 1", "done").contains("work out stock of prod 1 afresh"))
    try bench.accept("revert 1", "done!")
    #expect(try stock(bench) == [summary.is])
  }

  @Test(arguments: Backend.engines)
  func anEditOfARevertedRowIsNoPartOfTheRevert(backend: Backend) throws {
    let bench = try Bench(backend, Self.restocking)
    try bench.accept("add ord id=1 qty=3", "sql update ord set qty = 5", "done")
    try bench.accept("revert", "sql update ord set qty = 9", "done")
    #expect(try stock(bench) == ["91"])
  }

  @Test(arguments: Backend.engines)
  func anothersRowThatGoesAlongKeepsItsTriggersWork(backend: Backend) throws {
    let bench = try Bench(backend, Self.restocking)
    try bench.accept("add cust id=1")
    try bench.application("INSERT INTO ord(cust, qty) VALUES (1, 3)")
    let stopped = try bench.run("revert", "resolve mine", "done")
    #expect(stopped.errors.contains(Self.doubt))
    #expect(try stock(bench) == ["97"])
    _ = try bench.run("revert", "resolve mine", "done!")
    #expect(try stock(bench) == ["100"])
  }

  @Test(arguments: Backend.engines)
  func aRowThatIsKeptDoesNotLoseItsShareUnnoticed(backend: Backend) throws {
    let bench = try Bench(backend, Self.restocking)
    try bench.accept("edit", "add ord id=1 qty=3", "add ord id=2 qty=7", "done")
    try bench.application("UPDATE ord SET note = 'rush' WHERE id = 1")
    #expect(try bench.run("revert", "resolve theirs", "done").errors.contains("stock of prod 1"))
    #expect(try stock(bench) == ["90"])

    // Where the triggers come to the same result, there is no doubt.
    _ = try bench.run("revert", "resolve mine", "done")
    #expect(try stock(bench) == ["100"])
  }

  @Test(
    arguments: Backend.engines,
    [
      ("delete ord where true", "revert\ndelete ord where qty = 3"),
      ("sql update ord set qty = qty + 1", "edit ord 1\nrevert\nreset qty"),
    ])
  func neitherDoesOneThatALaterCommandTakesOut(
    backend: Backend, commands: (save: String, revert: String)
  ) throws {
    let bench = try Bench(backend, Self.restocking)
    try bench.accept("add ord id=1 qty=3", "add ord id=2 qty=7", "edit", commands.save, "done")
    let saved = try bench.contents()
    #expect(try bench.refuse(commands.revert, "done").contains(Self.doubt))
    #expect(try bench.contents() == saved)
  }
}
