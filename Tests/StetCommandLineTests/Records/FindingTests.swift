import TestSupport
import Testing

/// What finding adds to SQLite: REGEXP, and values in the forms that stet infers.
struct FindingTests {
  @Test(arguments: [
    ("count customer where name regexp '^[À-Ü][a-я]+$'", "1\n"),
    ("count tag where word regexp '[]-é[:digit:]]{4}'", "2\n"),
    ("select sum(total regexp '\\.[0-9]{2}$') as n from orders", "n\n1\n"),
  ])
  func aPatternIsPOSIX(script: String, output: String) throws {
    #expect(try Workbench.shop().accept(script) == output)
  }

  @Test(arguments: [
    ("count tag where word regexp '(a'", "POSIX"), ("count tag where word regexp '\\d'", "[0-9]"),
    ("count tag where word regexp '[\\w]'", "[0-9]"),
    ("count tag where word regexp '(a)\\1'", "no meaning"),
    ("count tag where word regexp '((a{200}){200}){200}'", "limit"),
  ])
  func aPatternIsRefused(line: String, advice: String) throws {
    #expect(try Workbench.shop().refuse(line).contains(advice))
  }

  @Test func findsValuesAsTheyAreShownAndPassesOverWhatItCannotRead() throws {
    let bench = try Workbench(
      """
      CREATE TABLE t(code TEXT PRIMARY KEY, created_at INTEGER, uuid BLOB, body BLOB);
      INSERT INTO t VALUES ('a b', 1772375400, x'6F9619FF8B864011B42D00C04FC964FF', CAST('Dear Ada' AS BLOB)), ('c', NULL, NULL, x'FF416461');
      CREATE VIEW v AS SELECT * FROM t;
      PRAGMA writable_schema = ON;
      INSERT INTO sqlite_master VALUES ('table', 'gone', 'gone', 0, 'CREATE VIRTUAL TABLE gone USING nosuch')
      """)
    let result = try bench.run("find 2026-03-01", "find 9619ff-8b", "find ada", "find dear in v")
    #expect(
      result.output == """
        t "a b" created_at: 2026-03-01 14:30:00
        t "a b" uuid: 6F9619FF-8B86-4011-B42D-00C04FC964FF
        t "a b" body: Dear Ada
        v body: Dear Ada

        """)
    #expect(result.status == 0 && result.errors.contains("gone is not searched"))
    #expect(try bench.accept("count t where created_at regexp '^2026-03'") == "1\n")
  }

  @Test func aRegexpInTheSchemaStaysTheApplications() throws {
    let bench = try Workbench(
      """
      CREATE TABLE t(id INTEGER PRIMARY KEY, v TEXT); INSERT INTO t VALUES (1, 'a');
      CREATE TRIGGER guard BEFORE UPDATE ON t WHEN new.v REGEXP 'x' BEGIN SELECT 1; END
      """)
    #expect(
      try bench.refuse("edit where v regexp 'a'", "set v b", "done").contains("function REGEXP"))
  }
}
