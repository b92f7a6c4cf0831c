import TestSupport
import Testing

@Suite(.enabled(if: PostgresDatabase.isAvailable)) struct ServerValueTests {
  private static let samples: KeyValuePairs<String, [String]> = [
    "numeric": ["12345678901234567890.123456789012345678900", "NaN", "1.234"],
    "float8": ["0.30000000000000004", "-0", "-Infinity"],
    "float4": ["3.4028235e+38", "NaN", "0.1"],
    "int8": ["-9223372036854775808", "9223372036854775807", "0"],
    "timestamptz": ["1880-01-01 12:00:00.000001+00", "infinity", "0044-03-15 00:00:00+00 BC"],
    "timestamp": ["2026-03-01 14:30:00.5", "12026-01-01 00:00:00", "-infinity"],
    "date": ["2026-03-04", "0001-01-01 BC", "infinity"],
    "timetz": ["14:30:00+05:30", "24:00:00-01", "00:00:00.25+00"],
    "interval": ["-1 years -2 mons +3 days -04:05:06.7", "24:00:00", "1 day"],
    "bytea": ["\\x00ff5c", "\\x", "\\x6e756c6c"],
    "json": ["{\"b\": 1.00,  \"a\":1, \"a\": 2}", "null", "\"x\""],
    "jsonb": ["{\"a\": [1.00, \"é\\n\"]}", "null", "1.0"],
    "int[]": ["[0:1]={1,NULL}", "{{1,2},{3,4}}", "{}"],
    "text[]": ["{\"a,b\",\"NULL\",\"\\\\\"}", "{\"\"}", "{NULL}"], "mood": ["sad", "null", "=1+1"],
    "price": ["1.50", "0.00", "-3.25"],
    "uuid": [
      "6f9619ff-8b86-d011-b42d-00c04fc964ff", "00000000-0000-0000-0000-000000000000",
      "ffffffff-ffff-ffff-ffff-ffffffffffff",
    ],
    "char(3)": ["a  ", "   ", "007"], "bool": ["t", "f", "t"],
    "inet": ["10.0.0.1", "10.0.0.0/8", "::1"], "point": ["(0.1,-2)", "(0,0)", "(1e+100,1)"],
    "text": ["", "tab\there\\N", "new1"],
    "tstzrange": ["empty", "[\"2026-03-01 00:00:00+00\",)", "(,)"],
    "xml": ["<a>b</a>", "plain", "<c/>"],
    "bit(3)": ["001", "100", "000"], "money": ["$1.50", "-$1,000.00", "$0.00"],
  ]

  /// Its settings would spoil most of those values, and its zone's abbreviation reads back as another's.
  private func database(rows: Int = 4) throws -> PostgresDatabase {
    let columns = Self.samples.enumerated().map { "c\($0) \($1.key)" }
    let values = (0..<3).map { row in
      "(\(row), " + Self.samples.map { "$$\($0.value[row])$$" }.joined(separator: ", ") + ")"
    }
    let database = try PostgresDatabase(
      """
      CREATE TYPE mood AS ENUM ('sad', 'null', '=1+1'); CREATE DOMAIN price AS numeric(5,2);
      CREATE TABLE t(id int PRIMARY KEY, \(columns.joined(separator: ", ")));
      INSERT INTO t VALUES \(values.joined(separator: ", ")); INSERT INTO t(id) VALUES (3);
      INSERT INTO t SELECT n, \(Self.samples.indices.map { "c\($0)" }.joined(separator: ", ")) FROM t JOIN generate_series(4, \(rows - 1)) n ON id = n % 4
      """)
    for setting in [
      "extra_float_digits = -3", "DateStyle = 'SQL, DMY'", "IntervalStyle = sql_standard",
      "TimeZone = 'Asia/Kolkata'", "bytea_output = escape", "client_encoding = LATIN1",
      "standard_conforming_strings = off", "array_nulls = off",
    ] {
      try database.rows("ALTER DATABASE \(database.name) SET \(setting)")
    }
    return database
  }

  /// So many rows go by COPY.
  @Test(arguments: [4, 1000]) func everyValueSurvivesADeleteAndItsRevert(rows: Int) throws {
    let database = try database(rows: rows)
    let before = try database.contents()
    try database.accept("sql delete from t", "done", "revert", "done")
    #expect(try database.contents() == before && before.count >= rows)
  }

  @Test(arguments: ["csv", "tsv", "json"]) func everyValueSurvivesAnExport(format: String) throws {
    let database = try database()
    let before = try database.contents()
    #expect(
      try database.accept("export t t.\(format)", "import t t.\(format)", "cancel").contains(
        "0 updated, 4 unchanged"))
    try database.accept("sql delete from t", "done", "import t t.\(format)", "done")
    #expect(try database.contents() == before)
  }

  @Test func everyValueSurvivesAPatchAndAPendingRead() throws {
    let database = try database()
    let before = try database.contents()
    let listing = try database.accept("select * from t order by id")
    try database.accept("sql delete from t", "patch out", "cancel", "sql delete from t", "done")
    #expect(
      try database.accept("revert", "patch in", "select * from t order by id", "cancel").contains(
        listing))
    try database.accept("source in")
    #expect(try database.contents() == before)
    try database.accept("source out")
    #expect(try database.contents() == [])
  }

  @Test func aValueIsShownAsPostgreSQLWritesIt() throws {
    let output = try database().accept("show 0")
    for (type, values) in Self.samples where !["text", "char(3)"].contains(type) {
      #expect(output.contains("  \(values[0])\n"), "\(type)")
    }
  }

  @Test(arguments: [
    ("numeric(5,2)", "1.5", "1.50"), ("numeric", "1e3", "1000"), ("bool", "yes", "t"),
    ("uuid", "{6F9619FF8B86D011B42D00C04FC964FF}", "6f9619ff-8b86-d011-b42d-00c04fc964ff"),
    ("timestamptz", "2026-03-01T14:30+02:00", "2026-03-01 12:30:00+00"),
    ("timestamptz", "2026-03-01 14:30 Europe/Paris", "2026-03-01 13:30:00+00"),
    ("timestamptz(0)", "now+1h", "2026-12-25 13:00:00+00"),
    ("timestamp", "2026-03-01 14:30+02", "2026-03-01 12:30:00"), ("date", "today", "2026-12-25"),
    ("bytea", "x'C0C1'", "\\xc0c1"), ("jsonb", "{\"b\":1,\"a\":2}", "{\"a\": 2, \"b\": 1}"),
    ("text", "2026-03-01T14:30", "2026-03-01T14:30"), ("interval", "90 min", "01:30:00"),
    ("varchar(3)", "abcd", "too long"), ("varchar(3)[]", "{abcd}", "would keep"),
    ("varchar(3)", ":= 'abcd'", "too long"), ("numeric(5,2)", "1.005", "would keep"),
    ("numeric(5,2)", "1000", "overflow"), ("float4", "16777217", "would keep"),
    ("int2", "40000", "past the range"), ("int", "now", "takes a number"),
    ("date", "03/04/2026", "takes a date"), ("date", "2026-03-01 14:30", "would drop part"),
    ("timestamp", "2026-03-01 14:30 CET", "takes a date"),
    ("text", "\"a\\x00b\"", "invalid byte"), ("text", "x'00'", "not a blob"),
    ("bit(3)", "1", "would keep"), ("time(0)", "12:00:00.5", "would keep"),
    ("json", "{a}", "takes JSON"),
  ])
  func aTypedValueIsStoredExactlyOrRefused(type: String, typed: String, outcome: String) throws {
    let database = try PostgresDatabase(
      "CREATE TABLE t(id int PRIMARY KEY, v \(type)); INSERT INTO t VALUES (1)")
    let result = try database.run(
      "edit 1", "set v " + typed, "done", flags: ["--now", "2026-12-25T12:00:00.5Z"])
    let stored = try database.rows("SELECT v FROM t")
    #expect(
      result.status == 0
        ? stored == [outcome] && result.output.contains("→ \(outcome)\n")
        : stored == ["NULL"] && result.errors.contains(outcome), "\(result)")
  }

  @Test func theClockIsRefusedWhereAColumnCouldBeInEitherOfTwoZones() throws {
    let database = try database()
    #expect(
      try database.refuse("edit 0", "set c5 now").contains(
        "could be in UTC or in the connection's Asia/Kolkata"))
    try database.accept(
      "declare t.c5 as iso", "edit 0", "set c5 now", "set c4 now", "done",
      flags: ["--now", "2026-12-25T12:00:00Z"])
    #expect(
      try database.rows("SELECT c4, c5 FROM t WHERE id = 0") == [
        "2026-12-25 12:00:00+00|2026-12-25 12:00:00"
      ])
  }

  @Test func aTimestampThatIsDeclaredInUTCIsSoForEveryWayIn() throws {
    let database = try PostgresDatabase(
      "CREATE TABLE t(id int PRIMARY KEY, wall timestamp, n int8, at timestamptz); INSERT INTO t VALUES (1)"
    )
    try database.rows("ALTER DATABASE \(database.name) SET TimeZone = 'America/New_York'")
    let (declaring, time) = (
      "declare t.wall as iso\ndeclare t.n as unix-seconds", "'2025-11-01 10:00-04'"
    )
    try database.accept(
      declaring, "edit t 1", "set wall := \(time)", "set n := \(time)", "done",
      "sql insert into t values (2, \(time), \(time), now())", "done",
      "expect 2 rows in t where wall < now() at time zone 'UTC' and now() > '2020-01-01'")
    #expect(
      try database.rows("SELECT DISTINCT wall, n FROM t") == ["2025-11-01 14:00:00|1762005600"])
    for line in [
      "set wall := now()", "set wall := at",
      "sql insert into t(id, wall) values (3, current_timestamp)",
      "count where now() - interval '1 hour' < wall",
    ] {
      #expect(try database.refuse(declaring, "edit t 1", line).contains("at time zone 'UTC'"))
    }
  }

  @Test func findLooksAtATimeAsItIsShown() throws {
    let database = try PostgresDatabase(
      "CREATE TABLE t(id int PRIMARY KEY, at timestamptz); INSERT INTO t VALUES (1, '2020-01-01 20:00Z')"
    )
    try database.rows("ALTER DATABASE \(database.name) SET TimeZone = 'Asia/Kolkata'")
    #expect(
      try database.accept("find 2020-01-02 01:30:00+05:30") == "t 1 at: 2020-01-02 01:30:00+05:30\n"
    )
  }

  @Test func usersSQLRunsInTheConnectionsZoneAndItsJSONIsInUTC() throws {
    let database = try PostgresDatabase(
      "CREATE TABLE t(id int PRIMARY KEY, at timestamptz, wall timestamp, day date); INSERT INTO t VALUES (1, '2020-01-01 20:00Z'), (2, NULL)"
    )
    try database.rows("ALTER DATABASE \(database.name) SET TimeZone = 'Asia/Kolkata'")
    let output = try database.accept(
      "edit t where at::date = '2020-01-02'", "set wall := at", "set day := at",
      "sql update t set at = '2020-01-01 10:00' where id = 2",
      "select at, at from t order by id desc", "done",
      flags: ["--json"])
    #expect(
      output.contains(
        #"{"at":"2020-01-01 04:30:00+00","at:1":"2020-01-01 04:30:00+00"}"# + "\n"
          + #"{"at":"2020-01-01 20:00:00+00""#))
    #expect(
      try database.rows("SELECT at AT TIME ZONE 'UTC', wall, day FROM t ORDER BY id") == [
        "2020-01-01 20:00:00|2020-01-02 01:30:00|2020-01-02", "2020-01-01 04:30:00|NULL|NULL",
      ])
  }

  @Test(arguments: [
    ("money", "1.239", "1.230"), ("time", "10:00+02", "10:00:00.5"), ("\"char\"", "abc", "a"),
    ("name", String(repeating: "n", count: 64), "n"), ("interval", "0.0000001 seconds", "1.5 days"),
  ])
  func whatATypeWouldDropIsRefused(type: String, bad: String, good: String) throws {
    let database = try PostgresDatabase(
      "CREATE TABLE t(id int PRIMARY KEY, v \(type)); INSERT INTO t VALUES (1)")
    #expect(try database.refuse("edit 1", "set v \(bad)").contains("which would keep"))
    #expect(try database.accept("edit 1", "set v \(good)", "done").contains("saved #1"))
  }

  @Test func anImportTakesOtherSpellingsAsNoEditAndNamesTheLineOfABadValue() throws {
    let database = try PostgresDatabase(
      "CREATE TABLE t(id numeric(3,1) PRIMARY KEY, price numeric(9,2), at timestamptz, tags int[], ok bool); INSERT INTO t VALUES (1, 1234.5, '2026-03-13 14:30Z', '{1,2}', true)"
    )
    try database.folder.write(
      "same.csv", "id;price;at;tags;ok\n1;1.234,5;13.03.2026 14:30;{1, 2};TRUE\n")
    #expect(try database.accept("import same.csv", "cancel").contains("0 updated, 1 unchanged"))
    try database.folder.write(
      "bad.csv", "id,tags\n" + (2...9).map { "\($0),{\($0 == 7 ? "x" : " 1")}\n" }.joined())
    #expect(try database.refuse("import bad.csv").contains("line 7: tags takes integer[]"))
  }
}
