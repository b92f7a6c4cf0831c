import TestSupport
import Testing

/// Unsaved keys among SQLite's loose types, and its own functions.
@Suite struct UnsavedKeyTests {
  private let bench: Workbench

  init() throws {
    bench = try Workbench(
      """
      CREATE TABLE t(id INTEGER PRIMARY KEY, note TEXT); CREATE TABLE log(n);
      CREATE TABLE p(code INT PRIMARY KEY); INSERT INTO p VALUES ('new1'), (1);
      CREATE TABLE c(id INTEGER PRIMARY KEY, code TEXT REFERENCES p)
      """)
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

  @Test(arguments: ["insert into u default values", "insert into u values (5)"])
  func aStatementThatWouldMissATriggersRowByTheLastRowidStopsTheSave(insert: String) throws {
    let bench = try Workbench(
      """
      CREATE TABLE u(id INTEGER PRIMARY KEY); CREATE TABLE profile(u INTEGER PRIMARY KEY, bio);
      CREATE TRIGGER welcome AFTER INSERT ON u BEGIN INSERT INTO profile VALUES (new.id, ''); END
      """)
    let errors = try bench.refuse(
      "sql " + insert, "sql update profile set bio = 'hi' where u = last_insert_rowid()", "done")
    #expect(errors.contains("save the earlier changes first"))
  }
}
