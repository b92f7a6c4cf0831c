import Foundation
import TestSupport
import Testing

struct LineHistoryTests {
  private let file: String = ".local/state/stet/history"

  @Test func survivesAKillAndIsPrivate() throws {
    let first = try PseudoTerminal.atPrompt()
    try first.enter("edit 4", until: "item[4]> ")
    first.kill()
    try first.finish()
    let attributes = try FileManager.default.attributesOfItem(atPath: first.home.path(file))
    #expect(attributes[.posixPermissions] as? Int == 0o600)

    let second = try PseudoTerminal.atPrompt(home: first.home)
    try second.enter(Key.up, until: "item[4]> ")
  }

  @Test func isSharedByTwoShells() throws {
    let home = try TemporaryFolder()
    let environment = ["XDG_STATE_HOME": home.path("state")]
    let first = try PseudoTerminal.atPrompt(environment: environment, home: home)
    let second = try PseudoTerminal.atPrompt(environment: environment, home: home)
    try first.enter("show 1", until: "item> ")
    try second.enter("show 2", until: "item> ")
    try first.enter("show 3", until: "item> ")
    for terminal in [first, second] {
      try terminal.send(Key.control("D"))
      try terminal.finish()
    }
    #expect(try home.read("state/stet/history") == "show 1\nshow 2\nshow 3\n")
  }

  @Test func isSearchedByControlR() throws {
    let home = try TemporaryFolder()
    try home.write(file, "edit person 2\nedit recipe 3\ntables\n")
    let terminal = try PseudoTerminal.atPrompt(home: home)
    let shown = try terminal.enter(Key.control("R") + "pers", until: "]> ")
    #expect(shown.hasSuffix("person[2]> "))
  }

  @Test func keepsOnlyItsLatestLines() throws {
    let home = try TemporaryFolder()
    try home.write(file, (1...10_001).map { "show \($0)\n" }.joined())
    _ = try PseudoTerminal.atPrompt(home: home)
    #expect(try home.read(file) == (5002...10_001).map { "show \($0)\n" }.joined())
  }

  @Test func isDoneWithoutWhereItCannotBeKept() throws {
    let home = try TemporaryFolder()
    try home.write(".local", "a file, where a folder should be")
    let terminal = try PseudoTerminal.atPrompt(home: home)
    try terminal.enter("edit 4", until: "item[4]> ")
    try terminal.enter(Key.up, until: "item[4]/item[4]> ")
  }
}
