import Foundation
import TestSupport
import Testing

/// Whenever stet dies, a save and its triggers' work are there whole or not at all, and `log` agrees.
@Suite struct KillConformance {
  /// `STET_KILLS` raises it.
  private static let kills: Int =
    ProcessInfo.processInfo.environment["STET_KILLS"].flatMap(Int.init) ?? 6

  private static let setup: Setup = Setup(
    """
    CREATE TABLE total(id KEY, n INTEGER); CREATE TABLE t(id KEY, total INTEGER REFERENCES total, n INTEGER, v TEXT);
    WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < 200) INSERT INTO total SELECT i, 0 FROM c;
    INSERT INTO t SELECT id, id, 0, NULL FROM total
    """,
    triggers: [
      Trigger("AFTER UPDATE OF n ON t", runs: "UPDATE total SET n = n + 1 WHERE id = new.total")
    ])

  @Test(arguments: Backend.histories)
  func aKilledSaveIsWholeOrAbsent(backend: Backend) throws {
    let bench = try Bench(backend, Self.setup)
    let values = { try bench.rows("SELECT n FROM t UNION SELECT n FROM total") }
    var random = SeededGenerator(seed: 3)
    var (saves, killedSaves, length) = (0, 0, Duration.zero)
    for round in 0..<Self.kills {
      if round.isMultiple(of: 25) {
        let shell = try bench.start("sql update t set n = n + 1")
        length = try ContinuousClock().measure { try shell.pause(after: ["done"]) }
        try shell.finish()
        saves += 1
      }
      let shell = try bench.start("sql update t set n = n + 1")
      try shell.send("done\n")
      Thread.sleep(forTimeInterval: length / .seconds(1) * .random(in: 0...1.1, using: &random))
      shell.kill()
      let output = try shell.finish().output
      // A server may still be at work on the commit, and holds this row until it has finished.
      try bench.application("UPDATE t SET v = NULL WHERE id = 1")
      let found = try values()
      let isSaved = found == ["\(saves + 1)"]
      try #require(
        isSaved || (found == ["\(saves)"] && !output.contains("saved")), "round \(round)")
      if isSaved { (saves, killedSaves) = (saves + 1, killedSaves + 1) }
      let log = try bench.accept("log", flags: ["--json"])
      try #require(
        log.split(separator: "\n").count == saves && !log.contains("uncertain")
          && !log.contains("elsewhere"))
    }
    if Self.kills > 6 { print(backend, "kills:", Self.kills, "saved:", killedSaves) }
    try bench.accept("revert", "done")
    #expect(try values() == ["\(saves - 1)"])
  }
}
