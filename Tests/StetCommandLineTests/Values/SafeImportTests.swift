import TestSupport
import Testing

struct SafeImportTests {
  @discardableResult
  private func run(
    _ file: String, _ options: String = "", on bench: Workbench, as name: String = "a.csv",
    then last: String = "done"
  )
    throws -> StetProcess.Result
  {
    try bench.folder.write(name, file)
    return try bench.run("import t \(bench.folder.path(name)) \(options)", last)
  }

  @Test(arguments: [
    ("TEXT", "'02134'", "2134"), ("TEXT", "'4006381234567'", "4.00638E+12"),
    ("", "'02134'", "2134"),
    ("INTEGER", "4006381234567", "4.00638E+12"), ("INTEGER", "1234567890123456789", "1.23457E+18"),
    ("INTEGER", "1234567890123456789", "1234567890123450000"),
    ("TEXT", "'1234567890123456'", "1234567890123450"),
    ("TEXT", "'4006381234567'", "\"4,00638E+12\""), ("TEXT", "'1.50'", "1.5"),
    ("TEXT", "'+4912345'", "4912345"),
    ("REAL", "0.30000000000000004", "0.3"), ("REAL", "3.14159265358979", "3.141592654"),
    ("DATETIME", "'2026-03-25 14:30:15'", "2026-03-25 14:30"),
    ("DATETIME", "'2026-03-04 14:30:15'", "3/4/2026 14:30"),
    ("DATETIME", "'2026-03-04 14:30:15'", "3/4/26 14:30"),
    ("DATETIME", "'2026-03-25 14:30:15.250'", "2026-03-25 14:30:15"),
    ("TIMESTAMP", "1700000000123", "1.7E+12"), ("TEXT", "'SEPT2'", "2-Sep"),
    ("TEXT", "'true'", "TRUE"),
    ("TEXT", "'Łódź'", "?ód?"), ("TEXT", "'a' || char(13, 10) || 'b'", "\"a\nb\""),
    ("TEXT", "''", ""), ("REAL", "1772375400.654321", "1772375401"),
    ("TIME", "'09:00:00'", "9:00:00"),
    ("TEXT", "'14:30'", "2:30:00 PM"), ("TEXT", "'2026-03'", "Mar-26"),
    ("DATETIME", "'2026-03-25 14:30:45.900'", "2026-03-25 14:30:46"),
  ])
  func aDamagedCopyLeavesTheValue(type: String, held: String, cell: String) throws {
    let column = try Column("x \(type)", holding: held, held)
    let before = try column.bench.contents()
    let result = try run("id,x\n1,\(cell)\n2,\(cell)\n", on: column.bench)
    #expect(result.status == 0 && result.errors.split(separator: "\n").count == 1, "\(result)")
    #expect(result.errors.contains("x: kept the stored value for 2 cells"))
    #expect(try column.bench.contents() == before)
  }

  @Test(arguments: [
    ("BOOLEAN", "'t'", "1", "1"), ("BOOLEAN", "-1", "1", "1"),
    ("DATE", "20210101", "1609495200", "1609495200"), ("JSON", "'[1]'", "'t'", "\"t\""),
    ("TEXT", "'{\"a\":1}'", "'{a'", "\"{a\""), ("JSONB", "x'2b1331'", "1", "1"),
    (
      "UUID", "x'123e4567e89b42d3a456426614174000'", "'123e4567-e89b-42d3-a456-426614174000'",
      "\"123e4567-e89b-42d3-a456-426614174000\""
    ),
  ])
  func aStrayValueWrittenAsItIsStoredStays(
    type: String, usual: String, stray: String, cell: String
  ) throws {
    let column = try Column(
      "x \(type)", holding: stray,
      beside: String(repeating: "INSERT INTO t(x) VALUES (\(usual));", count: 200))
    let before = try column.bench.contents()
    for (name, file) in ["a.csv": "id,x\n1,\(cell)\n", "a.json": "[{\"id\":1,\"x\":\(cell)}]"] {
      let result = try run(file, on: column.bench, as: name)
      #expect(result.status == 0 && result.errors == "", "\(result)")
      #expect(try column.bench.contents() == before)
    }
    // In a row that does not hold it, it is converted or refused.
    try run("id,x\n2,\(cell)\n", on: column.bench)
    let expected = type == "JSONB" ? "x'1331'" : usual
    #expect(try column.bench.rows("SELECT x IS \(expected) FROM t WHERE id = 2") == ["1"])
  }

  @Test func aKeyHeldAsItIsWrittenComesBeforeItsReading() throws {
    let uuid = "123e4567-e89b-42d3-a456-426614174000"
    let bench = try Workbench(
      """
      CREATE TABLE t(a UUID, b INT, n INT, PRIMARY KEY (a, b));
      \((2...200).map { "INSERT INTO t VALUES (x'123e4567e89b42d3a456426614174000', \($0), 0);" }.joined())
      INSERT INTO t VALUES ('\(uuid)', 2, 0), ('\(uuid)', NULL, 0);
      """)
    let result = try run("n,b,a\n7,,\(uuid)\n8,2,\(uuid)\n9,3,\(uuid)\n", on: bench)
    #expect(result.status == 0, "\(result)")
    #expect(
      try bench.rows("SELECT typeof(a) || ' ' || quote(b) FROM t WHERE n ORDER BY n")
        == ["text NULL", "text 2", "blob 3"])
  }

  @Test func aBareNullLeavesTheJSONNullThatARowHolds() throws {
    let column = try Column("x JSON", holding: "'null'", "'[1]'", "NULL")
    #expect(try run("id,x\n1,null\n2,null\n3,null\n", on: column.bench).errors == "")
    #expect(try column.bench.rows("SELECT quote(x) FROM t") == ["'null'", "NULL", "NULL"])
  }

  @Test(arguments: [
    ("TEXT", "'2134'", "02134", "'02134'"), ("TEXT", "'02134'", "2135", "'2135'"),
    ("TEXT", "'1.5'", "1.50", "'1.50'"),
    ("INTEGER", "1234", "1000", "1000"), ("TEXT", "'09:00:00'", "9:01:00", "'9:01:00'"),
    ("INTEGER", "1772375400", "1772375401", "1772375401"),
    ("INTEGER", "4006381234567", "4006380000000", "4006380000000"),
    ("REAL", "3.14159", "3.14", "3.14"), ("TEXT", "'Łódź'", "Lodz", "'Lodz'"),
    ("DATETIME", "'2026-03-25 14:30:15'", "2026-03-25 14:30:00", "'2026-03-25 14:30:00'"),
    ("DATETIME", "'2026-03-25 14:30:15'", "3/25/2026 14:31", "'2026-03-25 14:31:00'"),
  ])
  func anEditIsNoDamage(type: String, held: String, cell: String, stored: String) throws {
    let column = try Column("x \(type)", holding: held)
    #expect(try run("id,x\n1,\(cell)\n", on: column.bench).errors == "")
    #expect(try column.first == stored)
  }

  @Test func onlyTakesItsColumnsAsWritten() throws {
    let bench = try Workbench(
      "CREATE TABLE t(id INTEGER PRIMARY KEY, zip TEXT, n INT); INSERT INTO t VALUES (1, '02134', 1)"
    )
    #expect(try run("id,zip,n,memo\n1,2134,oops,hm\n", "only zip", on: bench).errors == "")
    #expect(try bench.rows("SELECT zip || n FROM t") == ["21341"])
    #expect(try run("id,zip\n1,5\n", "only n", on: bench).errors.contains("no column for n"))
  }

  @Test(arguments: [
    ("TEXT", "'02134'", "2134", "02134"),
    ("TEXT", "'4006381234567'", "4.00638E+12", "4006381234567"),
    ("INTEGER", "4006381234567", "4.00638E+12", "4006381234567"),
    ("TEXT", "'SEPT2'", "2-Sep", "SEPT2"),
    ("INTEGER", "1234567890123456789", "1.23457E+18", "1234567890123456789"),
    ("INTEGER", "1234567890123456789", "1234567890123450000", "1234567890123456789"),
    ("DATETIME", "'2026-03-25 14:30:15'", "3/25/2026 14:30", "2026-03-25 14:30:15"),
  ])
  func aDamagedKeyStopsTheImport(type: String, held: String, cell: String, key: String) throws {
    let bench = try Workbench(
      "CREATE TABLE t(k \(type) PRIMARY KEY, v TEXT); INSERT INTO t VALUES (\(held), 'a')")
    let result = try run("k,v\n\(cell),b\n", on: bench)
    #expect(
      result.status == 1 && result.errors.contains("line 2")
        && result.errors.contains("the key \(key)"), "\(result)")
    #expect(try bench.rows("SELECT v FROM t") == ["a"])
  }

  @Test(arguments: ["NULL", #"\N"#]) func spellingsOfNull(word: String) throws {
    let bench = try Workbench(
      """
      CREATE TABLE t(id INTEGER PRIMARY KEY, s TEXT, n INTEGER);
      INSERT INTO t VALUES (1, NULL, 1), (2, 'a', 2), (3, NULL, 3)
      """)
    let result = try run("id,s,n\n1,\(word),\(word)\n2,\(word),2\n3,\"\(word)\",3\n", on: bench)
    #expect(result.errors == "")
    #expect(
      try bench.rows("SELECT quote(s) || quote(n) FROM t") == [
        "NULLNULL", "NULL2", "'\(word)'3",
      ])
    try bench.accept("export t \(bench.folder.path("b.csv")) bom where id = 3")
    #expect(try bench.folder.bytes("b.csv") == Array("\u{FEFF}id,s,n\n3,\"\(word)\",3\n".utf8))
  }

  @Test func truthsInTextAreExportedBareAndFillAnEmptyTwin() throws {
    let bench = try Workbench(
      """
      CREATE TABLE t(id INTEGER PRIMARY KEY, active CHAR(1) DEFAULT 'Y'); INSERT INTO t VALUES (1, '1'), (2, '0');
      CREATE TABLE twin(id INTEGER PRIMARY KEY, active CHAR(1) DEFAULT 'Y')
      """)
    let path = bench.folder.path("t.csv")
    try bench.accept("export t \(path)", "import twin \(path)", "done")
    #expect(try bench.folder.bytes("t.csv") == Array("id,active\n1,1\n2,0\n".utf8))
    #expect(try bench.rows("SELECT quote(active) FROM twin") == ["'1'", "'0'"])
  }

  @Test(arguments: ["", "CREATE INDEX i ON t(mail)"]) func byMatchesOnOtherFields(index: String)
    throws
  {
    let bench = try Workbench(
      """
      CREATE TABLE t(id INTEGER PRIMARY KEY, mail TEXT COLLATE NOCASE, n INTEGER); \(index);
      INSERT INTO t VALUES (1, 'a@x', 1), (2, 'b@x', 2), (3, 'b@x', 3)
      """)
    #expect(
      try run("mail,n\nb@x,9\n", "by mail", on: bench).errors.contains("line 2: b@x matches 2 rows")
    )
    #expect(
      try run("mail,n\n,9\n", "by mail", on: bench).errors.contains("no mail to be matched by"))
    #expect(
      try run("mail,n\na@x,8\nA@X,9\n", "by mail", on: bench).errors.contains("also on line 2"))
    #expect(
      try run("id,mail,n\n7,A@X,9\n,c@x,4\n", "by mail", on: bench).errors.contains(
        "kept the stored key"))
    #expect(
      try bench.rows("SELECT id || mail || n FROM t") == ["1a@x9", "2b@x2", "3b@x3", "4c@x4"])
  }

  @Test(arguments: [
    ("a.csv", "id,v,memo\n1,b,hm\n", true), ("a.csv", "id,memo\n1,\n", true),
    ("a.csv", "id,vv\n1,b\n", false),
    ("a.json", #"[{"id":1,"memo":[1],"v":"b"}]"#, true),
    ("a.json", #"[{"id":1,"memo":null}]"#, true),
    ("a.json", #"[{"id":1,"v":"b"},{"id":2,"vv":"b"}]"#, false),
  ])
  func anExtraColumnIsSkippedUnlessItMayBeAMisspelling(name: String, file: String, isSkipped: Bool)
    throws
  {
    let result = try run(file, on: Column("v TEXT", holding: "'a'").bench, as: name)
    #expect(result.status == (isSkipped ? 0 : 1))
    #expect(
      result.errors.contains(isSkipped ? "skipped the column \"memo\"" : "unknown column \"vv\""))
  }

  @Test(arguments: [#"{"a":01}"#, "[+1]", "[.5]", "[TRUE]", "[1.]"])
  func invalidNestedJSONIsRefusedByLine(value: String) throws {
    let column = try Column("a", holding: "NULL")
    let result = try run("[\n{\"id\":1,\"a\":\(value)}]", on: column.bench, as: "a.json")
    #expect(result.status == 1 && result.errors.contains("line 2"))
  }

  @Test func anEncodingIsNamedAndNeverGuessed() throws {
    let column = try Column("v TEXT", holding: "'a'")
    let (bench, path) = (column.bench, column.bench.folder.path("a.csv"))
    try bench.folder.write("a.csv", bytes: Array("id,v\n1,".utf8) + [0x80, 0xE9])
    #expect(try bench.refuse("import t \(path)").contains("encoding windows-1252"))
    #expect(
      try bench.refuse("import t \(path) encoding ascii").contains("line 2: the text is not ascii"))
    #expect(try bench.refuse("import t \(path) encoding klingon").contains("no encoding klingon"))
    try bench.accept("import \(path) encoding windows-1252", "done")
    #expect(try column.first == "'€é'")
    let long = String(repeating: "😀", count: 40_000)
    let units = ("\u{FEFF}id,v\r\n1,x" + long).utf16.flatMap { [UInt8($0 & 255), UInt8($0 >> 8)] }
    try bench.folder.write("a.csv", bytes: units)
    try bench.accept("import t \(path) encoding utf-16", "done")
    #expect(try column.first == "'x\(long)'")
  }

  /// Exports three rows, and lets the application go on writing.
  private func exported(then sql: String) throws -> (Workbench, against: String) {
    let bench = try Workbench(
      """
      CREATE TABLE t(id INTEGER PRIMARY KEY, zip TEXT, v TEXT, n INTEGER);
      INSERT INTO t VALUES (1, '02134', 'a', 1), (2, '00501', 'b', 2), (3, NULL, 'c', 3)
      """)
    try bench.accept("export t \(bench.folder.path("old.csv")) bom")
    try bench.application(sql)
    return (bench, "against " + bench.folder.path("old.csv"))
  }

  @Test func againstStagesOnlyThePersonsEdits() throws {
    let (bench, against) = try exported(
      then: "UPDATE t SET n = n + 10, zip = iif(id = 2, '99999', zip); DELETE FROM t WHERE id = 3")
    let result = try run(
      "id;zip;v;n\r\n1;2134;A;1\r\n2;501;b;2\r\n3;;c;3\r\n;;d;4\r\n", against, on: bench)
    #expect(result.output.hasPrefix("t: 1 inserted, 1 updated, 2 unchanged"))
    #expect(
      try bench.rows("SELECT ifnull(zip, '') || v || n FROM t") == ["02134A11", "99999b12", "d4"])
  }

  @Test(arguments: [
    (
      "UPDATE t SET v = 'app' WHERE id = 1", "1,02134,mine,1", "original a, mine mine, theirs app",
      "mine,b,c", "app,b,c"
    ),
    ("DELETE FROM t WHERE id = 1", "1,02134,mine,1", "deleted meanwhile", "mine,b,c", "b,c"),
    (
      "INSERT INTO t(v) VALUES ('app')", "4,,mine,1", "another row has its key", "a,b,c,mine",
      "a,b,c,app"
    ),
  ])
  func againstMeetsLaterWorkAsAConflict(
    sql: String, row: String, words: String, mine: String, theirs: String
  )
    throws
  {
    for (side, result) in [("mine", mine), ("theirs", theirs)] {
      let (bench, against) = try exported(then: sql)
      let stopped = try run("id,zip,v,n\n\(row)\n", against, on: bench)
      #expect(stopped.status == 3 && stopped.output.contains(words), "\(stopped)")
      #expect(
        try run("id,zip,v,n\n\(row)\n", against, on: bench, then: "resolve \(side)\ndone").status
          == 0)
      #expect(try bench.rows("SELECT group_concat(v) FROM t") == [result])
    }
  }
}
