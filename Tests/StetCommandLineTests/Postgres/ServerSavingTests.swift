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

  @Test func aRowThatRefersToItselfUnderRestrictTakesItsKeyBack() throws {
    let database = try PostgresDatabase(
      "CREATE TABLE t(k int PRIMARY KEY, r int REFERENCES t ON DELETE RESTRICT); INSERT INTO t VALUES (2, 2), (3, 3)"
    )
    let before = try database.contents()
    let result = try database.run("edit", "delete t 2", "add t k=2 r=3", "done", "revert", "done")
    #expect(result.status == 0, "\(result.errors)")
    #expect(try database.contents() == before)
  }

  @Test func racingWritersLoseNoIncrement() throws {
    let database = try PostgresDatabase(Self.items)
    let loop = """
      n=0; while [ $n -lt 15 ]; do "$0" -c 'edit where id < 3' -c 'set qty := qty + 1' -c done "$1" >/dev/null 2>&1
      case $? in 0) n=$((n + 1));; 3) ;; *) exit 1;; esac; done
      """
    let writers = try (0..<4).map { _ in
      try StetProcess(
        ["-c", loop, Project.stet, database.uri()], environment: database.environment, program: "sh"
      )
    }
    #expect(try writers.map { try $0.finish().status } == [0, 0, 0, 0])
    #expect(try database.rows("SELECT qty FROM item ORDER BY id") == ["61", "62", "3"])
    let log = try database.accept("log")
    #expect(log.split(separator: "\n").count == 61 && !log.contains("uncertain"))
  }

  @Test func aRowThatIsSkippedIsNotReportedAsSaved() throws {
    let database = try PostgresDatabase(
      Self.items + """
        ; CREATE TABLE own(id int PRIMARY KEY, n int); INSERT INTO own VALUES (1, 1), (2, 2);
        ALTER TABLE own ENABLE ROW LEVEL SECURITY; CREATE POLICY see ON own FOR SELECT USING (true);
        CREATE POLICY change ON own FOR UPDATE USING (id = 1)
        """)
    try database.addTrigger(
      "BEFORE INSERT OR UPDATE ON item", "IF new.qty = 0 THEN RETURN NULL; END IF")
    try database.addTrigger(
      "BEFORE DELETE ON item", "UPDATE item SET note = 'gone' WHERE id = old.id; RETURN NULL")
    #expect(
      try database.refuse("sql update own set n = 0", "done").contains(
        "row security or a trigger or a rule skipped the change to 1 of 2 rows of own"))
    for line in [
      "delete from own where id = 1", "update item set qty = qty - 1",
      "insert into item(qty) values (0)", "delete from item where id = 1",
    ] {
      #expect(try database.refuse("sql " + line, "done").contains("skipped the change"))
    }
    #expect(try database.accept("log") == "no saves yet\n")
  }

  @Test func whatCannotBeRecordedIsNamed() throws {
    let database = try PostgresDatabase(
      Self.items + """
        ; CREATE TABLE audit(what text); CREATE TABLE secret(id int PRIMARY KEY, item int REFERENCES item ON DELETE CASCADE);
        INSERT INTO secret VALUES (1, 1), (2, 1); ALTER TABLE secret ENABLE ROW LEVEL SECURITY; CREATE POLICY one ON secret USING (id = 1)
        """)
    try database.addTrigger("AFTER UPDATE ON item", "INSERT INTO audit VALUES (new.qty)")
    let output = try database.accept("edit item 2", "set qty 5", "check", "done")
    #expect(output.ranges(of: "by triggers in audit: 1 inserted").count == 2)
    #expect(output.ranges(of: "rows of audit that stet cannot record").count == 2)
    let hidden = "a cascade reaches rows of secret that this role cannot see"
    #expect(try database.refuse("erase item 1", "done").contains(hidden))
    try database.rows(
      "ALTER TABLE secret DISABLE ROW LEVEL SECURITY; REVOKE ALL ON secret FROM clerk")
    #expect(try database.refuse("delete item 1").contains(hidden))
    #expect(try database.rows("SELECT id FROM secret") == ["1", "2"])
  }

  @Test func aValueThatRestsOnATriggersWorkIsRefused() throws {
    let database = try PostgresDatabase(Self.items + "; CREATE TABLE event(id serial PRIMARY KEY)")
    try database.addTrigger("AFTER INSERT ON event", "UPDATE item SET qty = qty + 10")
    #expect(
      try database.refuse("edit", "add event", "sql update item set qty = qty + 1", "done")
        .contains("changes qty of item"))
    #expect(
      try database.refuse(
        "edit", "add event", "sql insert into item(qty) select sum(qty) from item", "done"
      ).contains("a trigger of this save changes item"))
    try database.accept("edit", "add event", "sql update item set qty = 0 where id = 1", "done")
    #expect(try database.rows("SELECT qty FROM item ORDER BY id") == ["0", "12", "13"])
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
    #expect(try database.accept("log 1").contains("at: 2026-03-01 00:00:00+00"))
  }

  @Test(arguments: [
    ["sql update p set u = 3 - u"], ["sql update p set u = u + 1"],
    ["sql update p set code = 'b' where id = 1", "sql update p set code = 'a' where id = 2"],
    ["add c id=9 p=9", "add p id=9 code=z u=9"], ["delete p 1", "delete c 1"],
    ["delete p 1", "add p id=1 code=new u=1"],
    ["sql update p set id = 7 where id = 1", "sql update c set p = 7"],
    ["add p id=5 code=e u=5 c=5", "add c id=5 p=5"],
  ])
  func aDraftThatIsOnlyValidAsAWholeIsSavedAndReverted(lines: [String]) throws {
    let database = try PostgresDatabase(
      """
      CREATE TABLE p(id int PRIMARY KEY, code text NOT NULL UNIQUE, u int NOT NULL UNIQUE, c int);
      CREATE TABLE c(id int PRIMARY KEY, p int NOT NULL REFERENCES p); ALTER TABLE p ADD FOREIGN KEY (c) REFERENCES c;
      INSERT INTO p VALUES (1, 'a', 1), (2, 'b', 2); INSERT INTO c VALUES (1, 1)
      """)
    let before = try database.contents()
    let query =
      "select (select string_agg(p::text, '' order by id) from p) || (select concat(string_agg(c::text, '' order by id)) from c) as rows"
    let output = try database.accept((["edit"] + lines + [query, "done"]).joined(separator: "\n"))
    #expect(
      try output.contains("\n" + database.rows(query)[0] + "\n") && database.contents() != before)
    try database.accept("revert", "done")
    #expect(try database.contents() == before)
  }

  @Test func anotherOrderIsRefusedWhereATriggerCouldTell() throws {
    let database = try PostgresDatabase(
      Self.items + "; CREATE TABLE part(id int PRIMARY KEY, item int REFERENCES item)")
    try database.addTrigger("AFTER INSERT ON item", "PERFORM FROM part")
    #expect(
      try database.refuse("edit", "add part id=1 item=9", "add item id=9", "done").contains(
        "triggers would notice"))
    try database.accept(
      "new part", "set id 1", "new item", "set qty 1", "done", "set item new2", "done")
    #expect(try database.rows("SELECT qty FROM part JOIN item ON item.id = item") == ["1"])
  }

  @Test func aDryRunSeesItsEarlierSavesAndKeepsNone() throws {
    let database = try PostgresDatabase(Self.items)
    let before = try database.contents()
    let output = try database.accept(
      "add qty=9", "edit 4", "set qty := qty + 1", "done", "delete 1", "select sum(qty) from item",
      flags: ["--dry-run"])
    #expect(
      try output.hasSuffix(" 15\n") && output.ranges(of: "would save").count == 3
        && database.contents() == before)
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
