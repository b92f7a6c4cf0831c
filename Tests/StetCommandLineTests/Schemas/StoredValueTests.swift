import TestSupport
import Testing

@Suite struct StoredValueTests {
  private static let values: [String] = [
    "NULL", "''", "x''", "0", "-1 << 63", "9223372036854775807", "9007199254740993", "0.1 + 0.2",
    "5e-324", "1.7976931348623157e308", "9e999", "-9e999", "-0.0", "1.0", "1e15", "x'00ff'",
    "'007'",
    "'null'", "'now'", "' a '", "'a' || char(0) || 'b'", "char(27) || '[2J'", "char(13, 10, 9)",
    "'é' || 'e' || char(769)", "char(65279) || 'a'", "'😀'", "'\"'", "'x''00'''", "':= 1'",
  ]

  @Test(arguments: ["UTF-8", "UTF-16le", "UTF-16be"], ["", "TEXT", "INTEGER", "REAL", "NUMERIC"])
  func everyValueSurvivesAnEditATypingBackAndARevert(encoding: String, type: String) throws {
    let values = Self.values + (encoding == "UTF-8" ? ["CAST(x'C328' AS TEXT)"] : [])
    let bench = try Workbench(
      """
      PRAGMA encoding = '\(encoding)'; CREATE TABLE t(id INTEGER PRIMARY KEY, v \(type), other);
      INSERT INTO t(v) VALUES \(values.map { "(\($0))" }.joined(separator: ", "))
      """)
    let before = try bench.contents()
    let listing = try bench.accept("list")
    #expect(listing.split(separator: "\n").count > values.count)
    #expect(!listing.utf8.contains { $0 < 32 && $0 != 10 })

    let shown = try bench.accept((1...values.count).map { "show \($0)" }.joined(separator: "\n"))
      .matches(of: /(?m)^ *v:? +(.*)$/).map(\.1)
    try #require(shown.count == values.count)
    let retyped = shown.enumerated().map { "edit \($0 + 1)\nset v \($1)\ndone" }
    #expect(try !bench.accept(retyped.joined(separator: "\n")).contains("saved"))

    try bench.accept("edit where true", "set other := v", "done")
    #expect(
      try bench.rows("SELECT id FROM t WHERE quote(v) || hex(v) <> quote(other) || hex(other)")
        == [])
    try bench.accept("delete where true", "done", "revert 2", "done", "revert 1", "done")
    #expect(try bench.contents() == before)
  }

  @Test func textThatUTF16CannotHoldIsRefused() throws {
    let bench = try Workbench(
      "PRAGMA encoding = 'UTF-16'; CREATE TABLE t(v TEXT); INSERT INTO t VALUES ('a')")
    #expect(try bench.refuse("edit 1", "set v \"\\xC3(\"", "done").contains("UTF-16"))
  }

  @Test(arguments: ["00D86100", "00D8", "00DC6100", "FFFF", "FFFE6100"])
  func brokenUTF16SurvivesAnEditOfAnotherField(bytes: String) throws {
    let bench = try Workbench(
      """
      PRAGMA encoding = 'UTF-16le'; CREATE TABLE t(id INTEGER PRIMARY KEY, v TEXT, w);
      INSERT INTO t VALUES (1, CAST(x'\(bytes)' AS TEXT), 0)
      """)
    let before = try bench.contents()
    try bench.accept("edit 1", "set w 1", "done", "revert", "done")
    #expect(try bench.contents() == before)
  }

  @Test(arguments: [
    ("z TEXT", "'a'", "set z 001", "'001'"), ("z REAL", "NULL", "set z 1.5", "1.5"),
    ("z", "0", "set z := z + 1", "1"),
    ("z INTEGER", "0", "set z 9007199254740993", "9007199254740993"),
    ("z", "1", "set z 1.0", "1.0"), ("z TEXT COLLATE NOCASE", "'a'", "set z A", "'A'"),
    ("z TEXT", "NULL", "set z \"\"", "''"), ("z TEXT", "''", "set z null", "NULL"),
    ("z DATETIME", "'2020-01-01 10:00:00'", "set z now", "'2026-03-01 12:00:00'"),
    ("z TEXT", "'2020-01-01T10:00:00.000Z'", "set z now", "'2026-03-01T12:00:00.000Z'"),
    ("z DATE", "'2020-01-01'", "set z today", "'2026-03-01'"),
    ("z TIMESTAMP", "1600000000", "set z now", "1772366400"),
    ("z DATETIME", "1600000000000000", "set z now", "1772366400000000"),
    ("z DATETIME", "2459000.5", "set z now", "2461101"),
    ("at INTEGER", "1600000000000", "set at now", "1772366400000"),
  ])
  func aTypedValueIsStoredInTheColumnsForm(column: String, old: String, line: String, new: String)
    throws
  {
    let bench = try Workbench("CREATE TABLE t(\(column)); INSERT INTO t VALUES (\(old))")
    try bench.accept("edit where true", line, "done", flags: ["--now", "2026-03-01T12:00:00Z"])
    #expect(try bench.rows("SELECT quote(\(column.prefix { $0 != " " })) FROM t") == [new])
  }

  @Test func describeNamesTheFormOfADate() throws {
    let bench = try Workbench("CREATE TABLE t(at INTEGER); INSERT INTO t VALUES (1600000000000)")
    #expect(try bench.accept("describe").contains("milliseconds"))
  }

  @Test func anIntegerBeyondADoublesReachIsExact() throws {
    let bench = try Workbench(
      "CREATE TABLE t(n INTEGER); INSERT INTO t VALUES (9007199254740992), (9007199254740993)")
    #expect(try bench.accept("list").contains("9007199254740993"))
    let json = try bench.accept("list where n = 9007199254740993", flags: ["--json"])
    #expect(json == "{\"rowid\":2,\"n\":9007199254740993}\n")
  }

  @Test func aBareDateInAConditionIsRefused() throws {
    let bench = try Workbench(
      "CREATE TABLE rental(rental_date DATETIME); INSERT INTO rental VALUES ('2005-05-24 22:53:30')"
    )
    #expect(try bench.refuse("edit rental where rental_date > 2006-01-01").contains("'2006-01-01'"))
  }
}
