import Foundation
import TestSupport
import Testing

/// What `--generate` prints, tried in the programs that read it.
struct ManualTests {
  @Test func theManPageHasEveryFlagAndEveryCommandsHelp() throws {
    let page = try shell("\"$0\" --generate man | sed 's/\\\\-/-/g'")
    let flags = try shell("\"$0\" --help").matches(of: /\n  (-\S+)/).map(\.1)
    let commands = try shell("\"$0\" -c help | sed -n '/^Look/,/^$/s/^.\\{17\\}//p'")
      .split(whereSeparator: \.isWhitespace)
    #expect(flags.contains("--dry-run") && commands.contains("resume"))
    #expect((flags + commands).filter { !page.contains("\\fB" + $0) } == [])
  }

  @Test func bashCompletesFlagsTheirValuesAndFiles() throws {
    let home = try TemporaryFolder()
    try home.write("shop.db", "")
    try home.write("stet.bash", shell("\"$0\" --generate bash"))
    let terminal = try PseudoTerminal(
      ["--norc", "-i"], environment: ["PS1": "sh$ "], home: home, program: "bash")
    try terminal.wait(for: "sh$ ")
    try terminal.enter(#". ./stet.bash; stet() { echo "<$*>"; }"#, until: "sh$ ")
    let shown = try terminal.enter("stet --dr\t--gen\tz\t--now sh\t sh\t", until: ">\n")
    #expect(shown.hasSuffix("<--dry-run --generate zsh --now sh shop.db>\n"))
  }

  private func shell(_ script: String) throws -> String {
    let terminal = try PseudoTerminal(["-c", script, Project.stet], program: "sh")
    #expect(try terminal.finish() == 0)
    return terminal.output
  }
}
