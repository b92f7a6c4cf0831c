import TestSupport
import Testing

/// A patch holds only what it changes, yet notices other changes, and is saved once.
@Suite struct PatchGuardConformance {
  private static let schema: Setup = """
    CREATE TABLE u(code TEXT PRIMARY KEY, email TEXT UNIQUE, plan TEXT, hash TEXT, seen INTEGER);
    CREATE TABLE token(id KEY, u TEXT REFERENCES u ON DELETE CASCADE ON UPDATE CASCADE, value TEXT);
    CREATE TABLE pay(id KEY, amount INTEGER, memo TEXT);
    INSERT INTO u VALUES ('a', 'SECRET-a@example.org', 'free', 'SECRET-1', 1), ('b', 'SECRET-b@example.org', 'paid', 'SECRET-2', 1);
    INSERT INTO token VALUES (1, 'a', 'SECRET-3'), (2, 'b', 'SECRET-4');
    INSERT INTO pay VALUES (1, 50, 'refund')
    """
  private static let upgrade: String = "edit u a\nset plan pro\npatch fix.stet\ncancel"
  private static let payment: String = "edit\nadd pay amount=50 memo=refund\npatch fix.stet\n"

  @Test(
    arguments: Backend.histories,
    ["sql update u set plan = 'pro'", "erase u a", "sql update u set code = 'c' where code = 'a'"])
  func holdsNoValueThatItLeavesAlone(backend: Backend, command: String) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept(command, "patch fix.stet", "cancel")
    let patch = try bench.folder.read("fix.stet")
    #expect(!patch.contains("SECRET") && !patch.lowercased().contains("534543524554"))
    let twin = try bench.twin()
    try twin.accept(command, "done")
    #expect(try bench.run(patch).errors == "" && bench.contents() == twin.contents())
  }

  @Test(arguments: Backend.histories)
  func twoPatchesOfOneRowShareNoDigest(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let digests = try (0..<2).map { _ in
      try bench.accept(Self.upgrade)
      return try #require(bench.folder.read("fix.stet").firstMatch(of: /guard others (\w+)/)).1
    }
    #expect(digests[0] != digests[1])
  }

  @Test(arguments: Backend.histories)
  func aLoginStopsItUntilMerge(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept(Self.upgrade)
    let before = try bench.contents(after: "UPDATE u SET seen = 2, hash = 'new'")
    let stopped = try bench.run("source fix.stet")
    #expect(
      try stopped.status == 3 && stopped.errors.contains("--merge") && bench.contents() == before)
    #expect(try bench.accept("source fix.stet", flags: ["--merge"]).contains("merged u a"))
    #expect(try bench.rows("SELECT plan, hash, seen FROM u WHERE code = 'a'") == ["pro|new|2"])
  }

  @Test(
    arguments: Backend.each(with: [
      (upgrade, "UPDATE u SET plan = 'team', seen = 2", "plan"),
      (upgrade, "UPDATE u SET email = 'other' WHERE code = 'a'", "may be another record"),
      ("erase u a\npatch fix.stet\ncancel", "UPDATE u SET seen = 2", "the patch deletes it"),
      (
        "erase u a\npatch fix.stet\ncancel", "UPDATE token SET value = 'new'",
        "the patch deletes it"
      ),
    ]))
  func mergeNeverPassesTheseChanges(
    backend: Backend, script: String, others: String, message: String
  ) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept(script)
    let before = try bench.contents(after: others)
    let result = try bench.run("source fix.stet", flags: ["--merge"])
    #expect(try result.status != 0 && result.errors.contains(message) && bench.contents() == before)
  }

  @Test(arguments: Backend.histories)
  func isSavedOnceUntilThatIsReverted(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept(Self.payment + "cancel")
    try bench.accept("source fix.stet", flags: ["--dry-run"])
    try bench.accept(
      "edit", "source fix.stet", "undo", "source fix.stet", "cancel", "source fix.stet")
    #expect(try bench.refuse("source fix.stet").contains("already been applied, as save #1"))
    #expect(
      try bench.refuse("source fix.stet", flags: ["--no-history"]).contains(
        "seems to have been applied"))
    try bench.accept("revert 1", "done")
    #expect(
      try bench.refuse("edit", "source fix.stet", "source fix.stet").contains(
        "already holds this patch"))
    try bench.accept("source fix.stet")
    let withoutGuards = try bench.folder.read("fix.stet").replacing(/guard once.*\n/, with: "")
    try bench.accept(withoutGuards)
    #expect(try bench.rows("SELECT count(*) FROM pay") == ["3"])
  }

  @Test(arguments: Backend.histories)
  func itsAuthorsOwnSaveCountsWhicheverComesFirst(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept(Self.payment + "done")
    #expect(try bench.refuse("source fix.stet").contains("as save #1"))
    let author = try bench.start("edit", "add pay amount=7", "patch fix.stet")
    try bench.accept("source fix.stet")
    #expect(try author.finish(with: "done").errors.contains("already been applied, as save #2"))
    #expect(try bench.rows("SELECT count(*) FROM pay") == ["3"])
    #expect(try bench.accept("log").split(separator: "\n").count == 3)
  }

  @Test(arguments: Backend.histories)
  func twoWhoHaveBothReviewedItCannotBothSaveIt(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept(Self.payment + "cancel")
    let reviewers = try (0..<2).map { _ in try bench.start("edit", "source fix.stet") }
    for reviewer in reviewers { try reviewer.send("done\n") }
    #expect(try reviewers.map { try $0.finish().status }.sorted() == [0, 1])
    #expect(try bench.rows("SELECT count(*) FROM pay") == ["2"])
  }

  @Test(arguments: Backend.histories)
  func anotherDatabaseIsToldAndGetsIt(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept(Self.upgrade)
    let copy = try bench.twin()
    let result = try copy.run(bench.folder.read("fix.stet"))
    #expect(result.status == 0 && result.errors.contains("made this patch on another database"))
    #expect(try copy.rows("SELECT plan FROM u WHERE code = 'a'") == ["pro"])
  }

  @Test(arguments: Backend.histories, ["guard patch", "guard fields", "# To review"])
  func aPatchThatHasLostAGuardIsRefused(backend: Backend, start: String) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept(Self.upgrade)
    let lines = try bench.folder.read("fix.stet").split(separator: "\n").filter {
      !$0.hasPrefix(start)
    }
    #expect(try bench.refuse(lines.joined(separator: "\n")).contains("guard"))
  }
}
