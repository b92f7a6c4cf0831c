import TestSupport
import Testing

/// `import` inserts, updates or leaves each row of a file, or stages none of them.
@Suite struct ImportConformance {
  private static let schema: Setup = """
    CREATE TABLE t(id KEY, name TEXT NOT NULL, qty INT DEFAULT 5 CHECK (qty >= 0));
    INSERT INTO t VALUES (1, 'a', 1), (2, 'b ', 2)
    """

  @Test(arguments: Backend.engines)
  func rowsAreInsertedUpdatedOrLeft(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.folder.write("my file.csv", "Name,ID\nz,1\nb ,2\n,7\nlast,\n")
    let output = try bench.accept("import \"my file.csv\"\ndone")
    #expect(output.hasPrefix("t: 2 inserted, 1 updated, 1 unchanged\n"))
    let sql = """
      UPDATE t SET name = 'z' WHERE id = 1; INSERT INTO t(id, name) VALUES (7, '');
      INSERT INTO t(name) VALUES ('last')
      """
    #expect(try bench.contents() == bench.contentsOfTwin(after: sql))
  }

  @Test(
    arguments: Backend.each(with: [
      ("id,name\n3,x\n4,y\n3,z\n", "f.csv line 4: the key 3 is also on line 2"),
      ("id,name\n1,a\n01,a\n", "f.csv line 3: the key 1 is also on line 2"),
      ("id,name,qty\n1,x,3\n2,b ,2\n\n9,y,-1\n", "f.csv line 5: qty must satisfy"),
      ("id,qty\n1,4\n9,1\n", "f.csv line 3: name is required"),
      ("id,qty\n1,4\n2,many\n", "f.csv line 3: qty takes a number"),
      ("id,colour\n1,red\n", "f.csv line 1: unknown column"),
    ]))
  func oneBadRowStagesNothing(backend: Backend, file: String, message: String) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.folder.write("f.csv", file)
    let script = "import f.csv\nstatus\nedit\nimport f.csv\nstatus\nredo"
    let result = try bench.run(script, flags: ["--keep-going"])
    #expect(result.output.withoutWhereabouts == "no sandbox is open\nt[]: no changes\n")
    #expect(result.errors.contains(message) && result.errors.contains("nothing to redo"))
  }

  @Test(arguments: Backend.engines)
  func whereEverythingIsQuotedTwoQuotesAreAnEmptyCell(backend: Backend) throws {
    let bench = try Bench(
      backend,
      "CREATE TABLE t(id KEY, s TEXT); INSERT INTO t VALUES (1, ''), (2, NULL)")
    let lines = [#""id","s""#, #""1","""#, #""2","""#, #""3","""#, #"4,"""#]
    try bench.folder.write("f.csv", lines.joined(separator: "\n"))
    try bench.accept("import f.csv\ndone")
    #expect(try bench.rows("SELECT * FROM t ORDER BY id") == ["1|", "2|NULL", "3|NULL", "4|"])
  }

  @Test(arguments: Backend.engines)
  func keysFollowTheirCollationAndSeePendingRows(backend: Backend) throws {
    let bench = try Bench(
      backend,
      """
      CREATE TABLE t(a TEXT COLLATE caseless, b INT, v INT, PRIMARY KEY(a, b));
      INSERT INTO t VALUES ('x', 1, 0), ('x', 2, 0);
      """)
    try bench.folder.write("f.jsonl", #"{"b":1,"a":"X","v":5} {"a":"y","b":1,"v":6}"#)
    try bench.accept("edit\nadd a=y b=1\nimport f.jsonl\ndone")
    #expect(try bench.rows("SELECT * FROM t ORDER BY a, b") == ["x|1|5", "x|2|0", "y|1|6"])
    try bench.folder.write("g.csv", "a,b,v\nx,1,1\nX,1,2\n")
    #expect(try bench.run("import g.csv").errors.contains("also on line 2"))
  }

  @Test(arguments: Backend.engines)
  func childrenMayComeBeforeTheirParents(backend: Backend) throws {
    let bench = try Bench(
      backend,
      "CREATE TABLE p(id KEY); CREATE TABLE c(id KEY, p INT REFERENCES p)")
    try bench.folder.write("c.csv", "p\n4\n")
    try bench.folder.write("p.csv", "id\n4\n")
    #expect(try bench.run("import c c.csv\ndone").status == 1)
    try bench.accept("import c c.csv\nimport p p.csv\ndone")
    #expect(try bench.rows("SELECT c.p, p.id FROM c, p") == ["4|4"])
  }

  @Test(arguments: Backend.engines)
  func exportShowsTheSandboxAndItsNewRowsComeBack(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept(
      "edit 1\nset name =1+1\nset name \"=1+1\"\nadd name=n\nexport o.csv where qty <> 2\ncancel")
    #expect(try bench.folder.read("o.csv") == "id,name,qty\n1,'=1+1,1\nnew1,n,5\n")
    try bench.accept("import o.csv\ndone")
    #expect(try bench.rows("SELECT * FROM t ORDER BY id") == ["1|=1+1|1", "2|b |2", "3|n|5"])
  }
}
