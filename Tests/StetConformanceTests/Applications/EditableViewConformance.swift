import TestSupport
import Testing

/// A view of one table that shows its key is a way to that table's rows.
@Suite struct EditableViewConformance {
  private static let setup: Setup = """
    CREATE TABLE users(id KEY, name TEXT NOT NULL, n INTEGER NOT NULL DEFAULT 0);
    CREATE VIEW active AS SELECT id, name AS label, n, n * 2 AS twice FROM users WHERE n < 9;
    CREATE VIEW nameless AS SELECT name FROM users;
    CREATE VIEW paired AS SELECT a.id, b.name FROM users a JOIN users b ON a.n = b.id;
    INSERT INTO users VALUES (1, 'Ann', 1), (2, 'Bob', 2), (3, 'Cy', 9)
    """

  private static let examples: [Example] = [
    ("edit active 1\nset label Al\ndone", "UPDATE users SET name = 'Al' WHERE id = 1"),
    ("edit active where n > 1\nset n := n + 1\ndone", "UPDATE users SET n = 3 WHERE id = 2"),
    (
      "update active set label = upper(label) || twice",
      "UPDATE users SET name = upper(name) || (n * 2) WHERE n < 9"
    ),
    ("delete active where label <> 'Ann'", "DELETE FROM users WHERE id = 2"),
    ("delete from active", "DELETE FROM users WHERE n < 9"),
    ("add active label=Di", "INSERT INTO users(name) VALUES ('Di')"),
    (
      "insert into active(label, n) values ('Di', 4)", "INSERT INTO users(name, n) VALUES ('Di', 4)"
    ),
    (
      "update users set n = 10 - n where id <> 2\nupdate active set label = 'x'",
      "UPDATE users SET n = 10 - n WHERE id <> 2; UPDATE users SET name = 'x' WHERE id > 1"
    ),
  ].map { commands, sql in Example(commands, setup, commands, .saved(as: sql)) }

  @Test(arguments: Backend.engines, examples)
  func itsConditionHoldsForTheRowsThatAreChosen(backend: Backend, example: Example) throws {
    try example.checkSave(on: backend)
    try example.checkRevert(on: backend)
  }

  @Test(
    arguments: Backend.engines,
    [
      ("edit active 3", "there is no active 3"), ("edit active 1\nset twice 4", "twice"),
      ("update nameless set name = 'x'", "is a view"),
      ("update paired set name = 'x'", "is a view"),
    ])
  func whatItDoesNotShowCannotBeChanged(backend: Backend, slip: (commands: String, words: String))
    throws
  {
    #expect(try Bench(backend, Self.setup).refuse(slip.commands, "done").contains(slip.words))
  }

  @Test(arguments: Backend.engines)
  func aRowThatLeavesTheViewMeanwhileStopsTheSave(backend: Backend) throws {
    let bench = try Bench(backend, Self.setup)
    let process = try bench.start("update active set label = 'x'", flags: ["--merge"])
    let written = try bench.contents(after: "UPDATE users SET n = 9 WHERE id = 2")
    #expect(try process.finish(with: "done").status == 3)
    #expect(try bench.contents() == written)
  }

  @Test(arguments: Backend.engines)
  func describeSaysWhichViewsCanBeEdited(backend: Backend) throws {
    let shell = try Bench(backend, Self.setup).shell()
    #expect(
      try shell.run("describe active").hasSuffix("active is a view; editing it changes users"))
    #expect(try shell.run("describe paired").hasSuffix("edit the tables that it reads"))
  }
}
