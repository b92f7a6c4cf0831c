import TestSupport
import Testing

/// Cascades at sizes where SQLite has limits of its own.
@Suite struct CascadeTests {
  @Test func aChainTooDeepForSQLiteIsSavedUnlessATriggerCouldTell() throws {
    let bench = try Workbench(
      """
      CREATE TABLE n(id INTEGER PRIMARY KEY, p INT REFERENCES n ON DELETE CASCADE); CREATE INDEX n_p ON n(p);
      WITH RECURSIVE i(v) AS (SELECT 1 UNION ALL SELECT v + 1 FROM i WHERE v < 1100)
      INSERT INTO n SELECT v, nullif(v - 1, 0) FROM i
      """)
    let before = try bench.contents()
    #expect(try bench.accept("erase n 1", "done", "count n").hasSuffix("\n0\n"))
    try bench.accept("revert", "done")
    #expect(try bench.contents() == before)
    try bench.application(
      "CREATE TABLE audit(n); CREATE TRIGGER t AFTER DELETE ON n BEGIN INSERT INTO audit VALUES (old.id); END"
    )
    #expect(try bench.refuse("erase n 1", "done").contains("cascades or triggers run deeper"))
  }

  /// With this many parents and no index, SQLite alone would read the children once for each.
  @Test(arguments: [
    "",
    "CREATE TRIGGER w BEFORE DELETE ON c BEGIN INSERT INTO log SELECT v FROM p WHERE id = old.p; END",
    "CREATE TRIGGER w AFTER DELETE ON p BEGIN INSERT INTO log SELECT v FROM c WHERE id = old.id; END",
  ])
  func manyParentsOfUnindexedChildrenGoAsInSQLite(trigger: String) throws {
    let schema = """
      CREATE TABLE p(id INTEGER PRIMARY KEY, v); CREATE TABLE log(what);
      CREATE TABLE c(id INTEGER PRIMARY KEY, p INTEGER REFERENCES p ON DELETE CASCADE, v);
      INSERT INTO p VALUES (1, 0), (2, 0); INSERT INTO c VALUES (1, 1, 0);
      WITH RECURSIVE n(i) AS (SELECT 3 UNION ALL SELECT i + 1 FROM n WHERE i < 1500)
      INSERT INTO p SELECT i, i FROM n; INSERT INTO c SELECT id, 1503 - id, v FROM p WHERE id > 2; \(trigger)
      """
    let bench = try Workbench(schema)
    let described = "SELECT sql, rootpage, (SELECT * FROM pragma_schema_version) FROM sqlite_master"
    let before = try bench.rows(described)
    try bench.accept("delete p where id > 100", "done")
    let oracle = try PlainDatabase(
      ":memory:", "\(schema); PRAGMA foreign_keys = ON; DELETE FROM p WHERE id > 100")
    #expect(try bench.contents() == oracle.contents())
    #expect(try bench.rows(described) == before)
    #expect(try bench.rows("PRAGMA integrity_check") == ["ok"])
  }
}
