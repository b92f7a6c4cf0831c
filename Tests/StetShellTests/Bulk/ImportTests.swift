import Foundation
import StetDrafts
import TestSupport
import Testing

struct ImportTests {
  private static let schema: String = """
    CREATE TABLE t(id INTEGER PRIMARY KEY, name TEXT NOT NULL, qty INT DEFAULT 5 CHECK (qty >= 0));
    INSERT INTO t VALUES (1, 'a', 1), (2, 'b ', 2);
    """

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
