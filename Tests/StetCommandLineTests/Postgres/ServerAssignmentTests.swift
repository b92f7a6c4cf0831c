import TestSupport
import Testing

/// What the server would read loosely, or would not assign, is read rightly or refused.
@Suite(.enabled(if: PostgresDatabase.isAvailable)) struct ServerAssignmentTests {
  private static let schema: String = """
    CREATE DOMAIN code AS varchar(3); CREATE TYPE pair AS (a varchar(3), b int);
    CREATE TABLE t(id int PRIMARY KEY, cs code[], p pair, f boolean, j jsonb, m money, b bytea, o oid, s text, d date);
    INSERT INTO t(id, s, d) VALUES (1, 'x', '2026-03-01')
    """

  @Test(arguments: [
    "sql update t set cs = array['abcdef']", "set p := row('abcdef', 1)", "sql update t set f = 5",
    "set f := id",
    "sql insert into t(id, f) values (2, 1)", "sql insert into t(id, f) select 2, id from t",
    "set j := '{' || '}'",
    "sql update t set (f, s) = (select 1, 'a')", "set m 1,50", "set m 12.505", "set b 0x0",
    "set o := lo_from_bytea(0, 'x')",
  ])
  func isRefused(line: String) throws {
    #expect(try PostgresDatabase(Self.schema).refuse("edit 1", line).contains("line 2"))
  }

  @Test func whatAnAssignmentTakesIsTakenAndNeedsNoLock() throws {
    let database = try PostgresDatabase(Self.schema)
    try database.accept(
      "edit 1", "set cs := array['abc']", "set m 1234.5", "set b 0x00FF", "set s := id + 1",
      "sql insert into t(id, d) select 2, '2026-03-02'", "done")
    #expect(
      try database.rows("SELECT cs, m::numeric, b, s FROM t WHERE id = 1") == [
        #"{abc}|1234.50|\x00ff|2"#
      ])
    let indexer = try database.session("BEGIN; LOCK t IN SHARE MODE")
    try database.accept(
      "edit 1", "set d := now()", "sql update t set f = not f, id = id * 2.0", "cancel")
    try indexer.rows("COMMIT")
  }

  @Test func aDefaultBesideASubqueryIsNoStaleInput() throws {
    let database = try PostgresDatabase(
      "CREATE TABLE t(id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, n int8)")
    try database.accept("sql insert into t values (default, (select count(*) from t))", "done")
    #expect(try database.rows("SELECT * FROM t") == ["1|0"])
  }

  @Test func parametersAndRareSpellingsWork() throws {
    let output = try PostgresDatabase(Self.schema).accept(
      "param p x", "param unit year", "edit", "add id=2 s=x d=2026-05-01",
      "expect 2 rows in t where :p is null or s = :p",
      "expect 2 rows in t where concat(s, :p) = 'xx'",
      #"select count(*) as n from U&"\0074" group by date_trunc(:unit, d) order by date_trunc(:unit, d)"#,
      "cancel")
    #expect(output.contains("n\n2\n"))
  }

  @Test func anErrorIsNotTakenForNoRows() throws {
    let database = try PostgresDatabase(
      """
      CREATE TABLE p(id int PRIMARY KEY); CREATE TABLE c(id int PRIMARY KEY, p int REFERENCES p ON DELETE CASCADE, n int);
      INSERT INTO p VALUES (1); INSERT INTO c VALUES (1, 1, 0);
      ALTER TABLE c ENABLE ROW LEVEL SECURITY; CREATE POLICY failing ON c USING (1 / n = 1)
      """)
    for line in ["count c of p 1", "edit p 1\ndelete"] {
      #expect(try database.refuse(line).contains("division by zero"))
    }
  }

  /// Before version 15 the server marks such a trigger as one of its own.
  @Test func aRootsTriggerIsSeenOnItsPartition() throws {
    let database = try PostgresDatabase(
      """
      CREATE TABLE t(id int, n int) PARTITION BY RANGE (id); CREATE TABLE part PARTITION OF t DEFAULT;
      ALTER TABLE part ADD PRIMARY KEY (id); CREATE TABLE total(id int PRIMARY KEY, n int);
      INSERT INTO t VALUES (1, 0); INSERT INTO total VALUES (1, 0)
      """)
    try database.addTrigger("AFTER UPDATE ON t", "UPDATE total SET n = n + 1")
    let before = try database.contents()
    #expect(
      try database.accept("edit part 1", "set n 5", "done", "revert", "done").contains(
        "by triggers in total"))
    #expect(try database.contents() == before)
  }

  @Test func whatLaterVersionsAddIsUnderstood() throws {
    let database = try PostgresDatabase(
      "CREATE TABLE t(k int UNIQUE, n int); INSERT INTO t VALUES (NULL, 1), (NULL, 2)")
    guard try database.rows("SELECT current_setting('server_version_num')::int >= 180000") == ["t"]
    else {
      try Test.cancel("the server is older than 18")
    }
    try database.rows("ALTER TABLE t ADD CONSTRAINT required NOT NULL k NOT VALID")
    #expect(try database.refuse("edit t where true").contains("has no key"))
    #expect(
      try database.accept("select json_object('a': 1, 'b':n) from t").contains(
        #"{"a" : 1, "b" : 2}"#))
  }

  @Test func aTypeOrARuleInASchemaThatTheRoleCannotUseHindersNothing() throws {
    let database = try PostgresDatabase(
      """
      CREATE SCHEMA far; CREATE TYPE far.plan AS ENUM ('free', 'pro');
      CREATE FUNCTION far.ok(int) RETURNS boolean IMMUTABLE LANGUAGE sql AS 'SELECT $1 > 0';
      CREATE TABLE t(id serial PRIMARY KEY, plan far.plan DEFAULT 'free', plans far.plan[], n int CHECK (far.ok(n)));
      CREATE UNIQUE INDEX ON t(n) WHERE plan = 'pro'; INSERT INTO t(n) VALUES (1); REVOKE USAGE ON SCHEMA far FROM clerk
      """)
    try database.accept(
      "edit 1", "set plan pro", "set plans {free}", "set n 2",
      "expect 1 row in t where plan = 'pro'", "add n=3", "done")
    #expect(
      try database.rows("SELECT * FROM t ORDER BY id") == ["1|pro|{free}|2", "2|free|NULL|3"])
    #expect(try database.refuse("edit 1", "set n 0", "done").contains("t_n_check"))
    #expect(try database.refuse("edit 1", "set plan gold").contains("line 2"))
  }

  @Test func aViewIsNotReadUnderTheWrongPolicy() throws {
    let database = try PostgresDatabase(
      """
      CREATE TABLE t(id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 1), (2, 10);
      ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY one ON t USING (id = 1);
      CREATE VIEW total AS SELECT sum(n) FROM t
      """)
    #expect(try database.accept("select * from total").hasSuffix("11\n"))
    #expect(
      try database.refuse("edit t 1", "set n 2", "select * from total").contains(
        "owner's row security"))
  }

  @Test func aDomainThatChangesIsNoticed() throws {
    let database = try PostgresDatabase(
      "CREATE DOMAIN d AS int DEFAULT 1; CREATE TABLE t(id serial PRIMARY KEY, n d)")
    let process = try database.start("add")
    try database.rows("ALTER DOMAIN d SET DEFAULT 2")
    #expect(try process.finish(with: "add").errors == "")
    #expect(try database.rows("SELECT n FROM t ORDER BY id") == ["1", "2"])
  }

  @Test func aDeclaredFormHoldsInAFilterOrThatIsRefused() throws {
    let database = try PostgresDatabase(
      """
      CREATE TABLE t(id int PRIMARY KEY, at text, ms int8, ok text, other text);
      INSERT INTO t VALUES (1, '2026-03-01T14:30:00Z', 1772375400000, 'Y', '2026-03-01 14:30:00')
      """)
    let declaring = "declare t.at as iso\ndeclare t.ms as unix-ms\ndeclare t.ok as boolean"
    for condition in [
      "at = '2026-03-01 14:30'", "'2026-03-02' > t.ms", "ms in ('2026-03-01 14:30')", "ok = 'true'",
    ] {
      try database.accept(declaring, "expect 1 row in t where " + condition)
    }
    #expect(
      try database.refuse(declaring, "count where at = other").contains("has a declared form"))
  }
}
