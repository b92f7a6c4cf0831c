import TestSupport
import Testing

@Suite struct SchemaRuleTests {
  @Test func aBlankRecordThatBreaksARuleIsRefusedByField() throws {
    let bench = try Workbench(
      "CREATE TABLE t(d NOT NULL CHECK(d <> ''), v); INSERT INTO t VALUES (1, 2)")
    let terminal = try bench.terminal()
    try terminal.enter("new", until: "t[new1!]> ")
    try terminal.enter("done", until: "not saved: t new1: d is required")
    try terminal.enter("set d \"\"", until: "d must satisfy")
    try terminal.wait(for: "t[new1!]> ")
    #expect(try bench.rows("SELECT * FROM t") == ["1|2"])
  }

  @Test func aNewRecordIsInsertedOnceAndWhole() throws {
    let bench = try Workbench(
      """
      CREATE TABLE t(v); CREATE TABLE audit(v);
      CREATE TRIGGER i AFTER INSERT ON t BEGIN INSERT INTO audit VALUES (new.v); END
      """)
    try bench.accept("new t", "set v x", "check", "done")
    #expect(try bench.rows("SELECT * FROM audit") == ["x"])
  }

  @Test func aTriggerMayInsertIntoATableThatTheDraftAddsTo() throws {
    let bench = try Workbench(
      """
      CREATE TABLE t(v); CREATE TABLE audit(id INTEGER PRIMARY KEY, v);
      CREATE TRIGGER i AFTER INSERT ON t BEGIN INSERT INTO audit(v) VALUES (new.v); END
      """)
    let output = try bench.accept("edit", "add t v=x", "add audit v=mine", "done")
    #expect(output.contains("new2 is audit 2"))
    #expect(try bench.rows("SELECT v FROM audit") == ["x", "mine"])
  }

  @Test(arguments: ["VIRTUAL", "STORED"])
  func aGeneratedColumnFollowsAndCannotBeSet(kind: String) throws {
    let bench = try Workbench(
      "CREATE TABLE t(a, b AS (a * 2) \(kind) UNIQUE CHECK (b < 20), c); INSERT INTO t VALUES (1, 0), (2, 0)"
    )
    #expect(
      try bench.accept("edit 1", "set a 4", "show", "cancel", flags: ["--json"]).contains("\"b\":8")
    )
    #expect(try bench.refuse("edit 1", "set b 1").contains("is generated"))
    #expect(try bench.refuse("edit 1", "set a 2", "done").contains("b must be unique"))
    #expect(try bench.refuse("edit 1", "set a 10", "done").contains("b < 20"))
    try bench.accept("edit where true", "set a := 3 - a", "done")
    #expect(try bench.rows("SELECT b FROM t ORDER BY rowid") == ["4", "2"])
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

  @Test(arguments: [
    ("(u COLLATE NOCASE)", "A", "b "), ("(u COLLATE RTRIM)", "\"a  \"", "A"),
    ("(lower(u) DESC)", "A", "c"), ("(u) WHERE u <> 'z'", "a", "z"),
    ("(substr(u, 1, 1), live)", "ab", "zz"),
  ])
  func aUniqueIndexIsJudgedByItsOwnTerms(index: String, taken: String, free: String) throws {
    let bench = try Workbench(
      """
      CREATE TABLE t(u TEXT, live); CREATE UNIQUE INDEX i ON t\(index);
      INSERT INTO t VALUES ('a', 1), ('b', 1), ('z', 0)
      """)
    #expect(
      try bench.refuse("edit 2", "set u \(taken)", "done").contains("must be unique, and t 1"))
    try bench.accept("edit 2", "set u \(free)", "done")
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
    ("IGNORE", "dropped the change"), ("FAIL, 'no'", "no"), ("ROLLBACK, 'no'", "no"),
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
    "INTEGER UNIQUE", "TEXT NOT NULL UNIQUE CHECK (length(pos) = 1)", "INTEGER PRIMARY KEY",
  ])
  func uniqueValuesCanBeExchanged(column: String) throws {
    let bench = try Workbench(
      """
      CREATE TABLE t(name, pos \(column)); CREATE TABLE c(name, pos REFERENCES t(pos) ON UPDATE CASCADE);
      INSERT INTO t VALUES ('a', 1), ('b', 2), ('c', 3); INSERT INTO c SELECT * FROM t
      """)
    let before = try bench.contents()
    try bench.accept(
      "edit t 1", "set pos 2", "edit t where name = 'b'", "set pos 1", "done", "done")
    try bench.accept("edit t where true", "set pos := pos % 3 + 1", "done")
    #expect(try bench.rows("SELECT * FROM t NATURAL JOIN c ORDER BY 1") == ["a|3", "b|2", "c|1"])
    try bench.accept("revert 2", "done", "revert 1", "done")
    #expect(try bench.contents() == before)
  }

  @Test func anExchangeThatATriggerWouldSeeIsRefused() throws {
    let bench = try Workbench(
      """
      CREATE TABLE t(pos UNIQUE); CREATE TABLE audit(pos); INSERT INTO t VALUES (1), (2);
      CREATE TRIGGER u AFTER UPDATE ON t BEGIN INSERT INTO audit VALUES (new.pos); END
      """)
    #expect(try bench.refuse("sql update t set pos = 3 - pos", "done").contains("UPDATE trigger"))
    try bench.accept("sql update t set pos = pos + 1", "done")
    #expect(try bench.rows("SELECT pos FROM audit ORDER BY pos") == ["2", "3"])
  }

  @Test(
    arguments: [
      ("CASCADE", ["7"], []), ("SET NULL", ["NULL"], ["NULL"]), ("SET DEFAULT", ["2"], ["2"]),
      ("RESTRICT", nil, nil), ("NO ACTION", nil, nil),
    ] as [(String, [String]?, [String]?)])
  func everyForeignKeyActionIsTaken(action: String, updated: [String]?, deleted: [String]?) throws {
    let bench = try Workbench(
      """
      CREATE TABLE p(id INTEGER PRIMARY KEY); INSERT INTO p VALUES (1), (2);
      CREATE TABLE c(p DEFAULT 2 REFERENCES p ON DELETE \(action) ON UPDATE \(action));
      INSERT INTO c VALUES (1)
      """)
    for (line, children) in [("set id 7", updated), ("delete", deleted)] {
      guard let children else {
        #expect(try bench.refuse("edit p 1", line, "done").contains("1 row of c still refers"))
        continue
      }
      try bench.accept("edit p 1", line, "done")
      #expect(try bench.rows("SELECT p FROM c") == children)
      try bench.accept("revert", "done")
      #expect(try bench.rows("SELECT p FROM c") == ["1"])
    }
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

  @Test func newRowsMayReferToEachOther() throws {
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

  @Test func anOldOrphanHindersNothingAndHidesNoNewOne() throws {
    let bench = try Workbench(
      """
      CREATE TABLE p(id INTEGER PRIMARY KEY); CREATE TABLE c(p REFERENCES p, q REFERENCES p, v);
      INSERT INTO p VALUES (1); INSERT INTO c VALUES (9, 1, 0)
      """)
    let before = try bench.contents()
    #expect(try bench.refuse("edit", "delete c 1", "add c p=8", "done").contains("refers to p 8"))
    try bench.accept(
      "edit c 1", "set v 1", "done", "edit c 1", "set p 1", "done", "revert 2", "done")
    try bench.accept("delete c 1", "revert 4", "done", "revert 1", "done")
    #expect(try bench.contents() == before)
  }
}
