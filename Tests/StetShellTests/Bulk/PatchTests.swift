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

  @Test(arguments: [
    "add c v=child\nadd p name=parent\nedit new1\nset p new2\nset friend new1\ndone",
    "sql update p set id = 3 - id where id < 3",
    "sql update p set id = id + 1",
    "sql update p set id = id + 1\nsql update w set k = iif(v = 1, 'new1', 'x y') where v < 3",
    "sql update p set name = iif(id = 1, 'b', 'a') where id < 3",
    "sql update c set p = 4 where p = 1\ndelete p 1",
    "sql update c set p = 2 where p = 1\ndelete p 1\nsql update p set id = 1 where id = 2",
    "delete p 1\nadd p id=1 name=again\nadd c p=1",
    "delete c 2\nadd c id=2\nedit c 1\nset friend 2\ndone",
    "add p v=null\nadd w p=new1 k=1\nsql update w set p = new1 where k = 1.5",
    #"add p name="two\ndone\n# lines " v="'"\#nadd p name=new1 v="null""#,
    "sql update p set v = printf('%.*c', 3000, char(10))",
  ])
  func givesTheSameRowsOnATwin(commands: String) throws {
    try expectSameOnTwin(commands)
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
    try expectSameOnTwin(
      commands.map { "sql " + $0.replacing("new1", with: "old1") }.joined(separator: "\n"))
  }

  @Test func anyOldValueIsCheckedExactly() throws {
    var random = SeededGenerator(seed: 3)
    let rows = (0..<200).map { _ in
      let values = (0..<6).map { _ in AwkwardValues.any(using: &random).sqlLiteral }
      return "INSERT OR IGNORE INTO t VALUES (\(values.joined(separator: ",")));"
    }
    try expectSameOnTwin(
      "delete where rowid % 2\nsql update t set s = r, r = at, at = flag, flag = i",
      of: "CREATE TABLE t(k PRIMARY KEY, s TEXT, i INT, r REAL, at DATETIME, flag BOOLEAN);"
        + rows.joined().replacing("new1", with: "old1"))
  }

  @Test(arguments: [
    "UPDATE p SET v = 9 WHERE id = 2", "UPDATE p SET v = '2' WHERE id = 2",
    "UPDATE p SET name = 'stranger' WHERE id = 2", "DELETE FROM p WHERE id = 2",
    "UPDATE p SET v = 9 WHERE id = 3", "INSERT INTO c(p) VALUES (3)",
    "UPDATE c SET v = 0 WHERE id = 4", "UPDATE c SET friend = 4 WHERE id = 3",
    "INSERT INTO p(name) VALUES ('fresh')",
  ])
  func savesNothingOnATwinThatDrifted(drift: String) throws {
    let bench = try Workbench(Self.family)
    try bench.run(
      "sql update p set v = 0 where id = 2\nadd p name=fresh\ndelete p 3\npatch fix.stet\ncancel")
    try bench.twin.execute(drift)
    let before = try bench.twin.contents()
    #expect(try bench.attempt("source fix.stet", on: "twin.db").status == 1)
    #expect(try bench.twin.contents() == before)
  }

  @Test func worksOnACoreDataStore() throws {
    let folder = try TemporaryFolder()
    let stores = try ["a", "b"].map { try ClubStore.make(at: folder.path($0)) }
    let script =
      "edit\nadd Person name=N\nsql update Animal set keeper = new1 where Z_PK = 1\ndelete Person 1\nsql update Animal set name = upper(name)\npatch fix\ndone"
    #expect(try StetProcess.run(["a"], input: script, directory: folder.root).errors == "")
    #expect(try StetProcess.run(["b", "-c", "source fix"], directory: folder.root).errors == "")
    #expect(try stores[0].contents() == stores[1].contents())
  }

  @Test func holdsTheWholeStackAndFoldsIntoASandbox() throws {
    let bench = try Workbench(Self.family)
    let output = try bench.run(
      "edit\nadd p name=n\nnew c\nset p new1\npatch fix.stet\nstatus\ncancel all")
    #expect(output.contains("wrote fix.stet: 2 inserted\n") && output.contains("c[new2*]"))
    #expect(
      try bench.folder.read("fix.stet").hasSuffix("edit\nadd p name=n v=7\nadd c p=new1\ndone\n"))
    try bench.run("edit\nadd p name=first\nsource fix.stet\ndone")
    #expect(
      try bench.database.rows("SELECT name FROM c JOIN p ON p = p.id WHERE c.id = 6") == ["n"])
    #expect(try bench.attempt("edit\npatch fix.stet").errors.contains("no changes are pending"))
  }
}
