import TestSupport
import Testing

/// `--load`, with an extension that is compiled here.
struct ExtensionTests {
  private let folder: TemporaryFolder

  init() throws {
    folder = try TemporaryFolder()
    try folder.write(
      "app.c",
      """
      #include <sqlite3ext.h>
      SQLITE_EXTENSION_INIT1
      static void twice(sqlite3_context *context, int count, sqlite3_value **values) {
        sqlite3_result_int64(context, 2 * sqlite3_value_int64(values[0]));
      }
      /* By first letter alone, and backwards. */
      static int initial(void *unused, int m, const void *left, int n, const void *right) {
        return (n ? *(const char *)right : 0) - (m ? *(const char *)left : 0);
      }
      int sqlite3_app_init(sqlite3 *db, char **error, const sqlite3_api_routines *api) {
        SQLITE_EXTENSION_INIT2(api);
        sqlite3_create_function(db, "twice", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, 0, twice, 0, 0);
        return sqlite3_create_collation(db, "initial", SQLITE_UTF8, 0, initial);
      }
      """)
    try folder.write(
      "schema.sql",
      """
      CREATE TABLE p(name TEXT COLLATE initial PRIMARY KEY, n INTEGER CHECK (twice(n) < 100), d AS (twice(n))) WITHOUT ROWID;
      CREATE INDEX doubled ON p(twice(n));
      CREATE TABLE c(id INTEGER PRIMARY KEY, name TEXT NOT NULL REFERENCES p);
      INSERT INTO p VALUES ('ada', 1), ('bo', 2); INSERT INTO c VALUES (1, 'anna');
      """)
    try #require(
      PseudoTerminal(["-shared", "-fPIC", "-o", "app.so", "app.c"], home: folder, program: "clang")
        .finish() == 0)
    try #require(run("", "--create", "--schema", "schema.sql").status == 0)
  }

  private func run(_ script: String, _ flags: String..., loading: Bool = true) throws
    -> StetProcess.Result
  {
    try StetProcess.run(
      flags + (loading ? ["--load", "app.so"] : []) + ["app.db"], input: script,
      directory: folder.root)
  }

  @Test func writesWhatNeedsTheApplicationsCode() throws {
    let script =
      "edit p bo\nset n 21\nadd p name=cy n=3\nselect name, d from p where name < 'ax' order by name\ndone\nsql pragma integrity_check\n"
    #expect(try run(script, loading: false).status == 1)
    #expect(try run("add p name=cy", loading: false).errors.contains("start stet with --load PATH"))
    let output = try run(script).output
    #expect(
      output.contains("name   d\ncy     6\nbo    42\nsaved #1") && output.hasSuffix("ok\n"),
      "\(output)")
  }

  @Test func rulesFollowTheLoadedCollation() throws {
    #expect(try run("add p name=alan n=1").errors.contains("must be unique"))
    #expect(try run("add p name=zed n=50").errors.contains("must satisfy"))
    #expect(try run("edit p ada\ndelete\ndone").errors.contains("1 row of c still refers"))
    #expect(try run("erase p ada\ndone\nrevert\ndone\ncount c").output.hasSuffix("2 inserted\n1\n"))
  }

  @Test func onlyTheCommandLineLoadsCode() throws {
    #expect(try run("select load_extension('./app.so')").errors.contains("load_extension"))
    let missing = try run("tables", "--load", "nothing.so")
    #expect(missing.status == 2 && missing.errors.contains("nothing.so cannot be loaded"))
    try folder.write("t", "$ stet --load app.so\n")
    #expect(
      try StetProcess.run(["--verify", "t"], directory: folder.root).errors.contains(
        "cannot load code"))
    try folder.write("t", "$ stet\nitem> select twice(4) as n\nn\n8\n")
    #expect(
      try StetProcess.run(["--load", "app", "--verify", "t"], directory: folder.root).status == 0)
  }
}
