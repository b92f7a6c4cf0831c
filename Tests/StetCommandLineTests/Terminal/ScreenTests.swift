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

  @Test func keepsKeysDatesAndLaterRowsWholeInANarrowWindow() throws {
    let home = try TemporaryFolder()
    _ = try PlainDatabase(
      home.path("events.db"),
      """
      CREATE TABLE item(code TEXT PRIMARY KEY, at DATETIME, n INTEGER, note TEXT, extra TEXT);
      WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < 1200)
      INSERT INTO item SELECT printf('order-2026-%05d', i), '2026-03-01 14:30:00', i * i,
        '\(String(repeating: "東京", count: 20))', printf('%.30c', 'x') FROM c;
      """)
    let terminal = try PseudoTerminal.atPrompt(
      ["events.db"], environment: ["PAGER": "cat >paged", "NO_COLOR": "1"], home: home, columns: 70)
    try terminal.enter("list", until: "item> ")
    let lines = try home.read("paged").split(separator: "\n")
    #expect(lines[1200] == "order-2026-01200  2026-03-01 14:30:00  1440000  東京東京東京東京東京…")
    #expect(lines[1201] == "1 field did not fit (list (FIELD, …) picks, show KEY has all): extra")
  }

  @Test func sendsOnlyResultsToAPipe() throws {
    let terminal = try piped("")
    try terminal.enter("list person limit 1", until: "item> ")
    #expect(try terminal.enter("lst", until: "item> ").contains("did you mean list?"))
    try terminal.send(Key.control("D"))
    try terminal.finish()
    #expect(try terminal.home.read("out") == "id  name\n 1  Julia Child\n")
  }

  @Test func echoesATranscriptIntoAPipe() throws {
    let terminal = try piped("--echo")
    try terminal.enter("count", until: "item> ")
    try terminal.enter("lst", until: "item> ")
    try terminal.send(Key.control("D"))
    try terminal.finish()
    #expect(
      try terminal.home.read("out")
        == "item> count\n5\nitem> lst\nerror: there is no command lst; did you mean list?\nitem> quit\n"
    )
  }

  @Test func printsNothingButJSONWhenAskedTo() throws {
    let terminal = try piped("--json")
    try terminal.enter("count", until: "item> ")
    #expect(try terminal.enter("lst", until: "item> ").contains(#"?","line":2}"#))
    try terminal.send(Key.control("D"))
    try terminal.finish()
    #expect(try terminal.home.read("out") == "{\"count\":5}\n")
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

  private func piped(_ flag: String) throws -> PseudoTerminal {
    let terminal = try PseudoTerminal(
      ["-c", "\"$0\" \(flag) | cat >out", Project.stet], program: "sh")
    try terminal.wait(for: "item> ")
    return terminal
  }
}
