import TestSupport
import Testing

/// UUIDs, booleans, decimals, JSON and keys.
struct OtherFormTests {
  private let first: String = "0f8fad5b-d9cb-469f-a165-70867728950e"
  private let second: String = "7c9e6679-7425-40de-944b-e07fc1f90ae7"

  @Test(arguments: [
    ("BLOB", "x'0f8fad5bd9cb469fa16570867728950e'", "X'7C9E6679742540DE944BE07FC1F90AE7'"),
    ("GUID", "x'5bad8f0fcbd99f46a16570867728950e'", "X'79669E7C2574DE40944BE07FC1F90AE7'"),
    (
      "UNIQUEIDENTIFIER", "x'5bad8f0fcbd99f46a16570867728950e'",
      "X'79669E7C2574DE40944BE07FC1F90AE7'"
    ),
    ("CHAR(32)", "'0f8fad5bd9cb469fa16570867728950e'", "'7c9e6679742540de944be07fc1f90ae7'"),
    ("TEXT", "'0F8FAD5B-D9CB-469F-A165-70867728950E'", "'7C9E6679-7425-40DE-944B-E07FC1F90AE7'"),
  ])
  func aUUIDIsStoredAsTheOthersAre(type: String, held: String, added: String) throws {
    let bench = try Workbench(
      """
      CREATE TABLE t(id \(type) PRIMARY KEY, v TEXT); INSERT INTO t VALUES (\(held), 'a');
      CREATE TABLE c(n INTEGER PRIMARY KEY, t \(type) REFERENCES t)
      """)
    #expect(try bench.accept("count t where id = '\(first)'") == "1\n")
    #expect(try bench.accept("count t where id not in ('\(first)', '\(second)')") == "0\n")
    #expect(try bench.accept("list t").lowercased().contains("0f8fad5b"))
    try bench.accept(
      "edit t \(first)", "set v c", "done", "add t id=\(second) v=b", "add c t=\(second)")
    #expect(
      try bench.rows("SELECT quote(id) FROM t WHERE v = 'b' UNION SELECT quote(t) FROM c") == [
        added
      ])
  }

  @Test func bytesThatFitBothOrdersAreRefusedUntilDeclared() throws {
    let column = try Column("ref GUID", holding: "x'5bad8f0fcbd94546a16570867728950e'")
    #expect(try column.shown == "x'5BAD8F0FCBD94546A16570867728950E'")
    let message = try column.refusing(second)
    #expect(message.contains("declare t.ref as uuid") && message.contains("declare t.ref as guid"))
    #expect(try column.bench.refuse("count t where ref = '\(first)'").contains("byte order"))
    let stored = try column.storing(second, after: "declare t.ref as guid")
    #expect(stored == "X'79669E7C2574DE40944BE07FC1F90AE7'")
  }

  @Test func aKeySpelledUnlikeTheOthersIsStillFound() throws {
    let bench = try Workbench(
      """
      CREATE TABLE t(id TEXT PRIMARY KEY, v);
      INSERT INTO t VALUES ('\(first)', 1), ('\(second)', 2), ('\(second.uppercased())', 3)
      """)
    try bench.accept("edit t \(second.uppercased())", "expect v 3", "cancel")
    try bench.accept("edit t \(first.uppercased())", "expect v 1", "cancel")
  }

  @Test(arguments: [
    ("BOOLEAN", "'f'", "'t'"), ("BOOL", "'False'", "'True'"), ("BOOLEAN", "0", "-1"),
  ])
  func booleansKeepTheirSpelling(type: String, no: String, yes: String) throws {
    let column = try Column("ok \(type)", holding: no, yes, "NULL")
    for condition in [
      "ok = true", "ok", "not ok", "ok = 1", "ok = 'false'", "ok is true", "ok = \(yes)",
      "(ok) and id > 0",
      "id in (select id from t where ok)", "iif(ok, 1, 0)", "coalesce(ok, false)",
      "id in (select id from (select * from t) where ok)",
    ] {
      #expect(try column.count(where: condition) == 1, "\(condition)")
    }
    #expect(try column.refusing("maybe").contains("true or false"))
    #expect(try column.storing("true") == yes)
    #expect(try column.storing("false") == no)
    #expect(try column.storing("1") == yes)
  }

  @Test func textThatOnlyLooksBooleanTakesOtherWordsToo() throws {
    let column = try Column("answer TEXT", holding: "'N'", "'Y'")
    #expect(try column.storing(":= false") == "'N'")
    #expect(try column.storing("true") == "'Y'")
    #expect(try column.storing("M") == "'M'")
    #expect(try Column("sex TEXT", holding: "'F'").storing("true") == "'true'")
  }

  @Test func digitsThatWouldBeLostAreRefused() throws {
    let column = try Column("amount DECIMAL(30,10)", holding: "1.5")
    #expect(try column.refusing("12345678901234.5678901").contains("digits would be lost"))
    try column.bench.folder.write("a.csv", "id,amount\n1,12345678901234.5678901\n")
    let path = column.bench.folder.path("a.csv")
    #expect(try column.bench.refuse("import t \(path)", "done").contains("digits would be lost"))
    #expect(try column.storing("12345678901234.5000000") == "12345678901234.5")
    #expect(
      try Column("n INTEGER", holding: "1").refusing("2.00000000000000000001").contains("whole"))
  }

  @Test(arguments: ["JSONB", "BLOB"]) func jsonbIsShownAndStored(type: String) throws {
    let column = try Column("doc \(type)", holding: "x'4c17611331'")
    #expect(try column.shown == #"{"a":1}"#)
    #expect(try column.count(where: #"doc = '{"a": 1}'"#) == 1)
    #expect(try column.storing(#"{"a":2}"#) == "X'4C17611332'")
  }

  @Test(arguments: ["JSON", "TEXT"]) func brokenJSONIsRefused(type: String) throws {
    let column = try Column("doc \(type)", holding: #"'{"a":1}'"#)
    #expect(try column.refusing(#"{"a":2"#).contains("a comma or } at character 7"))
    #expect(try column.storing(#"{"a": 2.50}"#) == #"'{"a": 2.50}'"#)
    #expect(try column.storing("{", after: "declare t.doc as plain") == "'{'")
  }

  @Test func aKeyIsRequiredInTheRowsThatChangeIt() throws {
    let bench = try Workbench(
      "CREATE TABLE t(code TEXT PRIMARY KEY, v TEXT); INSERT INTO t VALUES ('a', 'x'), (NULL, 'n')")
    try bench.folder.write("a.csv", "v\ny\n")
    for script in [
      "add t v=y", "edit t a\nset code null\ndone", "import t \(bench.folder.path("a.csv"))",
    ] {
      #expect(try bench.refuse(script).contains("code is required"))
    }
    try bench.accept("edit t rowid=2", "set v m", "done", "delete t rowid=2", "revert", "done")
    #expect(try bench.rows("SELECT v FROM t WHERE code IS NULL") == ["m"])
  }

  @Test func aJSONRowRepeatsNoName() throws {
    let bench = try Workbench("CREATE TABLE t(id)")
    let row = try bench.accept(#"select 1 id, 2 id, 3 "id:1", 4 id"#, flags: ["--json"])
    #expect(row == #"{"id":1,"id:2":2,"id:1":3,"id:3":4}"# + "\n")
  }

  @Test(arguments: [
    ("edit t 1\rset v b\rdone\r", "carriage returns"),
    ("# a fix\redit t 1\rset v b\rdone\r", "carriage returns"),
    ("edit\u{A0}t 1", "no-break space"), ("edit t 1\nset v\u{A0}b\ndone", "no-break space"),
    ("count t where id\u{A0}= 1", "no-break space"),
  ])
  func anInvisibleCauseIsNamed(script: String, cause: String) throws {
    #expect(try Column("v TEXT", holding: "'a'").bench.refuse(script).contains(cause))
  }

  @Test func adviceCanBeFollowed() throws {
    let bench = try Workbench(
      """
      CREATE TABLE t(id INTEGER PRIMARY KEY, v); CREATE VIEW constant AS SELECT 1 AS n;
      CREATE VIRTUAL TABLE alone USING fts5(v); CREATE VIRTUAL TABLE fed USING fts5(v, content=t)
      """)
    #expect(try bench.refuse("add alone v=a").contains("the sqlite3 shell"))
    #expect(try bench.refuse("add fed v=a").contains("edit its source table"))
    #expect(try bench.refuse("add constant n=1").contains("change its definition"))
  }

  @Test(arguments: [
    ("", "use := to store a fraction anyway"), ("STRICT", "whole numbers; correct it"),
  ])
  func aFractionIsOfferedOnlyWhereAColumnWouldKeepIt(option: String, advice: String) throws {
    let bench = try Workbench("CREATE TABLE t(id INTEGER PRIMARY KEY, n INTEGER) \(option)")
    #expect(try bench.refuse("add t n=1.5").contains(advice))
  }
}
