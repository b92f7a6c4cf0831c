import TestSupport
import Testing

/// What a spreadsheet or another program has done to a file is not taken for an edit.
@Suite struct DamageConformance {
  private static let schema: Setup = """
    CREATE TABLE t(id KEY, s TEXT, n BIGINT, state TEXT NOT NULL DEFAULT 'open', tries INTEGER NOT NULL DEFAULT 3)
    """

  private func bench(
    _ backend: Backend, holding texts: [String], file: String, named name: String = "f.csv"
  ) throws -> Bench {
    let rows = texts.enumerated().map { "INSERT INTO t(id, s) VALUES (\($0 + 1), \($1));" }
    let bench = try Bench(backend, Self.schema.adding(rows.joined() + "SELECT 1"))
    try bench.folder.write(name, file)
    return bench
  }

  @Test(
    arguments: Backend.each(with: [
      ("Müller", "MÃ¼ller"), ("Łódź", "Å\u{81}Ã³dÅº"), ("Müller", "M√ºller"), ("Łódź", "Lódz"),
      ("1,000", "1000"), ("12 500", "12500"), (".07%", "0.07%"), ("5%", "5.00%"), ("$5", "$5.00"),
      ("(5)", "-5"), ("5-", "-5"), ("1,000.50", "1000.5"), ("1/2", "01/02/26"),
      ("1/2/2026", "01/02/26"), ("Jan 5", "01/05/26"), ("March 2026", "03/01/26"),
      ("1:2:3", "01:02:03 AM"), ("25:00", "25:00:00"), ("2 am", "02:00:00 AM"),
      ("2026-1-1", "2026-01-01"), ("12e4567", "1.79769313486232E+308"),
      ("12:30:45.5", "12:30:45.50"),
    ]))
  func aDamagedCopyLeavesTheValue(backend: Backend, stored: String, copy: String) throws {
    let bench = try bench(backend, holding: ["'\(stored)'"], file: "id,s\n1,\(copy)\n")
    let result = try bench.run("import f.csv", "done")
    #expect(
      result.output.contains("1 unchanged") && result.errors.contains("seems to have damaged"))
    try bench.accept("import f.csv only s", "done")
    #expect(try bench.rows("SELECT s FROM t") == [copy])
  }

  /// Each is what the table holds, a file, and what the table must then hold.
  @Test(
    arguments: Backend.each(with: [
      (["'$5'", "'5%'"], "id,s\n1,5\n2,6%\n", ["5", "6%"]),
      (["'1/2/2026'", "'Jan 5'"], "id,s\n1,2026-01-02\n2,01/06/26\n", ["2026-01-02", "01/06/26"]),
      (["'Łódź'"], "id,s\n1,Lodz\n", ["Lodz"]), (["'MÃ¼ller'"], "id,s\n1,Müller\n", ["Müller"]),
      (["'0042'", "'0043'"], "id,s\n1,42\n2,0043\n", ["42", "0043"]),
      (["'0042'", "'0043'", "'0044'"], "id,s\n1,42\n2,0043\n3,44\n", ["0042", "0043", "0044"]),
      (["'0042'", "'a'"], "id,s\n1,42\n2,0099\n", ["0042", "0099"]),
      (["'a'"], "id,s,n\n1,NULL,NULL\n2,\\N,1\n", ["NULL", "NULL"]),
      (["'a'", "NULL"], "id,s\n1,NULL\n2,NULL\n", ["NULL", "NULL"]),
      (["'a'", "'null'"], "id,s\n1,null\n2,null\n", ["null", "null"]),
      (["'a'"], "id,s\n1,Null\n", ["Null"]),
      (
        ["'  '", "'''+47'", "'+48'"], "id,s\n1,  \n2,'+47\n3,+48\n4,'=1\n",
        ["  ", "'+47", "+48", "'=1"]
      ),
      (["'+47'", "'a'"], "id,s\n1,'+47\n2,'+49\n3,-\n", ["+47", "+49", "-"]),
    ]))
  func theRestOfTheFileSettlesACell(
    backend: Backend, texts: [String], file: String, expected: [String]
  ) throws {
    let bench = try bench(backend, holding: texts, file: file)
    try bench.accept("import f.csv", "done")
    #expect(try bench.rows("SELECT s FROM t ORDER BY id") == expected)
    #expect(try bench.rows("SELECT id FROM t WHERE s = 'NULL'") == [])
  }

  @Test(
    arguments: Backend.each(with: [
      ("f.csv", "id,n\n9,4.00638E+12\n", "f.csv line 2: 4.00638E+12 in n looks like a long number"),
      ("f.csv", "id,s\n1,4.00638E+12\n", "in s looks like a long number"),
      ("f.csv", "id,s\n1,NULL\n", "f.csv line 2: NULL in s could be NULL or that text"),
      ("f.csv", "id,s,n,state,tries\n1,a,,open,3\n9,\\N,,open,3\n", "f.csv line 3: "),
      (
        "f.csv", "id,s\n1,JÃ¶rg\n2,MÃ¼ller\n",
        "line 2: JÃ¶rg in s has letters that were read in the wrong encoding"
      ),
      (
        "f.tsv", "id\ts\n7\t\"5 inch\n8\tnail\n9\t6 inch\"\n",
        "f.tsv line 2: s opens a quote that only closes"
      ),
      (
        "f.tsv", "id\ts\tn\n7\ta\\nb\t\\N\n",
        "f.tsv line 2: s has a backslash or quotes, and the file looks like the text format"
      ),
      ("f.tsv", "id\ts\tn\n7\t\"a\"\t\\N\n", "text format"),
      ("f.json", #"{"a":[{"id":7}],"b":[{"id":8}]}"#, "several lists"),
      ("f.sql", "INSERT INTO t(id) VALUES (7);", "stage its statements with source"),
    ]))
  func whatIsInDoubtStagesNothing(backend: Backend, name: String, file: String, message: String)
    throws
  {
    let bench = try bench(backend, holding: ["'a'", "'Müller'"], file: file, named: name)
    #expect(try bench.refuse("import \(name)", "done").contains(message))
  }

  @Test(arguments: Backend.engines)
  func anEmptyCellOfANewRowIsTheDefaultWhereNullIsRefused(backend: Backend) throws {
    let file = "id,s,state,tries\n1,a,,1\n7,,,\n8,,\"\",0\n9,,shut,\n"
    let bench = try bench(backend, holding: ["'a'"], file: file)
    try bench.accept("import f.csv", "done")
    #expect(
      try bench.rows("SELECT id, s, state, tries FROM t ORDER BY id") == [
        "1|a||1", "7|NULL|open|3", "8|NULL||0", "9|NULL|shut|3",
      ])
  }

  @Test(
    arguments: Backend.each(with: [
      ("f.json", #"{"count": 1, "T": [{"id": 7, "s": "x"}], "other": [{"id": 8}]}"#, ""),
      ("f.json", #"{"rows": [{"id": 7, "s": "x"}], "next": null}"#, ""),
      ("f.csv", "Nr,Full Name\n7,x\n", #"map nr=id,"Full Name"=s"#),
      ("f.csv", "s,id\n7,x\n", "map s=id, id=s"),
      ("f.jsonl", #"{"key": 7, "s": "x"}"#, "map key=id"),
      ("f.tsv", "id\ts\n7\tx\n", "raw"),
    ]))
  func otherLayoutsGiveTheSameRow(backend: Backend, name: String, file: String, options: String)
    throws
  {
    let bench = try bench(backend, holding: [], file: file, named: name)
    try bench.accept("import \(name) \(options)", "done")
    #expect(try bench.rows("SELECT id, s FROM t") == ["7|x"])
  }

  @Test(arguments: Backend.engines)
  func aMapThatDoesNotFitIsRefused(backend: Backend) throws {
    let bench = try bench(backend, holding: [], file: "id,label,s\n7,x,y\n")
    #expect(
      try bench.refuse("import f.csv map lable=s").contains("there is no column lable to map"))
    #expect(try bench.refuse("import f.csv map label=s").contains("s is given twice"))
    #expect(try bench.refuse("import f.csv map label=z").contains("no field z"))
    #expect(try bench.refuse("import f.csv map label").contains("each column needs =FIELD"))
  }

  @Test(arguments: Backend.engines)
  func anEncodingThatHoldsALetterBackGivesItUpAtTheEnd(backend: Backend) throws {
    let bench = try bench(backend, holding: [], file: "id,s\n7,Hanoi")
    try bench.accept("import f.csv encoding cp1258", "done")
    #expect(try bench.rows("SELECT s FROM t") == ["Hanoi"])
  }
}
