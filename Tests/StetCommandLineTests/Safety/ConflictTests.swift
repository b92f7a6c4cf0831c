import Foundation
import TestSupport
import Testing

@Suite struct ConflictTests {
  private static let schema: String = """
    CREATE TABLE t(id INTEGER PRIMARY KEY, a TEXT, b TEXT);
    INSERT INTO t VALUES (4, 'a', 'b')
    """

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
