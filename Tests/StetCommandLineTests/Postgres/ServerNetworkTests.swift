import TestSupport
import Testing

/// Nothing hangs on a network that fails, and a draft follows the fate of its commit.
@Suite(.enabled(if: PostgresDatabase.isAvailable)) struct ServerNetworkTests {
  private let database: PostgresDatabase
  private let relay: Relay
  /// The relay knows it by its word, which no other message can hold, as the database's random name could
  /// hold a number.
  private static let read: String = "count where note = 'unanswered'"
  private var uri: String { database.uri(host: relay.folder.root) }

  init() throws {
    database = try PostgresDatabase(
      "CREATE TABLE item(id serial PRIMARY KEY, qty int, note text); INSERT INTO item(qty) VALUES (1)"
    )
    relay = try Relay()
  }

  @Test func aConnectionCutAroundTheCommitIsClearedUpAtOnce() throws {
    relay.prepare(.beforeCommit)
    #expect(
      try database.refuse("add qty=4", at: uri).contains("the server says that nothing was saved"))
    relay.prepare(.afterCommit(staysAway: false))
    #expect(
      try database.accept("add qty=5", at: uri).contains("the server has since confirmed the save"))
    #expect(try database.rows("SELECT qty FROM item ORDER BY id") == ["1", "5"])
  }

  @Test(arguments: ["refresh", "resolve mine", "done", "count"])
  func orAsSoonAsTheServerIsBack(command: String) throws {
    let terminal = try database.terminal(at: uri)
    try terminal.enter("sql insert into item(qty) values (6)", until: "*]> ")
    relay.prepare(.afterCommit(staysAway: true))
    try terminal.enter("done", until: "it is not known whether")
    relay.prepare(nil)
    #expect(try terminal.enter(command, until: "item> ").contains("saved #1: 1 inserted"))
    #expect(try database.rows("SELECT qty FROM item ORDER BY id") == ["1", "6"])
    #expect(try !database.accept("log").contains("uncertain"))
  }

  @Test(arguments: [false, true])
  func aCommitThatIsSwallowedEndsAndTheServerLetsGo(arrives: Bool) throws {
    let terminal = try database.terminal(flags: ["--timeout", "0"], at: uri)
    try terminal.enter("sql update item set qty = qty + 1", until: "*]> ")
    relay.prepare(.silence(from: "\0COMMIT\0", arrives: arrives))
    try terminal.enter("done", until: "it is not known whether")
    try database.rows("UPDATE item SET qty = qty")
    relay.prepare(nil)
    try terminal.enter("done", until: "saved #")
    #expect(try database.rows("SELECT qty FROM item") == ["2"])
  }

  @Test(arguments: [
    (read, "unanswered"), ("done", "\0COMMIT\0"), ("done", "FOR NO KEY UPDATE"),
  ])
  func ctrlCEndsTheWait(command: String, text: String) throws {
    let terminal = try database.terminal(flags: ["--timeout", "1000"], at: uri)
    try terminal.enter("sql update item set qty = 2", until: "*]> ")
    relay.prepare(.silence(from: text, arrives: false))
    try terminal.send(command + PseudoTerminal.Key.enter)
    try terminal.wait(until: "the relay is silent") { relay.isSilent }
    try terminal.send(PseudoTerminal.Key.control("c"))
    try terminal.wait(for: "error: ")
    relay.prepare(nil)
    try database.wait(
      until: "SELECT 1 WHERE NOT EXISTS (SELECT FROM \(PostgresDatabase.stetsBackends))")
    try terminal.enter("done", until: "saved #")
    #expect(try database.rows("SELECT qty FROM item") == ["2"])
  }

  @Test func aReadAndALargeWriteHaveADeadline() throws {
    let long = "sql update item set note = repeat('x', 4000000)"
    for (lines, text) in [(Self.read, "unanswered"), (long + "\ndone", "UPDATE \"public\"")] {
      relay.prepare(.silence(from: text, arrives: false))
      let result = try database.run(lines, flags: ["--timeout", "0"], at: uri)
      #expect(result.status == 1 && result.errors.contains("connection to the server was lost"))
    }
    #expect(try database.rows("SELECT note FROM item") == ["NULL"])
  }

  @Test func aLongQueryAndASlowLineAreNoLoss() throws {
    #expect(
      try database.accept("select 7 as n from pg_sleep(5)", flags: ["--timeout", "0"]) == "n\n7\n")
    relay.delay(by: .milliseconds(100))
    #expect(try database.accept("edit 1", "set qty 3", "done", at: uri).contains("saved #1"))
  }
}
