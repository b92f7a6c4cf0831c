import TestSupport
import Testing

@Suite struct FullTextTests {
  private static let unkept: String = """
    CREATE TABLE n(id INTEGER PRIMARY KEY, body TEXT, seen INTEGER); INSERT INTO n(body) VALUES ('spam'), ('ham');
    CREATE VIRTUAL TABLE f USING fts5(body, content=n, content_rowid=id); INSERT INTO f(f) VALUES ('rebuild');
    """
  private static let kept: String =
    unkept + """
      CREATE VIEW junk AS SELECT rowid AS id FROM f WHERE f MATCH 'spam';
      CREATE TRIGGER u AFTER UPDATE OF body ON n BEGIN
        INSERT INTO f(f, rowid, body) VALUES ('delete', old.id, old.body);
        INSERT INTO f(rowid, body) VALUES (new.id, new.body);
      END
      """

  @Test func aMatchIsRefusedWhileTheIndexIsBehindTheSandbox() throws {
    let bench = try Workbench(Self.kept)
    for line in [
      "delete n where id in (select rowid from f where f match 'spam')", "select * from junk",
      "list f where f match 'spam'",
    ] {
      let errors = try bench.refuse("edit n 1", "set body fine", line)
      #expect(errors.contains("f would not see the pending changes to n"))
    }
    #expect(try bench.accept("edit n 1", "set seen 1", "count junk", "cancel").contains("\n1\n"))
  }

  @Test func aSaveThatWouldLeaveAnIndexWrongStops() throws {
    let bench = try Workbench(Self.unkept)
    for lines in ["delete n 2", "add n body=x", "edit n 1\nset body x\ndone"] {
      #expect(try bench.refuse(lines).contains("the full-text index f has no triggers on n"))
    }
    #expect(try bench.run("edit n 1", "set seen 1", "done").errors == "")
    #expect(try bench.accept("edit n 2", "delete", "done!").contains("must be rebuilt"))
  }
}
