import TestSupport
import Testing

/// Keys that only SQLite has: rowids, NULLs, mixed types and AUTOINCREMENT.
@Suite struct KeyAndNameTests {
  /// A table whose column `v` is 0 in every row, and the key of the row whose `mark` is 1.
  private static let keys: [(schema: String, key: String)] = [
    (
      "t(k INTEGER PRIMARY KEY, mark, v); INSERT INTO t VALUES (-1 << 63, 1, 0), (1, 0, 0)",
      "-9223372036854775808"
    ),
    ("t(k INTEGER PRIMARY KEY DESC, mark, v); INSERT INTO t VALUES (2, 1, 0), (1, 0, 0)", "2"),
    ("t(k INT PRIMARY KEY, mark, v); INSERT INTO t VALUES (2, 1, 0), (1, 0, 0)", "2"),
    ("t(k REAL PRIMARY KEY, mark, v); INSERT INTO t VALUES (0.1, 1, 0), (1, 0, 0)", "0.1"),
    ("t(k TEXT PRIMARY KEY, mark, v); INSERT INTO t VALUES ('', 1, 0), (NULL, 0, 0)", "\"\""),
    ("t(k TEXT PRIMARY KEY, mark, v); INSERT INTO t VALUES ('', 0, 0), (NULL, 1, 0)", "null"),
    ("t(k TEXT PRIMARY KEY, mark, v); INSERT INTO t VALUES (NULL, 0, 0), (NULL, 1, 0)", "rowid=2"),
    ("t(k PRIMARY KEY, mark, v); INSERT INTO t VALUES ('1', 1, 0), (1, 0, 0)", "\"1\""),
    ("t(k BLOB PRIMARY KEY, mark, v); INSERT INTO t VALUES (x'61', 1, 0), ('a', 0, 0)", "x'61'"),
    (
      "t(a, b, mark, v, PRIMARY KEY(a, b)) WITHOUT ROWID; INSERT INTO t VALUES (1, 1, 0, 0), (1, 2, 1, 0)",
      "1,2"
    ),
    (
      "t(a, b, mark, v, PRIMARY KEY(b DESC, a)); INSERT INTO t VALUES ('x,y', 1, 1, 0), (1, 'x,y', 0, 0)",
      "1,\"x,y\""
    ),
    ("t(mark, v); INSERT INTO t VALUES (0, 0), (1, 0), (0, 0)", "2"),
    ("t(rowid, mark, v); INSERT INTO t VALUES (2, 0, 0), (1, 1, 0)", "2"),
    (
      "t(rowid TEXT PRIMARY KEY, oid, mark, v); INSERT INTO t VALUES (2, 0, 1, 0), (1, 0, 0, 0)",
      "2"
    ),
    (
      "t(rowid, oid, _rowid_, k PRIMARY KEY, mark, v); INSERT INTO t VALUES (1, 1, 1, 'k', 1, 0)",
      "k"
    ),
  ]

  @Test(arguments: keys, [false, true])
  func aKeyFindsJustItsRow(table: (schema: String, key: String), hasTrigger: Bool) throws {
    let trigger = "; CREATE TRIGGER u AFTER UPDATE ON t BEGIN SELECT 1; END"
    let bench = try Workbench("CREATE TABLE " + table.schema + (hasTrigger ? trigger : ""))
    let before = try bench.contents()
    try bench.accept("edit \(table.key)", "set v 1", "done")
    #expect(try bench.rows("SELECT sum(v), sum(v <> mark) FROM t") == ["1|0"])
    try bench.accept("delete \(table.key)")
    #expect(try bench.rows("SELECT count(*), total(mark) FROM t") == ["\(before.count - 1)|0.0"])
    try bench.accept("revert 2", "done", "revert 1", "done")
    #expect(try bench.contents() == before)
  }

  @Test func aTableWithNoIdentityIsListedButNotEdited() throws {
    let bench = try Workbench("CREATE TABLE t(rowid, oid, _rowid_); INSERT INTO t VALUES (7, 8, 9)")
    #expect(try bench.accept("list", flags: ["--json"]).contains("\"oid\":8"))
    #expect(try bench.refuse("edit where true").contains("hides its rowid"))
  }

  @Test func autoincrementNeverGivesAKeyTwice() throws {
    let bench = try Workbench(
      """
      CREATE TABLE t(id INTEGER PRIMARY KEY AUTOINCREMENT, v);
      INSERT INTO t VALUES (7, 0); DELETE FROM t
      """)
    try bench.accept("add v=a", "revert", "done", "edit", "add v=b", "check", "done")
    #expect(try bench.rows("SELECT * FROM t, sqlite_sequence") == ["9|b|t|9"])
  }

  @Test func theHighestKeyIsNotWrappedAround() throws {
    let bench = try Workbench(
      "CREATE TABLE t(id INTEGER PRIMARY KEY, v); INSERT INTO t VALUES (9223372036854775807, 0)")
    #expect(try bench.refuse("add v=a").contains("highest key"))
  }

  @Test func textThatLooksLikeAnUnsavedKeyStaysText() throws {
    let bench = try Workbench(
      "CREATE TABLE t(id INTEGER PRIMARY KEY, n INTEGER); INSERT INTO t VALUES (5, 'new1')")
    try bench.accept("delete 5", "revert", "done")
    #expect(try bench.rows("SELECT * FROM t") == ["5|new1"])
  }
}
