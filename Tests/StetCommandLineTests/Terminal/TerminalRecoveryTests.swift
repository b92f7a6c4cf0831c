import Foundation
import TestSupport
import Testing

struct TerminalRecoveryTests {
  private let home: TemporaryFolder
  private let shop: PlainDatabase

  init() throws {
    home = try TemporaryFolder()
    shop = try home.makeShop()
  }

  @Test(arguments: [SIGKILL, SIGTERM, nil])
  func resumesTheWholeStack(after signal: Int32?) throws {
    let first = try nestedDraft()
    if let signal { first.kill(signal) } else { first.hangUp() }
    #expect(try first.finish() != 0)
    #expect(try shop.rows("SELECT qty FROM item") == ["10", "10", "10"])

    let second = try start()
    #expect(second.output.contains("resume"))
    try second.enter("resume", until: "item[1*]/item[2*]> ")
    try second.enter("done", until: "item[1*]> ")
    try second.enter("done", until: "item> ")
    #expect(try shop.rows("SELECT qty FROM item") == ["11", "22", "10"])
    second.kill()
    try second.finish()
    #expect(try !start().output.contains("resume"))
  }

  @Test func doesNotOfferARunningShellsDraft() throws {
    let first = try nestedDraft()
    let second = try start()
    #expect(!second.output.contains("resume"))
    #expect(try second.enter("resume", until: "item> ").contains("error"))
    #expect(try first.enter("diff all", until: "item[1*]/item[2*]> ").contains("22"))
  }

  @Test func forgetsACancelledDraft() throws {
    let first = try nestedDraft()
    try first.enter("cancel all", until: "item> ")
    first.kill()
    try first.finish()
    #expect(try !start().output.contains("resume"))
  }

  @Test func forgetsADraftThatWasQuit() throws {
    let first = try nestedDraft()
    try first.enter("quit", until: "[y/N] ")
    try first.send("yes" + Key.enter)
    try first.finish()
    #expect(try !start().output.contains("resume"))
  }

  @Test func keepsTheDraftWhenHungUpOnAtTheQuestion() throws {
    let first = try nestedDraft()
    try first.enter("quit", until: "[y/N] ")
    first.hangUp()
    try first.finish()
    try start().enter("resume", until: "item[1*]/item[2*]> ")
  }

  @Test func bringsBackUndoAndRedo() throws {
    let first = try nestedDraft()
    try first.paste("set qty 23\rset qty 24\rundo\r")
    try first.wait(for: "undone")
    try first.wait(for: "item[1*]/item[2*]> ")
    let second = try resumed(after: first)
    try second.paste("redo\rexpect qty 24\rundo\rundo\rexpect qty 22\rundo\r")
    #expect(try !second.wait(for: "item[1*]/item[2]> ").contains("error"))
  }

  @Test func checksTheDraftAgainstTodaysFile() throws {
    let first = try nestedDraft()
    try shop.execute(
      """
      UPDATE item SET qty = 99 WHERE id = 1; UPDATE item SET name = 'theirs' WHERE id = 2;
      ALTER TABLE item ADD COLUMN size DEFAULT 'M';
      """)
    let second = try resumed(after: first, prompt: "item[1!]/item[2*]> ")
    try second.enter("done", until: "item[1!]> ")
    #expect(try second.enter("done", until: "item[1!]> ").contains("mine 11, theirs 99"))
    try second.enter("resolve theirs", until: "item[1*]> ")
    try second.enter("done", until: "item> ")
    #expect(
      try shop.rows("SELECT name || ' ' || qty || size FROM item WHERE id < 3") == [
        "item 1 99M", "theirs 22M",
      ])
  }

  @Test func keepsADraftWhoseTableHasGone() throws {
    let first = try nestedDraft()
    first.kill()
    try first.finish()
    try shop.execute("ALTER TABLE item RENAME TO old; CREATE VIEW other AS SELECT 1")
    let second = try PseudoTerminal(["shop.db"], home: home)
    try second.wait(for: "old> ")
    #expect(try second.enter("resume", until: "old> ").contains("no longer exists"))
    try shop.execute("ALTER TABLE old RENAME TO item")
    try second.enter("resume", until: "item[1*]/item[2*]> ")
  }

  @Test func survivesASecondCrashWithTheWorkDoneSince() throws {
    let second = try resumed(after: nestedDraft())
    try second.enter("set qty 33", until: "item[1*]/item[2*]> ")
    #expect(try resumed(after: second).enter("diff all", until: "]> ").contains("10 → 33"))
  }

  @Test func dropsOneDraftAndKeepsTheOther() throws {
    let (first, second) = (try nestedDraft(), try start())
    try second.paste("edit 3\rset qty 33\r")
    try second.wait(for: "item[3*]> ")
    for terminal in [first, second] {
      terminal.kill()
      try terminal.finish()
    }
    let third = try start()
    #expect(third.output.contains("2 unsaved drafts"))
    try third.enter("drafts drop 2", until: "item> ")
    let listing = try third.enter("drafts", until: "item> ")
    #expect(listing.contains("item[1*]/item[2*]") && !listing.contains("item[3*]"))
    try third.enter("drafts drop 1", until: "item> ")
    try third.send(Key.control("D"))
    try third.finish()
    #expect(
      try home.names().filter { $0.hasPrefix("shop") }.sorted() == ["shop.db", "shop.db-stet"])
  }

  @Test(arguments: [["resume", "diff all"], ["resume", "nonsense"], ["source peek"]])
  func keepsADraftThatAScriptResumedAndDidNotFinish(commands: [String]) throws {
    let first = try nestedDraft()
    first.kill()
    try first.finish()
    try home.write("peek", "resume\n")
    let script = try PseudoTerminal(["shop.db"] + commands.flatMap { ["-c", $0] }, home: home)
    #expect(try script.finish() == 1 && script.output.contains("resumed"))
    try start().enter("resume", until: "item[1*]/item[2*]> ")
  }

  @Test func warnsOnceIfTheDraftCannotBeKept() throws {
    try home.write("shop.db-stet/in the way", "")
    let terminal = try nestedDraft()
    #expect(terminal.output.matches(of: /would not survive a crash/).count == 1)
  }

  private func resumed(after terminal: PseudoTerminal, prompt: String = "item[1*]/item[2*]> ")
    throws -> PseudoTerminal
  {
    terminal.kill()
    try terminal.finish()
    let next = try start()
    try next.enter("resume", until: prompt)
    return next
  }

  private func start() throws -> PseudoTerminal {
    try .atPrompt(["shop.db"], home: home)
  }

  private func nestedDraft() throws -> PseudoTerminal {
    let terminal = try start()
    try terminal.paste("edit 1\rset qty 11\redit 2\rset qty 22\r")
    try terminal.wait(for: "item[1*]/item[2*]> ")
    return terminal
  }
}
