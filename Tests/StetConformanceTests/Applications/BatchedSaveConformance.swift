import Foundation
import TestSupport
import Testing

/// `batch` gives up "all or nothing", and no other promise.
@Suite struct BatchedSaveConformance {
  private static let rowCount: Int = 120
  private static let setup: Setup = """
    CREATE TABLE owner(id KEY, total INTEGER NOT NULL);
    CREATE TABLE t(id KEY, owner INTEGER REFERENCES owner ON DELETE CASCADE, u INTEGER UNIQUE, n INTEGER, note TEXT);
    INSERT INTO owner VALUES (1, 0), (2, 0);
    WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < \(rowCount))
    INSERT INTO t SELECT i, 1 + i % 2, i, NULL, NULL FROM c
    """
  private static let backfill: String = "update t set n = id * 2 where n is null"

  private func filledCount(in bench: Bench) throws -> Int {
    try #require(bench.rows("SELECT count(n) FROM t").first.flatMap(Int.init))
  }

  @Test(arguments: Backend.histories)
  func itIsOneEntryThatOneRevertTakesBack(backend: Backend) throws {
    let bench = try Bench(backend, Self.setup)
    let before = try bench.contents()
    let changes = [
      "update t set n = id where id <= 50", "delete from t where id > 100",
      "insert into t(id, u) values (200, 200), (201, 201)",
    ]
    #expect(
      try bench.accept(changes.joined(separator: "\n"), "batch 25", "done")
        .contains("saved #1: 2 inserted, 50 updated, 20 deleted\nin 3 batches\n"))
    #expect(try bench.contents() == bench.contentsOfTwin(after: changes.joined(separator: ";")))
    #expect(try bench.accept("log", flags: ["--json"]).split(separator: "\n").count == 1)
    #expect(try bench.accept("log t 120").contains("save #1 "))
    #expect(
      try bench.accept("revert", "done")
        .hasSuffix("saved #2: 20 inserted, 50 updated, 2 deleted\nin 3 batches\n"))
    #expect(try bench.contents() == before)
  }

  @Test(arguments: Backend.engines)
  func triggersThatCountAreTakenBackToo(backend: Backend) throws {
    let counting = Trigger(
      "AFTER UPDATE OF n ON t", runs: "UPDATE owner SET total = total + 1 WHERE id = new.owner")
    let bench = try Bench(backend, Self.setup.adding(triggers: [counting]))
    let before = try bench.contents()
    try bench.accept(Self.backfill, "batch 50", "done")
    #expect(try bench.contents() == bench.contentsOfTwin(after: Self.backfill))
    try bench.accept("revert", "done")
    #expect(try bench.contents() == before)
  }

  @Test(
    arguments: Backend.engines,
    [
      ("delete from owner where id = 1", "changes by a cascade"),
      ("update t set u = 121 - u", "takes its u from another changed row"),
      (
        "insert into owner values (3, 0)\nupdate t set owner = 3",
        "refers to a row of owner that comes or goes"
      ),
      ("update t set n = (select count(n) from t) + 1", "reads other rows of t"),
      ("edit\nedit t 1\nset n 1", "batch is for the outermost sandbox"),
    ])
  func rowsThatDependOnEachOtherAreRefused(
    backend: Backend, draft: (commands: String, words: String)
  ) throws {
    let bench = try Bench(backend, Self.setup)
    #expect(try bench.refuse(draft.commands, "batch 10").contains(draft.words))
    guard !draft.commands.hasPrefix("edit") else { return }
    #expect(try bench.refuse("edit", "batch 10", draft.commands, "done").contains(draft.words))
  }

  @Test(arguments: Backend.engines)
  func anInvalidRowStopsItBeforeTheFirstPart(backend: Backend) throws {
    let bench = try Bench(backend, Self.setup)
    #expect(
      try bench.refuse(Self.backfill, "update t set owner = 9 where id = 120", "batch 10", "done")
        .contains("owner 9"))
  }

  @Test(arguments: Backend.engines, ["check", "done"])
  func aTrialWritesNoPart(backend: Backend, command: String) throws {
    let bench = try Bench(backend, Self.setup)
    let output = try bench.run(Self.backfill, "batch 50", command, flags: ["--dry-run"]).output
    #expect(output.contains("120 updated"))
    #expect(try filledCount(in: bench) == 0)
  }

  @Test(arguments: Backend.engines)
  func othersChangesToOtherFieldsAreMerged(backend: Backend) throws {
    let bench = try Bench(backend, Self.setup)
    let process = try bench.start(Self.backfill, "batch 50")
    let rival = "UPDATE t SET note = 'seen' WHERE id % 7 = 0"
    try bench.application(rival)
    #expect(try process.finish(with: "done").status == 0)
    #expect(try bench.contents() == bench.contentsOfTwin(after: "\(rival); \(Self.backfill)"))
  }

  @Test(arguments: Backend.histories)
  func afterAConflictAScriptSaysHowFarItCameAndCanRunAgain(backend: Backend) throws {
    let bench = try Bench(backend, Self.setup)
    let process = try bench.start(Self.backfill, "batch 50")
    try bench.application("UPDATE t SET n = -1 WHERE id = 70")
    let result = try process.finish(with: "done")
    #expect(result.status == 1 && result.errors.contains("50 rows are saved as #1, and 70 are not"))
    #expect(try filledCount(in: bench) == 51)
    #expect(try bench.accept(Self.backfill, "batch 50", "done").contains("saved #2: 69 updated"))
    #expect(try bench.rows("SELECT n FROM t WHERE n IS NULL OR n <> id * 2") == ["-1"])
  }

  @Test(arguments: Backend.engines)
  func atATerminalTheRestStaysPending(backend: Backend) throws {
    let bench = try Bench(backend, Self.setup)
    let terminal = try startSlowSave(in: bench)
    try terminal.send(PseudoTerminal.Key.control("c"))
    try terminal.wait(for: "50 rows are saved as #1, and 70 are not")
    try terminal.enter("batch 50", until: "done will save")
    try terminal.enter("done", until: "saved #2: 70 updated")
    #expect(try bench.contents() == bench.contentsOfTwin(after: "UPDATE t SET n = 1"))
  }

  @Test(arguments: Backend.histories)
  func afterAKillTheRestCanBeResumed(backend: Backend) throws {
    let bench = try Bench(backend, Self.setup)
    let terminal = try startSlowSave(in: bench)
    terminal.kill()
    _ = try terminal.finish()
    #expect(try bench.accept("resume", "batch 50", "done").contains("saved #2: 70 updated"))
    #expect(try bench.contents() == bench.contentsOfTwin(after: "UPDATE t SET n = 1"))
  }

  @Test(arguments: Backend.engines)
  func aBackfillOfAFieldThatIdentifiesRecordsLeavesTheDatabaseTheSameOne(backend: Backend) throws {
    let bench = try Bench(
      backend,
      """
      CREATE TABLE t(id KEY, name TEXT, email TEXT, slug TEXT UNIQUE, n INTEGER);
      INSERT INTO t(name, email) VALUES ('a', 'A@x'), ('b', 'B@x'), ('c', 'C@x');
      CREATE TABLE u(id KEY, slug TEXT UNIQUE, n INTEGER); INSERT INTO u(n) VALUES (1), (2)
      """)
    try bench.accept(
      "update t set n = 7", "update u set n = 7", "done",
      "update t set email = lower(email), slug = name",
      "update u set slug = 's' || id", "batch 2", "done", "revert 1", "done")
    #expect(try !bench.accept("log").contains("elsewhere"))
  }

  /// Its statement is not safe to run twice, and it waits after its first part.
  private func startSlowSave(in bench: Bench) throws -> PseudoTerminal {
    let terminal = try bench.terminal()
    try terminal.enter("update t set n = coalesce(n, 0) + 1", until: "120 updated")
    try terminal.enter("batch 50 pause 60000", until: "done will save")
    try terminal.enter("done", until: "saved 50 of 120 rows")
    return terminal
  }

  @Test(arguments: Backend.engines, [SIGINT, SIGTERM])
  func aSignalEndsAScriptWithAWordOfHowFarItCame(backend: Backend, signal: Int32) throws {
    let bench = try Bench(backend, Self.setup)
    let process = try bench.start(Self.backfill, "batch 50 pause 60000")
    try process.send("done\n")
    while (try? filledCount(in: bench)) ?? 0 == 0 && process.isRunning { usleep(10_000) }
    process.kill(signal)
    let result = try process.finish()
    #expect(result.status == 1 && result.errors.contains("50 rows are saved as #1"))
  }

  /// `STET_KILLS` raises their number.
  @Test(arguments: Backend.histories)
  func wheneverItIsKilledTheLogAgreesWithTheDatabase(backend: Backend) throws {
    let kills = ProcessInfo.processInfo.environment["STET_KILLS"].flatMap(Int.init) ?? 5
    let bench = try Bench(backend, Self.setup)
    let before = try bench.contents()
    let timed = try bench.start(Self.backfill, "batch 20 pause 0")
    let length = try ContinuousClock().measure { try timed.pause(after: ["done"]) }
    try #require(try timed.finish(with: "revert", "done").status == 0)
    var random = SeededGenerator(seed: 5)
    var entryCount = 2
    for round in 0..<kills {
      let process = try bench.start(Self.backfill, "batch 20 pause 0")
      try process.send("done\n")
      Thread.sleep(forTimeInterval: length / .seconds(1) * .random(in: 0...1.1, using: &random))
      process.kill()
      try process.finish()
      // A server may still be at work on a commit, and holds these rows until it has finished.
      try bench.application("UPDATE t SET note = NULL")
      let filled = try filledCount(in: bench)
      let log = try bench.accept("log", flags: ["--json"]).split(separator: "\n")
      try #require(filled.isMultiple(of: 20) && log.count == entryCount + min(filled, 1))
      guard filled > 0 else { continue }
      try #require(
        try bench.accept("log \(log.count)").contains("t: \(filled) updated (n in \(filled))\n"),
        "round \(round)")
      try bench.accept("revert", "done")
      try #require(try bench.contents() == before, "round \(round)")
      entryCount += 2
    }
  }
}
