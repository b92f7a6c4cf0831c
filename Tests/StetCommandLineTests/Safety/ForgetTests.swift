import Foundation
import TestSupport
import Testing

struct ForgetTests {
  private let shop: Workbench

  init() throws {
    shop = try Workbench.shop(
      "UPDATE line SET what = printf('%.9000c', 'x') || 'LONG-SECRET' WHERE n = 2")
  }

  private func historyHolds(_ text: String) throws -> Bool {
    try shop.folder.names().filter { $0.hasPrefix("app.db-stet") }.contains {
      try Data(shop.folder.bytes($0)).range(of: Data(text.utf8)) != nil
    }
  }

  private func draft(_ lines: String..., isAbandoned: Bool = true) throws -> PseudoTerminal {
    let terminal = try shop.terminal()
    for line in lines { try terminal.enter(line, until: "> ") }
    if isAbandoned {
      terminal.kill()
      try terminal.finish()
    }
    return terminal
  }

  @Test(arguments: ["forget customer 1", "forget 1\nforget 3", "forget before now+1d"])
  func leavesNoByteEvenWhileAnotherShellHasTheHistoryOpen(command: String) throws {
    let other = try draft(
      "edit customer 1", "set name Cancelled-Name", "cancel", isAbandoned: false)
    try shop.accept(
      "edit customer 1", "set email lovelace@example.org", "done", "add tag word=kept")
    _ = try draft("edit customer 1", "set name Abandoned-Name")
    try shop.accept("erase customer 1", "done ticket 7")
    let secrets = ["ada@", "lovelace@", "LONG-SECRET", "Abandoned-Name", "Cancelled-Name"]
    #expect(try secrets.dropLast().allSatisfy(historyHolds))
    #expect(try shop.accept(command).contains("forgot draft 1"))
    #expect(try secrets.filter(historyHolds) == [])
    #expect(try historyHolds("kept") != command.contains("before"))
    #expect(try other.enter("log customer", until: "> ").contains("(forgotten)  ticket 7"))
    #expect(try shop.refuse("revert 3").contains("forgotten"))
    #expect(
      try shop.accept("drafts", "log customer 1", "add tag word=later").hasSuffix(
        "saved #4: 1 inserted\nnew1 is tag 5\n"))
  }

  @Test func keepsOtherSavesAndDrafts() throws {
    try shop.accept("add tag word=kept", "erase customer 3", "done")
    _ = try draft("edit tag 1", "set word unfinished")
    #expect(
      try shop.accept("forget customer 3", "forget customer 3", "forget before 2001-01-01")
        == "forgot the values of 1 save: #2\nno save holds such values\nno save holds such values\n"
    )
    try shop.accept("resume", "done", "revert 1", "done")
    #expect(try shop.rows("SELECT word FROM tag") == ["unfinished", "paid", "late"])
  }

  @Test func aRunningShellsDraftStopsAllOfIt() throws {
    try shop.accept("edit customer 3", "set name Cyril", "done")
    let live = try draft("edit customer 3", "set name Other", isAbandoned: false)
    #expect(try shop.refuse("forget 1").contains("nothing is forgotten: draft 1"))
    try live.enter("cancel", until: "> ")
    try shop.accept("forget 1")
    #expect(try !historyHolds("Cyril"))
  }

  @Test func saysSoIfAReaderKeepsTheOldBytesAndFinishesWhenAskedAgain() throws {
    try shop.accept("erase customer 1", "done")
    let reader = try PlainDatabase(shop.path + "-stet", "BEGIN; SELECT count(*) FROM save")
    #expect(try shop.refuse("forget 1").contains("run the same forget again"))
    try reader.execute("COMMIT")
    try shop.accept("forget 1")
    #expect(try !historyHolds("ada@"))
  }

  @Test(arguments: [
    ("edit\nforget 1", [], "close the sandbox"), ("forget 1", ["--read-only"], "--read-only"),
    ("forget 1", ["--no-history"], "--no-history"),
    ("oops\nforget 1", ["--keep-going"], "an earlier command failed"),
    ("forget 1", ["--set", "id=1"], "no param declares it"),
    ("forget 2", [], "there is no save #2"), ("forget", [], "forget N"),
    ("forget customer", [], "the key is missing"),
    ("forget before 2026", [], "a time such as"),
    ("forget 1\nfail", ["--dry-run"], "no command fail"),
  ])
  func forgetsNothing(script: String, flags: [String], advice: String) throws {
    try shop.accept("erase customer 1", "done")
    #expect(try shop.run(script, flags: flags).errors.contains(advice))
    try shop.accept("revert", "done")
    #expect(try shop.rows("SELECT email FROM customer WHERE id = 1") == ["ada@example.org"])
  }
}
