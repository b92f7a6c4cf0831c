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
