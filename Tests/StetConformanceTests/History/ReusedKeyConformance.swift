import TestSupport
import Testing

/// A new record under a key that another has had is not taken for that one.
@Suite struct ReusedKeyConformance {
  private static let people: Setup = """
    CREATE TABLE p(id INTEGER PRIMARY KEY, name TEXT, role TEXT, city TEXT);
    CREATE TABLE note(id KEY, p INTEGER REFERENCES p);
    INSERT INTO p VALUES (1, 'Ada', 'user', NULL), (2, 'Bob', 'admin', NULL)
    """
  private static let replacement: String =
    "DELETE FROM p WHERE id = 2; INSERT INTO p VALUES (2, 'Eve', 'user', NULL)"

  @Test(arguments: Backend.histories)
  func aRevertDoesNotGiveAStrangerTheOldValue(backend: Backend) throws {
    let bench = try Bench(backend, Self.people)
    try bench.accept("edit p 2", "set role user", "done")
    let before = try bench.contents(after: Self.replacement)
    let result = try bench.run("revert", "done", flags: ["--merge"])
    #expect(
      result.status == 3 && result.errors.contains("name: original Bob, mine Eve, theirs Eve"))
    #expect(try bench.contents() == before)

    try bench.application("UPDATE p SET name = 'Bob', city = 'Oslo' WHERE id = 2")
    try bench.accept("revert", "done")
    #expect(try bench.rows("SELECT role, city FROM p WHERE id = 2") == ["admin|Oslo"])
  }

  @Test(arguments: Backend.histories)
  func aRevertKnowsARecordThatStetRenamed(backend: Backend) throws {
    let bench = try Bench(backend, Self.people)
    try bench.accept("edit p 2", "set role user", "done", "edit p 2", "set name Rob", "done")
    try bench.accept("edit p 2", "set name Robert", "revert 1", "done")
    #expect(try bench.rows("SELECT name, role FROM p WHERE id = 2") == ["Robert|admin"])

    // The one that it renames here is the stranger.
    try bench.accept("edit p 2", "set role user", "done")
    try bench.application(Self.replacement)
    try bench.accept("edit p 2", "set name Eva", "done")
    #expect(try bench.run("revert 4", "done").errors.contains("may be another record"))
  }

  @Test(arguments: Backend.histories, ["add note p=2", "set city Oslo"])
  func norDoesASave(backend: Backend, change: String) throws {
    let bench = try Bench(backend, Self.people)
    let shell = try bench.start("edit p 2", change, flags: ["--merge"])
    let hesitant = try bench.start("edit p 2", change)
    let before = try bench.contents(after: Self.replacement)
    let result = try shell.finish(with: "done")
    #expect(result.status == 3 && result.errors.contains("may be another record"))
    #expect(
      try hesitant.finish(with: "refresh", "resolve theirs", "done").output.contains("no changes"))
    #expect(try bench.contents() == before)
  }

  @Test(arguments: Backend.histories)
  func aRowThatWasOnlyLookedAtIsNoConflict(backend: Backend) throws {
    let bench = try Bench(backend, Self.people)
    let shell = try bench.start("edit p 2", "add note p=1")
    try bench.application(Self.replacement)
    #expect(try shell.finish(with: "done").errors == "")
  }
}
