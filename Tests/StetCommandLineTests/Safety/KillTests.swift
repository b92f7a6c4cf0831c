import Foundation
import TestSupport
import Testing

@Suite struct KillTests {
  /// For each journal mode. `STET_KILLS` raises it.
  private static let kills: Int =
    ProcessInfo.processInfo.environment["STET_KILLS"].flatMap(Int.init) ?? 10

  private static let schema: String = """
    CREATE TABLE t(id INTEGER PRIMARY KEY, n INTEGER, filler BLOB);
    WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < 2000)
    INSERT INTO t SELECT i, 0, zeroblob(4000) FROM c
    """

  /// Each save adds one to every row, so a row's value is the number of saves that happened.
  @Test(arguments: Workbench.Journal.allCases)
  func aKilledSaveIsWholeOrAbsentAndTheHistoryAgrees(journal: Workbench.Journal) throws {
    let bench = try Workbench(Self.schema, journal: journal)
    var random = SeededGenerator(seed: journal == .wal ? 1 : 2)
    var (saves, length) = (0, Duration.zero)
    var outcomes: [String: Int] = [:]
    for round in 0..<Self.kills {
      // The load on the machine changes, so a save's length is taken afresh now and then.
      if round.isMultiple(of: 25) {
        length = try lengthOfOneSave(in: bench)
        saves += 1
      }
      let shell = try bench.start("sql update t set n = n + 1")
      try shell.send("done\n")
      Thread.sleep(forTimeInterval: length / .seconds(1) * .random(in: 0...1.1, using: &random))
      shell.kill()
      let last = try shell.finish()
      try #require(last.status == 128 + SIGKILL)

      // Either of the two may be the first to find what the crash left.
      let earlyLog = Bool.random(using: &random) ? try bench.accept("log", flags: ["--json"]) : nil
      let values = try bench.rows("SELECT n, count(*) FROM t GROUP BY n")
      let isSaved = values == ["\(saves + 1)|2000"]
      try #require(isSaved || values == ["\(saves)|2000"], "round \(round)")
      try #require(isSaved || !last.output.contains("saved"), "round \(round)")
      try #require(bench.rows("PRAGMA integrity_check") == ["ok"], "round \(round)")
      if isSaved { saves += 1 }
      let log = try earlyLog ?? bench.accept("log", flags: ["--json"])
      try #require(log.split(separator: "\n").count == saves && !log.contains("uncertain"))

      let history = try PlainDatabase(bench.path + "-stet")
      let state = try history.rows("SELECT state FROM save ORDER BY number DESC LIMIT 1")
      outcomes["\(isSaved ? "new" : "old") file, last record \(state[0])", default: 0] += 1
    }
    if Self.kills > 10 { print(journal, outcomes) }
    try bench.accept("revert \(saves)", "done")
    #expect(try bench.rows("SELECT DISTINCT n FROM t") == ["\(saves - 1)"])
  }

  private func lengthOfOneSave(in bench: Workbench) throws -> Duration {
    let shell = try bench.start("sql update t set n = n + 1")
    let length = try ContinuousClock().measure { try shell.pause(after: ["done"]) }
    try shell.finish()
    return length
  }

  @Test(arguments: [("old", nil), ("new", "1 updated"), ("other", "1 updated (uncertain)")])
  func anUnconfirmedRecordIsJudgedByTheFile(value: String, verdict: String?) throws {
    let bench = try Workbench(
      "CREATE TABLE t(id INTEGER PRIMARY KEY, v); INSERT INTO t VALUES (1, 'old')")
    try bench.accept("edit 1", "set v new", "done")
    try PlainDatabase(bench.path + "-stet", "UPDATE save SET state = 'pending'")
    try bench.application("UPDATE t SET v = '\(value)'")
    let log = try bench.accept("log", flags: ["--json"])
    #expect(verdict.map { log.contains("\"\($0)\"") } ?? log.isEmpty)
    // The next save makes the verdict last, whatever it does to the row.
    try bench.accept("edit 1", "set v later", "done")
    #expect(try bench.accept("log", flags: ["--json"]).hasPrefix(log))
    #expect(try bench.accept("log 1").contains("later") == (verdict == nil))
  }
}
