import TestSupport
import Testing

/// What psql and the server write imports as the same rows, and what stet writes loads there.
@Suite(.enabled(if: PostgresDatabase.isAvailable)) struct ServerFileTests {
  private static let texts: [String] = [
    "", " ", " padded ", "+48", "'+47", "=1+1", "NULL", "null", #"\N"#, #"\."#, "a,b", "say \"hi\"",
    "a\nb", "a\r\nb",
    "a\tb", #"C:\temp"#, "02134", "1,000", "4.00638E+12", "x'C0'", "cast(1 as integer)", "Łódź 😀",
    "new1", "t", "_x0041_",
  ]
  private static let json: [String] = [
    #""123""#, #""abc""#, #""""#, #""null""#, "123", "-1.50", "true", "[]",
    #"{"a": [1, 2.50, null]}"#,
    #"{"blob":"C0"}"#, #"[ "\u00e9",  1e3 ]"#, "{\"a\":\n1}", "null",
  ]

  /// Each type with some values, as the server reads them.
  private static let types: [(name: String, values: [String])] = [
    ("smallint", ["0", "-32768"]), ("bigint", ["9223372036854775807", "-1234", "1234"]),
    ("numeric", ["-12.50", "1.234", "NaN", "1e40", "0.000000000000000000001", "4006380000000"]),
    ("numeric(6,2)", ["-12.5", "1000"]), ("real", ["1.5", "-1e30", "Infinity", "1.234"]),
    ("double precision", ["0.30000000000000004", "-Infinity", "NaN", "4.00638e20", "-0"]),
    ("money", ["1234.5", "-0.01"]), ("boolean", ["t", "f"]), ("text", texts),
    ("varchar(30)", texts),
    ("char(5)", ["a", "", "-1"]), ("bytea", [#"\x"#, #"\x00ff"#, "abc"]),
    ("uuid", ["00112233-4455-6677-8899-aabbccddeeff"]),
    ("date", ["2026-03-04", "infinity", "0044-03-15 BC", "1900-02-28"]),
    (
      "timestamp",
      ["2026-03-04 14:30:15", "2026-03-04 00:00:00.5", "-infinity", "2026-03-04 14:30:15.123456"]
    ),
    (
      "timestamptz",
      [
        "2026-11-01 05:30+00", "2026-11-01 06:30+00", "2026-03-04 14:30:15.25+05:30",
        "1800-01-01 00:00+00",
      ]
    ),
    ("time", ["09:00", "24:00", "14:30:15.5"]), ("timetz", ["09:00+05:30"]),
    ("interval", ["1 day 02:00", "-1 mon +3 days", "-00:00:01"]), ("json", json), ("jsonb", json),
    ("text[]", ["{}", #"{a,"b c",NULL,"NULL","","x\"y"}"#, "{{a,b},{c,d}}"]),
    ("integer[]", ["{1,-2}", "{NULL}"]),
    ("timestamptz[]", [#"{"2026-03-04 14:30+00"}"#]), ("jsonb[]", [#"{"{\"a\": 1}","2"}"#]),
    ("int4range", ["[1,5)", "empty"]), ("tstzrange", ["[2026-03-04 14:30+00,)"]),
    ("inet", ["10.0.0.1", "::1/64"]), ("bit varying", ["0101", ""]), ("point", ["(1,-2.5)"]),
    ("xml", ["<a>b</a>"]), ("tsvector", ["'a':1 'b'"]), ("mood", ["happy", "-sad", "NULL"]),
    ("pair", ["(1,\"a b\")", "(,)"]), ("positive", ["5"]),
  ]

  private struct Trial {
    let database: PostgresDatabase

    init(on database: PostgresDatabase) {
      self.database = database
    }

    /// `t` has random rows of a few random types, and `e` is an empty table like it.
    init(seed: Int) throws {
      let dice = Dice(seed: seed)
      // Every type has its turn.
      let types = (0..<9).map {
        ServerFileTests.types[(seed * 9 + $0) % ServerFileTests.types.count]
      }
      let rows = (1...30).map { id in
        let values = types.map { type in
          dice.oneIn(6) ? "NULL" : "$v$\(dice.pick(from: type.values))$v$"
        }
        return "(\(id), \(values.joined(separator: ", ")))"
      }
      let zone = dice.pick("UTC", "America/New_York")
      database = try PostgresDatabase(
        """
        CREATE TYPE mood AS ENUM ('happy', '-sad', 'NULL'); CREATE TYPE pair AS (n int, s text);
        CREATE DOMAIN positive AS int CHECK (VALUE > 0);
        CREATE TABLE t(id int PRIMARY KEY, \(types.enumerated().map { "c\($0) \($1.name)" }.joined(separator: ", ")));
        CREATE TABLE e(LIKE t INCLUDING ALL);
        INSERT INTO t VALUES \(rows.joined(separator: ", "));
        SET TimeZone = '\(zone)'
        """)
      try database.rows("ALTER DATABASE \(database.name) SET TimeZone = '\(zone)'")
    }

    func path(_ name: String) -> String { database.folder.path(name) }

    /// Each row as text, which tells all values apart. Then it empties `e`.
    func expectEqualTables(_ comment: Comment, sourceLocation: SourceLocation = #_sourceLocation)
      throws
    {
      let copied = try database.rows("SELECT e::text FROM e ORDER BY id")
      let original = try database.rows("SELECT t::text FROM t ORDER BY id")
      let first = zip(copied, original).first { $0 != $1 }
      #expect(
        copied.count == original.count && first == nil, "\(comment): \(first ?? ("", ""))",
        sourceLocation: sourceLocation)
      try database.rows("TRUNCATE e")
    }

    func expectNoChange(_ arguments: String, sourceLocation: SourceLocation = #_sourceLocation)
      throws
    {
      let result = try database.run("import t \(arguments)", "diff", "cancel")
      #expect(
        result.output.hasPrefix("t: 0 inserted, 0 updated, 30 unchanged") && result.errors == "",
        "\(arguments): \(result)",
        sourceLocation: sourceLocation)
    }
  }

  @Test(arguments: Dice.seeds(count: 8)) func whatCopyWritesImports(seed: Int) throws {
    let trial = try Trial(seed: seed)
    try trial.database.rows("\\copy t to '\(trial.path("t.csv"))' csv header")
    try trial.expectNoChange("t.csv")
    try trial.expectNoChange("t.csv raw")
    try trial.database.accept("import e t.csv raw", "done")
    try trial.expectEqualTables("raw")
  }

  @Test(arguments: Dice.seeds(count: 8)) func whatJSONAggWritesImports(seed: Int) throws {
    let trial = try Trial(seed: seed)
    try trial.database.rows("SELECT json_agg(t) FROM t \\g '\(trial.path("t.json"))'")
    try trial.expectNoChange("t.json")
    try trial.database.accept("import e t.json", "done")
    // It writes both nulls alike.
    try trial.database.rows(
      """
      SELECT format('UPDATE t SET %I = NULL WHERE %1$I::text = ''null''', attname) FROM pg_attribute
      WHERE attrelid = 't'::regclass AND atttypid IN ('json'::regtype, 'jsonb'::regtype) \\gexec
      """)
    try trial.expectEqualTables("json_agg")
  }

  @Test(arguments: Dice.seeds(count: 8)) func whatExportWritesLoads(seed: Int) throws {
    let trial = try Trial(seed: seed)
    let database = trial.database
    let formats = ["csv", "tsv", "json", "xlsx"]
    try database.accept(
      (["raw.csv raw", "t.sql"] + formats.map { "t." + $0 }).map { "export t " + $0 }.joined(
        separator: "\n"))
    try database.rows("\\copy e from '\(trial.path("raw.csv"))' csv header")
    try trial.expectEqualTables("copy")
    try database.rows(
      database.folder.read("t.sql").replacing("INSERT INTO t ", with: "INSERT INTO e "))
    try trial.expectEqualTables("sql")
    // Another machine does not know them for exports, and may be in another zone.
    try StetProcess.run(["-r", trial.path("stet/exports")], program: "rm")
    try database.rows("ALTER DATABASE \(database.name) SET TimeZone = 'Asia/Tokyo'")
    for format in formats {
      try trial.expectNoChange("t.\(format)")
      try database.accept("import e t.\(format)", "done")
      try trial.expectEqualTables("\(format)")
    }
  }

  @Test func aWholeTableFromCopyNeedsNoWord() throws {
    let database = try PostgresDatabase(
      """
      CREATE TABLE t(id int PRIMARY KEY, s text, j jsonb, n numeric, a int[]); CREATE TABLE e(LIKE t INCLUDING ALL);
      INSERT INTO t VALUES (1, '  ', 'null', -12.50, '[0:1]={7,8}'), (2, ' a ', NULL, 1, NULL), (3, '+48', '"123"', NULL, NULL),
        (4, '''+47', '{"a": 1}', NULL, NULL), (5, 'NULL', NULL, NULL, NULL), (6, E'a\\nb\\\\', NULL, NULL, NULL)
      """)
    try database.rows("\\copy t to '\(database.folder.path("t.csv"))' csv header")
    try database.accept("import e t.csv", "done", "export t own.csv", "export t own.json")
    #expect(
      try database.rows("SELECT e::text FROM e ORDER BY id")
        == database.rows("SELECT t::text FROM t ORDER BY id"))
    #expect(try database.folder.read("own.csv").contains(",-12.50,"))
    #expect(try database.folder.read("own.json").contains(#""j":{"a": 1}"#))

    try database.rows("SELECT json_agg(t) FROM t \\g '\(database.folder.path("t.json"))'")
    #expect(try database.accept("import t t.json", "cancel").contains("6 unchanged"))
    try database.rows("TRUNCATE e")
    try database.rows(
      "\\copy (SELECT id, s FROM t WHERE id = 6) to '\(database.folder.path("t.tsv"))' with (header)"
    )
    #expect(try database.refuse("import e t.tsv").contains("text format of PostgreSQL's COPY"))
  }

  @Test func generatedFieldsAndLabelsAreAsCopyHasThem() throws {
    let database = try PostgresDatabase(
      """
      CREATE TYPE word AS ENUM ('NULL');
      CREATE TABLE t(id int PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) STORED, s text, w word, a jsonb[]);
      CREATE TABLE e(LIKE t INCLUDING ALL);
      INSERT INTO t(id, s, w, a) VALUES (1, '''+47', 'NULL', '{"null",NULL}'), (2, '  ', NULL, NULL)
      """)
    let trial = Trial(on: database)
    try database.rows("\\copy t to '\(trial.path("t.csv"))' csv header")
    #expect(
      try !database.accept("import e t.csv", "done", "export t raw.csv raw").contains("warning"))
    try trial.expectEqualTables("import")
    try database.rows("\\copy e from '\(trial.path("raw.csv"))' csv header")
    try trial.expectEqualTables("export")
    try database.rows("SELECT json_agg(t) FROM t \\g '\(trial.path("t.json"))'")
    #expect(try database.accept("import t t.json", "cancel").contains("2 unchanged"))
  }

  @Test func aPatchIsAppliedInAFewRoundTrips() throws {
    func trips(rows: Int) throws -> Int {
      let database = try PostgresDatabase(
        """
        CREATE TABLE p(id serial PRIMARY KEY, code text UNIQUE, n int CHECK (n >= 0), tags text[], pay numeric(6,2));
        CREATE TABLE c(k uuid PRIMARY KEY DEFAULT gen_random_uuid(), p int REFERENCES p ON DELETE CASCADE, j jsonb);
        INSERT INTO p(code, n) SELECT 'c' || n, n FROM generate_series(1, \(rows)) n; INSERT INTO c(p) SELECT id FROM p
        """)
      try database.accept(
        "sql update p set n = n + 1, code = 'x' || id, tags = array[code] where id % 2 = 0",
        "sql update c set j = jsonb_build_object('p', p), p = 2 where p % 2 = 0",
        "sql delete from p where id % 2 = 1",
        "sql insert into p(code, n, tags) select 'new' || id, n, tags from p",
        "sql insert into c(p) select id from p where code like 'new%'", "patch fix.stet", "cancel")
      let relay = try Relay()
      try database.accept("source fix.stet", at: database.uri(host: relay.folder.root))
      #expect(try database.rows("SELECT count(*) FROM p JOIN c ON p = id") == ["\(rows)"])
      return relay.syncCount
    }
    let (few, many) = (try trips(rows: 20), try trips(rows: 400))
    #expect(many <= few + 20, "\(few), \(many)")
  }
}
