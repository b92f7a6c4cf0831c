import Foundation
import TestSupport
import Testing

@testable import StetShell

struct ManualTests {
  private func page(_ name: String) throws -> String {
    try String(contentsOfFile: "\(Project.root)/Sources/stet/Stet.docc/\(name).md", encoding: .utf8)
      .replacing("\\|", with: "|")
  }

  @Test func everyFormOfEveryCommandIsListed() throws {
    let text = try page("Commands")
    #expect(Command.all.flatMap(\.syntaxes).map(\.usage).filter { !text.contains("`\($0)`") } == [])
  }

  @Test func everyOptionIsListed() throws {
    let text = try page("Scripting")
    #expect(Flag.all.map(\.name).filter { !text.contains("`\($0)") } == [])
  }
}
