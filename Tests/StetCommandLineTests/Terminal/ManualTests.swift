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

  @Test(arguments: ["bash", "zsh"])
  func aShellCompletesTheNamesOfDatabases(shell program: String) throws {
    let home = try TemporaryFolder()
    try home.write(".config/stet/databases", "[prod]\ndatabase = a\n[staging]\ndatabase = b")
    try home.write("_stet", shell("\"$0\" --generate \(program)"))
    let folder = Project.stet.dropLast("/stet".count)
    let terminal = try PseudoTerminal(
      [program == "bash" ? "--norc" : "-f", "-i"], environment: ["PS1": "sh$ "], home: home,
      program: program)
    let loading = program == "bash" ? ". ./_stet" : "fpath+=$PWD; autoload compinit; compinit -u -D"
    try terminal.enter("PATH=\(folder):$PATH; \(loading); echo $((6 * 7))", until: "42")
    try terminal.enter("stet @st\t", until: "cannot open @staging")
  }

  private func shell(_ script: String) throws -> String {
    let terminal = try PseudoTerminal(["-c", script, Project.stet], program: "sh")
    #expect(try terminal.finish() == 0)
    return terminal.output
  }
}
