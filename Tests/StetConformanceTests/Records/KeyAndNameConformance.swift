import TestSupport
import Testing

/// Any key finds just its row, and any name serves.
@Suite struct KeyAndNameConformance {
  /// A table whose column `v` is 0 in every row, and the key of the row whose `mark` is 1.
  private static let keys: [(schema: String, key: String)] = [
    (
      "t(k INTEGER PRIMARY KEY, mark INTEGER, v INTEGER); INSERT INTO t VALUES (0, 1, 0), (1, 0, 0)",
      "0"
    ),
    (
      "t(k INTEGER PRIMARY KEY, mark INTEGER, v INTEGER); INSERT INTO t VALUES (-5, 1, 0), (5, 0, 0)",
      "-5"
    ),
    (
      "t(k TEXT PRIMARY KEY, mark INTEGER, v INTEGER); INSERT INTO t VALUES ('a ', 1, 0), ('a', 0, 0)",
      "\"a \""
    ),
    (
      "t(k TEXT PRIMARY KEY, mark INTEGER, v INTEGER); INSERT INTO t VALUES ('07', 1, 0), ('7', 0, 0)",
      "07"
    ),
    (
      "t(k TEXT PRIMARY KEY, mark INTEGER, v INTEGER); INSERT INTO t VALUES ('new1', 1, 0), ('a', 0, 0)",
      "\"new1\""
    ),
    (
      "t(k TEXT COLLATE caseless PRIMARY KEY, mark INTEGER, v INTEGER); INSERT INTO t VALUES ('Ab', 1, 0)",
      "aB"
    ),
    (
      "t(k TEXT PRIMARY KEY, mark INTEGER, v INTEGER); INSERT INTO t VALUES ('', 1, 0), (' ', 0, 0)",
      "\"\""
    ),
    (
      "t(k BIGINT PRIMARY KEY, mark INTEGER, v INTEGER); INSERT INTO t VALUES (-9223372036854775807 - 1, 1, 0), (1, 0, 0)",
      "-9223372036854775808"
    ),
    (
      "t(a TEXT, b TEXT, mark INTEGER, v INTEGER, PRIMARY KEY(b, a)); INSERT INTO t VALUES ('x,y', '1', 1, 0), ('1', 'x,y', 0, 0)",
      "1,\"x,y\""
    ),
  ]

  @Test(arguments: Backend.engines, keys)
  func aKeyFindsJustItsRow(backend: Backend, table: (schema: String, key: String)) throws {
    for triggers in [
      [], [Trigger("AFTER UPDATE ON t", when: "new.v = 9", .refuse(message: "nine"))],
    ] {
      let bench = try Bench(backend, Setup("CREATE TABLE " + table.schema, triggers: triggers))
      let before = try bench.contents()
      try bench.accept("edit \(table.key)", "set v 1", "done")
      #expect(try bench.rows("SELECT sum(v), sum(abs(v - mark)) FROM t") == ["1|0"])
      try bench.accept("delete \(table.key)")
      #expect(
        try bench.rows("SELECT mark FROM t") == Array(repeating: "0", count: before.count - 1))
      try bench.accept("revert 2", "done", "revert 1", "done")
      #expect(try bench.contents() == before)
    }
  }

  @Test(
    arguments: Backend.engines,
    [
      "a b", "a.b", "a\"b", "a'b", "a`b", "[a]", "select", "where", "名前", "a;--", "?1",
    ])
  func anyNameServesForATableAndAField(backend: Backend, name: String) throws {
    let sql = "\"" + name.replacing("\"", with: "\"\"") + "\""
    let typed = "\"" + name.replacing("\"", with: "\\\"") + "\""
    let bench = try Bench(
      backend,
      """
      CREATE TABLE \(sql)(\(sql) TEXT PRIMARY KEY CHECK (\(sql) <> ''));
      CREATE TABLE c(\(sql) TEXT PRIMARY KEY REFERENCES \(sql) ON UPDATE CASCADE ON DELETE CASCADE);
      INSERT INTO \(sql) VALUES ('k'); INSERT INTO c VALUES ('k')
      """)
    let before = try bench.contents()
    let output = try bench.accept(
      "describe \(typed)", "edit \(typed) k", "set \(typed) moved", "add \(typed) \(typed)=more",
      "list \(typed)", "diff sql", "done", "log \(typed) k")
    #expect(output.contains("k → moved"))
    #expect(try bench.rows("SELECT * FROM c NATURAL JOIN \(sql)") == ["moved"])
    try bench.accept("revert", "done")
    #expect(try bench.contents() == before)
  }
}
