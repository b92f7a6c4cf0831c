import Foundation
import TestSupport
import Testing

/// What is particular to a history on a server. The conformance suite has what it shares with a file.
@Suite(.enabled(if: PostgresDatabase.isAvailable)) struct SharedHistoryTests {
  private static func counters() throws -> PostgresDatabase {
    let database = try PostgresDatabase(
      "CREATE TABLE t(id serial PRIMARY KEY, n int); INSERT INTO t(n) SELECT 0 FROM generate_series(1, 8)"
    )
    try database.rows("GRANT CREATE ON DATABASE \(database.name) TO clerk")
    return database
  }

  private static let raising: String = "edit t 1\nset n := n + 1\ndone"
  private static let schemas: String = "SELECT count(*) FROM pg_namespace WHERE nspname = 'stet'"

  @Test func isCreatedByTheFirstSaveAndIsNeverAmongTheTables() throws {
    let database = try Self.counters()
    let flags = ["--history", database.uri()]
    try database.accept(Self.raising)
    try database.accept(
      "log", "review", "edit t 1", "set n 5", "check", "cancel", "forget before now", flags: flags)
    try database.accept(Self.raising, flags: flags + ["--dry-run"])
    #expect(try database.rows(Self.schemas) == ["0"])

    try database.accept("edit t 2", "set n 5", "done findable", flags: flags)
    #expect(try database.rows(Self.schemas) == ["1"])
    #expect(try database.accept("tables") == "name  kind\nt     table\n")
    #expect(try !database.accept("find findable", flags: flags).contains("stet"))
    for command in ["erase stet.save where true", "sql delete from stet.save_rows"] {
      #expect(try database.refuse(command, flags: flags).contains("stet.save"))
    }
    // A save's token is the id of its transaction, which has written the record too.
    #expect(
      try PostgresSession(database.uri()).rows(
        "SELECT count(*) FROM stet.save WHERE token::text = xmin::text")
        == ["1"])
  }

  @Test func anApplicationsOwnSchemaOfThatNameIsShownAndLeftAlone() throws {
    let database = try Self.counters()
    try database.rows("CREATE SCHEMA stet; CREATE TABLE stet.save(id int PRIMARY KEY)")
    #expect(try database.accept("tables").contains("stet.save"))
    #expect(
      try database.refuse(Self.raising, flags: ["--history", database.uri()]).contains(
        "is not a history"))
  }

  @Test(
    arguments: [
      ("CREATE OR REPLACE VIEW stet.history_format AS SELECT 2 AS version", "has format 2"),
      ("ALTER TABLE stet.save_rows ADD CHECK (false) NOT VALID", "the history cannot be written"),
      ("REVOKE INSERT ON stet.save FROM clerk", "may not record a save"),
    ], [true, false])
  func ifItCannotBeWrittenNothingIsSaved(fault: (sql: String, words: String), isInside: Bool) throws
  {
    let database = try Self.counters()
    let history = try isInside ? database : Self.counters()
    let flags = ["--history", history.uri()]
    try database.accept(Self.raising, flags: flags)
    try PostgresSession(history.uri()).rows(fault.sql)
    #expect(try database.refuse(Self.raising, flags: flags).contains(fault.words))
  }

  @Test func oneThatCannotBeReachedOrCreatedStopsSavesAndNotReads() throws {
    let database = try Self.counters()
    let absent = [
      "--history", "postgres://clerk:hunter2@/absent?host=" + PostgresDatabase.socketFolder,
    ]
    #expect(try database.accept("count t", flags: absent) == "8\n")
    let errors = try database.refuse(Self.raising, flags: absent)
    #expect(
      errors.contains("not saved: the shared history cannot be reached")
        && !errors.contains("hunter2"))
    #expect(
      try database.refuse(Self.raising, flags: ["--history", database.uri(role: "reader")])
        .contains("stet --generate history"))
  }

  @Test(arguments: ["@shop", "postgress://me:hunter2@host/shop"])
  func aSlipInItsNameMakesNoPrivateHistory(name: String) throws {
    let result = try Self.counters().run(Self.raising, flags: ["--history", name])
    #expect(result.status == 2 && result.errors.contains("must be a path or a postgres:// URI"))
  }

  @Test func aRoleThatCannotFollowAReferenceIsToldSoAndCannotProposeAMerge() throws {
    let database = try Self.counters()
    try database.rows(
      "CREATE TABLE note(id int PRIMARY KEY, t int REFERENCES t ON DELETE CASCADE); REVOKE ALL ON note FROM reader"
    )
    let reader = database.uri(role: "reader")
    #expect(
      try database.accept("links t 1", at: reader).contains("rows of note may refer to it too"))
    #expect(
      try database.refuse("merge t 1 into 2", "propose x", at: reader).contains(
        "merge has not moved"))
    try database.accept("erase t 1", "propose x", at: reader)
  }

  @Test func keepsTheHistoriesOfSeveralDatabasesApart() throws {
    let (first, second, file) = (try Self.counters(), try Self.counters(), try Workbench.shop())
    let flags = ["--history", first.uri()]
    try first.accept(
      "edit t 1", "set n 1", "done in the first", "edit t 1", "set n 9", "propose x", flags: flags)
    #expect(try second.accept("log", "review", flags: flags) == "no saves yet\nno open proposals\n")
    #expect(try second.refuse("review 1", flags: flags).contains("no proposal 1"))
    #expect(try second.accept(Self.raising, flags: flags).contains("saved #1"))
    #expect(try file.accept("add tag word=x", flags: flags).contains("saved #1"))
    #expect(try file.folder.names() == [Workbench.name])
    try second.accept("forget 1", flags: flags)
    #expect(try first.accept("revert", "done", flags: flags).contains("in the first"))
  }

  @Test(arguments: [true, false])
  func savesAtTheSameMomentGetDistinctNumbers(isInside: Bool) throws {
    let database = try Self.counters()
    let history = try isInside ? database : Self.counters()
    let flags = ["--history", history.uri()]
    let writers = try (1...6).map { _ in try database.start(flags: flags) }
    for (row, writer) in zip(1..., writers) {
      try writer.send(String(repeating: "edit t \(row)\nset n := n + 1\ndone\n", count: 10))
    }
    let results = try writers.map { try $0.finish() }
    #expect(results.map(\.errors).joined() == "")
    let numbers = results.flatMap { $0.output.matches(of: /saved #(\d+)/).compactMap { Int($0.1) } }
    #expect(numbers.sorted() == Array(1...60))
    #expect(try database.accept("log t 3", flags: flags).matches(of: /save #/).count == 10)
  }

  enum Cut: CaseIterable { case bothInOneDatabase, ofDatabase, ofHistory }

  /// The line is cut at one message of a reviewer's save after the other, until the save is through first.
  @Test(arguments: Cut.allCases)
  func wheneverAConnectionIsLostTheLogAgreesWithTheDatabase(cut: Cut) throws {
    let (database, relay) = (try Self.counters(), try Relay())
    let history = try cut == .bothInOneDatabase ? database : Self.counters()
    let direct = ["--history", history.uri()]
    let relayed = { (target: PostgresDatabase, isCut: Bool) in
      isCut ? target.uri(host: relay.folder.root) : target.uri()
    }
    var (number, message, failures) = (0, 0, 0)
    repeat {
      number += 1
      try database.accept("edit t 1", "set n \(number)", "add t n=-1", "propose x", flags: direct)
      let reviewer = try database.start(
        "review \(number)", flags: ["--history", relayed(history, cut != .ofDatabase)],
        at: relayed(database, cut != .ofHistory))
      relay.prepare(.afterMessages(message))
      message += cut == .ofHistory ? 9 : 23
      let status = try reviewer.finish(with: "done").status
      let wasCut = !relay.hasFaultInStore
      relay.prepare(nil)
      try database.wait(
        until: "SELECT 1 WHERE NOT EXISTS (SELECT FROM \(PostgresDatabase.stetsBackends))")
      let isSaved = try database.rows("SELECT n FROM t WHERE id = 1") == ["\(number)"]
      let log = try database.accept("log", flags: direct + ["--json"])
      try #require(isSaved == (status == 0) && !log.contains("uncertain"))
      try #require(log.split(separator: "\n").count == (isSaved ? number : number - 1))
      try #require(
        try database.run("review \(number)", "done", flags: direct).status == (isSaved ? 1 : 0))
      if !isSaved { failures += 1 }
      guard wasCut else { break }
    } while true
    #expect(
      try failures > 0 && database.rows("SELECT count(*) FROM t WHERE n = -1") == ["\(number)"])
  }

  @Test func aRowsHistoryTakesNoMoreRoundTripsForMoreSaves() throws {
    let (database, relay) = (try Self.counters(), try Relay())
    let uri = database.uri(host: relay.folder.root)
    let trips = try [2, 40].map { saves in
      try database.accept(
        String(repeating: Self.raising + "\n", count: saves), flags: ["--history", database.uri()])
      let start = relay.syncCount
      try database.accept("log t 1", flags: ["--history", uri], at: uri)
      return relay.syncCount - start
    }
    #expect(trips[1] <= trips[0] + 2)
  }
}
