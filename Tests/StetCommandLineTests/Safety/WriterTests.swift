import Foundation
import TestSupport
import Testing

@Suite struct WriterTests {
  private static let schema: String = """
    CREATE TABLE t(id INTEGER PRIMARY KEY, n INTEGER, v TEXT);
    INSERT INTO t VALUES (1, 0, 'a')
    """

  /// A long race for the file's locks, in each journal mode.
  @Test(
    arguments: [
      (.rollback, [], 300), (.wal, ["--merge"], 300),
    ] as [(Workbench.Journal, [String], Int)])
  func eightWritersLoseNoIncrement(journal: Workbench.Journal, flags: [String], total: Int) throws {
    let bench = try Workbench(Self.schema, journal: journal)
    let arguments =
      flags + ["--timeout", "60", "-c", "edit 1", "-c", "set n := n + 1", "-c", "done", bench.path]
    var (running, saved, losses): ([StetProcess], Int, Int) = ([], 0, 0)
    while saved < total {
      while running.count < min(8, total - saved) { running.append(try StetProcess(arguments)) }
      let result = try running.removeFirst().finish()
      try #require(result.status == 0 || result.status == 3, "\(result.errors)")
      (saved, losses) = result.status == 0 ? (saved + 1, 0) : (saved, losses + 1)
      // A writer loses only to one that saved, and that one is among the next few to finish.
      try #require(losses < 32, "nothing is being saved: \(result.errors)")
    }
    #expect(try bench.rows("SELECT n FROM t") == ["\(total)"])
    let log = try bench.accept("log t 1")
    #expect(log.matches(of: /n: \d+ → (\d+)/).map { Int($0.1) } == Array(1...total))
  }

  @Test func aReaderThatBlocksTheCommitLeavesNoRecord() throws {
    let bench = try Workbench(Self.schema)
    let reader = try bench.application("BEGIN; SELECT * FROM t")
    #expect(try bench.run("add v=x", flags: ["--timeout", "0"]).status == 3)
    try reader.execute("COMMIT")
    #expect(try PlainDatabase(bench.path + "-stet").rows("SELECT count(*) FROM save") == ["0"])
    #expect(try bench.accept("add v=x").contains("saved #1"))
  }

  @Test(arguments: Workbench.Journal.allCases)
  func noTransactionIsOpenWhileStetWaitsForInput(journal: Workbench.Journal) throws {
    let bench = try Workbench(Self.schema, journal: journal)
    let shell = try bench.start("edit 1", "set v mine", "check", "list")
    let terminal = try bench.terminal()
    try terminal.enter("edit 1", until: "t[1]> ")
    try terminal.enter("set v mine", until: "t[1*]> ")
    #expect(try writesUnhindered(bench))
    #expect(try shell.finish(with: "cancel").status == 0)
    try terminal.enter("cancel", until: "cancelled")
  }

  @Test(arguments: Workbench.Journal.allCases)
  func aStalledReaderOfTheOutputHoldsNoLock(journal: Workbench.Journal) throws {
    // Several times what the widest pipe holds.
    let filling = """
      WITH RECURSIVE c(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM c WHERE i < 2000)
      INSERT INTO t SELECT i, 0, hex(zeroblob(2000)) FROM c
      """
    let bench = try Workbench("\(Self.schema); \(filling)", journal: journal)
    let shell = try StetProcess(["--json", "-c", "list", bench.path])
    try shell.wait(for: "\"id\":1,")
    #expect(try writesUnhindered(bench))
    #expect(shell.isRunning)
    #expect(try shell.finish().output.split(separator: "\n").count == 2000)
  }

  /// In WAL mode a reader does not stop a write, but it does stop the log from being emptied.
  private func writesUnhindered(_ bench: Workbench) throws -> Bool {
    try bench.application("UPDATE t SET n = 1 WHERE id = 1")
      .rows("PRAGMA wal_checkpoint(TRUNCATE)")[0].hasPrefix("0|")
  }
}
