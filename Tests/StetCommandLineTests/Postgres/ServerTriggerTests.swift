import TestSupport
import Testing

/// What triggers do on a server is recorded, or the save stops before its commit.
@Suite(.enabled(if: PostgresDatabase.isAvailable)) struct ServerTriggerTests {
  private static let schema: String = """
    CREATE TABLE c(id serial PRIMARY KEY, n int); INSERT INTO c(n) VALUES (0), (0);
    CREATE TABLE doc(id serial PRIMARY KEY, c int, body text); INSERT INTO doc(c) VALUES (1), (2), (1)
    """
  private static let deleting: String = "DELETE FROM doc WHERE c = old.id"

  private func database(_ more: String = "", onDelete body: String = deleting) throws
    -> PostgresDatabase
  {
    let database = try PostgresDatabase(Self.schema + ";" + more)
    try database.addTrigger("AFTER DELETE ON c", body)
    return database
  }

  private func expectRevert(of line: String, in database: PostgresDatabase, at uri: String? = nil)
    throws
  {
    let before = try database.contents()
    #expect(try database.run("edit", line, "done", at: uri).errors == "")
    #expect(try database.contents() != before)
    #expect(try database.run("revert", "done", at: uri).errors == "")
    #expect(try database.contents() == before)
  }

  @Test(arguments: [
    "SELECT max(id) INTO v FROM c; UPDATE doc d SET body = v::text WHERE d.id = 1",
    "UPDATE doc SET body = s.top FROM (SELECT max(id) AS top FROM c) s WHERE id = 1",
    "IF EXISTS (SELECT FROM c WHERE id = 4) THEN UPDATE doc SET body = '4'; ELSE UPDATE doc SET body = '3'; END IF",
  ])
  func aSummaryIsKnownInAFunctionThatATriggerCalls(summing: String) throws {
    let database = try database(
      """
      CREATE FUNCTION sum_up() RETURNS void LANGUAGE plpgsql AS $$DECLARE v int; BEGIN \(summing); END$$;
      CREATE FUNCTION refresh_all() RETURNS void LANGUAGE sql AS 'SELECT sum_up()'
      """, onDelete: "PERFORM refresh_all()")
    try database.addTrigger("AFTER INSERT ON c", "PERFORM refresh_all()")
    try database.accept("add c id=4", "add c id=3")
    #expect(try database.refuse("revert 1", "done").contains("work out body of doc 1 afresh"))
    try database.accept("revert 1", "done!")
    #expect(try database.rows("SELECT body FROM doc WHERE id = 1") == ["3"])
  }

  @Test(arguments: [
    deleting, "BEGIN \(deleting); EXCEPTION WHEN others THEN NULL; END",
    "EXECUTE 'DELETE FROM ' || 'doc WHERE c = 1'",
    "BEGIN UPDATE doc SET body = 'x' WHERE id = 2; INSERT INTO doc(id) VALUES (2); EXCEPTION WHEN others THEN \(deleting); END",
    "BEGIN UPDATE doc SET body = 'x'; UPDATE doc SET body = 'y', id = id + 10 WHERE c = 2; EXCEPTION WHEN others THEN NULL; END",
  ])
  func rowsAreFoundHoweverATriggerReachesThem(body: String) throws {
    try expectRevert(of: "delete c 1", in: database(onDelete: body))
  }

  @Test func andBesideOthersLocksAndCommits() throws {
    let database = try database(
      onDelete: "UPDATE doc SET body = 'x' WHERE id = 1; PERFORM pg_advisory_xact_lock(7)")
    let rival = try database.session(
      "SELECT pg_advisory_lock(7); BEGIN; SELECT FROM doc FOR KEY SHARE")
    let process = try database.start("edit", "delete c 1", flags: ["--timeout", "100"])
    try process.send("done\n")
    try database.wait(
      until: "SELECT 1 FROM \(PostgresDatabase.stetsBackends) AND wait_event_type = 'Lock'")
    try database.rows("UPDATE doc SET body = 'theirs' WHERE id = 2; INSERT INTO doc(c) VALUES (9)")
    try rival.rows("SELECT pg_advisory_unlock(7)")
    #expect(try process.finish().output.hasSuffix("by triggers in doc: 1 updated\n"))
    try rival.rows("COMMIT")
    try database.accept("revert", "done")
    #expect(
      try database.rows("SELECT body FROM doc ORDER BY id") == ["NULL", "theirs", "NULL", "NULL"])
  }

  @Test func andWhileTheServerKeepsNoCounts() throws {
    let database = try database()
    try PostgresSession(database.uri(role: "postgres")).rows(
      "ALTER DATABASE \(database.name) SET track_counts = off")
    try expectRevert(of: "delete c 1", in: database)
  }

  @Test func aDeferredTriggersWorkIsUndoneToo() throws {
    let database = try PostgresDatabase(
      Self.schema + """
        ; CREATE FUNCTION raise() RETURNS trigger LANGUAGE plpgsql AS
          $$BEGIN UPDATE c SET n = n + 1 WHERE id = coalesce(new.c, old.c); RETURN NULL; END$$;
        CREATE CONSTRAINT TRIGGER raise AFTER INSERT OR DELETE ON doc INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION raise()
        """)
    try expectRevert(of: "delete doc 1", in: database)
  }

  @Test(arguments: [
    ("", "TRUNCATE doc", "doc, and revert could not put that back, since it is truncated"),
    ("ALTER TABLE doc DROP id", deleting, "it has no key"),
    ("REVOKE ALL ON doc FROM clerk", deleting, "this role cannot see"),
    (
      "ALTER TABLE doc ENABLE ROW LEVEL SECURITY; CREATE POLICY one ON doc USING (id = 1)",
      deleting, "this role cannot see"
    ),
    ("UPDATE c SET n = lo_from_bytea(0, 'x')::int", "PERFORM lo_unlink(old.n)", "pg_largeobject"),
  ])
  func whatCannotBeRecordedStopsTheSave(more: String, body: String, words: String) throws {
    let database = try database(more, onDelete: body)
    try database.rows(#"ALTER FUNCTION "AFTER DELETE ON c" SECURITY DEFINER"#)
    let errors = try database.refuse("delete c 1")
    #expect(errors.contains(words) && errors.contains("in a sandbox"))
    #expect(try database.refuse("edit c 1", "delete", "check").contains(words))
    #expect(try database.accept("edit c 1", "delete", "done!", "log").ranges(of: words).count == 2)
    #expect(
      try database.refuse("revert", "done").contains("has no record of what its triggers did"))
    try database.accept("revert", "done!")
    #expect(try database.rows("SELECT count(*) FROM c") == ["2"])
  }

  @Test func soDoesACascadeIntoHiddenRows() throws {
    let database = try PostgresDatabase(
      Self.schema + """
        ; ALTER TABLE doc ADD FOREIGN KEY (c) REFERENCES c ON DELETE CASCADE;
        ALTER TABLE doc ENABLE ROW LEVEL SECURITY; CREATE POLICY one ON doc USING (id < 3)
        """)
    #expect(try database.refuse("erase c 1", "done").contains("this role cannot see"))
    try expectRevert(of: "delete c 2", in: database)
  }

  @Test func andTheLackOfASecondConnection() throws {
    let database = try database()
    try database.rows("ALTER DATABASE \(database.name) CONNECTION LIMIT 2")
    #expect(try database.run("delete c 1").errors.contains("the second connection"))
    #expect(try database.rows("SELECT count(*) FROM doc") == ["3"])
  }

  @Test(
    arguments: ["id bigserial PRIMARY KEY,", "id uuid PRIMARY KEY DEFAULT gen_random_uuid(),", ""],
    [true, false])
  func anAuditTriggerCostsNoScanAndNoWarning(key: String, isReadable: Bool) throws {
    let database = try PostgresDatabase(
      Self.schema
        + "; CREATE TABLE audit(\(key) what text); INSERT INTO audit(what) SELECT generate_series(1, 5000);"
        + (isReadable ? "" : "REVOKE SELECT ON audit FROM clerk"))
    try database.addTrigger(
      "AFTER INSERT OR UPDATE OR DELETE ON c", "INSERT INTO audit(what) VALUES (tg_op)")
    // A connection hands in its counts as it closes.
    func scans() throws -> [String] {
      try database.wait(
        until: "SELECT 1 WHERE NOT EXISTS (SELECT FROM \(PostgresDatabase.stetsBackends))")
      return try database.rows(
        "SELECT seq_tup_read FROM pg_stat_user_tables WHERE relname = 'audit'")
    }
    let result = try database.run("delete c 1", "revert", "done")
    #expect(
      result.errors == "" && result.output.ranges(of: "by triggers in audit: 1 inserted").count == 2
    )
    #expect(try scans() == ["0"])
    #expect(
      try database.rows("SELECT what FROM audit WHERE what > 'A' ORDER BY 1") == [
        "DELETE", "INSERT",
      ])
  }

  @Test func aTrialIsRefusedWhereATriggerCallsDblink() throws {
    let database = try database(onDelete: "IF false THEN PERFORM dblink_exec('', ''); END IF")
    #expect(try database.refuse("edit", "delete c 1", "check").contains("calls dblink"))
    #expect(try database.refuse("delete c 1", flags: ["--dry-run"]).contains("calls dblink"))
    try expectRevert(of: "delete c 1", in: database)
  }

  @Test func aFunctionThatCannotSeeTheSandboxIsRefusedWhileThatMatters() throws {
    let database = try PostgresDatabase(
      Self.schema + """
        ; CREATE FUNCTION inner_count(int) RETURNS bigint LANGUAGE plpgsql AS $$BEGIN RETURN (SELECT count(*) FROM doc WHERE c = $1); END$$;
        CREATE FUNCTION docs(int) RETURNS bigint LANGUAGE sql AS 'SELECT inner_count($1)';
        CREATE FUNCTION twice(int) RETURNS int LANGUAGE sql AS 'SELECT 2 * $1';
        CREATE VIEW sizes AS SELECT id, docs(id) FROM c
        """)
    for line in ["delete c where docs(id) = 1", "select * from sizes", "list sizes"] {
      #expect(
        try database.refuse("edit", "add doc c=2", line).contains(
          "docs() would not see the pending changes to doc"))
    }
    let process = try database.start(
      "edit c where true", "set n := twice(id)", "set n := n + docs(id)")
    try database.rows("DELETE FROM doc WHERE id = 1")
    let result = try process.finish(with: "done")
    #expect(result.status == 3 && result.errors.contains("n: 4 → 3"))
  }

  @Test func aGivenKeyMovesItsSequenceOrStopsTheSave() throws {
    let database = try PostgresDatabase(Self.schema + "; REVOKE UPDATE ON c_id_seq FROM clerk")
    #expect(try database.refuse("add c id=9").contains("SELECT setval('public.c_id_seq', 9)"))
    try database.rows("GRANT UPDATE ON c_id_seq TO clerk")
    try database.accept("edit", "add c id=20", "check", "cancel", "add c id=9", "add c id=5")
    #expect(try database.rows("SELECT nextval('c_id_seq')") == ["10"])
  }

  @Test(arguments: [
    ("text", "'42'", "int USING x::int", "42"), ("int", "42", "text", "42"),
    ("numeric(6,2)", "1.50", "numeric(6,1)", "1.5"),
    ("date", "'2020-01-02'", "timestamp", "2020-01-02 00:00:00"),
    ("numeric(6,2)", "1.25", "numeric(6,1)", nil), ("text", "'abc'", "int USING 0", nil),
    ("timestamp", "'2020-01-02 03:04'", "date", nil), ("float8", "0.123456789012", "float4", nil),
  ])
  func anOldValueSurvivesANewTypeOrStops(
    type: String, value: String, newType: String, result: String?
  ) throws {
    let database = try PostgresDatabase(
      "CREATE TABLE t(id int PRIMARY KEY, x \(type)); INSERT INTO t VALUES (1, \(value))")
    try database.accept("delete t 1")
    let open = try database.start("revert", flags: ["--keep-going"])
    try database.rows("ALTER TABLE t ALTER x TYPE \(newType)")
    guard let result else {
      #expect(try database.refuse("revert", "done").contains("the type of t.x has changed"))
      #expect(
        try open.finish(with: "refresh", "done").errors.contains("the type of t.x has changed"))
      return #expect(try database.contents() == [])
    }
    #expect(try open.finish(with: "refresh", "done").errors == "")
    #expect(try database.rows("DELETE FROM t RETURNING x") == [result])
    try database.accept("revert 1", "done")
    #expect(try database.rows("SELECT x FROM t") == [result])
  }
}
