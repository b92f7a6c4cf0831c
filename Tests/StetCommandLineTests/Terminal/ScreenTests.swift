import Foundation
import TestSupport
import Testing

struct ScreenTests {
  @Test func greetsAndSaysThatTheSampleIsNotKept() throws {
    #expect(try PseudoTerminal.atPrompt().output.contains("--create"))
  }

  @Test(arguments: [([:], true), (["NO_COLOR": "1"], false), (["TERM": "dumb"], false)])
  func colorsUnlessToldNotTo(environment: [String: String], isColored: Bool) throws {
    let terminal = try PseudoTerminal.atPrompt(environment: environment)
    try terminal.startDraft()
    try terminal.enter("diff", until: "person[1*]> ")
    #expect(terminal.rawOutput.contains(/\e\[[0-9;]*m/) == isColored)
    #expect(terminal.rawOutput.contains("\u{1B}") == (environment["TERM"] != "dumb"))
  }

  @Test func fitsTablesToTheWindowAsItChanges() throws {
    let home = try TemporaryFolder()
    try home.makeShop().execute("UPDATE item SET name = printf('%.200c', 'x')")
    let terminal = try PseudoTerminal.atPrompt(["shop.db"], home: home)
    for columns in [50, 30] {
      terminal.resize(columns: UInt16(columns), rows: 24)
      try terminal.wait(for: "item> ")
      let lines = try terminal.enter("list", until: "item> ").split(separator: "\n")
      #expect(lines.count { $0.contains("x…") } == 3)
      #expect(lines.allSatisfy { $0.count <= columns })
    }
  }

  @Test func helpFitsOneScreen() throws {
    let terminal = try PseudoTerminal.atPrompt(environment: ["PAGER": "echo paged; cat"])
    let shown = try terminal.enter("help", until: "\nitem> ")
    #expect(shown.contains("revert") && !shown.contains("paged"))
  }

  @Test func pagesOnlyWhatOverflowsTheWindow() throws {
    let home = try TemporaryFolder()
    try home.makeShop(rows: 100)
    let terminal = try PseudoTerminal.atPrompt(
      ["shop.db"], environment: ["PAGER": "cat >paged"], home: home)
    #expect(try terminal.enter("list limit 5", until: "item> ").contains("item 5"))
    #expect(!home.contains("paged"))
    #expect(try !terminal.enter("list", until: "item> ").contains("item 5"))
    #expect(try home.read("paged").matches(of: /item \d+/).count == 100)
  }

  @Test func showsTheOutputWhenThePagerIsMissing() throws {
    let home = try TemporaryFolder()
    try home.makeShop(rows: 100)
    let terminal = try PseudoTerminal.atPrompt(
      ["shop.db"], environment: ["PAGER": "no-such-pager"], home: home)
    #expect(try terminal.enter("list", until: "item> ").contains("item 100"))
  }

  @Test func letsOthersWriteWhileThePagerIsOpen() throws {
    let home = try TemporaryFolder()
    let shop = try home.makeShop(rows: 50_000)
    let terminal = try PseudoTerminal.atPrompt(["shop.db"], home: home)
    try terminal.enter("list", until: "\n:")
    try terminal.wait(until: "another writer gets the lock") {
      (try? shop.execute("UPDATE item SET qty = 77 WHERE id = 1")) != nil
    }
    try terminal.send(Key.control("C"))
    try terminal.wait(for: ":")
    try terminal.send("q")
    #expect(try !terminal.wait(for: "item> ").contains("error"))
    #expect(try terminal.enter("show 1", until: "item> ").contains("77"))
  }
}
