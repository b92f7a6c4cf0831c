import TestSupport
import Testing

/// A revert leaves the database as if the save had not been made, whatever triggers did and do.
@Suite struct ExactRevertConformance {
  /// A save, and the setup on which it is made.
  struct Save: Sendable, CustomTestStringConvertible {
    let name: String
    let setup: Setup
    let commands: String

    init(_ name: String, _ setup: Setup, _ commands: String) {
      self.name = name
      self.setup = setup
      self.commands = commands
    }

    var testDescription: String { name }
  }

  private static let accounts: Setup = """
    CREATE TABLE acct(id KEY, bal INTEGER CHECK (bal >= 0), note TEXT);
    CREATE TABLE pay(id KEY, acct INTEGER REFERENCES acct, amt INTEGER);
    INSERT INTO acct VALUES (1, 100, NULL), (2, 0, NULL); INSERT INTO pay VALUES (1, 1, 100)
    """
  private static let paying: Trigger = Trigger(
    "AFTER INSERT ON pay", runs: "UPDATE acct SET bal = bal + new.amt WHERE id = new.acct")
  private static let refunding: Trigger = Trigger(
    "AFTER DELETE ON pay", runs: "UPDATE acct SET bal = bal - old.amt WHERE id = old.acct")
  private static let oneWay: Setup = accounts.adding(triggers: [paying])
  private static let bothWays: Setup = accounts.adding(triggers: [paying, refunding])

  private static func users(_ more: String, _ triggers: Trigger...) -> Setup {
    Setup("CREATE TABLE users(id KEY, name TEXT); INSERT INTO users VALUES (1, 'Ada'), (2, 'Bo')")
      .adding(more, triggers: triggers)
  }

  private static let wallets: Setup = users(
    """
    CREATE TABLE wallets(id KEY, owner INTEGER UNIQUE REFERENCES users, coins INTEGER);
    CREATE TABLE cards(id KEY, wallet INTEGER REFERENCES wallets ON DELETE CASCADE);
    INSERT INTO wallets VALUES (1, 1, 7); INSERT INTO cards VALUES (1, 1)
    """,
    Trigger("AFTER INSERT ON users", runs: "INSERT INTO wallets(owner, coins) VALUES (new.id, 0)"),
    Trigger("AFTER INSERT ON wallets", runs: "INSERT INTO cards(wallet) VALUES (new.id)"))

  private static func outbox(_ event: String, when condition: String? = nil) -> Setup {
    users(
      "CREATE TABLE outbox(id KEY, what TEXT)",
      Trigger(event, when: condition, runs: "INSERT INTO outbox(what) VALUES ('mail')"))
  }

  private static let saves: [Save] = [
    Save("a balance is raised", oneWay, "add pay acct=1 amt=50"),
    Save("a payment returns to a balance that kept it", oneWay, "delete pay 1"),
    Save("triggers take a payment off by themselves", bothWays, "add pay acct=2 amt=50"),
    Save(
      "a balance's own row is edited too", bothWays,
      "edit acct 2\nset note x\ndone\nadd pay acct=2 amt=5\nadd pay acct=2 amt=6"),
    Save("a counted parent is erased", .countedProjects(), "erase projects 1"),
    Save("a counted parent cascades", .countedProjects(onDelete: "CASCADE"), "delete projects 1"),
    Save("a counted child moves", .countedProjects(), "sql update tasks set project = 3 - project"),
    Save(
      "a counted parent is cloned", .countedProjects(), "clone projects 1 with tasks\nset slug b"),
    Save("triggers make a child and a grandchild", wallets, "add users name=Cy"),
    Save("triggers make afresh what is put back", wallets, "erase users 1"),
    Save("triggers make a child where there was none", wallets, "delete users 2"),
    Save(
      "a trigger deletes rows that nothing leads to",
      users(
        "CREATE TABLE doc(id KEY, author TEXT); INSERT INTO doc VALUES (1, 'Ada'), (2, 'Bo'), (3, 'Ada')",
        Trigger("AFTER DELETE ON users", runs: "DELETE FROM doc WHERE author = old.name")),
      "delete users 1"),
    Save("a trigger changes rows that nothing leads to", .addingEvents, "add e n=5"),
    Save(
      "a trigger adds a row only on the way there", outbox("AFTER INSERT ON users"), "add users"),
    Save("a trigger adds a row only on the way back", outbox("AFTER DELETE ON users"), "add users"),
    Save(
      "a trigger adds a row only for the new value",
      outbox("AFTER UPDATE ON users", when: "new.name = 'x'"), "edit users 1\nset name x\ndone"),
    Save(
      "a trigger replaces a summary's row",
      users(
        "CREATE TABLE total(id KEY, n INTEGER); INSERT INTO total VALUES (1, 2)",
        Trigger(
          "AFTER INSERT ON users",
          runs: "DELETE FROM total; INSERT INTO total(n) SELECT count(*) FROM users"),
        Trigger(
          "AFTER DELETE ON users",
          runs: "DELETE FROM total; INSERT INTO total(n) SELECT count(*) FROM users")),
      "add users"),
  ]

  @Test(arguments: Backend.engines, saves)
  func allIsBackAndCanBeMadeAgain(backend: Backend, save: Save) throws {
    let bench = try Bench(backend, save.setup)
    let before = try bench.contents()
    #expect(try bench.run("edit", save.commands, "done").errors == "")
    let after = try bench.contents()
    try #require(after != before)
    #expect(try bench.run("revert", "done").errors == "")
    #expect(try bench.contents() == before)
    #expect(try bench.run("revert 2", "done").errors == "")
    #expect(try bench.contents() == after)
  }

  @Test(arguments: Backend.engines)
  func keysThatATriggerRenumberedGoBack(backend: Backend) throws {
    let bench = try Bench(backend, .renumberingEvents)
    let before = try bench.contents()
    try bench.accept("add e n=5", "revert", "done")
    #expect(try bench.contents() == before)
  }

  @Test(arguments: Backend.engines)
  func theDiffShowsWhatTriggersHadDoneAndWillDo(backend: Backend) throws {
    let bench = try Bench(backend, Self.oneWay)
    try bench.accept("add pay acct=1 amt=50")
    #expect(
      try bench.output(of: "diff", after: "revert").contains(
        "update acct 1 (trigger)\n  bal: 150 → 100"))

    let refunded = try Bench(backend, Self.bothWays)
    try refunded.accept("add pay acct=1 amt=50")
    #expect(try refunded.refuse("revert", "patch fix.stet").contains("no script can repeat"))

    let mailing = try Bench(backend, Self.outbox("AFTER DELETE ON users"))
    try mailing.accept("add users")
    #expect(try mailing.output(of: "diff", after: "revert").contains("delete from outbox the rows"))
  }

  @Test(arguments: Backend.engines)
  func logsAndStampsStay(backend: Backend) throws {
    let setup = Setup(
      """
      CREATE TABLE t(id KEY, v TEXT, version INTEGER, seen TIMESTAMP);
      INSERT INTO t VALUES (1, 'a', 0, '2001-01-01 00:00:00')
      """,
      triggers: [
        Trigger(
          "BEFORE UPDATE OF v ON t",
          .assign(table: "t", column: "version", expression: "old.version + 1")),
        Trigger(
          "BEFORE UPDATE OF v ON t",
          .assign(table: "t", column: "seen", expression: "current_timestamp")),
        Trigger("AFTER UPDATE OF v ON t", runs: "INSERT INTO audit(what) VALUES (new.v)"),
      ]
    ).adding("CREATE TABLE audit(id KEY, what TEXT)")
    let bench = try Bench(backend, setup)
    try bench.accept("edit t 1", "set v b", "done")
    #expect(try bench.output(of: "diff", after: "revert") == "update t 1\n  v: b → a\n")
    #expect(try bench.run("revert", "done").errors == "")
    #expect(try bench.rows("SELECT v, version FROM t WHERE seen > '2020-01-01'") == ["a|2"])
    #expect(try bench.rows("SELECT what FROM audit ORDER BY id") == ["b", "a"])
  }

  @Test(arguments: Backend.engines, ["AFTER INSERT ON users", "AFTER DELETE ON users"])
  func aDeclaredLogKeepsItsRows(backend: Backend, event: String) throws {
    let bench = try Bench(backend, Self.outbox(event))
    try bench.accept("add users", "declare outbox as log", "revert", "done")
    #expect(try bench.rows("SELECT count(*) FROM outbox") == ["1"])
  }

  @Test(arguments: Backend.engines, [false, true])
  func laterPaymentsAreKeptWhereTheTriggersCancel(backend: Backend, comesLate: Bool) throws {
    let bench = try Bench(backend, Self.bothWays)
    try bench.accept("add pay acct=1 amt=50")
    let later = "INSERT INTO pay(acct, amt) VALUES (1, 7)"
    if !comesLate { try bench.application(later) }
    let shell = try bench.start("revert")
    if comesLate { try bench.application(later) }
    #expect(try shell.finish(with: "done").errors == "")
    #expect(try bench.rows("SELECT bal FROM acct WHERE id = 1") == ["107"])
  }

  @Test(arguments: Backend.engines)
  func whereTheyDoNotItStopsUntilTheUserAccepts(backend: Backend) throws {
    let bench = try Bench(backend, Self.oneWay)
    try bench.accept("add pay acct=1 amt=50")
    try bench.application("INSERT INTO pay(acct, amt) VALUES (1, 7)")
    for finish in ["check", "done"] {
      let errors = try bench.refuse("revert", finish)
      #expect(errors.contains("bal of acct 1") && errors.contains("done!"))
    }
    #expect(try bench.accept("revert", "done! by hand").contains("accepted: triggers changed bal"))
    #expect(
      try bench.rows("SELECT bal, (SELECT count(*) FROM pay) FROM acct WHERE id = 1") == ["157|2"])
    #expect(try bench.accept("log").contains("(done!, although triggers changed bal of acct 1"))
  }

  @Test(arguments: Backend.engines)
  func severalRevertsAndOtherWorkShareASandbox(backend: Backend) throws {
    let bench = try Bench(backend, Self.oneWay)
    try bench.accept("add pay acct=1 amt=50", "add pay acct=1 amt=5")
    try bench.accept(
      "edit", "add pay acct=2 amt=1", "revert 2", "revert 1", "add pay acct=1 amt=20", "done")
    #expect(try bench.rows("SELECT bal FROM acct ORDER BY id") == ["120", "1"])
  }

  @Test(arguments: Backend.engines)
  func aRowThatIsKeptKeepsItsShareOfTheBalance(backend: Backend) throws {
    let bench = try Bench(backend, Self.bothWays)
    try bench.accept("edit", "add pay acct=2 amt=50", "add pay acct=2 amt=5", "done")
    try bench.application("UPDATE pay SET acct = NULL WHERE amt = 5")
    #expect(try bench.refuse("revert", "resolve theirs", "done").contains("done!"))
    try bench.accept("revert", "resolve theirs", "done!")
    #expect(try bench.rows("SELECT bal FROM acct WHERE id = 2") == ["5"])
  }

  @Test(
    arguments: Backend.engines,
    [
      Trigger("BEFORE UPDATE ON acct", when: "new.bal < old.bal", .refuse(message: "never lower")),
      Trigger(
        "AFTER UPDATE ON acct", when: "new.bal < old.bal",
        runs: "UPDATE acct SET bal = old.bal WHERE id = new.id"),
    ])
  func aTriggerThatForbidsTheWayBackStopsIt(backend: Backend, guarding: Trigger) throws {
    let bench = try Bench(backend, Self.oneWay.adding(triggers: [guarding]))
    try bench.accept("add pay acct=1 amt=50")
    #expect(try bench.refuse("revert", "done").contains("done!"))
    try bench.accept("revert", "done!")
    #expect(
      try bench.rows("SELECT bal, (SELECT count(*) FROM pay) FROM acct WHERE id = 1") == ["150|1"])
  }

  @Test(arguments: Backend.engines)
  func rowsWithoutAKeyComeBackOnce(backend: Backend) throws {
    let setup = Setup(
      "CREATE TABLE k(name TEXT, v INTEGER); INSERT INTO k VALUES ('a', 1), ('b', 2)",
      needs: [.editsTablesWithoutKey])
    let bench = try Bench(backend, setup)
    try bench.accept("delete k 1")
    #expect(try bench.refuse("revert 1", "revert 1").contains("reverted already"))
    let late = try bench.start("revert 1")
    try bench.accept("revert 1", "done")
    #expect(try late.finish(with: "done").status != 0)
    #expect(try bench.refuse("revert 1").contains("reverted already"))
    try bench.accept("revert 2", "done", "revert 1", "done")
    #expect(try bench.rows("SELECT name FROM k ORDER BY 1") == ["a", "b"])
  }
}
