import TestSupport
import Testing

/// stet takes a lock only to save, and waits for one no longer than it is told to.
@Suite struct LockingConformance {
  private static let schema: Setup = """
    CREATE TABLE t(id KEY, n INTEGER, v TEXT);
    INSERT INTO t VALUES (1, 0, 'a')
    """

  /// Most attempts lose the race, exit with 3 and are run again.
  @Test(arguments: Backend.allCases, [[], ["--merge"]])
  func racingWritersLoseNoIncrement(backend: Backend, flags: [String]) throws {
    let bench = try Bench(
      backend, Self.schema.adding("INSERT INTO t VALUES (2, 1, 'b'), (3, 2, 'c')"))
    let loop = """
      n=0; while [ $n -lt 10 ]; do
        "$@" --timeout 60 -c 'edit where id < 3' -c 'set n := n + 1' -c done >/dev/null 2>&1
        case $? in 0) n=$((n + 1));; 3) ;; *) exit 1;; esac
      done
      """
    let writers = try (0..<4).map { _ in
      try StetProcess(
        ["-c", loop, "sh", Project.stet, bench.database.address] + flags,
        environment: bench.environment, program: "sh")
    }
    #expect(try writers.map { try $0.finish().status } == [0, 0, 0, 0])
    #expect(try bench.rows("SELECT n FROM t ORDER BY id") == ["40", "41", "2"])
    let log = try bench.accept("log")
    #expect(log.split(separator: "\n").count == 41 && !log.contains("uncertain"))
    let values = try bench.accept("log t 1").matches(of: #/n: \d+ → (\d+)/#).map { Int($0.1) }
    #expect(values == Array(1...40))
  }

  @Test(arguments: Backend.allCases)
  func editingGoesOnUnderAnothersLockAndDoneKeepsTheDraft(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let application = try bench.database.lock("t", running: "INSERT INTO t VALUES (2, 0, 'b')")
    let terminal = try bench.terminal(flags: ["--timeout", "0.1"])
    try terminal.enter("edit 1", until: "t[1]> ")
    try terminal.enter("set v mine", until: "t[1*]> ")
    #expect(try terminal.enter("list", until: "\nt[1*]> ").contains("mine"))
    try terminal.enter("done", until: "wait longer with --timeout")
    try terminal.wait(for: "t[1*]> ")
    try application.commit()
    try terminal.enter("done", until: "saved #1: 1 updated")
    #expect(try bench.rows("SELECT v FROM t ORDER BY id") == ["mine", "b"])
  }

  @Test(arguments: Backend.allCases)
  func doneWaitsForALockThatEndsInTime(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let application = try bench.database.lock("t", running: "UPDATE t SET v = 'theirs'")
    let shell = try bench.start("edit 1", "set v mine", flags: ["--timeout", "100"])
    try shell.send("done\n")
    try application.commit()
    // What was committed during the wait counts as much as what came before it.
    #expect(try shell.finish().errors.contains("theirs theirs"))
    #expect(try bench.rows("SELECT v FROM t") == ["theirs"])
  }

  @Test(arguments: Backend.allCases)
  func exitCodeThreeMeansThatNothingWasSaved(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let earlier = try bench.start("add v=first", flags: ["--timeout", "0"])
    let application = try bench.database.lock("t", running: "")
    #expect(try bench.run("add v=x", flags: ["--timeout", "0"]).status == 3)
    #expect(try earlier.finish(with: "add v=second").status == 1)
    try application.commit()
    #expect(try bench.rows("SELECT v FROM t ORDER BY id") == ["a", "first"])
  }

  @Test(arguments: Backend.engines)
  func stagingNeedsNoWriteLock(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let application = try bench.database.lock("t", running: "")
    for options in [["--timeout", "0"], ["--read-only"]] {
      #expect(
        try bench.accept("sql update t set n = 2\ncancel", flags: options).hasPrefix("t: 1 updated")
      )
    }
    try application.commit()
  }
}
