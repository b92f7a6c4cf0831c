import StetDrafts
import StetStore
import StetValues

/// A flag, declared once for parsing, `--help`, the man page and shell completion.
package struct Flag: Sendable {
  package let name: String
  package let valueName: String?
  package let summary: String
  let apply: @Sendable (inout Options, [UInt8]) throws -> Void

  private init(
    _ name: String, _ summary: String, _ apply: @escaping @Sendable (inout Options) -> Void
  ) {
    self.init(name, nil, summary) { options, _ in apply(&options) }
  }

  private init(
    _ name: String, _ valueName: String?, _ summary: String,
    _ apply: @escaping @Sendable (inout Options, [UInt8]) throws -> Void
  ) {
    (self.name, self.valueName, self.summary, self.apply) = (name, valueName, summary, apply)
  }

  package static let all: [Flag] = [
    Flag("--create", "Make FILE, which must not exist, from the sample or from --schema.") {
      $0.creates = true
    },
    Flag("--schema", "SQL_FILE", "Build the in-memory or created store from this SQL.") {
      $0.schemaPath = String(decoding: $1, as: UTF8.self)
    },
    Flag("--rules", "PATH", "Read declarations from PATH, in place of FILE-rules.") {
      $0.rulesPath = String(decoding: $1, as: UTF8.self)
    },
    Flag("-c", "COMMAND", "Run this line in place of standard input. Repeatable.") {
      $0.commands.append($1)
    },
    Flag("--set", "NAME=VALUE", "Give a value to the parameter that param declares. Repeatable.") {
      options, typed in
      guard let sign = typed.firstIndex(of: UInt8(ascii: "=")) else {
        throw Refusal(.flagValue(flag: "--set", wanted: "NAME=VALUE"))
      }
      try Parameters.give(Array(typed[..<sign]), Array(typed[(sign + 1)...]), to: &options.values)
    },
    Flag(
      "--load", "PATH",
      "Load a SQLite extension, for the application's own functions and collations. Repeatable."
    ) {
      $0.store.extensions.append(String(decoding: $1, as: UTF8.self))
    },
    Flag("--echo", "Print each prompt and command before its output, and errors in line.") {
      $0.echoes = true
    },
    Flag("--keep-going", "Go on after a failed command, but save nothing more to FILE.") {
      $0.keepsGoing = true
    },
    Flag("--json", "Print one JSON object a line.") { $0.printsJSON = true },
    Flag("--now", "TIME", "Fix the clock, SQLite's own included. ISO 8601.") { options, value in
      guard let time = Moment(iso: String(decoding: value, as: UTF8.self)), time.hasFourDigitYear
      else {
        throw Refusal(.badTime)
      }
      options.store.fixedTime = time
    },
    Flag("--read-only", "Let sandboxes work, but refuse to save.") { $0.store.isReadOnly = true },
    Flag("--dry-run", "Print and check each save, but never write it.") {
      $0.store.isDryRun = true
    },
    Flag("--merge", "Save without stopping when others changed only other fields.") {
      $0.store.merges = true
    },
    Flag("--timeout", "SECONDS", "Wait this long for another writer's lock. The default is 5.") {
      options, value in
      guard let seconds = Double(String(decoding: value, as: UTF8.self)), seconds >= 0,
        seconds.isFinite
      else {
        throw Refusal(.badTimeout)
      }
      options.store.timeout = seconds
    },
    Flag(
      "--history", "PATH",
      "Keep the history in PATH, in place of FILE-stet or a server's file in $XDG_STATE_HOME/stet. With a "
        + "postgres:// URI it is kept in that database, for everyone who names it."
    ) {
      $0.store.historyPath = String(decoding: $1, as: UTF8.self)
    },
    Flag("--no-history", "Neither create nor write the history, and keep no typed lines.") {
      $0.store.keepsHistory = false
    },
    Flag("--plain", "Treat a SwiftData or Core Data store as ordinary tables.") {
      $0.store.isPlain = true
    },
    Flag("--mcp", "Serve an agent by the Model Context Protocol. It can propose, but never save.") {
      $0.store.isForAgent = true
    },
    Flag("--verify", "Replay the given transcripts, and print where they differ.") {
      $0.task = .verify
    },
    Flag("--record", "Rewrite the given transcripts with today's output.") { $0.task = .record },
    Flag(
      "--generate", "KIND",
      "Print the man page, a shell's completion, or the SQL that creates a shared history: man, bash, zsh or history."
    ) {
      $0.task = .generate(try Manual(named: String(decoding: $1, as: UTF8.self)))
    },
    Flag("--names", "List the named databases, which @NAME opens.") { $0.task = .names },
    Flag("--help", "Print this.") { $0.task = .help },
    Flag("--version", "Print the version.") { $0.task = .version },
  ]

  static func named(_ name: String) throws -> Flag {
    if let flag = all.first(where: { $0.name == (name == "-h" ? "--help" : name) }) { return flag }
    let near = nearest(to: name, among: all.map(\.name))
    throw Refusal(.noSuchFlag(name: name, nearest: near))
  }
}
