import Foundation
import TestSupport
import Testing

struct SignalTests {
  @Test func controlCDropsTheLineAndKeepsTheDraft() throws {
    let terminal = try PseudoTerminal.atPrompt()
    try terminal.startDraft()
    try terminal.send("cancel")
    try terminal.wait(for: "cancel")
    try terminal.send(Key.control("C"))
    try terminal.wait(for: "person[1*]> ")
    #expect(try terminal.enter("diff", until: "person[1*]> ").contains("Grace"))
  }

  @Test func controlCStopsACommandThatShowsProgress() throws {
    let terminal = try PseudoTerminal.atPrompt()
    try terminal.startDraft()
    try terminal.enter(PseudoTerminal.endlessQuery, until: "working…")
    try terminal.send(Key.control("C"))
    #expect(try terminal.wait(for: "person[1*]> ").contains("interrupted"))
    #expect(try terminal.enter("show", until: "person[1*]> ").contains("Grace"))
  }

  @Test func controlCStopsASlowPattern() throws {
    let terminal = try PseudoTerminal.atPrompt()
    try terminal.enter("select printf('%.*c', 2000000, 'a') regexp 'a.*b'", until: "working…")
    try terminal.send(Key.control("C"))
    #expect(try terminal.wait(for: "item> ").contains("interrupted"))
    terminal.kill()
  }

  @Test func controlCStopsAWaitForALock() throws {
    let home = try TemporaryFolder()
    let shop = try home.makeShop()
    let terminal = try PseudoTerminal.atPrompt(["--timeout", "1000", "shop.db"], home: home)
    try terminal.enter("edit 1", until: "item[1]> ")
    try terminal.enter("set qty 7", until: "item[1*]> ")
    try shop.execute("BEGIN IMMEDIATE")
    try terminal.enter("done", until: "working…")
    try terminal.send(Key.control("C"))
    try terminal.wait(for: "item[1*]> ")
    try shop.execute("ROLLBACK")
    try terminal.enter("done", until: "item> ")
    #expect(try shop.rows("SELECT qty FROM item WHERE id = 1") == ["7"])
  }

  @Test(arguments: [Key.control("D"), "quit" + Key.enter])
  func quittingWithPendingChangesAsks(keys: String) throws {
    let terminal = try PseudoTerminal.atPrompt()
    try terminal.startDraft()
    for answer in ["n" + Key.enter, Key.enter, Key.control("C"), Key.control("D")] {
      try terminal.send(keys)
      try terminal.wait(for: "[y/N] ")
      try terminal.send(answer)
      try terminal.wait(for: "person[1*]> ")
    }
    try terminal.send(keys)
    try terminal.wait(for: "[y/N] ")
    try terminal.send("y" + Key.enter)
    #expect(try terminal.finish() == 0)
  }

  @Test func controlZHandsTheTerminalOverAndTakesItBack() throws {
    let terminal = try shell()
    try terminal.enter("\"$STET\"", until: "item> ")
    try terminal.send("edit ")
    try terminal.wait(for: "edit ")
    try terminal.send(Key.control("Z"))
    try terminal.wait(for: "sh$ ")
    #expect(terminal.isInLineMode)
    try terminal.enter("fg", until: "item> edit ")
    #expect(!terminal.isInLineMode)
    try terminal.enter("3", until: "item[3]> ")
  }

  @Test(arguments: [nil, SIGTERM, SIGHUP, SIGQUIT])
  func restoresTheTerminal(after signal: Int32?) throws {
    let terminal = try shell()
    try terminal.enter("ulimit -c 0; stty -g >before", until: "sh$ ")
    try terminal.enter("sh -c 'echo $$ >id; exec \"$STET\"'", until: "item> ")
    #expect(!terminal.isInLineMode)
    if let signal {
      kill(try #require(pid_t(terminal.home.read("id").dropLast())), signal)
    } else {
      try terminal.send(Key.control("D"))
    }
    try terminal.wait(for: "sh$ ")
    try terminal.enter("stty -g >after", until: "sh$ ")
    #expect(try terminal.home.read("after") == terminal.home.read("before"))
    #expect(terminal.rawOutput.matches(of: /\e\[\?2004(.)/).map(\.1) == ["h", "l"])
  }

  /// A shell with job control that, unlike bash, leaves the terminal's settings alone.
  private func shell() throws -> PseudoTerminal {
    let terminal = try PseudoTerminal(
      ["-i"], environment: ["PS1": "sh$ ", "STET": Project.stet], program: "dash")
    try terminal.wait(for: "sh$ ")
    return terminal
  }
}
