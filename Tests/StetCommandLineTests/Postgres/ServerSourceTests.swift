import TestSupport
import Testing

/// `compare` and `copy` where a server is one of the two sides.
@Suite(.enabled(if: PostgresDatabase.isAvailable)) struct ServerSourceTests {
  private static let uuid: String = "00112233-4455-4677-8899-aabbccddeeff"

  /// A type and a value on the server, and the same in a file that already holds a row of that form.
  @Test(arguments: [
    ("boolean", "true", "BOOLEAN", "1", "0"), ("boolean", "false", "BOOLEAN", "'f'", "'t'"),
    ("boolean", "true", "INTEGER", "1", "0"), ("numeric(6,2)", "1.50", "REAL", "1.5", "2.5"),
    (
      "numeric(30,0)", "123456789012345678901234567890", "TEXT", "'123456789012345678901234567890'",
      "'1'"
    ),
    ("real", "0.1", "REAL", "0.1", "2.5"), ("float8", "'-Infinity'", "REAL", "-9e999", "1"),
    ("float8", "1e300", "REAL", "1e300", "1"),
    ("bigint", "-9223372036854775807", "INTEGER", "-9223372036854775807", "1"),
    (
      "timestamptz", "'2026-03-04 14:30:15+02'", "DATETIME", "'2026-03-04T12:30:15Z'",
      "'2026-01-01T00:00:00Z'"
    ),
    (
      "timestamp", "'2026-03-04 14:30:15.25'", "DATETIME", "'2026-03-04 14:30:15.25'",
      "'2026-01-01 00:00:00'"
    ),
    ("timestamptz", "'2026-03-04 00:00:00.123+00'", "DATETIME", "1772582400123", "1767225600123"),
    ("date", "'2026-03-04'", "DATE", "'2026-03-04'", "'2026-01-01'"),
    (
      "uuid", "'\(uuid)'", "UUID", "x'\(uuid.filter { $0 != "-" })'",
      "x'10112233445546778899aabbccddeeff'"
    ),
    ("uuid", "'\(uuid)'", "TEXT", "upper('\(uuid)')", "'10112233-4455-4677-8899-AABBCCDDEEFF'"),
    ("jsonb", #"'{"a": [1.50, "é"]}'"#, "JSON", #"'{"a": [1.50, "é"]}'"#, "'{}'"),
    ("bytea", #"'\x00ff'"#, "BLOB", "x'00ff'", "x'01'"), ("char(6)", "'ab'", "TEXT", "'ab'", "'c'"),
    ("text", "'007'", "TEXT", "'007'", "'c'"), ("int[]", "'{1,2}'", "TEXT", "'{1,2}'", "'c'"),
  ])
  func aValueCrossesByItsForm(
    type: String, value: String, fileType: String, fileValue: String, example: String
  ) throws {
    let server = try PostgresDatabase(
      "CREATE TABLE t(id int PRIMARY KEY, v \(type)); INSERT INTO t VALUES (1, \(value))")
    let file = try Workbench(
      "CREATE TABLE t(id INTEGER PRIMARY KEY, v \(fileType)); INSERT INTO t VALUES (2, \(example))")
    try file.accept("copy from '\(server.uri())' t 1", "done")
    #expect(try file.rows("SELECT v IS \(fileValue) FROM t WHERE id = 1") == ["1"])
    #expect(try server.accept("compare with \(file.path)") == "t: 1 only there\n")
    let before = try server.contents()
    try server.accept("delete t 1", "copy from \(file.path) t 1", "done")
    #expect(try server.contents() == before)
  }

  @Test(arguments: [
    ("numeric", "0.1234567890123456789", "REAL", "1.5"),
    ("numeric", "12345678901234567890123", "NUMERIC", "1"),
    ("bigint", "9007199254740993", "REAL", "1.5"), ("float8", "'NaN'", "REAL", "1.5"),
    ("text", "'007'", "INTEGER", "1"), ("text", "'soon'", "INTEGER", "1"),
    ("timestamptz", "'infinity'", "DATETIME", "'2026-01-01 00:00:00'"),
    ("timestamptz", "'2026-03-04 00:00:00.5+00'", "DATETIME", "1767225600"),
    ("timestamp", "'2026-03-04 10:00'", "DATE", "'2026-01-01'"),
  ])
  func aValueThatAFileWouldChangeIsRefused(
    type: String, value: String, fileType: String, example: String
  ) throws {
    let server = try PostgresDatabase(
      "CREATE TABLE t(id int PRIMARY KEY, v \(type)); INSERT INTO t VALUES (7, \(value))")
    let file = try Workbench(
      "CREATE TABLE t(id INTEGER PRIMARY KEY, v \(fileType)); INSERT INTO t VALUES (2, \(example))")
    #expect(try file.refuse("copy from '\(server.uri())' t 7", "done").contains("t.v of t 7 is "))
  }

  @Test(arguments: [
    ("REAL", "1.234", "numeric(6,2)"), ("REAL", "0.123456789", "real"), ("REAL", "1.5", "int"),
    ("INTEGER", "70000", "smallint"), ("INTEGER", "2", "boolean"), ("TEXT", "'abcd'", "varchar(3)"),
    ("TEXT", "'a' || char(0)", "text"), ("TEXT", "cast(x'ff' as text)", "text"),
    ("BLOB", "x'41'", "text"),
    ("TEXT", "'soon'", "timestamptz"), ("TEXT", "'2026-03-04 14:30:15.1234567'", "timestamp"),
    ("TEXT", "'2026-03-04 14:30'", "date"), ("TEXT", #"'{"a":1,"a":2}'"#, "jsonb"),
    ("TEXT", "'x'", "uuid"),
  ])
  func aValueThatTheServerWouldChangeIsRefused(fileType: String, value: String, type: String) throws
  {
    let file = try Workbench(
      "CREATE TABLE t(id INTEGER PRIMARY KEY, v \(fileType)); INSERT INTO t VALUES (7, \(value))")
    let server = try PostgresDatabase("CREATE TABLE t(id int PRIMARY KEY, v \(type))")
    #expect(try server.refuse("copy from \(file.path) t 7", "done").contains("t.v of t 7 is "))
    try server.accept("copy from \(file.path) t 7 skip t.v", "done")
    #expect(try server.rows("SELECT * FROM t") == ["7|NULL"])
  }

  @Test func jsonIsComparedWhateverItsLayout() throws {
    let server = try PostgresDatabase(
      #"CREATE TABLE t(id int PRIMARY KEY, v jsonb); INSERT INTO t VALUES (1, '{"a":1.0,"b":"é"}'), (2, '[1,2]')"#
    )
    let file = try Workbench(
      #"CREATE TABLE t(id INTEGER PRIMARY KEY, v TEXT); INSERT INTO t VALUES (1, '{"b":"\u00e9","a":1}'), (2, '[2,1]')"#
    )
    #expect(try server.accept("compare with \(file.path) t").hasPrefix("t 2: different\n"))
  }

  @Test func identityColumnsKeepTheirValuesAndSequencesNeverGoBack() throws {
    let schema = """
      CREATE TABLE p(id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) STORED);
      CREATE TABLE c(id serial PRIMARY KEY, p int NOT NULL REFERENCES p);
      """
    let source = try PostgresDatabase(
      schema + "INSERT INTO p OVERRIDING SYSTEM VALUE VALUES (40); INSERT INTO c VALUES (3, 40)")
    let copy = "copy from '\(source.uri(role: "reader"))' p 40"
    for lines in [
      "done",
      "patch \(source.folder.path("fix.stet"))\ncancel\nsource \(source.folder.path("fix.stet"))",
    ] {
      let database = try PostgresDatabase(
        schema + "ALTER TABLE c ADD ticket serial; SELECT setval('c_id_seq', 90)")
      try database.accept(copy, lines)
      try database.rows("INSERT INTO p DEFAULT VALUES; INSERT INTO c(p) VALUES (41)")
      #expect(try database.rows("SELECT * FROM p ORDER BY 1") == ["40|80", "41|82"])
      #expect(try database.rows("SELECT * FROM c ORDER BY 1") == ["3|40|1", "91|41|2"])
    }
  }

  @Test func aFieldThatTheRoleCannotReadIsNotTakenForAbsent() throws {
    let schema =
      "CREATE TABLE t(id int PRIMARY KEY, secret text); CREATE TABLE u(id int PRIMARY KEY);"
    let source = try PostgresDatabase(
      schema
        + "INSERT INTO t VALUES (1, 'x'); REVOKE SELECT ON t, u FROM reader; GRANT SELECT (id) ON t TO reader"
    )
    let database = try PostgresDatabase(schema)
    let uri = "'\(source.uri(role: "reader"))'"
    #expect(
      try database.refuse("copy from \(uri) t 1").contains("t.secret cannot be read in the source"))
    try database.accept("copy from \(uri) t 1 skip t.secret", "done")
    let result = try database.run("compare with \(uri)")
    #expect(
      result.output.hasPrefix("field t.secret: not compared, since it cannot be read there\n"))
    #expect(
      result.status == 1 && result.errors.contains("u was not compared: u.id cannot be read there"))
  }

  @Test(arguments: [
    ("ALTER TABLE c ENABLE ROW LEVEL SECURITY", "c"),
    ("CREATE SCHEMA s; REVOKE USAGE ON SCHEMA s FROM reader; ALTER TABLE c SET SCHEMA s", "s.c"),
  ])
  func rowsThatTheRoleMayNotSeeStopACopy(hiding: String, table: String) throws {
    let schema =
      "CREATE TABLE p(id int PRIMARY KEY); CREATE TABLE c(id int PRIMARY KEY, p int NOT NULL REFERENCES p);"
    let source = try PostgresDatabase(
      schema + "INSERT INTO p VALUES (1); INSERT INTO c VALUES (1, 1);" + hiding)
    let database = try PostgresDatabase(schema)
    let copy = "copy from '\(source.uri(role: "reader"))' p 1"
    #expect(try database.refuse(copy, "done").contains("or leave them out with skip \(table)"))
    #expect(try database.accept(copy + " skip " + table, "done").hasSuffix("1 inserted\n"))
  }

  @Test(arguments: ["", "GRANT SELECT (id) ON c TO reader"])
  func aReferenceThatOnlyTheSourceHasAndTheRoleCannotReadStopsACopy(grant: String) throws {
    let schema = "CREATE TABLE p(id int PRIMARY KEY); CREATE TABLE c(id int PRIMARY KEY, p int);"
    let source = try PostgresDatabase(
      schema + """
        ALTER TABLE c ALTER p SET NOT NULL, ADD FOREIGN KEY (p) REFERENCES p;
        INSERT INTO p VALUES (1); INSERT INTO c VALUES (1, 1); REVOKE SELECT ON c FROM reader;
        """ + grant)
    let database = try PostgresDatabase(schema)
    let copy = "copy from '\(source.uri(role: "reader"))' p 1"
    #expect(try database.refuse(copy, "done").contains("or leave them out with skip c"))
    #expect(try database.accept(copy + " skip c", "done").hasSuffix("1 inserted\n"))
  }

  @Test func ctrlCCancelsAQueryThatHasLongBeenSilent() throws {
    let source = try PostgresDatabase(
      "CREATE TABLE t(id int PRIMARY KEY); INSERT INTO t VALUES (1)")
    let file = try Workbench("CREATE TABLE t(id INTEGER PRIMARY KEY)")
    let terminal = try file.terminal()
    try terminal.send("compare with '\(source.uri())' t where pg_sleep(1000) is null\r")
    let sleeping = "FROM \(PostgresDatabase.stetsBackends) AND wait_event = 'PgSleep'"
    try source.wait(until: "SELECT 1 \(sleeping) AND now() - query_start > '2.5 s'")
    try terminal.send(PseudoTerminal.Key.control("c"))
    try terminal.wait(for: "interrupted")
    try source.wait(until: "SELECT 1 WHERE NOT EXISTS (SELECT \(sleeping))")
  }

  /// The condition waits for a lock, and meanwhile another customer gets the order.
  @Test func theSourceIsReadAtOneMoment() throws {
    let schema =
      "CREATE TABLE p(id int PRIMARY KEY); CREATE TABLE c(id int PRIMARY KEY, p int NOT NULL REFERENCES p);"
    let source = try PostgresDatabase(
      schema + "INSERT INTO p VALUES (1), (2); INSERT INTO c VALUES (1, 1)")
    let database = try PostgresDatabase(schema)
    let other = try source.session("SELECT pg_advisory_lock(7)")
    let stet = try database.start("count p", flags: ["--timeout", "60"])
    try stet.send(
      "copy from '\(source.uri())' p where id = 1 and pg_advisory_xact_lock(7)::text = ''\ndone\n")
    try source.wait(
      until:
        "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'advisory' AND datname = current_database()"
    )
    try other.rows("UPDATE c SET p = 2; SELECT pg_advisory_unlock(7)")
    #expect(try stet.finish().status == 0)
    #expect(try database.rows("SELECT * FROM c") == ["1|1"])
  }

  @Test func roundTripsDoNotGrowWithTheRows() throws {
    let schema = """
      CREATE TABLE p(id int PRIMARY KEY); CREATE TABLE kind(code text PRIMARY KEY);
      CREATE TABLE c(id int PRIMARY KEY, p int NOT NULL REFERENCES p, kind text REFERENCES kind, v numeric);
      """
    let counts = try [20, 2000].map { count in
      let source = try PostgresDatabase(
        schema + """
          INSERT INTO p VALUES (1); INSERT INTO kind SELECT g FROM generate_series(1, \(count)) g;
          INSERT INTO c SELECT g, 1, g, g FROM generate_series(1, \(count)) g
          """)
      let database = try PostgresDatabase(schema)
      let relay = try Relay()
      let uri = "'\(source.uri(host: relay.folder.root))'"
      let output = try database.accept(
        "compare with \(uri)", "copy from \(uri) p 1", "done",
        at: database.uri(host: relay.folder.root))
      #expect(
        output.contains("kind: \(count) only there") && output.contains("\(2 * count + 1) inserted")
      )
      return relay.syncCount
    }
    #expect(counts[0] > 0 && counts[1] <= counts[0] + 8, "\(counts)")
  }

  @Test func aPasswordInASourceIsShownAndKeptNowhere() throws {
    let source = try PostgresDatabase(
      "CREATE TABLE t(id int PRIMARY KEY); INSERT INTO t VALUES (1)")
    let file = try Workbench("CREATE TABLE t(id INTEGER PRIMARY KEY)")
    let uri = source.uri(role: "guarded") + "&password=se%2Fcr%40et"
    let lines = [
      "copy from \(uri) t 1", "done", "compare with \(uri) t where nothing", "compare \(uri)",
      "compare with x.db t \(uri)",
      "compare with postgres://guarded:se%2Fcr%40et@/none?host=\(PostgresDatabase.socketFolder)",
      "postgres://guarded:se%2Fcr%40et@/none",
    ]
    let result = try file.run(lines.joined(separator: "\n"), flags: ["--echo", "--keep-going"])
    #expect(try file.rows("SELECT * FROM t") == ["1"])
    // What is typed in place of a command is echoed as it is.
    #expect(
      !(result.output.split(separator: "\n").dropLast(2).joined() + result.errors).lowercased()
        .contains("se%2"), "\(result)")

    let terminal = try file.terminal()
    _ = try terminal.enter("count t", until: "1")
    _ = try terminal.enter("compare with \(uri)", until: "no differences")
    let name = source.uri().dropFirst("postgres:///".count).prefix { $0 != "?" }
    let spaced = "host=\(PostgresDatabase.socketFolder) dbname=\(name) user=clerk password = se%2"
    _ = try terminal.enter("compare with '\(spaced)'", until: "no differences")
    _ = try terminal.enter("compare with \(spaced)", until: "put it in quotes")
    try terminal.send("\u{1B}[A")
    try terminal.wait(for: "count t")
    try terminal.send(PseudoTerminal.Key.control("u") + "quit\r")
    #expect(try terminal.finish() == 0)
    for name in try file.folder.files() {
      #expect(
        try !String(decoding: file.folder.bytes(name), as: UTF8.self).contains("se%2"), "\(name)")
    }
  }

  @Test func statusAndLogNameTheDatabaseAndTheRole() throws {
    let database = try PostgresDatabase("CREATE TABLE t(id int PRIMARY KEY)")
    let output = try database.accept("status", "add t id=1", "log", "log 1")
    let place = "at \(PostgresDatabase.socketFolder):5432, as the role clerk"
    #expect(output.hasPrefix("this is ") && output.contains(place + "\nno sandbox is open\n"))
    #expect(output.contains(/user +role +changes/) && output.contains(/clerk +1 inserted/))
    #expect(output.contains(/save #1 by \S+ as clerk,/))
    #expect(try database.terminal().output.contains(place + "."))
  }
}
