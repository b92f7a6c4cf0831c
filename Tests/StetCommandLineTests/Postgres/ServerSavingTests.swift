import TestSupport
import Testing

@Suite(.enabled(if: PostgresDatabase.isAvailable)) struct ServerSavingTests {
  private static let items: String =
    "CREATE TABLE item(id serial PRIMARY KEY, qty int, note text); INSERT INTO item(qty) SELECT generate_series(1, 3)"
  private static let isWaiting: String =
    "SELECT 1 FROM \(PostgresDatabase.stetsBackends) AND wait_event_type = 'Lock'"

  @Test func aLockTimeoutAndADeadlockAreExitThree() throws {
    let database = try PostgresDatabase(Self.items)
    let rival = try database.session("BEGIN; UPDATE item SET note = 'x' WHERE id = 2")
    let timedOut = try database.run(
      "sql update item set qty = 0", "done", flags: ["--timeout", "0"])
    #expect(timedOut.status == 3 && timedOut.errors.contains("locked"))

    // The rival's own check for a deadlock runs while there is none yet, so stet's finds it.
    let first = try database.session("BEGIN; SELECT FROM item WHERE id = 1 FOR UPDATE")
    try rival.rows("ROLLBACK; BEGIN; SELECT FROM item WHERE id = 3 FOR UPDATE")
    let process = try database.start("sql update item set qty = 0", flags: ["--timeout", "100"])
    let second = try database.session("BEGIN; SELECT FROM item WHERE id = 2 FOR UPDATE")
    try first.rows("ROLLBACK")
    try process.send("done\n")
    try database.wait(until: Self.isWaiting)
    try rival.send("SELECT FROM item WHERE id = 1 FOR UPDATE")
    try database.wait(
      until:
        "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND query LIKE '%id = 1 FOR%' AND state = 'active' AND query_start < now() - interval '2 s'"
    )
    try second.rows("ROLLBACK")
    let result = try process.finish()
    #expect(result.status == 3 && result.errors.contains("deadlock"))
    #expect(try database.rows("SELECT sum(qty) FROM item") == ["6"])
  }

  @Test func aChangeThatIsCommittedDuringTheWaitForTheLockIsSeen() throws {
    let database = try PostgresDatabase(
      Self.items
        + "; CREATE TABLE part(id serial PRIMARY KEY, item int REFERENCES item ON DELETE CASCADE)")
    for (mine, theirs) in [
      ("update item set qty = 0 where id = 1", "UPDATE item SET qty = 7 WHERE id = 1"),
      ("delete from item where id = 2", "INSERT INTO part(item) VALUES (2)"),
    ] {
      let process = try database.start("sql " + mine, flags: ["--timeout", "100"])
      let rival = try database.session("BEGIN; " + theirs)
      try process.send("done\n")
      try database.wait(until: Self.isWaiting)
      try rival.rows("COMMIT")
      let result = try process.finish()
      #expect(result.status == 3 && result.errors.contains("1 conflict"))
    }
    #expect(try database.contents() == ["item(1,7,)", "item(2,2,)", "item(3,3,)", "part(1,2)"])
  }

  @Test func aRowThatRowSecuritySkipsIsNotReportedAsSaved() throws {
    let database = try PostgresDatabase(
      Self.items + """
        ; CREATE TABLE own(id int PRIMARY KEY, n int); INSERT INTO own VALUES (1, 1), (2, 2);
        ALTER TABLE own ENABLE ROW LEVEL SECURITY; CREATE POLICY see ON own FOR SELECT USING (true);
        CREATE POLICY change ON own FOR UPDATE USING (id = 1)
        """)
    #expect(
      try database.refuse("sql update own set n = 0", "done").contains(
        "row security or a trigger or a rule skipped the change to 1 of 2 rows of own"))
    #expect(
      try database.refuse("sql delete from own where id = 1", "done").contains("skipped the change")
    )
    #expect(try database.accept("log") == "no saves yet\n")
  }

  @Test func triggersSeeOnlyTheEditedColumnsAndTheirOwnZone() throws {
    let database = try PostgresDatabase(
      "CREATE TABLE t(id int PRIMARY KEY, a int, b int, zone text, made text DEFAULT current_setting('TimeZone'), at timestamptz DEFAULT '2026-03-01 00:00Z')"
    )
    try database.rows("ALTER DATABASE \(database.name) SET TimeZone = 'Asia/Kolkata'")
    try database.addTrigger("BEFORE UPDATE OF b ON t", "new.zone := current_setting('TimeZone')")
    try database.accept(
      "add t id=1", "add t id=2", "edit", "sql update t set a = 1, b = b",
      "sql update t set b = 2 where id = 2", "done")
    #expect(
      try database.rows("SELECT zone, made FROM t ORDER BY id") == [
        "NULL|Asia/Kolkata", "Asia/Kolkata|Asia/Kolkata",
      ])
    #expect(try database.accept("log 1").contains("at: 2026-03-01 05:30:00+05:30"))
  }

  @Test func diffSQLRunsInPsql() throws {
    let database = try PostgresDatabase(
      Self.items
        + "; CREATE TABLE \"Part\"(id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, item int REFERENCES item, \"order\" bytea)"
    )
    let lines = [
      "edit", #"add item note="it's\n\\ é""#, "add Part item=new1 order=\\x00ff", "delete item 1",
      "diff sql", "cancel",
    ]
    let sql = try database.accept(lines.joined(separator: "\n")).split(separator: "\n").filter {
      $0.first?.isUppercase == true
    }
    try database.rows(sql.joined(separator: "\n"))
    #expect(
      try database.rows(
        #"SELECT "order", note = E'it''s\n\\ é', (SELECT count(*) FROM item) FROM "Part" JOIN item ON item.id = item"#
      ) == ["\\x00ff|t|3"])
  }
}
