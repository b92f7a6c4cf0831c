import Foundation
import TestSupport
import Testing

struct LineEditingTests {
  @Test func editsAndSavesARecord() throws {
    let home = try TemporaryFolder()
    let shop = try home.makeShop()
    let terminal = try PseudoTerminal.atPrompt(["shop.db"], home: home)
    try terminal.enter("edit 3", until: "item[3]> ")
    try terminal.enter("set qty 7", until: "item[3*]> ")
    #expect(try terminal.enter("done", until: "item> ").contains("saved #1"))
    try terminal.send(Key.control("D"))
    #expect(try terminal.finish() == 0)
    #expect(try shop.rows("SELECT qty FROM item") == ["10", "10", "7"])
  }

  @Test func hasEmacsKeys() throws {
    let terminal = try PseudoTerminal.atPrompt()
    try terminal.send("dit 2x" + Key.backspace + Key.control("A") + "e" + Key.control("E"))
    try terminal.send(" junk" + Key.control("W"))
    #expect(try terminal.enter("", until: "]> ").hasSuffix("item[2]> "))
  }

  @Test(arguments: ["", "bind -e\n", "bind -v\n"])
  func noKeyInsertsItsSequence(editrc: String) throws {
    let home = try TemporaryFolder()
    try home.write(".editrc", editrc)
    let terminal = try PseudoTerminal.atPrompt(home: home)
    let idle = ["[5~", "[6~", "[2~", "OP", "[15;2~", "[[A", "[Z", "[I"].map { "\u{1B}" + $0 }
      .joined()
    // Alt-Left, Home, Shift-Right and End.
    try terminal.send("eit " + idle + "2\u{1B}[1;3Drecipe \u{1B}[1~\u{1B}[1;2Cd\u{1B}[4~")
    #expect(try terminal.enter("", until: "]> ").hasSuffix("recipe[2]> "))
  }

  @Test func aKeyThatTheUserBindsIsPassedOn() throws {
    let home = try TemporaryFolder()
    try home.write(".editrc", #"bind "\e[5~" ed-move-to-beg"# + "\n")
    #expect(
      try PseudoTerminal.atPrompt(home: home).enter("dit 2\u{1B}[5~e", until: "]> ").hasSuffix(
        "item[2]> "))
  }

  @Test func offersTheParentsOfAForeignKeyByName() throws {
    let terminal = try PseudoTerminal.atPrompt()
    try terminal.enter("edit recipe 1", until: "recipe[1]> ")
    try terminal.send("set author " + Key.tab)

    try terminal.wait(for: "2: Edna Lewis")
    #expect(try terminal.enter("marc" + Key.tab, until: "recipe[1*]> ").contains("author: 1 → 3"))
  }

  @Test func ignoresARelativeStateFolder() throws {
    let terminal = try PseudoTerminal.atPrompt(environment: ["XDG_STATE_HOME": "state"])
    try terminal.enter("tables", until: "item> ")
    #expect(
      try terminal.home.read(".local/state/stet/history") == "tables\n"
        && !terminal.home.contains("state"))
  }

  @Test func honoursEditrc() throws {
    let home = try TemporaryFolder()
    try home.write(".editrc", "bind -v\n")
    let terminal = try PseudoTerminal.atPrompt(home: home)
    try terminal.send("edit rec" + Key.tab + "2" + "\u{1B}" + "r3")
    #expect(try terminal.enter("", until: "]> ").hasSuffix("recipe[3]> "))
  }

  @Test(arguments: ["", "C", "xx_XX.ISO-8859-1", "C.UTF-8"])
  func takesAnyScriptInAnyLocale(locale: String) throws {
    let home = try TemporaryFolder()
    let shop = try home.makeShop()
    let terminal = try PseudoTerminal.atPrompt(
      ["shop.db"], environment: ["LANG": locale, "LC_ALL": locale], home: home)
    try terminal.enter("add name=Zoë東京😀é" + Key.backspace, until: "item> ")
    #expect(try shop.rows("SELECT name FROM item WHERE id = 4") == ["Zoë東京😀"])
  }

  @Test func refusesALineThatIsNotUTF8() throws {
    let terminal = try PseudoTerminal.atPrompt()
    try terminal.enter("edit person 1", until: "person[1]> ")
    try terminal.send(bytes: Array("set name Ren".utf8) + [0xE9, UInt8(ascii: "e")])
    #expect(try terminal.enter("", until: "person[1]> ").contains("UTF-8"))
  }

  @Test func refusesAnEndlessLineUnderAMemoryCapAndKeepsTheDraft() throws {
    let terminal = try PseudoTerminal(
      ["-c", "ulimit -v 2000000; exec \"$0\"", Project.stet], program: "sh")
    try terminal.wait(for: "item> ")
    try terminal.startDraft()
    #expect(try terminal.enter("source /dev/zero", until: "person[1*]> ").contains("16 MiB"))
  }

  @Test func completesAUniqueMatchWithASpace() throws {
    let terminal = try PseudoTerminal.atPrompt()
    try terminal.enter("edit rec" + Key.tab + "2", until: "recipe[2]> ")
    let shown = try terminal.enter("set pr" + Key.tab + "77", until: "recipe[2*]> ")
    #expect(shown.contains("set prep_time_minutes 77"))
  }

  @Test func listsSeveralMatchesAndKeepsTheLine() throws {
    let terminal = try PseudoTerminal.atPrompt()
    try terminal.send("use " + Key.tab)
    #expect(try terminal.wait(for: "item> use ").contains("item    person  recipe"))
    try terminal.enter("p" + Key.tab, until: "person> ")
  }

  @Test(arguments: [true, false])
  func runsAPasteUpToItsFirstFailure(isBracketed: Bool) throws {
    let home = try TemporaryFolder()
    let shop = try home.makeShop()
    let terminal = try PseudoTerminal.atPrompt(["shop.db"], home: home)
    let lines = "edit 1\rset name first\rset qty many\rdone\r"
    try isBracketed ? terminal.paste(lines) : terminal.send(lines)
    try terminal.wait(for: "the rest of the paste was not run\nitem[1*]> ")
    #expect(try shop.rows("SELECT name FROM item WHERE id = 1") == ["item 1"])
  }

  @Test func keepsAPastedTabAndWaitsAtAnUnfinishedLine() throws {
    let home = try TemporaryFolder()
    let shop = try home.makeShop()
    let terminal = try PseudoTerminal.atPrompt(["shop.db"], home: home)
    try terminal.paste("edit 1\r\nset name a\tb\r\ndo")
    try terminal.wait(for: "item[1*]> do")
    try terminal.enter("ne", until: "item> ")
    #expect(try shop.rows("SELECT name FROM item WHERE id = 1") == ["a\tb"])
  }

  @Test(arguments: [true, false])
  func losesNothingOfALongPaste(isBracketed: Bool) throws {
    let home = try TemporaryFolder()
    let shop = try home.makeShop()
    let terminal = try PseudoTerminal.atPrompt(["shop.db"], home: home)
    let lines = "edit 1\rset name \(String(repeating: "é", count: 6000))\rdone\r"
    try isBracketed ? terminal.paste(lines) : terminal.send(lines)
    try terminal.wait(for: "saved #1")
    #expect(try shop.rows("SELECT length(name) FROM item WHERE id = 1") == ["6000"])
  }
}
