import TestSupport
import Testing

/// A history that version 0.1.0 wrote. `Fixtures/format-1/make` says what was typed.
@Suite struct FormatOneTests {
  private let bench: Workbench

  init() throws {
    bench = try Workbench("")
    for name in ["app.db", "app.db-stet"] {
      try bench.folder.copy(
        Project.root + "/Tests/StetCommandLineTests/Fixtures/format-1/" + name, as: name)
    }
  }

  private var version: [String] {
    get throws { try PlainDatabase(bench.path + "-stet").rows("PRAGMA user_version") }
  }

  @Test func readingLeavesTheFormatAndTheFirstWriteRaisesIt() throws {
    #expect(try bench.accept("log").split(separator: "\n").count == 5)
    #expect(try bench.accept("log 1").hasSuffix("recounted\nupdate book 1\n  copies: 1 → 5\n"))
    #expect(try bench.accept("drafts").split(separator: "\n").count == 6)
    #expect(try version == ["1"])
    #expect(try bench.accept("add tag code=x").hasPrefix("saved #5"))
    #expect(try version == ["2"])
    #expect(try bench.accept("drafts").split(separator: "\n").count == 6)
  }

  @Test func everySaveIsReverted() throws {
    try bench.accept("revert 4", "revert 3", "revert 2", "revert 1", "done")
    #expect(
      try bench.rows("SELECT * FROM book")
        == ["1|1|Odes|1", "2|2|Atlas|8", "3|3|Farces|3", "4|3|Masques|4"])
    #expect(
      try bench.rows("SELECT code, quote(note) FROM tag") == ["new1|'a real key'", "old|X'00FF'"])
  }

  @Test func referencesToUnsavedRowsBecomeKeysAndOtherTextStaysText() throws {
    try bench.accept("resume 1", "redo", "done", "done")
    #expect(try bench.rows("SELECT * FROM shelf WHERE id > 2") == ["3|new2"])
    #expect(try bench.rows("SELECT * FROM book WHERE id > 1") == ["2|3|Atlas|9", "3|3|new1|NULL"])
  }

  @Test func anAbandonedRevertIsFinished() throws {
    try bench.accept("resume 2", "done")
    #expect(try bench.rows("SELECT title FROM book WHERE shelf = 3") == ["Farces", "Masques"])
    #expect(try bench.accept("log").contains("(reverts #2)"))
  }

  @Test func aRealKeyThatReadsLikeAnUnsavedOneIsKept() throws {
    try bench.accept("resume 3", "done")
    #expect(try bench.rows("SELECT * FROM tag") == ["new1|changed", "rare|1.5"])
  }

  @Test func noTriggerSeesADeleteThatWasGivenUp() throws {
    try bench.accept("resume 4", "done")
    #expect(try bench.rows("SELECT title FROM book") == ["Elegies", "Atlas"])
    #expect(try bench.rows("SELECT * FROM audit") == ["delete 3"])
  }

  @Test func aConflictIsStillOne() throws {
    #expect(try bench.run("resume 5").output.contains("copies: original 2, mine 7, theirs 8"))
    try bench.accept("resume 5", "resolve mine", "done")
    #expect(try bench.rows("SELECT copies FROM book WHERE id = 2") == ["7"])
  }
}
