import StetDrafts
import TestSupport
import Testing

struct PatchTests {
  private static let family: String = """
    CREATE TABLE p(id INTEGER PRIMARY KEY, name TEXT UNIQUE, v DEFAULT 7);
    CREATE TABLE c(id INTEGER PRIMARY KEY, v,
      p INT REFERENCES p ON DELETE CASCADE ON UPDATE CASCADE,
      friend INT REFERENCES c ON DELETE SET NULL);
    CREATE TABLE w(p INT REFERENCES p ON DELETE CASCADE ON UPDATE CASCADE, k, v REAL,
      PRIMARY KEY(p, k)) WITHOUT ROWID;
    CREATE TABLE "key less"(v TEXT, "order" INT, at DATETIME);
    INSERT INTO p VALUES (1, 'a', 1), (2, 'b', 2), (3, 'c', 3), (4, 'd', 4);
    INSERT INTO c VALUES (1, 1, 1, 2), (2, 2, 1, 3), (3, 3, 2, NULL), (4, 4, 3, 1), (5, 5, 3, 5);
    INSERT INTO w VALUES (1, 'x y', 1), (1, 'new1', 2), (2, x'00', 3), (3, 1.5, 4), (3, 'a,b', 5);
    INSERT INTO "key less" VALUES ('a', 1, 1767225600), ('a', 1, 1767225600), (NULL, 2, NULL);
    """

  private func expectSameOnTwin(_ commands: String, of schema: String = family) throws {
    let bench = try Workbench(schema)
    try bench.run("edit\n\(commands)\npatch fix.stet\ndone")
    try bench.run(bench.folder.read("fix.stet"), on: "twin.db")
    #expect(try bench.twin.contents() == bench.database.contents(), "\(commands)")
  }

  @Test(arguments: 0..<12)
  func randomDraftsGiveTheSameRowsOnATwin(seed: Int) throws {
    var random = SeededGenerator(seed: seed)
    func value() -> String { AwkwardValues.any(using: &random).sqlLiteral }
    func pick(_ limit: Int) -> Int { .random(in: 1...limit, using: &random) }
    func any(_ table: String) -> String {
      "(select id from \(table) limit 1 offset \(pick(20)) % (select max(count(*), 1) from \(table)))"
    }
    let commands = (0..<25).map { step in
      switch pick(11) {
      case 1: "insert into p(v) values (\(value()))"
      case 2: "insert into c(v, p, friend) values (\(value()), \(any("p")), \(any("c")))"
      case 3: "update c set p = \(any("p")), v = \(value()) where id = \(any("c"))"
      case 4: "update c set friend = \(any("c")) where id = \(any("c"))"
      case 5: "update p set id = \(100 + step) where id = \(any("p"))"
      case 6: "delete from p where id = \(any("p"))"
      case 7: "delete from c where id = \(any("c"))"
      case 8: "update w set v = \(value()) where p = \(any("p"))"
      case 9: "insert into w select id, \(step), \(value()) from p where id = \(any("p"))"
      case 10: "insert into [key less] values (\(value()), \(value()), \(value()))"
      default: "update [key less] set v = \(value()), at = (\(value())) where rowid = \(pick(3))"
      }
    }
    // In a number column, that text would name an unsaved row.
    let lines = commands.map { "sql " + $0.replacing("new1", with: "old1") }
    try expectSameOnTwin((["declare \"key less\".at as plain"] + lines).joined(separator: "\n"))
  }

  @Test func anyOldValueIsCheckedExactly() throws {
    var random = SeededGenerator(seed: 3)
    let rows = (0..<200).map { _ in
      let values = (0..<6).map { _ in AwkwardValues.any(using: &random).sqlLiteral }
      return "INSERT OR IGNORE INTO t VALUES (\(values.joined(separator: ",")));"
    }
    try expectSameOnTwin(
      "delete where rowid % 2\nsql update t set s = r, r = at, i = flag",
      of: "CREATE TABLE t(k PRIMARY KEY, s TEXT, i INT, r REAL, at DATETIME, flag BOOLEAN);"
        + rows.joined().replacing("new1", with: "old1"))
  }

  @Test func aNumberThatBecameTextHasDrifted() throws {
    let bench = try Workbench(Self.family)
    try bench.run(
      "sql update p set v = 0 where id = 2\npatch fix.stet\ncancel")
    try bench.twin.execute("UPDATE p SET v = '2' WHERE id = 2")
    let before = try bench.twin.contents()
    #expect(try bench.attempt("source fix.stet", on: "twin.db").status == 1)
    #expect(try bench.twin.contents() == before)
  }

  @Test func aLongTextOfLineBreaksIsCarried() throws {
    try expectSameOnTwin("sql update p set v = printf('%.*c', 3000, char(10))")
  }

  @Test func worksOnACoreDataStore() throws {
    let folder = try TemporaryFolder()
    for name in ["a", "b"] { _ = try ClubStore.make(at: folder.path(name)) }
    let script =
      "edit\nadd Person name=N\nsql update Animal set keeper = new1 where Z_PK = 1\ndelete Person 1\nsql update Animal set name = upper(name)\npatch fix\ndone"
    #expect(try StetProcess.run(["a"], input: script, directory: folder.root).errors == "")
    #expect(try StetProcess.run(["b", "-c", "source fix"], directory: folder.root).status == 0)
    #expect(
      try PlainDatabase(folder.path("a")).contents() == PlainDatabase(folder.path("b")).contents())
  }
}
