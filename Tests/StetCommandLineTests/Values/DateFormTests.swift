import TestSupport
import Testing

struct DateFormTests {
  @Test(arguments: [
    ("BIGINT", "638400000000000000", "639159120000000000"),
    ("INTEGER", "13350000000000000", "13424788800000000"),
    ("INTEGER", "1700000000123456789", "1780315200000000000"), ("DATETIME", "45000.5", "46174.5"),
    ("DATE", "45000", "46174"), ("DATE", "20240131", "20260601"),
    ("INTEGER", "20240131093000", "20260601120000"),
    ("TEXT", "'20240131093000'", "'20260601120000'"), ("TEXT", "'20240131'", "'20260601'"),
    ("TEXT", "'20240131T093000Z'", "'20260601T120000Z'"), ("TEXT", "'1700000000'", "'1780315200'"),
  ])
  func valuesTellTheForm(type: String, held: String, now: String) throws {
    let column = try Column("created_at \(type)", holding: held)
    #expect(try column.count(where: "created_at > '2020-01-01'") == 1)
    #expect(try column.count(where: "created_at < '2020-01-01'") == 0)
    #expect(try column.storing("now") == now)
  }

  @Test(arguments: [
    ("INTEGER", "750000000", ["1993-10-07", "as unix-seconds", "2024-10-07", "as apple-seconds"]),
    ("TIMESTAMP", "750000000", ["declare t.created_at as apple-seconds"]),
    ("REAL", "750000000.5", ["declare t.created_at as unix-seconds"]),
    ("INTEGER", "750000000000000000", ["as unix-ns", "as apple-ns"]),
    ("DATE", "19753", ["2024-01-31", "as unix-days", "1954-01-29", "as ole-days"]),
  ])
  func twoReadingsAreRefusedWithBoth(type: String, held: String, parts: [String]) throws {
    let column = try Column("created_at \(type)", holding: held)
    #expect(try column.shown == held)
    let filter = try column.bench.refuse("count t where created_at > '2020-01-01'")
    for message in [try column.refusing("now"), try column.refusing("2026-03-01"), filter] {
      for part in parts { #expect(message.contains(part)) }
    }
  }

  @Test(arguments: [
    ("unix-seconds", "1772375400"), ("unix-ms", "1772375400000"), ("unix-us", "1772375400000000"),
    ("unix-ns", "1772375400000000000"), ("apple-seconds", "794068200"),
    ("apple-ns", "794068200000000000"), ("webkit-us", "13416849000000000"),
    ("ticks", "639079722000000000"), ("julian-day", "2461101.1041666665"),
    ("ole-days", "46082.604166666664"), ("yyyymmdd", "20260301"), ("unix-days", "20513"),
    ("iso", "'2026-03-01 14:30:00'"),
  ])
  func aDeclarationWinsOverAllEvidence(form: String, stored: String) throws {
    let column = try Column("at DATETIME", holding: "1700000000")
    let typed = ["yyyymmdd", "unix-days"].contains(form) ? "2026-03-01" : "2026-03-01 14:30"
    _ = try column.storing(typed, after: "declare t.at as \(form)")
    #expect(try column.bench.rows("SELECT at = \(stored) FROM t") == ["1"])
  }

  @Test func birthsOfTheNinetiesStayUnixSeconds() throws {
    #expect(try Column("birth_date INTEGER", holding: "750000000").shown == "1993-10-07 13:20:00")
    let mixed = try Column("hired_at INTEGER", holding: "750000000", "1500000000")
    #expect(try mixed.shown == "1993-10-07 13:20:00")
  }

  @Test(arguments: [
    "ALTER TABLE t ADD seen_at INTEGER DEFAULT 1700000000000",
    "CREATE TABLE u(seen_at INTEGER); INSERT INTO u VALUES (1700000000)",
  ])
  func otherDateColumnsSettleAnEpoch(sibling: String) throws {
    let column = try Column("created_at INTEGER", holding: "750000000", beside: sibling)
    #expect(try column.storing("now") == "1780315200")
  }

  @Test(arguments: [
    (
      "deleted_at INTEGER", "ALTER TABLE t ADD seen_at INTEGER DEFAULT 1700000000000",
      "1780315200000"
    ),
    (
      "deleted_at INT", "CREATE TABLE u(seen_at INT); INSERT INTO u VALUES (1700000000)",
      "1780315200"
    ),
    ("deleted_at DATETIME", "ALTER TABLE t ADD at DATETIME DEFAULT 1700000000000", "1780315200000"),
    (
      "LastModified TEXT",
      "ALTER TABLE t ADD Created TEXT; UPDATE t SET Created = '2024-01-31 09:30:00.1234567'",
      "'2026-06-01 12:00:00.0000000'"
    ),
    (
      "deleted_at DATETIME",
      """
      ALTER TABLE t ADD a DATETIME; ALTER TABLE t ADD b DATETIME;
      UPDATE t SET a = '2024-01-31 09:30:00.123+08:00', b = '2024-01-31 09:30:00.12345+08:00'
      """, "'2026-06-01 20:00:00.000+08:00'"
    ),
    ("LastScanned TEXT DEFAULT '0001-01-01 00:00:00'", "", "'2026-06-01 12:00:00'"),
    ("name TEXT", "ALTER TABLE t ADD at TEXT DEFAULT '2024-01-31 09:30:00'", "'now'"),
  ])
  func anEmptyColumnFollowsItsDefaultOrItsNeighbours(
    definition: String, others: String, now: String
  )
    throws
  {
    #expect(try Column(definition, holding: "NULL", beside: others).storing("now") == now)
  }

  @Test(arguments: [
    ("created_at DATETIME DEFAULT 0", "0"), ("created_at INTEGER", "NULL"),
    ("LastModified TEXT", "NULL"),
    ("created_at TEXT", "'31/01/2024'"),
  ])
  func nowIsRefusedWhereNothingTellsTheForm(definition: String, held: String) throws {
    #expect(try Column(definition, holding: held).refusing("now").contains("declare t."))
  }

  @Test func nowIsNoTimeOfDay() throws {
    let column = try Column("opens TIME", holding: "'09:00:00'")
    #expect(try column.refusing("now").contains("write the time out"))
    #expect(try column.storing("10:30:00") == "'10:30:00'")
  }

  @Test func aTypedDateIsEvidenceToo() throws {
    let column = try Column("crt INTEGER", holding: "1700000000")
    #expect(try column.shown == "1700000000")
    #expect(try column.count(where: "crt < '2020-01-01'") == 0)
    #expect(try column.storing("2026-06-01 12:00") == "1780315200")
    #expect(
      try Column("phone INTEGER", holding: "1700000000").refusing("now").contains("stores times"))
  }

  @Test func aLocalDefaultMakesTheColumnLocal() throws {
    let column = try Column(
      "created_at TEXT DEFAULT (datetime('now','localtime')), updated_at TEXT")
    let script = """
      add t
      add t created_at=now updated_at=now
      add t created_at=2026-06-01T12:00:00Z updated_at="2026-06-01 21:00"
      count t where created_at = '2026-06-01T12:00:00Z'
      """
    let result = try StetProcess.run(
      Column.clock + [column.bench.path], input: script, environment: ["TZ": "JST-9"])
    #expect(result.output.hasSuffix("\n3\n"))
    let times = try column.bench.rows(
      "SELECT created_at FROM t UNION SELECT updated_at FROM t WHERE id > 1")
    #expect(times == ["2026-06-01 21:00:00"])
  }

  @Test(arguments: [
    "at between datetime('now', '-1 hour') and datetime('now', '+1 hour')",
    "at > datetime('now', 'localtime', '-1 hour')", "at <= current_timestamp",
    "at = (select seen_at from u)",
  ])
  func aLocalColumnIsComparedOnItsOwnClock(condition: String) throws {
    let bench = try Workbench(
      """
      CREATE TABLE t(at TEXT DEFAULT (datetime('now','localtime'))); INSERT INTO t VALUES ('2026-06-01 21:00:00');
      CREATE TABLE u(seen_at INTEGER); INSERT INTO u VALUES (1780315200)
      """)
    let result = try StetProcess.run(
      Column.clock + [bench.path], input: "count t where \(condition)", environment: ["TZ": "JST-9"]
    )
    #expect(result.output == "1\n")
  }

  @Test func anEmptyColumnDoesNotTakeAnotherTablesLocalClock() throws {
    let bench = try Workbench(
      "CREATE TABLE t(created_at TEXT, at DATETIME); CREATE TABLE log(made_at TEXT DEFAULT (datetime('now', 'localtime')))"
    )
    _ = try StetProcess.run(
      Column.clock + [bench.path], input: "add t created_at=now at=now",
      environment: ["TZ": "JST-9"])
    #expect(try bench.rows("SELECT * FROM t") == ["2026-06-01 12:00:00|2026-06-01 12:00:00"])
  }

  @Test func aTimeBeyondAUnitsReachIsRefused() throws {
    let column = try Column("at INTEGER", holding: "1700000000123456789")
    #expect(try column.shown == "2023-11-14 22:13:20.123456789")
    #expect(try column.refusing("2400-01-01").contains("do not reach"))
  }

  @Test func expectRefusesADateInAnUndecidedUnitAsSetDoes() throws {
    let column = try Column("created_at INTEGER", holding: "794068200")
    let edit = "edit t 1"
    let expectation = "expect created_at 1995-03-01 14:30:00"
    let declaration = "declare t.created_at as unix-seconds"
    #expect(try column.bench.refuse(edit, expectation, flags: Column.clock).contains(declaration))
    try column.bench.accept(declaration, edit, expectation, flags: Column.clock)
    try column.bench.accept(edit, "expect created_at 794068200", flags: Column.clock)
  }
}
