import TestSupport
import Testing

/// With rows pending, a query gives what SQLite gives on a copy that has those changes.
@Suite struct PendingReadTests {
  private static let small: String = """
    CREATE TABLE t(id INTEGER PRIMARY KEY, a TEXT, v); CREATE INDEX i ON t(v);
    INSERT INTO t VALUES (1, '02', 0), (2, 'x', 0), (3, 'y', 0);
    CREATE TABLE k(n INTEGER, u); INSERT INTO k VALUES (2, 2)
    """

  private func compare(_ schema: String, after change: String, _ query: String) throws {
    let whole = "select 'ids:' || coalesce(group_concat(id), '') as ids from (\(query) order by 1)"
    let output = try Workbench(schema).accept("sql \(change)", whole, "cancel")
    let expected = try PlainDatabase(":memory:", "\(schema); \(change)").rows(whole)
    #expect(output.split(separator: "\n").dropLast().suffix(1).map(String.init) == expected)
  }

  @Test(
    arguments: ["update t set v = 1 where id = 3", "update t set a = '2' where id = 3"],
    [
      "select id from t where a in (select n from k)",
      "select id from t where a in (select u from k)",
      "select id from t where a = 'X' collate nocase or a = 'Y' collate nocase",
      "select id from t indexed by i where v = 0", "select id from t join k on a = n",
      "select id from t where (a, 2) in (select n, u from k)",
    ])
  func comparisonsKeepTheirAffinityAndCollation(change: String, query: String) throws {
    try compare(Self.small, after: change, query)
  }

  @Test func aStagedStatementChoosesSQLitesRows() throws {
    let bench = try Workbench(Self.small)
    try bench.accept(
      "sql update t set a = '2' where id = 3", "sql delete from t where a in (select u from k)",
      "done")
    #expect(try bench.rows("SELECT a FROM t ORDER BY id") == ["02", "x", "2"])
  }

  /// These are large enough for the look-ups to move to an indexed copy.
  @Test(
    arguments: ["INTEGER", "TEXT COLLATE NOCASE", ""],
    ["y.b = x.a", "y.b = x.a and y.id < x.id", "y.b > x.a and y.b < x.a + 3"])
  func joinsOnUnindexedColumnsFindTheSameRows(type: String, condition: String) throws {
    let schema = """
      CREATE TABLE t(id INTEGER PRIMARY KEY, a INTEGER, b \(type));
      WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 400)
      INSERT INTO t SELECT i, i * 7 % 400, iif(i % 3, i, iif(i % 2, '0' || i, 'x')) FROM n
      """
    try compare(
      schema, after: "update t set b = b || '' where id % 5 = 0",
      "select x.id * 1000 + y.id as id from t x join t y on \(condition)")
  }

  @Test(arguments: [1995, 1996, 1999, 2000], ["INTEGER PRIMARY KEY", "TEXT PRIMARY KEY", ""])
  func theWidestTablesWorkOrSayWhyNot(width: Int, key: String) throws {
    let columns = (1..<width).map { "c\($0)" }.joined(separator: ", ")
    let bench = try Workbench("CREATE TABLE t(id \(key), \(columns)); INSERT INTO t(id) VALUES (1)")
    let lines = "sql update t set c1 = 5\nselect count(*) as n from t where c1 = 5\ndone"
    guard width < 2000 || !key.isEmpty else {
      #expect(try bench.refuse(lines).contains("too many columns"))
      return #expect(try bench.accept("count") == "1\n")
    }
    #expect(try bench.accept(lines).contains("n\n1\n"))
    #expect(try bench.rows("SELECT c1 FROM t") == ["5"])
    try bench.accept("revert", "add id=2 c2=x", "done")
    #expect(try bench.rows("SELECT c1, c2 FROM t") == ["NULL|NULL", "NULL|x"])
  }
}
