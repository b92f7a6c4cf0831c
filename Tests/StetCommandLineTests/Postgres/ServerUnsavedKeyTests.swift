import TestSupport
import Testing

/// SQL sees a number in place of an unsaved key, and a saved value may be that number.
@Suite(.enabled(if: PostgresDatabase.isAvailable)) struct ServerUnsavedKeyTests {
  /// The number is the first that stet tries for a key of that type.
  @Test(arguments: [("smallserial", 32733), ("serial", 2_145_285_608)])
  func aSavedNumberIsNeverTakenForAnUnsavedKey(type: String, number: Int) throws {
    let database = try PostgresDatabase(
      "CREATE TABLE t(id \(type) PRIMARY KEY, n int, m int); INSERT INTO t(n) VALUES (\(number))")
    func answer(_ lines: String...) throws -> [String] {
      let script = ["edit", "add t m=0", "count t where 1 = 0"] + lines + ["cancel"]
      let output = try database.accept(script.joined(separator: "\n"))
      // The answers stand between the count of no rows and the report of the cancel.
      let answers = output.split(separator: "\n").drop { $0 != "0" }.dropFirst().dropLast()
      return answers.flatMap { $0.split(separator: " ") }.map(String.init)
    }
    let listed = try answer("sql select id, n from t order by id")
    #expect(listed.contains("\(number)") && listed.count { $0 == "new1" } == 1)
    let mixed = try answer("sql select id from t union all select n from t")
    #expect(mixed.contains("\(number)") && mixed.count { $0 == "new1" } == 1)
    #expect(try answer("count t where n = new1", "count t where id = \(number)") == ["0", "0"])
    #expect(try answer("sql select count(*) from t a join t b on a.id = b.n").last == "0")
    try database.accept("edit", "add t m=0", "sql update t set m = 7 where new1 in (id, n)", "done")
    #expect(try database.rows("SELECT id, m FROM t ORDER BY id") == ["1|NULL", "2|7"])
  }

  @Test func aNewRowDoesNotTakeTheChildrenOfASavedOne() throws {
    let database = try PostgresDatabase(
      """
      CREATE TABLE p(id smallserial PRIMARY KEY, n int); CREATE TABLE c(p smallint PRIMARY KEY REFERENCES p);
      INSERT INTO p SELECT generate_series(32000, 32750); INSERT INTO c SELECT id FROM p;
      SELECT setval('p_id_seq', 32750)
      """)
    try database.accept(
      "edit", "add p n=1", "sql update p set n = 2 where id not in (select p from c)", "done")
    #expect(try database.rows("SELECT * FROM p WHERE n IS NOT NULL") == ["32751|2"])
  }
}
