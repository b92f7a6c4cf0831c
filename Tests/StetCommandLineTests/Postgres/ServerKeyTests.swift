import TestSupport
import Testing

/// Keys that are equal on the server although their texts differ.
@Suite(.enabled(if: PostgresDatabase.isAvailable)) struct ServerKeyTests {
  /// A parent's type and its child's, with values that either may be given.
  struct Kind: CustomTestStringConvertible {
    let parent: String
    let child: String
    let spellings: [String]

    var testDescription: String { "\(child) to \(parent)" }
  }

  private static let types: String = """
    CREATE COLLATION folded (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
    CREATE SCHEMA far; CREATE EXTENSION citext SCHEMA far;
    CREATE DOMAIN handle AS text COLLATE folded; CREATE DOMAIN amount AS numeric;
    CREATE TYPE pair AS (a numeric, b int);
    """
  private static let names: [String] = [
    "Ada", "ADA", "ada", "ada ", "Bob", "BOB", "\u{E9}", "e\u{301}", "\u{C9}", "e", "İ", "i", "ß",
    "ss",
  ]
  private static let numbers: [String] = [
    "1", "1.0", "1.00", "-1", "-1.0", "0", "-0", "0.0", "0.1", "10",
  ]
  private static let days: [String] = [
    "2026-03-01", "2026-03-01 00:00", "2026-03-02", "2026-03-03",
  ]
  private static let kinds: [Kind] = [
    Kind(parent: "text COLLATE folded", child: "text COLLATE folded", spellings: names),
    Kind(parent: "handle", child: "varchar(9)", spellings: names),
    Kind(parent: "text", child: "handle", spellings: names),
    Kind(parent: "far.citext", child: "far.citext", spellings: names),
    Kind(parent: "text", child: "far.citext", spellings: names),
    Kind(parent: "char(5)", child: "varchar(9)", spellings: names),
    Kind(parent: "text", child: "char(5)", spellings: names),
    Kind(parent: "amount", child: "numeric(6,2)", spellings: numbers),
    Kind(parent: "numeric", child: "int", spellings: ["1", "-1", "0", "10"]),
    Kind(parent: "float8", child: "float8", spellings: numbers + ["NaN"]),
    Kind(parent: "float8", child: "float4", spellings: numbers + ["0.5"]),
    Kind(parent: "date", child: "timestamp", spellings: days),
    Kind(parent: "timestamptz", child: "date", spellings: days),
    Kind(
      parent: "interval", child: "interval",
      spellings: ["1 day", "24:00", "1 mon", "30 days", "1:00"]),
    Kind(parent: "jsonb", child: "jsonb", spellings: ["[1]", "[1.0]", "[-1]", "2", "2.00"]),
    Kind(parent: "numeric[]", child: "numeric[]", spellings: ["{1}", "{1.0}", "{-1}", "{}"]),
    Kind(parent: "pair", child: "pair", spellings: ["(1,2)", "(1.0,2)", "(-1,2)", "(1,3)"]),
    Kind(parent: "varbit", child: "varbit", spellings: ["1", "01", "10"]),
  ]

  private static let people: String =
    types + """
      CREATE TABLE p(k handle PRIMARY KEY, n int); CREATE TABLE c(id serial PRIMARY KEY, k text NOT NULL REFERENCES p ON DELETE CASCADE ON UPDATE CASCADE);
      INSERT INTO p VALUES ('Ada'), ('Bob'); INSERT INTO c(k) VALUES ('Ada'), ('ADA'), ('ada'), ('bob');
      """

  /// The children that each delete leaves, saved and pending ones alike, are those that the server leaves.
  @Test(arguments: kinds.indices) func stetTakesForEqualWhatTheServerDoes(seed: Int) throws {
    let kind = Self.kinds[seed]
    var random = SeededGenerator(seed: seed)
    let database = try PostgresDatabase(
      Self.types + """
        CREATE TABLE p(id int PRIMARY KEY, k \(kind.parent) UNIQUE);
        CREATE TABLE c(id int PRIMARY KEY, k \(kind.child) REFERENCES p(k) ON DELETE CASCADE)
        """)
    /// Returns the rows that the server takes.
    func fill(_ table: String, with spellings: [String]) throws -> [String] {
      let inserts = spellings.enumerated().map { id, spelling in
        "BEGIN INSERT INTO \(table) VALUES (\(id), '\(spelling)'); EXCEPTION WHEN integrity_constraint_violation THEN END;"
      }
      try database.rows("DO $$BEGIN \(inserts.joined(separator: " ")) END$$")
      return try database.rows("SELECT format('(%s, %L)', id, k) FROM \(table) ORDER BY id")
    }
    _ = try fill("p", with: kind.spellings.shuffled(using: &random))
    let children = try fill("c", with: (kind.spellings + kind.spellings).shuffled(using: &random))
    let parents = try database.rows("SELECT id FROM p").shuffled(using: &random)
    try #require(parents.count >= 3 && children.count >= 3, "\(kind.testDescription)")

    let survivors = "select concat('[', string_agg(id::text, ' ' order by id), ']') as left from c"
    let steps = parents.flatMap { ["delete from p where id = \($0)", survivors] }
    let expected = try database.rows("BEGIN; \(steps.joined(separator: "; ")); ROLLBACK")
    // The later half of the children is left for stet to insert.
    let pending = children.suffix(children.count / 2).joined(separator: ", ")
    try database.rows("DELETE FROM c WHERE id >= (SELECT min(column1) FROM (VALUES \(pending)) v)")
    let before = try database.contents()
    let script =
      ["edit", "sql insert into c values \(pending)", "check"] + steps.map { "sql " + $0 }
    let output = try database.accept((script + ["done"]).joined(separator: "\n"))
    #expect(
      output.matches(of: /\[[0-9 ]*\]/).map { String($0.0) } == expected, "\(kind.testDescription)")
    try database.accept("revert", "done")
    #expect(try database.contents() == before, "\(kind.testDescription)")
  }

  @Test(arguments: [
    ("k text COLLATE folded UNIQUE", "Ada", "ADA"), ("k far.citext UNIQUE", "Ada", "ADA"),
    ("k interval UNIQUE", "1 day", "24:00"), ("k float8 UNIQUE", "0", "-0"),
    ("k amount UNIQUE", "1.0", "1.00"),
    ("k text); CREATE UNIQUE INDEX ON t(k COLLATE folded", "Ada", "ADA"),
    ("k text); CREATE UNIQUE INDEX ON t(btrim(k) COLLATE folded", "Ada", " ADA"),
  ])
  func equalValuesClashBeforeTheSave(column: String, one: String, other: String) throws {
    let database = try PostgresDatabase(
      Self.types + "CREATE TABLE t(id int PRIMARY KEY, \(column))")
    let first = "insert into t values (1, '\(one)')"
    let second = "sql insert into t values (2, '\(other)')"
    #expect(try database.refuse("edit", "sql " + first, second, "done").contains("t 1"))
    try database.rows(first)
    #expect(try database.refuse("edit", second, "done").contains("t 1"))
  }

  @Test(arguments: [
    ("delete p ADA", ["4|bob"]), ("erase p ada", ["4|bob"]),
    ("merge p Ada into BOB", ["1|Bob", "2|Bob", "3|Bob", "4|bob"]),
    ("sql update p set k = 'Eve' where k = 'ada'", ["1|Eve", "2|Eve", "3|Eve", "4|bob"]),
    ("sql update p set k = 'aDa' where k = 'ada'", ["1|aDa", "2|aDa", "3|aDa", "4|bob"]),
  ])
  func aCommandReachesEverySpellingAndSoDoItsPatchAndItsRevert(command: String, children: [String])
    throws
  {
    let database = try PostgresDatabase(Self.people)
    let before = try database.contents()
    let query = "SELECT * FROM c ORDER BY id"
    let output = try database.accept(
      "edit", command, "sql select concat(id, '|', k) from c order by id", "patch p.stet", "done")
    #expect(output.contains(children.joined(separator: "\n")) && !output.contains("warning"))
    #expect(try database.rows(query) == children)
    try database.accept("revert", "done")
    #expect(try database.contents() == before)
    try database.accept("source p.stet")
    #expect(try database.rows(query) == children)
  }

  @Test(arguments: ["sql update p set k = 2 where k = 1", "merge p 1 into 2.0"])
  func aChildTakesItsParentsKeyInItsOwnSpelling(command: String) throws {
    let database = try PostgresDatabase(
      """
      CREATE TABLE p(k numeric PRIMARY KEY); CREATE TABLE c(id int PRIMARY KEY, k numeric(6,2) REFERENCES p ON UPDATE CASCADE);
      INSERT INTO p VALUES (1); INSERT INTO c VALUES (1, 1)
      """)
    if command.hasPrefix("merge") { try database.rows("INSERT INTO p VALUES (2)") }
    let output = try database.accept("edit", command, "diff", "done")
    #expect(output.contains("k: 1.00 → 2.00") && !output.contains("warning"))
  }

  @Test func linksAndTheLogKnowEverySpelling() throws {
    let database = try PostgresDatabase(Self.people)
    #expect(try database.accept("links p ada").contains("3"))
    try database.accept("edit", "delete p Ada", "done gone")
    #expect(try database.accept("log p ADA").contains("gone"))
  }

  @Test func rowsCanExchangeValuesThatAreSpelledOtherwise() throws {
    let database = try PostgresDatabase(
      Self.types
        + "CREATE TABLE t(id int PRIMARY KEY, k handle UNIQUE); INSERT INTO t VALUES (1, 'a'), (2, 'b')"
    )
    try database.accept("sql update t set k = case id when 1 then 'B' else 'A' end", "done")
    #expect(try database.rows("SELECT * FROM t ORDER BY id") == ["1|B", "2|A"])
  }

  @Test func askingTakesNoMoreRoundTripsForMoreRows() throws {
    let commands = [
      "import p p.csv", "done", "import c c.csv", "done", "sql update c set n = 1", "patch a",
      "done",
      "sql update p set k = k || 'x'", "patch b", "done", "revert", "done", "show c where true",
      "sql update c set k = 'P1'", "done", "clone p p1 with c", "set k copy", "done",
      "merge p p1 into p2", "done", "erase p where true", "patch c", "done", "revert", "done",
    ]
    func trips(rows: Int) throws -> [Int] {
      let database = try PostgresDatabase(
        Self.types + """
          CREATE TABLE p(k handle PRIMARY KEY); CREATE TABLE q(k numeric PRIMARY KEY);
          INSERT INTO q SELECT generate_series(1, \(rows));
          CREATE TABLE c(id serial PRIMARY KEY, n int, q numeric REFERENCES q, k text REFERENCES p ON DELETE CASCADE ON UPDATE CASCADE, UNIQUE (k, q))
          """)
      try database.folder.write("p.csv", "k\n" + (1...rows).map { "p\($0)\n" }.joined())
      try database.folder.write("c.csv", "k,q\n" + (1...rows).map { "P\($0),\($0).0\n" }.joined())
      let relay = try Relay()
      // After each save a new process takes over, which has not yet asked about any value.
      var process = try database.start(at: database.uri(host: relay.folder.root))
      return try commands.map { command in
        let before = relay.syncCount
        try process.pause(after: [command])
        let count = relay.syncCount - before
        if command == "done" {
          process = try database.start(at: database.uri(host: relay.folder.root))
        }
        return count
      }
    }
    for (command, (few, many)) in zip(commands, zip(try trips(rows: 20), try trips(rows: 300))) {
      #expect(few > 0 && many <= few + 24, "\(command)")
    }
  }
}
