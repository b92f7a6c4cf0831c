import TestSupport
import Testing

/// `new1` is how an unsaved row's key is typed and shown, and never what is stored.
@Suite struct UnsavedKeyTests {
  private let bench: Workbench

  init() throws {
    bench = try Workbench(
      """
      CREATE TABLE t(id INTEGER PRIMARY KEY, note TEXT, n); CREATE TABLE log(n);
      CREATE TABLE p(code INT PRIMARY KEY); INSERT INTO p VALUES ('new1'), (1);
      CREATE TABLE c(id INTEGER PRIMARY KEY, code TEXT REFERENCES p)
      """)
  }

  @Test func aCopyOfTheKeyIsFilledIn() throws {
    try bench.accept("new t", "set note := id", "set n := id", "done")
    #expect(try bench.rows("SELECT quote(note), quote(n) FROM t") == ["'1'|1"])
  }

  @Test(arguments: ["'row ' || id", "id + 1", "id % 2", "length(id)", "hex(id)", "-id"])
  func aValueWorkedOutFromTheKeyIsRefused(expression: String) throws {
    #expect(try bench.refuse("new t", "set note := \(expression)").contains("key of new1"))
    let statement = "sql insert into log select \(expression) from t"
    #expect(try bench.refuse("new t", statement).contains("key of new1"))
  }

  @Test func theTextIsData() throws {
    try bench.accept("sql insert into c(code) values ('new1')", "add t note=new1", "done")
    #expect(try bench.rows("SELECT code, note FROM c, t") == ["new1|new1"])
    #expect(try bench.accept("new t", "count t where id = 'new1'", "cancel").hasPrefix("0\n"))
  }

  @Test(arguments: [("8", "8"), ("null", "1")])
  func theLastRowidIsTheSandboxs(key: String, saved: String) throws {
    try bench.accept(
      "sql insert into t(id) values (\(key))", "sql insert into log values (last_insert_rowid())",
      "done")
    #expect(try bench.rows("SELECT n FROM log") == [saved])
  }
}
