import TestSupport
import Testing

/// What is typed means what it does in psql, under whatever settings the connection has.
@Suite(.enabled(if: PostgresDatabase.isAvailable)) struct ServerSettingsTests {
  private static let zones: [String] = [
    "UTC", "America/New_York", "Asia/Kolkata", "Pacific/Kiritimati", "Australia/Lord_Howe",
    "<-03>3",
  ]

  private static let tables: String = """
    CREATE TABLE t(id int, at timestamptz DEFAULT '2020-01-01Z', wall timestamp, d date, span interval, s text,
      mark text DEFAULT concat(timestamptz '2020-01-01Z'), seen text, PRIMARY KEY(id, at),
      CHECK (s <> 'hour' OR extract(hour FROM at) = 10));
    CREATE TABLE days(id serial PRIMARY KEY, what text DEFAULT concat(nextval('days_id_seq') * 0, timestamptz '2020-01-01Z'));
    CREATE FUNCTION see() RETURNS trigger LANGUAGE plpgsql AS
      $$BEGIN new.seen = concat(new.at, new.d, new.span, '01/02/03'::text::date); RETURN new; END$$;
    CREATE TRIGGER see BEFORE INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION see();
    INSERT INTO t(id, at, d, span) VALUES (1, '2025-11-02 05:30Z', '2025-03-09', '-1 day +02:00'),
      (2, '2025-03-09 07:00Z', '2024-02-29', '1 year -3 days')
    """

  private static let statements: [String] = [
    "UPDATE t SET d = '01/02/03' WHERE id = 1", "UPDATE t SET d = '12/31/2026' WHERE id = 2",
    "UPDATE t SET at = '2025-11-01 10:00', s = 'hour' WHERE id = 2",
    "UPDATE t SET wall = at, d = at",
    "UPDATE t SET s = concat(at, d, span)", "UPDATE t SET span = '-1 2:03:04' WHERE id = 1",
    "UPDATE t SET at = date_trunc('day', at) + span WHERE s IS DISTINCT FROM 'hour'",
    "DELETE FROM t WHERE at::date = '2025-11-02'", "INSERT INTO days DEFAULT VALUES",
    "INSERT INTO t(id, at) SELECT max(id) + 1, '2025-03-09 02:30'::text::timestamptz FROM t",
    "UPDATE t SET d = s", "UPDATE t SET span = 5", "UPDATE t SET id = true",
  ]

  @Test(arguments: Dice.seeds(count: 8))
  func statementsGiveWhatTheServerGives(seed: Int) throws {
    let dice = Dice(seed: seed)
    let path = dice.pick("public", "far, public")
    let settings = [
      "TimeZone": dice.pick(from: Self.zones),
      "DateStyle": dice.pick("ISO, MDY", "ISO, DMY", "SQL, DMY", "German", "Postgres, MDY"),
      "IntervalStyle": dice.pick("postgres", "sql_standard", "iso_8601", "postgres_verbose"),
    ]
    let assignments =
      settings.map { "SET \($0.key) = '\($0.value)'" } + ["SET search_path = \(path)"]
    let (own, twin) = try (database(path), database(path))
    for assignment in assignments { try own.rows("ALTER DATABASE \(own.name) \(assignment)") }
    let psql = try twin.session(assignments.joined(separator: ";"))

    // A statement that changes nothing would fire the trigger only in psql, so each comes at most once.
    var unused = Self.statements
    for _ in 0..<6 {
      let statement = unused.remove(at: dice.number(0...unused.count - 1))
      let isTaken = (try? psql.rows(statement)) != nil
      let result = try own.run("sql " + statement, "done")
      try #require((result.status == 0) == isTaken, "\(settings) \(statement) \(result)")
      try #require(try own.contents() == twin.contents(), "\(settings) \(statement)")
    }
  }

  private func database(_ path: String) throws -> PostgresDatabase {
    try PostgresDatabase("CREATE SCHEMA far; SET search_path = \(path); " + Self.tables)
  }

  /// stet works these out itself, from the rules that the server has told it.
  @Test(arguments: zones.dropFirst())
  func aTimeIsTypedAndShownAsTheServerDoes(zone: String) throws {
    let database = try PostgresDatabase("CREATE TABLE t(id int PRIMARY KEY, at timestamptz)")
    try database.rows(
      "ALTER DATABASE \(database.name) SET TimeZone = '\(zone)'; SET TimeZone = '\(zone)'")
    let dice = Dice(seed: 1)
    let changeovers = ["2025-03-09", "2025-11-02", "2025-04-06", "2025-10-05", "1994-12-31"]
    let times =
      changeovers.flatMap { day in
        ["01:30", "01:45", "02:00", "02:15", "03:00"].map { "\(day) \($0)" }
      }
      + (0..<100).map { _ in
        "\(dice.number(1980...2099))-0\(dice.number(1...9))-1\(dice.number(0...9)) 1\(dice.number(0...9)):30:05.25"
      }
    let adding = times.enumerated().map { "add id=\($0.offset) at=\"\($0.element)\"" }
    try database.accept((["edit"] + adding + ["done"]).joined(separator: "\n"))
    let expected = try database.rows(
      times.map { "SELECT timestamptz '\($0)'" }.joined(separator: ";"))
    #expect(try database.rows("SELECT at FROM t ORDER BY id") == expected)
    #expect(
      try database.accept("list t (at)").split(separator: "\n").dropFirst().map(String.init)
        == expected)
  }

  @Test func oneZoneServesEveryWayInAndAPatchMeansTheSameInAnother() throws {
    let schema =
      "CREATE TABLE t(id int PRIMARY KEY, at timestamptz, due date, ms int8); INSERT INTO t VALUES (1)"
    let (database, twin) = try (PostgresDatabase(schema), PostgresDatabase(schema))
    try database.rows("ALTER DATABASE \(database.name) SET TimeZone = 'Pacific/Auckland'")
    try database.folder.write("rows.csv", "id,at,ms\n2,2025-11-01 10:00,2025-11-01 10:00\n")
    let output = try database.accept(
      "declare t.ms as unix-ms", "edit 1", "set at 2025-11-01 10:00", "set ms 2025-11-01 10:00",
      "set due today",
      "import rows.csv",
      "expect 2 rows in t where at = '2025-11-01 10:00' and ms = '2025-11-01 10:00'",
      "set at today", "patch fix.stet", "done", "log", flags: ["--now", "2026-03-01T20:00:00Z"])
    #expect(
      output.contains("→ 2026-03-02 00:00:00+13") && output.contains("2026-03-02 09:00:00+13"))
    try twin.accept(database.folder.read("fix.stet"))
    let expected = [
      "1|2026-03-01 11:00:00+00|2026-03-02|1761944400000",
      "2|2025-10-31 21:00:00+00|NULL|1761944400000",
    ]
    for either in [database, twin] {
      #expect(try either.rows("SELECT * FROM t ORDER BY id") == expected)
    }

    try twin.accept(
      "declare t.ms as unix-ms", "edit 1", "set ms 2020-01-01", "patch back.stet", "cancel")
    try database.accept(twin.folder.read("back.stet"))
    #expect(try database.rows("SELECT ms FROM t WHERE id = 1") == ["1577836800000"])
  }
}
