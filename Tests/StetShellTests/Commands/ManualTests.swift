import Foundation
import TestSupport
import Testing

@testable import StetShell

/// Keeps the manual's reference in step with `help`.
struct ManualTests {
  /// The parts of the reference that have a command's name as their heading.
  private func entries() throws -> [(name: String, text: String)] {
    try Manual.text(of: "Commands.md").components(separatedBy: "\n### ").dropFirst().map { part in
      (String(part.prefix { $0 != "\n" }), part.components(separatedBy: "\n## ")[0])
    }
  }

  @Test func eachCommandHasOneHeading() throws {
    #expect(try entries().map(\.name).sorted() == Command.all.map(\.name).sorted())
  }

  @Test func eachEntryHasTheFormsThatHelpHasAndAnExample() throws {
    for (name, text) in try entries() {
      let forms = text.matches(of: /```text\n([^`]*)```/).first?.1.split(separator: "\n")
      let command = try #require(Command.all.first { $0.name == name })
      #expect(forms?.map(String.init) == command.syntaxes.map(\.usage), "\(name)")
      // These need a person, a crash or a patch, so their examples cannot be replayed.
      let fence = ["editor", "resume", "guard"].contains(name) ? "```text\n" : "```console\n"
      let examples = text.components(separatedBy: fence).dropFirst(fence.contains("text") ? 2 : 1)
      #expect(examples.contains { $0.contains(name == "guard" ? name : "> " + name) }, "\(name)")
    }
  }

  @Test func everyOptionIsListed() throws {
    let text = try Manual.text(of: "Scripting.md")
    #expect(Flag.all.map(\.name).filter { !text.contains("`\($0)") } == [])
  }

  @Test func everyLinkLeadsToAPageAndAHeading() throws {
    for page in Manual.pages {
      for link in try Manual.text(of: page).matches(of: /<doc:(\w+)(?:#([^>]+))?>/) {
        let text = try? Manual.text(of: link.1 + ".md")
        let anchors = text?.matches(of: /\n#+ (.*)/).map { $0.1.replacing(" ", with: "-") }
        #expect(anchors.map { link.2.map($0.contains) ?? true } == true, "\(page): \(link.0)")
      }
    }
  }
}
