import Foundation
import TestSupport
import Testing

/// Files and libraries that are not what stet expects: each works, or gets a true message.
@Suite struct UnexpectedFileTests {
  private static let schema: String =
    "CREATE TABLE t(id INTEGER PRIMARY KEY, a, b); INSERT INTO t VALUES (1, 'a', 'b')"

  @Test(arguments: Workbench.Journal.allCases, ["list", "add a=first"])
  func aFileOverwrittenInPlaceIsNotDamaged(journal: Workbench.Journal, first: String) throws {
    let bench = try Workbench(Self.schema + "; CREATE INDEX i ON t(a)", journal: journal)
    let other = try Workbench(Self.schema + "; CREATE INDEX i ON t(b)", journal: journal)
    let shell = try bench.start(first)
    try StetProcess.run([other.path, bench.path], program: "cp")
    let result = try shell.finish(with: "add id=9 a=x b=y")
    #expect(try bench.rows("PRAGMA integrity_check") == ["ok"])
    #expect(
      try bench.rows("SELECT id FROM t ORDER BY id") == (journal == .wal ? ["1"] : ["1", "9"]))
    #expect(result.errors.contains("something other than SQLite") == (journal == .wal))
  }

  @Test(
    arguments: [
      "ALTER TABLE save DROP COLUMN note", "DROP TABLE save_rows", "UPDATE save SET time = 9e18",
      "UPDATE save_rows SET rows = substr(rows, 1, 12)", "UPDATE save_rows SET layout = x'00'",
      "UPDATE save SET updated = 9223372036854775807, deleted = 1",
    ])
  func aDamagedHistoryIsAnError(damage: String) throws {
    let bench = try Workbench(Self.schema)
    try bench.accept("edit 1", "set a c", "done")
    try PlainDatabase(bench.path + "-stet", damage)
    for command in ["log 1", "revert", "log t 1"] {
      #expect(try bench.refuse(command).contains("damaged"))
    }
  }

  @Test(arguments: [
    "sql update t set a = zeroblob(900000000)", "sql insert into t(a) values (zeroblob(900000000))",
    "edit 1\nset a := zeroblob(900000000)", "select zeroblob(900000000)",
    "sql update t set a = printf('%.*c', 900000000, 'x') || randomblob(900000000)",
  ])
  func aValueFarPastTheLimitIsRefused(lines: String) throws {
    let bench = try Workbench(Self.schema)
    let result = try StetProcess.run(
      ["-c", "ulimit -v 2097152; exec \"$0\" \"$1\"", Project.stet, bench.path], input: lines,
      program: "sh")
    #expect(result.status == 1)
    #expect(result.errors.contains(/limit of 16 MiB|too big/))
  }

  @Test func aHistoryThatWasReadOnlyForAWhileIsWrittenAgain() throws {
    let bench = try Workbench(Self.schema)
    try bench.accept("add a=b")
    for (mode, command) in [(0o444, "log"), (0o644, "add a=c")] as [(mode_t, String)] {
      for suffix in ["", "-stet"] { chmod(bench.path + suffix, mode) }
      let result = try StetProcess.runUnprivileged([bench.path], input: command)
      #expect(result.status == 0, "\(result.errors)")
    }
    #expect(try bench.rows("SELECT count(*) FROM t") == ["3"])
  }

  @Test func aReadOnlyLoggingDatabaseInAReadOnlyFolderIsRead() throws {
    let bench = try Workbench(Self.schema, journal: .wal)
    try bench.accept("add a=b")
    for suffix in ["", "-stet"] { chmod(bench.path + suffix, 0o444) }
    chmod(bench.folder.root, 0o555)
    defer { chmod(bench.folder.root, 0o755) }
    let result = try StetProcess.runUnprivileged(
      ["--read-only", bench.path], input: "count\nlog 1")
    #expect(result.status == 0 && result.output.hasPrefix("2\nsave #1"), "\(result.errors)")
  }

  @Test func aSchemaFromANewerSQLiteIsNamedAsSuch() throws {
    let bench = try Workbench(Self.schema)
    try bench.application(
      "PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql = sql || ' WITH FUTURE'")
    let result = try bench.run("count")
    #expect(result.status == 2 && result.errors.contains("if a newer SQLite wrote the file"))
  }

  @Test(arguments: [
    ("CREATE TABLE u(id, v DEFAULT (typeof(CALL)))", "add u id=1"),
    ("CREATE TABLE u(id CHECK (CALL IS NOT NULL))", "add u id=1"),
    ("CREATE VIEW u AS SELECT CALL FROM t", "delete t 1\nadd t a=x\nlist u"),
    ("CREATE TRIGGER u AFTER INSERT ON t BEGIN SELECT CALL; END", "add t a=x"),
  ])
  func aSchemaCannotCallWhatSQLiteKeepsForDirectUse(definition: String, lines: String) throws {
    // SQLite would not create some of these, so the call is put in afterwards.
    let bench = try Workbench(
      """
      \(Self.schema); \(definition.replacing("CALL", with: "lower('simple')"));
      PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql = replace(sql, 'lower', 'fts3_tokenizer')
      """)
    let before = try bench.folder.bytes("app.db")
    let result = try bench.run("edit", lines, "done")
    #expect(result.status != 0 && result.errors.contains("unsafe use of fts3_tokenizer"))
    #expect(try bench.folder.bytes("app.db") == before)
  }

  /// A small library in front of SQLite's gives the answers of another build.
  @Test(arguments: [
    ("int sqlite3_libversion_number(void) { return 3037002; }", "needs SQLite 3.38.0 or later"),
    ("int sqlite3_compileoption_used(char *o) { return o[5] == 'W'; }", "without SQLITE_OMIT_WAL"),
  ])
  func aLibraryThatFallsShortIsRefusedAtTheStart(source: String, message: String) throws {
    let folder = try TemporaryFolder()
    let (file, library) = (try folder.write("other.c", source), folder.path("other.so"))
    try StetProcess.run(["-shared", "-o", library, file], program: "clang")
    let result = try StetProcess.run(["-c", "count"], environment: ["LD_PRELOAD": library])
    #expect(result.status == 2 && result.errors.contains(message), "\(result.errors)")
  }

  @Test func aCommitIsSyncedToTheFolder() throws {
    let output = try Workbench(Self.schema).accept("sql pragma synchronous")
    #expect(output.hasSuffix(" 3\n"))
  }
}
