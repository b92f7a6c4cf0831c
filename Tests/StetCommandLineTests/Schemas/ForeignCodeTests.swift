import TestSupport
import Testing

/// Views, virtual tables, and schemas that need their application's own code.
@Suite struct ForeignCodeTests {
  private static let indexed: String = """
    CREATE TABLE doc(id INTEGER PRIMARY KEY, body); INSERT INTO doc VALUES (1, 'old'), (2, 'two');
    CREATE VIRTUAL TABLE search USING fts5(body, content='doc', content_rowid='id');
    INSERT INTO search(search) VALUES ('rebuild')
    """

  /// SQLite refuses to create what it cannot run, so the definition is changed afterwards.
  private func bench(_ schema: String, replacing known: String, with missing: String) throws
    -> Workbench
  {
    try Workbench(
      """
      \(schema); PRAGMA writable_schema = ON;
      UPDATE sqlite_master SET sql = replace(sql, '\(known)', '\(missing)')
      """)
  }

  @Test func aVirtualTableIsListedButNotEdited() throws {
    let name = "search"
    let bench = try Workbench(Self.indexed)
    #expect(try bench.accept("list \(name)").contains("two"))
    for line in [
      "edit \(name) 1", "edit \(name) where true", "new \(name)", "add \(name) body=x",
      "delete \(name) 1", "delete \(name) where true", "sql delete from \(name)",
      "sql update \(name) set body = 1", "sql insert into \(name) values (1)",
    ] {
      #expect(try bench.refuse(line).contains("is a virtual table"), "\(line)")
    }
  }

  @Test func shadowTablesAreHiddenAndNeverWritten() throws {
    let bench = try Workbench(Self.indexed)
    #expect(try !bench.accept("tables").contains("search_"))
    for line in [
      "edit search_data 1", "sql delete from search_data", "sql delete from sqlite_master",
    ] {
      #expect(try !bench.refuse(line, "done").contains("line 2"))
    }
  }

  @Test(arguments: Workbench.Journal.allCases)
  func anIndexThatTriggersKeepStaysRight(journal: Workbench.Journal) throws {
    let add = "INSERT INTO search(rowid, body) VALUES (new.id, new.body)"
    let remove = "INSERT INTO search(search, rowid, body) VALUES ('delete', old.id, old.body)"
    let bench = try Workbench(
      """
      \(Self.indexed);
      CREATE TRIGGER i AFTER INSERT ON doc BEGIN \(add); END;
      CREATE TRIGGER d AFTER DELETE ON doc BEGIN \(remove); END;
      CREATE TRIGGER u AFTER UPDATE ON doc BEGIN \(remove); \(add); END
      """, journal: journal)
    let edits = "edit doc 1\nset body new\ndelete doc 2\nadd doc body=new\ncheck"
    for (lines, found) in [(edits, ["1", "3"]), ("revert", [])] {
      #expect(try bench.run(lines, "done").errors == "")
      try bench.application("INSERT INTO search(search, rank) VALUES ('integrity-check', 1)")
      #expect(try bench.rows("SELECT rowid FROM search('new')") == found)
    }
  }

  @Test(arguments: [
    "t(v, w); CREATE TRIGGER u AFTER UPDATE OF v ON t BEGIN SELECT upper(new.v); END",
    "t(v, w); CREATE INDEX i ON t(upper(v))", "t(v, w); CREATE UNIQUE INDEX i ON t(upper(v))",
    "t(v, w); CREATE INDEX i ON t(v) WHERE upper(v) = 'A'", "t(v CHECK (upper(v) <> ''), w)",
    "t(v, w, g AS (upper(v)) STORED)", "t(v, w, g AS (upper(v)) VIRTUAL UNIQUE)",
  ])
  func aMissingFunctionIsNamedWhenAWriteNeedsIt(table: String) throws {
    let bench = try bench(
      "CREATE TABLE \(table); INSERT INTO t(v, w) VALUES ('a', 0)", replacing: "upper",
      with: "app_fold")
    #expect(try bench.accept("list", "show 1", "describe", "count where v = 'a'").hasSuffix("1\n"))
    let errors = try bench.refuse("edit 1", "set v b", "done")
    #expect(errors.contains("app_fold") && errors.contains("application"), "\(errors)")
  }

  @Test(arguments: [
    "t(v COLLATE RTRIM UNIQUE, w)", "t(v, w); CREATE INDEX i ON t(v COLLATE RTRIM)",
    "t(v COLLATE RTRIM PRIMARY KEY, w)", "t(v COLLATE RTRIM PRIMARY KEY, w) WITHOUT ROWID",
    """
    t(v COLLATE RTRIM, w); CREATE INDEX i ON t(v);
    CREATE TABLE s(k COLLATE RTRIM PRIMARY KEY) WITHOUT ROWID
    """,
  ])
  func anIndexIsNeverWrittenWithoutItsCollation(table: String) throws {
    let bench = try bench(
      "CREATE TABLE \(table); INSERT INTO t VALUES ('a', 0), ('b', 1)", replacing: "RTRIM",
      with: "APP_ORDER")
    let read = table.contains(" s(") ? "list s" : "tables"
    #expect(
      try bench.accept(read, "list t order by v", "count t", "count t where v = 'a'").hasSuffix(
        "2\n1\n"))
    for line in ["edit t where w = 0\nset v c", "edit\nadd t v=c", "delete t where w = 1"] {
      #expect(try bench.refuse(read, line, "done").contains("APP_ORDER"), "\(line)")
    }
  }

  @Test(arguments: ["", "CREATE INDEX i ON t(w);"], ["w", "w, d AS (w + 1)"])
  func aTableThatIsOrderedByAMissingCollationIsReadWhole(index: String, columns: String) throws {
    let bench = try bench(
      """
      CREATE TABLE t(v COLLATE RTRIM PRIMARY KEY, \(columns)) WITHOUT ROWID; \(index)
      INSERT INTO t(v, w) VALUES ('a', 1), ('b', 2), ('c', 3)
      """, replacing: "RTRIM", with: "APP_ORDER")
    #expect(try bench.accept("count t") == "3\n")
    #expect(try bench.accept("select sum(w) s from t", "count t").hasSuffix("6\n3\n"))
    for key in ["a", "b", "c"] {
      #expect(try bench.accept("show t \(key)").hasPrefix("v  \(key)\n"))
    }
    #expect(try bench.refuse("count t", "select 'a' = 'a' collate APP_ORDER").contains("APP_ORDER"))
  }

  @Test(arguments: [
    ("t(v COLLATE RTRIM UNIQUE, w)", "RTRIM"), ("t(v COLLATE RTRIM PRIMARY KEY, w)", "RTRIM"),
    ("t(v, w); CREATE INDEX i ON t(upper(v))", "upper"),
    ("t(v CHECK (upper(v) <> ''), w)", "upper"),
  ])
  func aWriteThatDoesNotNeedTheMissingCodeIsSaved(table: String, known: String) throws {
    let bench = try bench(
      "CREATE TABLE \(table); INSERT INTO t VALUES ('a', 0)", replacing: known, with: "app_code")
    try bench.accept("edit where w = 0", "set w 1", "done")
    #expect(try bench.rows("SELECT w FROM t NOT INDEXED") == ["1"])
    try bench.accept("revert", "done")
    #expect(try bench.rows("SELECT w FROM t NOT INDEXED") == ["0"])
  }

  @Test func aMissingModuleHindersOnlyItsOwnTable() throws {
    let bench = try bench(Self.indexed, replacing: "fts5", with: "app_module")
    try bench.accept("tables", "edit doc 1", "set body new", "done!")
    #expect(try bench.refuse("list search").contains("app_module"))
    #expect(try bench.refuse("delete search_data 1").contains("may be part of the virtual table"))
  }
}
