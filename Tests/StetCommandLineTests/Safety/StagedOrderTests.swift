import TestSupport
import Testing

/// A save leaves what SQLite would after the same changes in the same order, or saves nothing.
@Suite struct StagedOrderTests {
  struct Case: CustomTestStringConvertible {
    let testDescription: String
    let schema: String
    let commands: String
    /// The same changes for SQLite, or the part of stet's refusal that names the cause.
    var sql: String = ""
    var refusal: String = ""

    init(_ name: String, _ schema: String, _ commands: String, sql: String) {
      (testDescription, self.schema, self.commands, self.sql) = (name, schema, commands, sql)
    }

    init(_ name: String, _ schema: String, _ commands: String, refusal: String) {
      (testDescription, self.schema, self.commands, self.refusal) = (
        name, schema, commands, refusal
      )
    }
  }

  private static func family(_ actions: String, _ rest: String = "") -> String {
    """
    CREATE TABLE p(id INTEGER PRIMARY KEY, v); CREATE TABLE log(what);
    CREATE TABLE c(id INTEGER PRIMARY KEY, p INTEGER REFERENCES p \(actions), v);
    CREATE TABLE job(id INTEGER PRIMARY KEY); INSERT INTO job VALUES (1);
    INSERT INTO p VALUES (1, 0), (2, 0); INSERT INTO c VALUES (1, 1, 0); \(rest)
    """
  }

  private static func events(_ body: String) -> String {
    """
    CREATE TABLE t(id INTEGER PRIMARY KEY, v); CREATE TABLE e(n);
    INSERT INTO t VALUES (1, 0), (2, 20), (3, 30);
    CREATE TRIGGER fire AFTER INSERT ON e BEGIN \(body); END
    """
  }

  private static let audited: String = """
    CREATE TABLE t(id INTEGER PRIMARY KEY, u UNIQUE); CREATE TABLE log(what);
    INSERT INTO t VALUES (1, 'a'), (5, 'b');
    CREATE TRIGGER i AFTER INSERT ON t BEGIN INSERT INTO log VALUES ('insert ' || new.id); END;
    CREATE TRIGGER d AFTER DELETE ON t BEGIN INSERT INTO log VALUES ('delete ' || old.id); END
    """
  private static let adding: String = events("UPDATE t SET v = v + new.n")
  private static let renumbering: String = events("UPDATE t SET id = id - 1")
  private static let rescuing: String = family(
    "ON DELETE CASCADE",
    "CREATE TRIGGER r BEFORE DELETE ON p BEGIN UPDATE c SET p = 2 WHERE p = old.id; END")

  private static let saves: [Case] = [
    Case(
      "a trigger adds to a value that was set before", adding,
      "edit t 1\nset v 100\ndone\nadd e n=5",
      sql: "UPDATE t SET v = 100 WHERE id = 1; INSERT INTO e VALUES (5)"),
    Case(
      "a typed value replaces a trigger's", adding, "add e n=5\nedit t 1\nset v 100\ndone",
      sql: "INSERT INTO e VALUES (5); UPDATE t SET v = 100 WHERE id = 1"),
    Case(
      "a row is written on both sides of a trigger",
      events("INSERT INTO t SELECT 9, v FROM t LIMIT 1"),
      "edit t 1\nset v 7\nadd e n=1\nset v 8\ndone",
      sql:
        "UPDATE t SET v = 7 WHERE id = 1; INSERT INTO e VALUES (1); UPDATE t SET v = 8 WHERE id = 1"
    ),
    Case(
      "a trigger rescues the children", rescuing, "delete p 1", sql: "DELETE FROM p WHERE id = 1"),
    Case(
      "a trigger renumbers a row after its edit", renumbering, "edit t 2\nset v B\ndone\nadd e n=1",
      sql: "UPDATE t SET v = 'B' WHERE id = 2; INSERT INTO e VALUES (1)"),
    Case(
      "a trigger's delete cascades at once",
      family(
        "ON DELETE CASCADE",
        """
        CREATE TRIGGER j AFTER DELETE ON job BEGIN
          DELETE FROM p WHERE id = 1; INSERT INTO log SELECT count(*) FROM c; END
        """), "delete job 1", sql: "DELETE FROM job"),
    Case(
      "a delete comes before an insert", audited, "delete t 1\nadd t id=2",
      sql: "DELETE FROM t WHERE id = 1; INSERT INTO t(id) VALUES (2)"),
    Case(
      "keys are assigned in order", audited, "add t\nadd t id=100\nadd t",
      sql: "INSERT INTO t(id) VALUES (NULL), (100), (NULL)"),
    Case(
      "a delete's trigger reads an earlier update",
      family("", "CREATE TRIGGER a AFTER DELETE ON c BEGIN INSERT INTO log VALUES (old.v); END"),
      "edit c 1\nset v 9\ndelete\ndone", sql: "UPDATE c SET v = 9; DELETE FROM c"),
    Case(
      "a key changes only its letter case",
      """
      CREATE TABLE p(k TEXT COLLATE NOCASE PRIMARY KEY); CREATE TABLE c(k REFERENCES p ON UPDATE CASCADE);
      INSERT INTO p VALUES ('k'); INSERT INTO c VALUES ('k')
      """, "edit p k\nset k j\nset k J\ndone", sql: "UPDATE p SET k = 'j'; UPDATE p SET k = 'J'"),
    Case(
      "reset takes the cascade back", family("ON UPDATE SET NULL"),
      "edit p 1\nset id 5\nset v 1\nreset id\ndone", sql: "UPDATE p SET v = 1 WHERE id = 1"),
  ]

  private static let refusals: [Case] = [
    Case(
      "a guard sees the children",
      family(
        "ON DELETE SET NULL",
        """
        CREATE TRIGGER g BEFORE DELETE ON p BEGIN
          SELECT raise(ABORT, 'has children') FROM c WHERE p = old.id; END
        """), "delete p 1", refusal: "has children"),
    Case(
      "a value rests on what a trigger changes", adding,
      "add e n=5\nedit t 1\nset v := v + 1\ndone",
      refusal: "changes v of t 1 after its change was worked out from that"),
    Case(
      "a value rests on other rows that a trigger changes", adding,
      "add e n=5\nsql insert into t select 9, sum(v) from t", refusal: "was worked out"),
    Case(
      "a delete's condition rests on it", adding, "add e n=5\ndelete t where v = 0",
      refusal: "changes v of t 1"),
    Case(
      "a selection rests on it", adding, "add e n=5\nedit t where v = 0\nset v 50\ndone",
      refusal: "changes v of t 1"),
    Case(
      "a join rests on it", adding + "; CREATE TABLE k(v, l); INSERT INTO k VALUES (0, 'zero')",
      "add e n=5\nsql insert into k select 1, l from t join k using (v)",
      refusal: "changes t, from which"),
    Case(
      "a natural join rests on it",
      adding + "; CREATE TABLE k(v, l); INSERT INTO k VALUES (0, 'zero')",
      "add e n=5\nsql insert into k select 1, l from t natural join k",
      refusal: "changes t, from which"),
    Case(
      "a value passes through a row that is deleted again",
      adding + "; CREATE TABLE k(v); CREATE TABLE m(v)",
      "add e n=5\nsql insert into k select max(v) from t\nsql insert into m select v from k\nsql delete from k",
      refusal: "changes t, from which"),
    Case(
      "a trigger renumbers a row before its edit", renumbering,
      "add e n=1\nedit t 2\nset v B\ndone",
      refusal: "gives another key to t 2"),
    Case(
      "a trigger deletes a row before its edit", events("DELETE FROM t"),
      "add e n=1\nedit t 2\nset v B\ndone", refusal: "deletes t 2"),
    Case(
      "only another order would do", audited, "add t u=a\ndelete t 1",
      refusal: "triggers would notice another order"),
    Case(
      "the parent's index has another collation",
      """
      CREATE TABLE p(id INTEGER PRIMARY KEY, code TEXT); INSERT INTO p VALUES (1, 'a');
      CREATE UNIQUE INDEX loose ON p(code COLLATE NOCASE); CREATE UNIQUE INDEX exact ON p(code);
      CREATE TABLE c(code REFERENCES p(code))
      """, "add c code=A", refusal: "refers to p A, which does not exist"),
  ]

  @Test(arguments: saves) func theSaveIsSQLites(_ example: Case) throws {
    let bench = try Workbench(example.schema)
    try bench.accept("edit", example.commands, "done")
    let oracle = try PlainDatabase(
      ":memory:", "\(example.schema); PRAGMA foreign_keys = ON; \(example.sql)")
    #expect(try bench.contents() == oracle.contents())
    let log = "SELECT what FROM log ORDER BY rowid"
    if example.schema.contains("log(") { #expect(try bench.rows(log) == oracle.rows(log)) }
  }

  @Test(arguments: refusals, ["check", "done"])
  func nothingIsSaved(_ example: Case, by command: String) throws {
    let errors = try Workbench(example.schema).refuse("edit", example.commands, command)
    #expect(errors.contains(example.refusal))
  }

  @Test func aResumedSelectionStillRestsOnItsCondition() throws {
    let bench = try Workbench(Self.adding)
    let terminal = try bench.terminal()
    for line in ["edit", "add e n=5", "edit t where v = 0"] {
      try terminal.enter(line, until: "]> ")
    }
    terminal.kill()
    try terminal.finish()
    #expect(try bench.refuse("resume", "delete", "done", "done").contains("changes v of t 1"))
  }

  @Test func aCascadeThatCameOutOtherwiseIsReportedRecordedAndReverted() throws {
    let bench = try Workbench(Self.rescuing)
    let before = try bench.contents()
    for command in ["check\ncancel", "done"] {
      let errors = try bench.run("edit", "delete p 1", command).errors
      #expect(
        errors.contains("the cascade in c is not as the sandbox showed it: c 1 ends otherwise"))
    }
    #expect(try bench.accept("log 1").contains("update c 1 (trigger)\n  p: 1 → 2\n"))
    try bench.accept("revert", "done")
    #expect(try bench.contents() == before)
  }

  @Test func anOldOrphanThatATriggersCascadeTookIsPutBack() throws {
    let bench = try Workbench(
      Self.family(
        "ON DELETE CASCADE",
        """
        ALTER TABLE c ADD COLUMN other REFERENCES p; UPDATE c SET other = 99;
        CREATE TRIGGER j AFTER DELETE ON job BEGIN DELETE FROM p WHERE id = 1; END
        """))
    let before = try bench.contents()
    try bench.accept("delete job 1")
    #expect(try bench.rows("SELECT * FROM c") == [])
    try bench.accept("revert", "done")
    #expect(try bench.contents() == before)
  }

  @Test func aPatchDoesWhatADraftDoesThatWasInvalidOnTheWay() throws {
    let schema = Self.family("ON UPDATE SET NULL NOT NULL")
    let (bench, twin) = (try Workbench(schema), try Workbench(schema))
    let patch = bench.folder.path("p.stet")
    try bench.accept(
      "edit p 1", "set id 5", "edit c 1", "set p 2", "done", "patch \(patch)", "done")
    try twin.accept("source \(patch)")
    #expect(try bench.rows("SELECT * FROM c") == ["1|2|0"])
    #expect(try twin.contents() == bench.contents())
  }

  @Test func givingUpADeleteKeepsOtherEditsOfItsChildren() throws {
    let bench = try Workbench(Self.family("ON DELETE SET NULL"))
    let terminal = try bench.terminal()
    for line in ["edit", "edit c 1", "set v mine", "done", "delete p 1"] {
      try terminal.enter(line, until: "]> ")
    }
    try bench.application("UPDATE p SET v = 'theirs'")
    try terminal.enter("done", until: "stet[!]> ")
    try terminal.enter("resolve theirs", until: "stet[*]> ")
    try terminal.enter("done", until: "saved #1")
    #expect(try bench.rows("SELECT * FROM c") == ["1|1|mine"])
  }

  /// With this many parents and no index, SQLite alone would read the children once for each.
  @Test(arguments: [
    "",
    "CREATE TRIGGER w BEFORE DELETE ON c BEGIN INSERT INTO log SELECT v FROM p WHERE id = old.p; END",
    "CREATE TRIGGER w AFTER DELETE ON p BEGIN INSERT INTO log SELECT v FROM c WHERE id = old.id; END",
  ])
  func manyParentsOfUnindexedChildrenGoAsInSQLite(trigger: String) throws {
    let schema = Self.family(
      "ON DELETE CASCADE",
      """
      WITH RECURSIVE n(i) AS (SELECT 3 UNION ALL SELECT i + 1 FROM n WHERE i < 1500)
      INSERT INTO p SELECT i, i FROM n; INSERT INTO c SELECT id, 1503 - id, v FROM p WHERE id > 2; \(trigger)
      """)
    let bench = try Workbench(schema)
    let described = "SELECT sql, rootpage, (SELECT * FROM pragma_schema_version) FROM sqlite_master"
    let before = try bench.rows(described)
    try bench.accept("delete p where id > 100", "done")
    let oracle = try PlainDatabase(
      ":memory:", "\(schema); PRAGMA foreign_keys = ON; DELETE FROM p WHERE id > 100")
    #expect(try bench.contents() == oracle.contents())
    #expect(try bench.rows(described) == before)
    #expect(try bench.rows("PRAGMA integrity_check") == ["ok"])
  }
}
