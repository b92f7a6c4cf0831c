import Foundation
import StetDrafts
import TestSupport
import Testing

struct ImportTests {
  private static let schema: String = """
    CREATE TABLE t(id INTEGER PRIMARY KEY, name TEXT NOT NULL, qty INT DEFAULT 5 CHECK (qty >= 0));
    INSERT INTO t VALUES (1, 'a', 1), (2, 'b ', 2);
    """

  @Test func rowsAreInsertedUpdatedOrLeft() throws {
    let bench = try Workbench(Self.schema)
    try bench.folder.write("my file.csv", "Name,ID\nz,1\nb ,2\n,7\nlast,\n")
    let output = try bench.run("import \"my file.csv\"\ndone")
    #expect(output.hasPrefix("t: 2 inserted, 1 updated, 1 unchanged\n"))
    #expect(try bench.database.rows("SELECT * FROM t") == ["1|z|1", "2|b |2", "7||5", "8|last|5"])
  }

  @Test(arguments: [
    ("id,name\n3,x\n4,y\n3,z\n", "f.csv line 4: the key 3 is also on line 2"),
    ("id,name\n1,a\n01,a\n", "f.csv line 3: the key 1 is also on line 2"),
    ("id,name,qty\n1,x,3\n2,b ,2\n\n9,y,-1\n", "f.csv line 5: qty must satisfy"),
    ("id,qty\n1,4\n9,1\n", "f.csv line 3: name is required"),
    ("id,qty\n1,4\n2,many\n", "f.csv line 3: qty takes a number"),
    ("id,colour\n1,red\n", "f.csv line 1: unknown column"),
  ])
  func oneBadRowStagesNothing(file: String, message: String) throws {
    let bench = try Workbench(Self.schema)
    try bench.folder.write("f.csv", file)
    let script = "import f.csv\nstatus\nedit\nimport f.csv\nstatus\nredo"
    let result = try bench.attempt(script, ["--keep-going"])
    #expect(result.output == "no sandbox is open\nt[]: no changes\n")
    #expect(result.errors.contains(message) && result.errors.contains("nothing to redo"))
  }

  @Test func whereEverythingIsQuotedTwoQuotesAreAnEmptyCell() throws {
    let bench = try Workbench(
      "CREATE TABLE t(id INTEGER PRIMARY KEY, s TEXT); INSERT INTO t VALUES (1, ''), (2, NULL)")
    let lines = [#""id","s""#, #""1","""#, #""2","""#, #""3","""#, #"4,"""#]
    try bench.folder.write("f.csv", lines.joined(separator: "\n"))
    try bench.run("import f.csv\ndone")
    #expect(try bench.database.rows("SELECT * FROM t") == ["1|", "2|NULL", "3|NULL", "4|"])
  }

  @Test func keysFollowTheirCollationAndSeePendingRows() throws {
    let bench = try Workbench(
      """
      CREATE TABLE t(a TEXT COLLATE NOCASE, b INT, v, PRIMARY KEY(a, b)) WITHOUT ROWID;
      INSERT INTO t VALUES ('x', 1, 0), ('x', 2, 0);
      """)
    try bench.folder.write("f.jsonl", #"{"b":1,"a":"X","v":5} {"a":"y","b":1,"v":6}"#)
    try bench.run("edit\nadd a=y b=1\nimport f.jsonl\ndone")
    #expect(try bench.database.rows("SELECT * FROM t") == ["x|1|5", "x|2|0", "y|1|6"])
    try bench.folder.write("g.csv", "a,b,v\nx,1,1\nX,1,2\n")
    #expect(try bench.attempt("import g.csv").errors.contains("also on line 2"))
  }

  @Test func childrenMayComeBeforeTheirParents() throws {
    let bench = try Workbench(
      "CREATE TABLE p(id INTEGER PRIMARY KEY); CREATE TABLE c(p INT REFERENCES p)")
    try bench.folder.write("c.csv", "p\n4\n")
    try bench.folder.write("p.csv", "id\n4\n")
    #expect(try bench.attempt("import c c.csv\ndone").status == 1)
    try bench.run("import c c.csv\nimport p p.csv\ndone")
    #expect(try bench.database.rows("SELECT * FROM c JOIN p") == ["4|4"])
  }

  @Test func exportShowsTheSandboxAndItsNewRowsComeBack() throws {
    let bench = try Workbench(Self.schema)
    try bench.run(
      "edit 1\nset name =1+1\nset name \"=1+1\"\nadd name=n\nexport o.csv where qty <> 2\ncancel")
    #expect(try bench.folder.read("o.csv") == "id,name,qty\n1,'=1+1,1\nnew1,n,5\n")
    try bench.run("import o.csv\ndone")
    #expect(try bench.database.rows("SELECT * FROM t") == ["1|=1+1|1", "2|b |2", "3|n|5"])
  }

  @Test func aFailedExportLeavesItsTarget() throws {
    let bench = try Workbench(Self.schema)
    try bench.folder.write("o.csv", "old")
    let before = try bench.folder.names()
    for line in ["export o.csv where abs(-9223372036854775806 - id)", "export o.txt", "export t"] {
      #expect(try bench.attempt(line).status == 1)
    }
    #expect(try bench.attempt("import a.db").errors.contains("belongs to the open database"))
    #expect(try bench.folder.read("o.csv") == "old" && bench.folder.names() == before)
  }

  @Test(arguments: ["csv", "tsv", "json", "jsonl"])
  func exportThenImportReproducesTheRows(format: String) throws {
    let schema = """
      CREATE TABLE t(id INTEGER PRIMARY KEY, u, s TEXT, i INT, r REAL, n NUMERIC, b BLOB,
        at DATETIME, flag BOOLEAN, needed TEXT NOT NULL, g AS (typeof(u)));
      CREATE TABLE keyless(u, s TEXT);
      CREATE TABLE w(k PRIMARY KEY, v) WITHOUT ROWID;
      """
    var random = SeededGenerator(seed: format.count * 31 + Int(format.utf8.first ?? 0))
    func values(_ count: Int) -> String {
      (0..<count).map { _ in AwkwardValues.any(using: &random).sqlLiteral }.joined(separator: ",")
    }
    let rows = (0..<150).map { _ in
      """
      INSERT OR IGNORE INTO t VALUES (NULL, \(values(9))); INSERT INTO keyless VALUES (\(values(2)));
      INSERT OR IGNORE INTO w VALUES (\(values(2)));
      """
    }
    let big = "INSERT INTO t(i, needed) VALUES (9007199254740993, '');"
    let bench = try Workbench(schema + big + rows.joined(), twin: schema)
    let tables = ["t", "keyless", "w"]
    try bench.run(tables.map { "export \($0) \($0).\(format)\n" }.joined())
    let imports = tables.map { "import \($0) \($0).\(format)\n" }.joined() + "done"
    try bench.run(imports, on: "twin.db")
    #expect(try Set(bench.twin.contents()).symmetricDifference(bench.database.contents()) == [])
    #expect(try bench.run(imports).hasSuffix("no changes; nothing was written\n"))
  }

  @Test(.enabled(if: Project.shared != nil))
  func publicFilesGiveTheirExpectedText() throws {
    let folder = try #require(Project.shared) + "/csv"
    let names = try FileManager.default.contentsOfDirectory(atPath: folder + "/csvs")
    try #require(!names.isEmpty)
    for name in names {
      let json = try Data(
        contentsOf: URL(fileURLWithPath: "\(folder)/json/\(name.dropLast(3))json"))
      let expected = try JSONDecoder().decode([[String: String]].self, from: json)
      let fields = expected[0].keys.sorted()
      let columns = fields.map { "[\($0)] TEXT NOT NULL" }.joined(separator: ", ")
      let bench = try Workbench("CREATE TABLE t(\(columns))")
      try bench.run("import \"\(folder)/csvs/\(name)\"\ndone")
      #expect(
        try bench.database.cells("SELECT * FROM t")
          == expected.map { row in fields.map { row[$0].map { Array($0.utf8) } } }, "\(name)")
    }
  }
}
