import TestSupport
import Testing

/// A patch gives on a twin what `done` gives, and saves nothing where a row has drifted.
@Suite struct PatchConformance {
  private static let family: Setup = """
    CREATE TABLE p(id KEY, name TEXT UNIQUE, v TEXT DEFAULT '7');
    CREATE TABLE c(id KEY, v TEXT, p INT REFERENCES p ON DELETE CASCADE ON UPDATE CASCADE, friend INT REFERENCES c ON DELETE SET NULL);
    CREATE TABLE w(p INT REFERENCES p ON DELETE CASCADE ON UPDATE CASCADE, k TEXT, v REAL, PRIMARY KEY(p, k));
    INSERT INTO p VALUES (1, 'a', 1), (2, 'b', 2), (3, 'c', 3), (4, 'd', 4);
    INSERT INTO c VALUES (1, 1, 1, 2), (2, 2, 1, 3), (3, 3, 2, NULL), (4, 4, 3, 1), (5, 5, 3, 5);
    INSERT INTO w VALUES (1, 'x y', 1), (1, 'new1', 2), (2, '', 3), (3, '1.5', 4), (3, 'a,b', 5)
    """

  @Test(
    arguments: Backend.engines,
    [
      "add c v=child\nadd p name=parent\nedit new1\nset p new2\nset friend new1\ndone",
      "sql update p set id = 3 - id where id < 3",
      "sql update p set id = id + 1",
      "sql update p set id = id + 1\nsql update w set k = case v when 1 then 'new1' else 'x y' end where v < 3",
      "sql update p set name = case id when 1 then 'b' else 'a' end where id < 3",
      "sql update c set p = 4 where p = 1\ndelete p 1",
      "sql update c set p = 2 where p = 1\ndelete p 1\nsql update p set id = 1 where id = 2",
      "delete p 1\nadd p id=1 name=again\nadd c p=1",
      "delete c 2\nadd c id=2\nedit c 1\nset friend 2\ndone",
      "add p v=null\nadd w p=new1 k=1\nsql update w set p = new1 where k = '1.5'",
      #"add p name="two\ndone\n# lines " v="'"\#nadd p name=new1 v="null""#,
      "sql update p set v = '\(String(repeating: "long ", count: 600))'",
    ])
  func givesTheSameRowsOnATwin(backend: Backend, commands: String) throws {
    let bench = try Bench(backend, Self.family)
    let twin = try bench.twin()
    try bench.accept("edit", commands, "patch fix.stet", "done")
    try twin.accept(bench.folder.read("fix.stet"))
    #expect(try twin.contents() == bench.contents())
  }

  @Test(arguments: Backend.engines)
  func aKeyThatATriggerOnlyReadsDoesNotCountAsChanged(backend: Backend) throws {
    let noting = Trigger("AFTER INSERT ON c", runs: "UPDATE p SET v = new.id WHERE id = new.p")
    let bench = try Bench(backend, Self.family.adding(triggers: [noting]))
    let twin = try bench.twin()
    try bench.accept(
      "edit", "add c id=9 p=1", "sql update p set name = 'x' where id = 1", "patch fix.stet", "done"
    )
    try twin.accept(bench.folder.read("fix.stet"))
    #expect(try twin.contents() == bench.contents())
  }

  @Test(
    arguments: Backend.engines,
    [
      "UPDATE p SET v = 9 WHERE id = 2",
      "UPDATE p SET name = 'stranger' WHERE id = 2", "DELETE FROM p WHERE id = 2",
      "UPDATE p SET v = 9 WHERE id = 3", "INSERT INTO c(p) VALUES (3)",
      "UPDATE c SET v = 0 WHERE id = 4", "UPDATE c SET friend = 4 WHERE id = 3",
      "INSERT INTO p(name) VALUES ('fresh')",
    ])
  func savesNothingWhereARowDrifted(backend: Backend, drift: String) throws {
    let bench = try Bench(backend, Self.family)
    try bench.accept(
      "sql update p set v = 0 where id = 2\nadd p name=fresh\ndelete p 3\npatch fix.stet\ncancel")
    let before = try bench.contents(after: drift)
    #expect(try bench.run("source fix.stet").status == (drift.contains("stranger") ? 3 : 1))
    #expect(try bench.contents() == before)
  }

  @Test(arguments: Backend.engines)
  func holdsTheWholeStackAndFoldsIntoASandbox(backend: Backend) throws {
    let bench = try Bench(backend, Self.family)
    let output = try bench.accept(
      "edit\nadd p name=n\nnew c\nset p new1\npatch fix.stet\nstatus\ncancel all")
    #expect(output.contains("wrote fix.stet: 2 inserted\n") && output.contains("c[new2*]"))
    #expect(
      try bench.folder.read("fix.stet").hasSuffix("\nadd p name=n v=7\nadd c p=new1\ndone\n"))
    try bench.accept("edit\nadd p name=first\nsource fix.stet\ndone")
    #expect(
      try bench.rows("SELECT name FROM c JOIN p ON p = p.id WHERE c.id = 6") == ["n"])
    #expect(try bench.run("edit\npatch fix.stet").errors.contains("no changes are pending"))
  }
}
