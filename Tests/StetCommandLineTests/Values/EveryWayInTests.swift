import TestSupport
import Testing

/// A column's form holds for what SQL stores and compares, as it does for what is typed.
@Suite struct EveryWayInTests {
  private static let uuid: String = "0f8fad5b-d9cb-469f-a165-70867728950e"
  private static let schema: String = """
    CREATE TABLE e(id INTEGER PRIMARY KEY, created_at INTEGER, sent_at TEXT, ok BOOLEAN, guid TEXT, price TEXT, name TEXT, due DATE);
    INSERT INTO e VALUES (1, 1772375400000, '2026-03-01T14:30:00Z', 't', '\(uuid)', '9.5', 'a', '2026-01-01'),
      (2, 1772461800000, '2026-03-02T14:30:00Z', 'f', NULL, '1200.0', 'b', '2026-01-02');
    CREATE TABLE other(created_at TEXT, guid TEXT, words TEXT);
    INSERT INTO other VALUES ('2026-03-01 14:30:00', '\(uuid.uppercased())', '2026-03-01 14:30'), (NULL, '\(uuid.uppercased())', 'a');
    INSERT INTO other SELECT NULL, guid, 'b' FROM other
    """

  @Test func whatSQLStoresTakesTheColumnsForm() throws {
    let bench = try Workbench(Self.schema)
    try bench.accept(
      "sql update e set created_at = '2026-04-01', ok = true, guid = upper('\(Self.uuid)') where id = 2",
      "edit e 2",
      "set sent_at := datetime('2026-04-01 10:00')", "done",
      "sql insert into e(id, created_at, ok) values (3, '2026-04-01', false)", "done")
    #expect(
      try bench.rows("SELECT created_at, sent_at, ok, guid FROM e WHERE id > 1") == [
        "1775001600000|2026-04-01T10:00:00Z|t|\(Self.uuid)", "1775001600000|NULL|f|NULL",
      ])
  }

  @Test(arguments: [
    "set created_at 20260301", "set created_at 1772375400", "set created_at := unixepoch()",
    "sql update e set created_at = 2026-3", "add e created_at=1772375400",
    "set created_at := 'soon'",
    "set sent_at := unixepoch()", "set ok := 'maybe'",
  ])
  func whatIsNoValueOfThatFormIsRefusedUntilItIsDeclaredPlain(line: String) throws {
    let bench = try Workbench(Self.schema)
    let declaration = try #require(
      bench.refuse("edit e 1", line).firstMatch(of: /declare e.\w+ as plain/))
    try bench.accept(String(declaration.0), "edit e 1", line, "done")
  }

  private static let twoUnits: String = """
    CREATE TABLE e(id INTEGER PRIMARY KEY, created_at INTEGER, sent_at INTEGER, seen_at TEXT);
    INSERT INTO e VALUES (1, 1775001600, 1772375400000, '2026-01-01T00:00:00Z'), (2, 1775088000, 1772461800000, '2026-01-02T00:00:00Z')
    """

  @Test(arguments: [
    "sent_at + 60 * 1000", "coalesce(sent_at, 0)", "ifnull(sent_at, created_at)",
    "min(created_at, sent_at)",
    "iif(id > 0, sent_at, created_at)",
    "case when id < 0 then created_at else coalesce(sent_at, 0) end",
  ])
  func aChoiceAmongDatesComparesAsADate(choice: String) throws {
    try Workbench(Self.twoUnits).accept(
      "expect 2 rows in e where \(choice) < created_at",
      "expect 0 rows in e where \(choice) >= created_at")
  }

  @Test(arguments: [
    "edit e 1\nset sent_at := created_at\nset seen_at := created_at",
    "sql update e set sent_at = max(sent_at, created_at), seen_at = (created_at) where id = 1",
    "sql insert into e select 0, created_at, created_at, created_at as c from e where id = 1",
    "sql insert into e(sent_at, seen_at) values ((select min(created_at) from e), (select created_at from e where id = 1))",
  ])
  func aDateThatIsCopiedTakesItsNewColumnsForm(commands: String) throws {
    let bench = try Workbench(Self.twoUnits)
    try bench.accept(commands, "done")
    #expect(
      try bench.rows("SELECT seen_at FROM e WHERE sent_at = 1775001600000") == [
        "2026-04-01T00:00:00Z"
      ])
  }

  @Test(arguments: [
    "max(created_at, sent_at)", "max(seen_at, sent_at)", "iif(id = 0, created_at, sent_at)",
  ])
  func aChoiceLosesNothingOfTheFinerDate(choice: String) throws {
    let bench = try Workbench(Self.twoUnits + "; UPDATE e SET sent_at = 1785001600123")
    try bench.accept("sql update e set sent_at = \(choice)", "done")
    #expect(try bench.rows("SELECT DISTINCT sent_at FROM e") == ["1785001600123"])
    try bench.accept("sql update e set seen_at = \(choice)", "done")
    #expect(try bench.rows("SELECT DISTINCT seen_at FROM e") == ["2026-07-25T17:46:40.123Z"])
    #expect(try bench.refuse("sql update e set created_at = \(choice)").contains("created_at"))
  }

  @Test func whatCannotHonourTwoFormsIsRefusedFromEitherSide() throws {
    let dates = try Workbench(Self.twoUnits)
    #expect(
      try dates.refuse("sql select sent_at from e except select seen_at as s from e").contains(
        "use IN or NOT IN"))
    try dates.accept("sql select id, sent_at from e intersect select id, sent_at from e")
    let uuids = try Workbench(
      "CREATE TABLE e(id INTEGER PRIMARY KEY, a TEXT, b BLOB); INSERT INTO e VALUES (1, '\(Self.uuid)', x'\(Self.uuid.filter { $0 != "-" })')"
    )
    for condition in ["a = b", "b = a", "a not in (select b from e)"] {
      #expect(try uuids.refuse("count where " + condition).contains("declare"))
    }
  }

  @Test func aPatchKeepsOddValuesAsTheyAre() throws {
    let odd =
      Self.schema
      + "; UPDATE e SET created_at = 5, sent_at = '2026-03-02 14:30', name = 'x where id = 1' WHERE id = 2"
      + "; INSERT INTO e(created_at, sent_at) SELECT e.created_at, sent_at FROM e, other WHERE id = 1"
    let (bench, twin) = try (Workbench(odd), Workbench(odd))
    try bench.accept("clone e 2", "patch \(bench.folder.path("fix"))", "done")
    try twin.accept(bench.folder.read("fix"))
    #expect(try twin.contents() == bench.contents())
    #expect(
      try Workbench(odd).refuse(
        "edit", "source \(bench.folder.path("fix"))", "edit e 1", "set created_at 5"
      )
      .contains("line 4"))
  }

  @Test func todayIsTheDayOfTheUsersZoneInAColumnOfDays() throws {
    let bench = try Workbench(Self.schema)
    try StetProcess.run(
      ["--now", "2026-03-01T20:00:00Z", bench.path], input: "edit e 1\nset due today\ndone",
      environment: ["TZ": "NZDT-13"])
    #expect(try bench.rows("SELECT due FROM e WHERE id = 1") == ["2026-03-02"])
  }

  @Test func aNeighboursUnitIsNotTakenIfItPutsEveryRowFarAway() throws {
    let bench = try Workbench(
      "CREATE TABLE t(id INTEGER PRIMARY KEY, start_date INTEGER, modified_at INTEGER); INSERT INTO t VALUES (1, 132464128, 1620000000)"
    )
    #expect(
      try bench.refuse("edit 1", "set start_date 2026-03-01").contains("declare t.start_date"))
  }

  @Test(arguments: [
    "select count(*) from e join other o on o.guid = e.guid and o.words = 'a'",
    "select count(*) from e where guid not in (select guid from other) or id = 2",
    "sql with w(d) as (select words from other) select count(*) from e join w on e.created_at = w.d",
    "sql with w(d) as (select created_at from other) select count(*) from e join w on e.sent_at = w.d",
    "select count(*) from e where cast(price as real) > 100",
  ])
  func equalValuesInTwoFormsMatch(query: String) throws {
    #expect(try Workbench(Self.schema).accept(query).hasSuffix(" 1\n"))
  }

  @Test(arguments: [
    ("list e where price > 100", "cast(price as real)"),
    ("select * from e join other using (created_at)", "with ON"),
    ("select * from e natural join other", "with ON"),
  ])
  func orTheComparisonIsRefused(line: String, advice: String) throws {
    #expect(try Workbench(Self.schema).refuse(line).contains(advice))
  }

  @Test(arguments: [
    "set name 'Bob' where id = 1", "set name upper(name)", "set name \"Bob",
    #"set name "C:\temp\new""#,
    #"set name "\\server\share""#, #"add e name="C:\x64""#, "set name Bob\rdone",
    "add e name=Bob\u{A0}price=3",
    "set name \u{A0}Bob", "set name Bob\u{A0}where id = 1", "done ok\redit e 2",
  ])
  func aSlipIsRefused(line: String) throws {
    #expect(try Workbench(Self.schema).refuse("edit e 1", line).contains("line 2"))
  }

  @Test(arguments: [
    (#"'C:\temp\new'"#, #"C:\temp\new"#), (#""C:\\temp\n""#, "C:\\temp\n"),
    (#""C:\Users""#, #"C:\Users"#),
    (#""a\tb""#, "a\tb"), ("'x where id = 1'", "x where id = 1"), ("10\u{A0}kg", "10\u{A0}kg"),
  ])
  func andEachMeaningCanBeTyped(typed: String, stored: String) throws {
    let bench = try Workbench(Self.schema)
    try bench.accept("edit e 1", "set name " + typed, "done")
    #expect(try bench.rows("SELECT name FROM e WHERE id = 1") == [stored])
  }

  @Test func aJSON5StringKeepsItsQuotes() throws {
    let bench = try Workbench(
      "CREATE TABLE t(id INTEGER PRIMARY KEY, j BLOB); INSERT INTO t VALUES (1, x'6B5961222C2262')")
    #expect(try bench.accept("declare t.j as jsonb", "show 1").contains(#"["a\",\"b"]"#))
  }
}
