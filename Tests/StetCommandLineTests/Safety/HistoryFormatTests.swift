import Foundation
import TestSupport
import Testing

/// Histories as each format's own stet wrote them. `Fixtures/make` says what was typed.
@Suite struct HistoryFormatTests {
  private static let formats: [Int] = [1, 2]

  private func open(_ format: Int) throws -> Workbench {
    let bench = try Workbench("")
    let folder = Project.root + "/Tests/StetCommandLineTests/Fixtures/format-\(format)/"
    for name in ["app.db", "app.db-stet"] { try bench.folder.copy(folder + name, as: name) }
    return bench
  }

  @Test(arguments: formats) func readingLeavesTheFormatAndTheFirstWriteRaisesIt(format: Int) throws
  {
    let bench = try open(format)
    let version = { try PlainDatabase(bench.path + "-stet").rows("PRAGMA user_version") }
    #expect(try bench.accept("log").split(separator: "\n").count == 5)
    #expect(try bench.accept("log 1").hasSuffix("recounted\nupdate book 1\n  copies: 1 → 5\n"))
    #expect(try bench.accept("drafts").split(separator: "\n").count == 6)
    #expect(try version() == ["\(format)"])
    #expect(try bench.accept("add tag code=x").hasPrefix("saved #5"))
    #expect(try version() == ["4"])
    #expect(try bench.accept("drafts").split(separator: "\n").count == 6)
  }

  @Test(arguments: formats) func takesAProposal(format: Int) throws {
    let bench = try open(format)
    #expect(try bench.accept("review") == "no open proposals\n")
    #expect(try bench.accept("revert 4", "propose back", "review 1", "done").contains("saved #5"))
  }

  @Test(arguments: formats) func everySaveIsReverted(format: Int) throws {
    let bench = try open(format)
    try bench.accept("revert 4", "revert 3", "revert 2", "revert 1", "done")
    #expect(
      try bench.rows("SELECT * FROM book")
        == ["1|1|Odes|1", "2|2|Atlas|8", "3|3|Farces|3", "4|3|Masques|4"])
    #expect(
      try bench.rows("SELECT code, quote(note) FROM tag") == ["new1|'a real key'", "old|X'00FF'"])
  }

  /// That stet did not record what triggers did on a server. `Fixtures/make-for-server` says what was typed.
  @Test(.enabled(if: PostgresDatabase.isAvailable))
  func aServersSavesAreRevertedUnlessTriggersWentUnrecorded() throws {
    let folder = Project.root + "/Tests/StetCommandLineTests/Fixtures/format-2/"
    let database = try PostgresDatabase(
      String(contentsOfFile: folder + "server.sql", encoding: .utf8))
    let before = try database.contents()
    try database.rows(
      "UPDATE acct SET note = 'first' WHERE id = 1; DELETE FROM acct WHERE id = 2; INSERT INTO pay VALUES (1, 1, 50)"
    )
    let flags = ["--history", try database.folder.copy(folder + "server-history", as: "old")]
    #expect(
      try database.refuse("revert 3", "done", flags: flags).contains(
        "no record of what its triggers did to acct"))
    try database.accept("revert 3", "done!", "revert 2", "done", "revert 1", "done", flags: flags)
    try database.rows("UPDATE acct SET bal = bal - 50 WHERE id = 1")
    #expect(try database.contents() == before)
  }

  @Test(arguments: formats) func referencesToUnsavedRowsBecomeKeysAndOtherTextStaysText(format: Int)
    throws
  {
    let bench = try open(format)
    try bench.accept("resume 1", "redo", "done", "done")
    #expect(try bench.rows("SELECT * FROM shelf WHERE id > 2") == ["3|new2"])
    #expect(try bench.rows("SELECT * FROM book WHERE id > 1") == ["2|3|Atlas|9", "3|3|new1|NULL"])
  }

  @Test(arguments: formats) func anAbandonedRevertIsFinished(format: Int) throws {
    let bench = try open(format)
    try bench.accept("resume 2", "done")
    #expect(try bench.rows("SELECT title FROM book WHERE shelf = 3") == ["Farces", "Masques"])
    #expect(try bench.accept("log").contains("(reverts #2)"))
  }

  @Test(arguments: formats) func aRealKeyThatReadsLikeAnUnsavedOneIsKept(format: Int) throws {
    let bench = try open(format)
    try bench.accept("resume 3", "done")
    #expect(try bench.rows("SELECT * FROM tag") == ["new1|changed", "rare|1.5"])
  }

  @Test(arguments: formats) func noTriggerSeesADeleteThatWasGivenUp(format: Int) throws {
    let bench = try open(format)
    try bench.accept("resume 4", "done")
    #expect(try bench.rows("SELECT title FROM book") == ["Elegies", "Atlas"])
    #expect(try bench.rows("SELECT * FROM audit") == ["delete 3"])
  }

  @Test(arguments: formats) func aConflictIsStillOne(format: Int) throws {
    let bench = try open(format)
    #expect(try bench.run("resume 5").output.contains("copies: original 2, mine 7, theirs 8"))
    try bench.accept("resume 5", "resolve mine", "done")
    #expect(try bench.rows("SELECT copies FROM book WHERE id = 2") == ["7"])
  }
}
