import TestSupport
import Testing

/// Rules that only SQLite has.
@Suite struct SchemaRuleTests {
  @Test func aUniqueIndexMayIgnoreTrailingSpaces() throws {
    let bench = try Workbench(
      "CREATE TABLE t(u TEXT); CREATE UNIQUE INDEX i ON t(u COLLATE RTRIM); INSERT INTO t VALUES ('a'), ('b')"
    )
    #expect(try bench.refuse("edit 2", "set u \"a  \"", "done").contains("must be unique, and t 1"))
    try bench.accept("edit 2", "set u A", "done")
  }

  @Test func aStrictTableKeepsItsTypes() throws {
    let bench = try Workbench(
      "CREATE TABLE t(n INT, b BLOB, x ANY) STRICT; INSERT INTO t VALUES (1, NULL, 1)")
    #expect(try bench.refuse("edit 1", "set n \"\"").contains("null"))
    #expect(try bench.refuse("edit 1", "set n := 1.5", "done").contains("n must be an integer"))
    #expect(try bench.refuse("edit 1", "set b := 'a'", "done").contains("b must be a blob"))
    try bench.accept("edit 1", "set x \"1\"", "set n := '2'", "done")
    #expect(try bench.rows("SELECT quote(n), quote(x) FROM t") == ["2|'1'"])
  }

  @Test(arguments: ["REPLACE", "IGNORE", "FAIL", "ROLLBACK"])
  func aConflictClauseNeverDropsARowOrAChange(clause: String) throws {
    let bench = try Workbench(
      """
      CREATE TABLE t(u UNIQUE ON CONFLICT \(clause), n NOT NULL ON CONFLICT \(clause) DEFAULT 0);
      INSERT INTO t VALUES (1, 1), (2, 2)
      """)
    #expect(try bench.refuse("edit 2", "set u 1", "done").contains("u must be unique"))
    #expect(try bench.refuse("edit 2", "set n null", "done").contains("n is required"))
    // Here only the save can find the clash, since a trigger makes it.
    try bench.application(
      "CREATE TRIGGER u AFTER UPDATE OF n ON t BEGIN INSERT INTO t VALUES (9, 0); END")
    #expect(
      try bench.refuse("edit 1", "set n 5", "edit 2", "set u 9", "done", "done").contains(
        "not saved"))
  }

  @Test(arguments: [
    ("FAIL, 'no'", "no"), ("ROLLBACK, 'no'", "no"),
  ])
  func aTriggerThatObjectsStopsTheWholeSave(raise: String, message: String) throws {
    let bench = try Workbench(
      """
      CREATE TABLE t(v); INSERT INTO t VALUES (1), (2), (3);
      CREATE TRIGGER u BEFORE UPDATE ON t WHEN old.v = 2 BEGIN SELECT RAISE(\(raise)); END
      """)
    #expect(try bench.refuse("sql update t set v = 0", "done").contains(message))
  }

  @Test(arguments: [
    ("TEXT", "INT", "1", true), ("INT", "TEXT", "'1'", true), ("INTEGER", "", "'1'", true),
    ("TEXT", "", "1", false), ("INT", "", "'1'", false),
  ])
  func aCascadeReachesJustTheChildrenThatSQLitesDoes(
    parent: String, child: String, value: String, isReached: Bool
  ) throws {
    let bench = try Workbench(
      """
      CREATE TABLE p(k \(parent) PRIMARY KEY); CREATE TABLE c(p \(child) REFERENCES p ON DELETE CASCADE);
      INSERT INTO p VALUES (1); INSERT INTO c VALUES (\(value))
      """)
    let engine = try bench.application("PRAGMA foreign_keys = ON; BEGIN")
    try? engine.execute("DELETE FROM p")
    #expect(try engine.rows("SELECT count(*) FROM c") == [isReached ? "0" : "1"])
    try engine.execute("ROLLBACK")
    guard isReached else {
      return #expect(try bench.refuse("edit p 1", "delete", "done").contains("still refers"))
    }
    try bench.accept("edit p 1", "delete", "done")
    #expect(try bench.contents() == [])
  }

  @Test func aNewKeyIsStoredAsTextWhereTheReferenceIsText() throws {
    let bench = try Workbench(
      """
      CREATE TABLE a(id INTEGER PRIMARY KEY, b NOT NULL REFERENCES b ON DELETE CASCADE);
      CREATE TABLE b(id INTEGER PRIMARY KEY, a TEXT NOT NULL REFERENCES a ON DELETE CASCADE)
      """)
    try bench.accept("new a", "add b a=new1", "set b new2", "done")
    #expect(try bench.rows("SELECT * FROM a, b") == ["1|1|1|1"])
    try bench.accept("edit a 1", "delete", "done")
    #expect(try bench.contents() == [])
  }
}
