import TestSupport
import Testing

@testable import StetShell

/// Over a network the round trips are the cost, so they are counted.
@Suite(.enabled(if: PostgresDatabase.isAvailable)) struct RoundTripTests {
  private let database: PostgresDatabase
  private let relay: Relay

  init() throws {
    database = try PostgresDatabase(
      """
      CREATE TABLE customer(id serial PRIMARY KEY, name text NOT NULL UNIQUE, n int CHECK (n >= 0));
      CREATE TABLE sale(id serial PRIMARY KEY, customer int REFERENCES customer, n int);
      INSERT INTO customer(name, n) SELECT 'c' || i, 0 FROM generate_series(1, 1000) i
      """)
    relay = try Relay()
  }

  private func open() throws -> InProcessShell {
    try InProcessShell(
      "--history", database.folder.path("history"), database.uri(host: relay.folder.root))
  }

  private func trips(of work: () throws -> Void) rethrows -> Int {
    let start = relay.tripCount
    try work()
    return relay.tripCount - start
  }

  @Test func changingOneRowTakesSeven() throws {
    let shell = try open()
    try shell.run("edit customer 1", "set n 1", "done")
    let count = try trips { try shell.run("edit customer 2", "set n 1", "done") }
    #expect((1...7).contains(count))
  }

  @Test(arguments: ["edit cust", "edit customer 1", "show customer ", "list customer where na"])
  func tabTakesAFew(text: String) throws {
    let shell = try open()
    var isAnswered = false
    let count = trips { isAnswered = shell.session.completion(of: text) != nil }
    #expect(isAnswered && count <= 8, "\(count)")
  }

  @Test func aPatchTakesAFewForAThousandRows() throws {
    let path = database.folder.path("fix.stet")
    try open().run("update customer set n = id", "patch \(path)", "cancel")
    let shell = try open()
    let count = try trips { try shell.run("source \(path)") }
    #expect(try database.rows("SELECT count(*) FROM customer WHERE n = id") == ["1000"])
    #expect(count <= 25)
  }

  @Test func soDoesAFileOfStatements() throws {
    let statements = (1...600).map { number in
      number.isMultiple(of: 3)
        ? "INSERT INTO sale(customer, n) VALUES (\(number), 1);"
        : "UPDATE customer SET n = n + 1 WHERE id = \(1 + number % 500);"
    }
    let path = try database.folder.write("fix.sql", statements.joined(separator: "\n"))
    let shell = try open()
    let count = try trips { try shell.run("edit", "source \(path)", "done") }
    #expect(
      try database.rows("SELECT sum(n) FROM customer UNION ALL SELECT sum(n) FROM sale") == [
        "400", "200",
      ])
    #expect(count <= 40)
  }

  @Test func findTakesAFewForAHundredTables() throws {
    try database.rows(
      (1...150).map { "CREATE TABLE t\($0)(id int PRIMARY KEY, v text);" }.joined()
        + "INSERT INTO t140 VALUES (7, 'needle')")
    let shell = try open()
    var output = ""
    let count = try trips { output = try shell.run("find needle") }
    #expect(output.contains("t140") && count <= 20, "\(count)")
  }
}
