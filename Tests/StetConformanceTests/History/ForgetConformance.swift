import Foundation
import TestSupport
import Testing

/// `forget` leaves no byte of a value in the history, or forgets nothing.
@Suite struct ForgetConformance {
  private static let schema: Setup = .shop(
    "UPDATE line SET what = '\(String(repeating: "x", count: 9000))LONG-SECRET' WHERE n = 2")

  @Test(
    arguments: Backend.histories,
    ["forget customer 1", "forget 1\nforget 3", "forget before now+1d"])
  func leavesNoByteEvenWhileAnotherShellHasTheHistoryOpen(backend: Backend, command: String) throws
  {
    let shop = try Bench(backend, Self.schema, ownsHistory: true)
    let other = try shop.draft(
      "edit customer 1", "set name Cancelled-Name", "cancel", isAbandoned: false)
    try shop.accept(
      "edit customer 1", "set email lovelace@example.org", "done", "add tag word=kept")
    _ = try shop.draft("edit customer 1", "set name Abandoned-Name")
    try shop.accept("erase customer 1", "done ticket 7")
    let secrets = [
      "ada@", "lovelace@", "LONG-SECRET", "Abandoned-Name", "ticket 7", "Cancelled-Name",
    ]
    #expect(try secrets.dropLast().allSatisfy(shop.historyHolds))
    #expect(try shop.accept(command).contains("forgot draft 1"))
    #expect(try secrets.filter(shop.historyHolds) == [])
    #expect(try shop.historyHolds("kept") != command.contains("before"))
    #expect(try other.enter("log customer", until: "> ").contains("(forgotten)"))
    #expect(try shop.refuse("revert 3").contains("forgotten"))
    #expect(
      try shop.accept("drafts", "log customer 1", "add tag word=later").hasSuffix(
        "saved #4: 1 inserted\nnew1 is tag 5\n"))
  }

  @Test(arguments: Backend.histories)
  func keepsOtherSavesAndDrafts(backend: Backend) throws {
    let shop = try Bench(backend, Self.schema, ownsHistory: true)
    try shop.accept("add tag word=kept", "erase customer 3", "done")
    _ = try shop.draft("edit tag 1", "set word unfinished")
    #expect(
      try shop.accept("forget customer 3", "forget customer 3", "forget before 2001-01-01")
        == "forgot the values of 1 save: #2\nno save holds such values\nno save holds such values\n"
    )
    try shop.accept("resume", "done", "revert 1", "done")
    #expect(try shop.rows("SELECT word FROM tag ORDER BY id") == ["unfinished", "paid", "late"])
  }

  @Test(arguments: Backend.histories)
  func aRunningShellsDraftStopsAllOfIt(backend: Backend) throws {
    let shop = try Bench(backend, Self.schema, ownsHistory: true)
    try shop.accept("edit customer 3", "set name Cyril", "done")
    let live = try shop.draft("edit customer 3", "set name Other", isAbandoned: false)
    #expect(try shop.refuse("forget 1").contains("nothing is forgotten: draft 1"))
    try live.enter("cancel", until: "> ")
    try shop.accept("forget 1")
    #expect(try !shop.historyHolds("Cyril"))
  }

  @Test(arguments: Backend.engines)
  func saysSoIfAReaderKeepsTheOldBytesAndFinishesWhenAskedAgain(backend: Backend) throws {
    let shop = try Bench(backend, Self.schema, ownsHistory: true)
    try shop.accept("erase customer 1", "done")
    let reader = try PlainDatabase(shop.database.historyPath(), "BEGIN; SELECT count(*) FROM save")
    #expect(try shop.refuse("forget 1").contains("run the same forget again"))
    try reader.execute("COMMIT")
    try shop.accept("forget 1")
    #expect(try !shop.historyHolds("ada@"))
  }

  @Test(
    arguments: Backend.each(with: [
      ("edit\nforget 1", [], "close the sandbox"), ("forget 1", ["--read-only"], "--read-only"),
      ("forget 1", ["--no-history"], "--no-history"),
      ("oops\nforget 1", ["--keep-going"], "an earlier command failed"),
      ("forget 1", ["--set", "id=1"], "no param declares it"),
      ("forget 2", [], "there is no save #2"), ("forget", [], "forget N"),
      ("forget customer", [], "the key is missing"),
      ("forget before 2026", [], "a time such as"),
      ("forget 1\nfail", ["--dry-run"], "no command fail"),
    ]))
  func forgetsNothing(backend: Backend, script: String, flags: [String], advice: String) throws {
    let shop = try Bench(backend, Self.schema, ownsHistory: true)
    try shop.accept("erase customer 1", "done")
    #expect(try shop.run(script, flags: flags).errors.contains(advice))
    try shop.accept("revert", "done")
    #expect(try shop.rows("SELECT email FROM customer WHERE id = 1") == ["ada@example.org"])
  }
}

extension Bench {
  /// Beside a shared history, the only file is that of the drafts.
  func historyHolds(_ text: String) throws -> Bool {
    if let contents = try historyServer?.sharedHistoryContents(),
      contents.contains(text)
        || contents.contains(text.utf8.map { String(format: "%02x", $0) }.joined())
    {
      return true
    }
    return try folder.files().filter { $0.contains("-stet") || $0.contains("postgres-") }.contains {
      try Data(folder.bytes($0)).range(of: Data(text.utf8)) != nil
    }
  }

  fileprivate func draft(_ lines: String..., isAbandoned: Bool = true) throws -> PseudoTerminal {
    let terminal = try terminal()
    for line in lines { try terminal.enter(line, until: "> ") }
    if isAbandoned {
      terminal.kill()
      try terminal.finish()
    }
    return terminal
  }
}
