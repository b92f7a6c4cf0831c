import TestSupport
import Testing

/// What others save while a sandbox is open is merged, or is a conflict.
@Suite struct MergingConformance {
  private static let schema: Setup = """
    CREATE TABLE t(id KEY, a TEXT, b TEXT);
    INSERT INTO t VALUES (4, 'a', 'b')
    """

  @Test(arguments: Backend.allCases)
  func anotherFieldsChangeStopsTheFirstDoneOnly(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let terminal = try bench.terminal()
    try terminal.enter("edit 4", until: "t[4]> ")
    try terminal.enter("set a mine", until: "t[4*]> ")
    try bench.application("UPDATE t SET b = 'theirs'")
    #expect(try terminal.enter("done", until: "not saved").contains("b: b → theirs"))
    try terminal.wait(for: "t[4*]> ")
    #expect(try bench.rows("SELECT a, b FROM t") == ["a|theirs"])
    try terminal.enter("done", until: "saved #1")
    #expect(try bench.rows("SELECT a, b FROM t") == ["mine|theirs"])
  }

  @Test(arguments: Backend.allCases)
  func mergeSavesAtOnceAndReportsIt(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let shell = try bench.start("edit 4", "set a mine", flags: ["--merge"])
    try bench.application("UPDATE t SET b = 'theirs'")
    #expect(try shell.finish(with: "done").output.contains("merged t 4\n  b: b → theirs"))
    #expect(try bench.rows("SELECT a, b FROM t") == ["mine|theirs"])
    try bench.accept("revert", "done")
    #expect(try bench.rows("SELECT a, b FROM t") == ["a|theirs"])
  }

  @Test(arguments: Backend.allCases, ["theirs", "mine"])
  func theSameFieldIsAConflictEvenWithMerge(backend: Backend, value: String) throws {
    let bench = try Bench(backend, Self.schema)
    let shell = try bench.start("edit 4", "set a mine", flags: ["--merge"])
    try bench.application("UPDATE t SET a = '\(value)'")
    let result = try shell.finish(with: "done")
    #expect(result.status == 3)
    #expect(result.errors.contains("a: original a, mine mine, theirs \(value)"))
  }

  @Test(arguments: Backend.engines)
  func conflictsAreSettledFieldByField(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let shell = try bench.start("edit 4", "set a a1", "set b b1")
    try bench.application("UPDATE t SET a = 'a2', b = 'b2'")
    #expect(
      try shell.finish(with: "refresh", "resolve mine a", "resolve theirs", "done").status == 0)
    #expect(try bench.rows("SELECT a, b FROM t") == ["a1|b2"])
  }

  @Test(arguments: Backend.engines)
  func aResolvedFieldThatChangesAgainConflictsAgain(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let shell = try bench.start("edit 4", "set a mine")
    try bench.application("UPDATE t SET a = 'second'")
    try shell.pause(after: ["refresh", "resolve mine"])
    try bench.application("UPDATE t SET a = 'third'")
    #expect(try shell.finish(with: "done").status == 3)
    #expect(try bench.rows("SELECT a FROM t") == ["third"])
  }

  @Test(arguments: Backend.engines)
  func undoDoesNotBringBackWhatOthersReplaced(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let shell = try bench.start("edit 4", "set a one", "edit 4", "set a two", "set a three")
    try bench.application("UPDATE t SET b = 'theirs'")
    #expect(try shell.finish(with: "refresh", "undo", "done", "done").status == 0)
    #expect(try bench.rows("SELECT a, b FROM t") == ["two|theirs"])
  }

  @Test(arguments: Backend.allCases, ["set a mine", "delete"])
  func aReusedIDStopsTheSave(backend: Backend, change: String) throws {
    let bench = try Bench(backend, Self.schema)
    let shell = try bench.start("edit 4", change)
    try bench.application("DELETE FROM t; INSERT INTO t VALUES (4, 'a', 'stranger')")
    #expect(try shell.finish(with: "done").status == 3)
    #expect(try bench.rows("SELECT * FROM t") == ["4|a|stranger"])
  }

  @Test(arguments: Backend.engines)
  func aKeyThatOthersTookIsNotWrittenOver(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let shell = try bench.start("edit", "add id=5 a=mine", "add a=second")
    try bench.application("INSERT INTO t VALUES (5, 'theirs', NULL)")
    #expect(try shell.finish(with: "done").errors.contains("id must be unique"))
    #expect(try bench.rows("SELECT a FROM t ORDER BY id") == ["a", "theirs"])
  }

  @Test(arguments: Backend.each(with: [("mine", ["k|mine", "other|b"]), ("theirs", ["other|b"])]))
  func aRowThatHasGoneIsPutBackOrGivenUp(backend: Backend, side: String, rows: [String]) throws {
    let bench = try Bench(
      backend,
      "CREATE TABLE t(k TEXT PRIMARY KEY, v TEXT); INSERT INTO t VALUES ('k', 'a')")
    let shell = try bench.start("edit k", "set v mine")
    try bench.application("DELETE FROM t; INSERT INTO t VALUES ('other', 'b')")
    let result = try shell.finish(with: "refresh", "resolve \(side)", "done")
    #expect(result.output.contains("it has been deleted meanwhile") && result.errors.isEmpty)
    #expect(try bench.rows("SELECT * FROM t ORDER BY k") == rows)
  }

  @Test(arguments: Backend.allCases)
  func aChangedTableStopsTheSaveUntilRefresh(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let stopped = try bench.start("edit 4", "set b mine")
    let refreshed = try bench.start("edit 4", "set b mine")
    try bench.application("ALTER TABLE t DROP a; ALTER TABLE t ADD c INTEGER DEFAULT 7")
    let result = try stopped.finish(with: "done")
    #expect(result.status == 3 && result.errors.contains("the definition of t has changed"))
    #expect(try refreshed.finish(with: "refresh", "done").errors == "")
    #expect(try bench.rows("SELECT * FROM t") == ["4|mine|7"])
  }

  @Test(arguments: Backend.engines)
  func aNewTriggerIsFollowed(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let shell = try bench.start("edit 4", "set a mine", "check")
    try bench.application(
      "CREATE TABLE audit(v INTEGER)")
    try bench.database.add(Trigger("AFTER UPDATE ON t", runs: "INSERT INTO audit VALUES (1)"))
    #expect(try shell.finish(with: "done").output.contains("by triggers in audit: 1 inserted"))
  }
}
