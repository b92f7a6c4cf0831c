import Foundation
import TestSupport
import Testing

/// What stet does to the files on disk, and what it does when it cannot write them.
@Suite struct FileSafetyTests {
  private static let schema: String = """
    CREATE TABLE t(id INTEGER PRIMARY KEY, v);
    INSERT INTO t VALUES (1, 'a'), (2, zeroblob(400000))
    """
  /// More than SQLite's cache holds, so that a trial would spill into the file if it could.
  private static let largeEdit: String = "edit 1\nset v := zeroblob(6000000)"
  private static let manyRows: String =
    "json_each(json_array(\(Array(1...120).map(String.init).joined(separator: ","))))"

  private static let runsThatSaveNothing: [(lines: String, flags: [String])] = [
    ("count\nshow 1\nlog\ndrafts", []), ("\(largeEdit)\ncheck\ncancel", []),
    ("sql insert into t(v) select zeroblob(30000) from \(manyRows)\ncheck\ncancel", []),
    ("edit 1\nset v b\nset v a\ndone", []), ("edit 1\nset v b", []),
    ("\(largeEdit)\ndone\nadd v=c", ["--dry-run"]), ("edit 1\nset v b\ndone", ["--read-only"]),
  ]

  @Test(arguments: Workbench.Journal.allCases)
  func aRunThatSavesNothingLeavesNoTrace(journal: Workbench.Journal) throws {
    let bench = try Workbench(Self.schema, journal: journal)
    let before = try Data(bench.folder.bytes("app.db"))
    for (lines, flags) in Self.runsThatSaveNothing {
      try bench.run(lines, flags: flags)
      #expect(try Data(bench.folder.bytes("app.db")) == before, "\(lines)")
      #expect(try bench.folder.names() == ["app.db"], "\(lines)")
    }
  }

  @Test func aLogThatWasThereKeepsItsBytes() throws {
    let source = try Workbench(Self.schema, journal: .wal)
    let application = try source.application("INSERT INTO t VALUES (3, 'only in the log')")
    let folder = try TemporaryFolder()
    let path = try withExtendedLifetime(application) { try folder.copy(source.path, as: "app.db") }
    let files = { try ["app.db", "app.db-wal"].map { try Data(folder.bytes($0)) } }
    let before = try files()
    for (lines, flags) in Self.runsThatSaveNothing {
      let result = try StetProcess.run(flags + [path], input: "show 3\n" + lines)
      #expect(result.output.contains("only in the log"))
      #expect(try files() == before, "\(lines)")
    }
  }

  @Test(arguments: Workbench.Journal.allCases)
  func aSaveAddsNothingToTheDatabase(journal: Workbench.Journal) throws {
    let bench = try Workbench(Self.schema, journal: journal)
    let sql = """
      SELECT * FROM sqlite_master, pragma_journal_mode, pragma_schema_version, pragma_user_version
      """
    let before = try bench.rows(sql)
    try bench.accept("edit 1", "set v b", "list where id = 1", "done", "revert", "done")
    #expect(try bench.folder.names() == ["app.db", "app.db-stet"])
    #expect(try bench.rows(sql) == before)
  }

  /// A limit on the size of files stands in for the disk. The indexes make the database grow by
  /// more than its history, so the first limit stops the one, and the second the other.
  @Test(arguments: Workbench.Journal.allCases, [(200_000, "--no-history"), (1_000_000, "space")])
  func aFullDiskKeepsTheDraftAndTheFile(journal: Workbench.Journal, limit: (Int, String)) throws {
    let indexes = (1...4).map { "CREATE INDEX i\($0) ON t(v)" }.joined(separator: ";")
    let bench = try Workbench(
      "\(Self.schema); DELETE FROM t WHERE id = 2; \(indexes); VACUUM", journal: journal)
    let terminal = try bench.terminal()
    func limitFiles(to size: String) throws {
      let result = try StetProcess.run(
        ["--pid", "\(terminal.id)", "--fsize=\(size):"], program: "prlimit")
      try #require(result.status == 0, "\(result.errors)")
    }
    try terminal.enter("edit 1", until: "t[1]> ")
    try terminal.enter("set v := zeroblob(300000)", until: "t[1*]> ")
    try limitFiles(to: "\(limit.0)")
    try terminal.enter("done", until: "not saved")
    let error = try terminal.wait(for: "t[1*]> ")
    #expect(error.contains(limit.1), "\(error)")
    #expect(try bench.rows("SELECT * FROM t, pragma_integrity_check") == ["1|a|ok"])
    #expect(try bench.accept("log") == "no saves yet\n")
    try limitFiles(to: "unlimited")
    try terminal.enter("done", until: "saved #1")
    #expect(try bench.rows("SELECT length(v) FROM t") == ["300000"])
  }

  @Test(arguments: Workbench.Journal.allCases)
  func aReadOnlyFolderKeepsTheDraftAndTheFile(journal: Workbench.Journal) throws {
    let bench = try Workbench(Self.schema, journal: journal)
    let terminal = try PseudoTerminal(Project.unprivilegedStet + [bench.path], program: "env")
    try terminal.wait(for: "t> ")
    chmod(bench.folder.root, 0o555)
    defer { chmod(bench.folder.root, 0o755) }
    try terminal.enter("edit 1", until: "t[1]> ")
    try terminal.enter("set v b", until: "t[1*]> ")
    try terminal.enter("done", until: "not saved")
    try terminal.wait(for: journal == .wal ? "--no-history" : "its folder")
    try terminal.wait(for: "t[1*]> ")
    chmod(bench.folder.root, 0o755)
    #expect(try bench.rows("SELECT v FROM t WHERE id = 1") == ["a"])
    try terminal.enter("done", until: "saved #1")
    #expect(try bench.rows("SELECT v FROM t WHERE id = 1") == ["b"])
  }

  @Test(arguments: Workbench.Journal.allCases)
  func aReadOnlyFileIsReadButNotSavedTo(journal: Workbench.Journal) throws {
    let bench = try Workbench(Self.schema, journal: journal)
    chmod(bench.path, 0o444)
    let result = try StetProcess.runUnprivileged([bench.path], input: "count\nadd v=b")
    #expect(result.status == 1 && result.output == "2\n")
    #expect(result.errors.contains("check that you may write to the file"))
    #expect(!bench.folder.contains("app.db-stet"))
  }

  @Test func aMistypedPathMakesNoFile() throws {
    let folder = try TemporaryFolder()
    #expect(try StetProcess.run([folder.path("nosuch.db")]).status == 2)
    #expect(try folder.names() == [])
  }
}
