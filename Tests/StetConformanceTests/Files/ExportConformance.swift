import TestSupport
import Testing

/// `export` and `patch` replace only their own files, and what they write loads elsewhere.
@Suite struct ExportConformance {
  private static let tables: String = """
    CREATE TABLE t(id KEY, up INTEGER REFERENCES t, s TEXT, twice INTEGER GENERATED ALWAYS AS (id * 2) STORED);
    CREATE TABLE "odd ""name"(id KEY, "select" TEXT)
    """
  private static let rows: String = #"""
    INSERT INTO t(id, up, s) VALUES (1, 2, 'it''s; -- :x \ "y"'), (2, 1, ' =1+1 '), (3, NULL, ''), (4, NULL, NULL), (5, 5, 'a
    \.
    .quit');
    INSERT INTO "odd ""name" VALUES (1, 'NULL')
    """#
  private static let schema: Setup = "\(tables);\n\(rows)"

  @Test(
    arguments: Backend.engines,
    ["export t f.csv", "export t f.xlsx", "edit t 3\nset s x\npatch f.stet\ncancel"])
  func onlyAnEmptyFileOrItsOwnUnchangedOneIsReplaced(backend: Backend, script: String) throws {
    let bench = try Bench(backend, Self.schema)
    let name = try #require(script.firstMatch(of: /f\.\w+/).map { String($0.0) })
    try bench.folder.write(name, "")
    try bench.accept(script)
    try bench.application("UPDATE t SET s = 'later' WHERE id = 4")
    try bench.accept(script)
    // The size stays, so that only the contents can tell.
    var edited = try bench.folder.bytes(name)
    edited[edited.count - 2] ^= 1
    for contents in [edited, Array("my notes".utf8)] {
      try bench.folder.write(name, bytes: contents)
      #expect(try bench.refuse(script).contains("has been edited or was not written by"))
      #expect(try bench.folder.bytes(name) == contents)
    }
    try bench.accept(
      script.replacing("export ", with: "export! ").replacing("patch ", with: "patch! "))
    #expect(try bench.folder.bytes(name).count == edited.count)
    #expect(try bench.folder.names().filter { $0.hasPrefix(".") } == [])
  }

  @Test(arguments: Backend.engines)
  func aPatchDoesNotReplaceAnExport(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept("export t backup.csv")
    #expect(try bench.refuse("edit t 3", "set s x", "patch backup.csv").contains("patch!"))
  }

  @Test(
    arguments: Backend.engines, ["other.csv", "other.csv-wal", "other.csv-stet", "other.csv-rules"])
  func noDatabaseOrFileBesideOneIsEverReplaced(backend: Backend, name: String) throws {
    let bench = try Bench(backend, Self.schema)
    _ = try PlainDatabase(bench.folder.path("other.csv"), "CREATE TABLE a(b)")
    if name != "other.csv" { try bench.folder.write(name, "precious") }
    let before = try bench.folder.bytes(name)
    #expect(try bench.refuse("edit t 3", "set s x", "patch! \(name)").contains("database"))
    #expect(try bench.refuse("export! t other.csv").contains("is a database"))
    #expect(try bench.folder.bytes(name) == before)
  }

  @Test(arguments: Backend.engines)
  func insertsLoadInTheEnginesClientAndInStet(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept(
      "export t t.sql", #"export 'odd "name' odd.sql"#, "export t none.sql where id < 0")
    let script = try ["t.sql", "odd.sql", "none.sql"].map(bench.folder.read).joined()
    let byClient = try Bench(backend, "\(Self.tables)")
    let result = try byClient.database.runInClient(script)
    #expect(
      try result.status == 0 && byClient.contents() == bench.contents(), "\(result.errors)\(script)"
    )
    let byStet = try Bench(backend, "\(Self.tables)")
    try byStet.folder.write("all.sql", script)
    try byStet.accept("source all.sql", "done")
    #expect(try byStet.contents() == bench.contents())
    #expect(try bench.refuse("new t", "export t new.sql").contains("save them first"))
  }

  @Test(arguments: Backend.engines, ["csv", "csv raw", "tsv", "tsv raw", "json", "xlsx"])
  func anExportLoadsWhereItIsNotRemembered(backend: Backend, format: String) throws {
    let bench = try Bench(
      backend, Self.schema.adding("INSERT INTO t(id, s) VALUES (6, 'C:\\temp'), (7, '4.00638E+12')")
    )
    try bench.accept("export t t.\(format)", #"export 'odd "name' odd.\#(format)"#)
    let empty = try Bench(backend, "\(Self.tables)")
    try empty.accept(
      "import t \(bench.folder.root)/t.\(format)",
      #"import 'odd "name' \#(bench.folder.root)/odd.\#(format)"#, "done")
    #expect(try empty.contents() == bench.contents())
  }
}
