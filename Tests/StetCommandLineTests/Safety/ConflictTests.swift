import Foundation
import TestSupport
import Testing

@Suite struct ConflictTests {
  private static let schema: String = """
    CREATE TABLE t(id INTEGER PRIMARY KEY, a TEXT, b TEXT);
    INSERT INTO t VALUES (4, 'a', 'b')
    """

  @Test(arguments: Workbench.Journal.allCases)
  func anotherFieldsChangeStopsTheFirstDoneOnly(journal: Workbench.Journal) throws {
    let bench = try Workbench(Self.schema, journal: journal)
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

  @Test(arguments: Workbench.Journal.allCases)
  func mergeSavesAtOnceAndReportsIt(journal: Workbench.Journal) throws {
    let bench = try Workbench(Self.schema, journal: journal)
    let shell = try bench.start("edit 4", "set a mine", flags: ["--merge"])
    try bench.application("UPDATE t SET b = 'theirs'")
    #expect(try shell.finish(with: "done").output.contains("merged t 4\n  b: b → theirs"))
    #expect(try bench.rows("SELECT a, b FROM t") == ["mine|theirs"])
    try bench.accept("revert", "done")
    #expect(try bench.rows("SELECT a, b FROM t") == ["a|theirs"])
  }

  @Test(arguments: Workbench.Journal.allCases, ["theirs", "mine"])
  func theSameFieldIsAConflictEvenWithMerge(journal: Workbench.Journal, value: String) throws {
    let bench = try Workbench(Self.schema, journal: journal)
    let shell = try bench.start("edit 4", "set a mine", flags: ["--merge"])
    try bench.application("UPDATE t SET a = '\(value)'")
    let result = try shell.finish(with: "done")
    #expect(result.status == 3)
    #expect(result.errors.contains("a: original a, mine mine, theirs \(value)"))
  }

  @Test func conflictsAreSettledFieldByField() throws {
    let bench = try Workbench(Self.schema)
    let shell = try bench.start("edit 4", "set a a1", "set b b1")
    try bench.application("UPDATE t SET a = 'a2', b = 'b2'")
    #expect(
      try shell.finish(with: "refresh", "resolve mine a", "resolve theirs", "done").status == 0)
    #expect(try bench.rows("SELECT a, b FROM t") == ["a1|b2"])
  }

  @Test func aResolvedFieldThatChangesAgainConflictsAgain() throws {
    let bench = try Workbench(Self.schema)
    let shell = try bench.start("edit 4", "set a mine")
    try bench.application("UPDATE t SET a = 'second'")
    try shell.pause(after: ["refresh", "resolve mine"])
    try bench.application("UPDATE t SET a = 'third'")
    #expect(try shell.finish(with: "done").status == 3)
    #expect(try bench.rows("SELECT a FROM t") == ["third"])
  }

  @Test func undoDoesNotBringBackWhatOthersReplaced() throws {
    let bench = try Workbench(Self.schema)
    let shell = try bench.start("edit 4", "set a one", "edit 4", "set a two", "set a three")
    try bench.application("UPDATE t SET b = 'theirs'")
    #expect(try shell.finish(with: "refresh", "undo", "done", "done").status == 0)
    #expect(try bench.rows("SELECT a, b FROM t") == ["two|theirs"])
  }

  @Test(arguments: Workbench.Journal.allCases, ["set a mine", "delete"])
  func aReusedIDStopsTheSave(journal: Workbench.Journal, change: String) throws {
    let bench = try Workbench(Self.schema, journal: journal)
    let shell = try bench.start("edit 4", change)
    try bench.application("DELETE FROM t; INSERT INTO t VALUES (4, 'a', 'stranger')")
    #expect(try shell.finish(with: "done").status == 3)
    #expect(try bench.rows("SELECT * FROM t") == ["4|a|stranger"])
  }

  @Test(arguments: [("mine", ["k|mine", "other|b"]), ("theirs", ["other|b"])])
  func aRowThatHasGoneIsPutBackOrGivenUp(side: String, rows: [String]) throws {
    let bench = try Workbench(
      "CREATE TABLE t(k TEXT PRIMARY KEY, v); INSERT INTO t VALUES ('k', 'a')")
    let shell = try bench.start("edit k", "set v mine")
    try bench.application("DELETE FROM t; INSERT INTO t VALUES ('other', 'b')")
    let result = try shell.finish(with: "refresh", "resolve \(side)", "done")
    #expect(result.output.contains("it has been deleted meanwhile") && result.errors.isEmpty)
    #expect(try bench.rows("SELECT * FROM t ORDER BY k") == rows)
  }

  @Test func aKeyThatOthersTookIsNotWrittenOver() throws {
    let bench = try Workbench(Self.schema)
    let shell = try bench.start("edit", "add id=5 a=mine", "add a=second")
    try bench.application("INSERT INTO t VALUES (5, 'theirs', NULL)")
    #expect(try shell.finish(with: "done").errors.contains("id must be unique"))
    #expect(try bench.rows("SELECT a FROM t") == ["a", "theirs"])
  }

  @Test(arguments: Workbench.Journal.allCases)
  func aRowidMovedByVacuumStopsTheSave(journal: Workbench.Journal) throws {
    let bench = try Workbench(
      "CREATE TABLE t(a, b); INSERT INTO t VALUES (1, 0), (2, 0), (3, 0); DELETE FROM t WHERE a = 1",
      journal: journal)
    let shell = try bench.start("edit 2", "set b 9", flags: ["--merge"])
    try bench.application("VACUUM")
    let result = try shell.finish(with: "done")
    #expect(result.status == 3 && result.errors.contains("it may be another row"))
    #expect(try bench.rows("SELECT rowid, * FROM t") == ["1|2|0", "2|3|0"])
  }

  @Test func aRowWithAKeyIsFoundWhereverItsRowidMoves() throws {
    let bench = try Workbench(
      "CREATE TABLE t(k TEXT PRIMARY KEY, v); INSERT INTO t VALUES ('a', 0), ('b', 0), ('c', 0)")
    let shell = try bench.start("edit b", "set v 9", "delete c")
    try bench.application("UPDATE t SET rowid = rowid - 1")
    #expect(try shell.finish(with: "done").status == 0)
    #expect(try bench.rows("SELECT * FROM t") == ["a|0", "b|9"])
  }

  @Test(arguments: Workbench.Journal.allCases)
  func aChangedTableStopsTheSaveUntilRefresh(journal: Workbench.Journal) throws {
    let bench = try Workbench(Self.schema, journal: journal)
    let (stopped, refreshed) = (
      try bench.start("edit 4", "set b mine"), try bench.start("edit 4", "set b mine")
    )
    try bench.application("ALTER TABLE t DROP a; ALTER TABLE t ADD c DEFAULT 7")
    let result = try stopped.finish(with: "done")
    #expect(result.status == 3 && result.errors.contains("the definition of t has changed"))
    #expect(try refreshed.finish(with: "refresh", "done").errors == "")
    #expect(try bench.rows("SELECT * FROM t") == ["4|mine|7"])
  }

  @Test func aNewTriggerIsFollowed() throws {
    let bench = try Workbench(Self.schema)
    let shell = try bench.start("edit 4", "set a mine", "check")
    try bench.application(
      "CREATE TABLE audit(v); CREATE TRIGGER u AFTER UPDATE ON t BEGIN INSERT INTO audit VALUES (1); END"
    )
    #expect(try shell.finish(with: "done").output.contains("by triggers in audit: 1 inserted"))
  }

  @Test(arguments: Workbench.Journal.allCases, [false, true])
  func aRemovedOrReplacedFileStopsTheSave(journal: Workbench.Journal, isReplaced: Bool) throws {
    let bench = try Workbench(Self.schema, journal: journal)
    let (editing, idle) = (try bench.start("edit 4", "set a mine"), try bench.start("list"))
    for name in try bench.folder.names() { unlink(bench.folder.path(name)) }
    let application =
      isReplaced
      ? try bench.application("PRAGMA journal_mode = \(journal.rawValue); \(Self.schema)") : nil
    let result = try editing.finish(with: "diff sql", "done")
    #expect(result.status == 3 && result.errors.contains("replaced or removed"))
    #expect(result.output.contains("'mine'"))
    #expect(try idle.finish(with: "list").errors.contains("replaced or removed"))
    #expect(!bench.folder.contains("app.db-stet"))
    guard let application else { return #expect(try bench.folder.names() == []) }
    try application.execute("UPDATE t SET b = 'later'")
    #expect(try bench.rows("SELECT * FROM t") == ["4|a|later"])
  }

  @Test func theJournalOfAReplacingFileIsLeftAlone() throws {
    let bench = try Workbench(Self.schema)
    let shell = try bench.start("edit 4", "set a mine")
    unlink(bench.path)
    let application = try bench.application(
      "PRAGMA synchronous = OFF; \(Self.schema); BEGIN; UPDATE t SET b = 'later'")
    #expect(try shell.finish(with: "list").status != 0)
    #expect(bench.folder.contains("app.db-journal"))
    try application.execute("COMMIT")
  }

  @Test func aFileCopiedOverThisOneIsReadAfresh() throws {
    let bench = try Workbench(Self.schema)
    let other = try Workbench(Self.schema.replacingOccurrences(of: "'a'", with: "'z'"))
    let shell = try bench.start("edit 4", "set a mine")
    let file = try #require(FileHandle(forWritingAtPath: bench.path))
    try file.write(contentsOf: other.folder.bytes(Workbench.name))
    try file.close()
    #expect(try shell.finish(with: "done").status == 3)
    #expect(try bench.rows("SELECT a FROM t") == ["z"])
  }
}
