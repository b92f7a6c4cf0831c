import StetDrafts
import StetStore

/// What the command line asks for.
package struct Options {
  var store: Store.Options = Store.Options()
  var creates: Bool = false
  var schemaPath: String?
  var commands: [[UInt8]] = []
  var echoes: Bool = false
  var keepsGoing: Bool = false
  var printsJSON: Bool = false
  var task: Task = .run
  /// The database, or the transcripts.
  var paths: [String] = []

  enum Task: Equatable {
    case run, verify, record, help, version
    case generate(Manual)
  }

  /// Arguments are bytes, so that a command which is not UTF-8 can be refused and not mended.
  init(_ arguments: [[UInt8]]) throws {
    var rest = arguments[...]
    var takesFlags = true
    while let argument = rest.popFirst() {
      guard takesFlags, argument.first == UInt8(ascii: "-"), argument.count > 1 else {
        paths.append(String(decoding: argument, as: UTF8.self))
        continue
      }
      if argument.elementsEqual("--".utf8) {
        takesFlags = false
        continue
      }
      let parts = argument.split(
        separator: UInt8(ascii: "="), maxSplits: 1, omittingEmptySubsequences: false)
      let flag = try Flag.named(String(decoding: parts[0], as: UTF8.self))
      let value = parts.count > 1 ? Array(parts[1]) : flag.valueName == nil ? nil : rest.popFirst()
      guard (value == nil) == (flag.valueName == nil) else {
        throw Refusal("\(flag.name) takes \(flag.valueName ?? "no value"); see stet --help")
      }
      try flag.apply(&self, value ?? [])
    }
    try checkCombination()
  }

  private func checkCombination() throws {
    if task == .verify || task == .record {
      guard !paths.isEmpty else { throw Refusal("no transcript is given; name one or more") }
    }
    guard task == .run else { return }
    guard paths.count <= 1 else {
      throw Refusal(
        "there is more than one FILE (\(paths.commaSeparated)); to run a command, use -c")
    }
    guard !creates || !paths.isEmpty else { throw Refusal("--create needs a FILE; name one") }
    guard !creates || !(store.isReadOnly || store.isDryRun) else {
      throw Refusal("--create writes a file, which --read-only and --dry-run forbid; leave one out")
    }
    guard schemaPath == nil || creates || paths.isEmpty else {
      throw Refusal("--schema builds a new store; add --create, or leave out the FILE")
    }
  }
}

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
    Flag("-c", "COMMAND", "Run this line in place of standard input. Repeatable.") {
      $0.commands.append($1)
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
        throw Refusal("--now cannot read that time; write it as 2026-03-01T14:30:00Z")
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
        throw Refusal("--timeout takes a number of seconds; write it as --timeout 30")
      }
      options.store.timeout = seconds
    },
    Flag("--no-history", "Neither create nor write FILE-stet.") { $0.store.keepsHistory = false },
    Flag("--plain", "Treat a SwiftData or Core Data store as ordinary tables.") {
      $0.store.isPlain = true
    },
    Flag("--verify", "Replay the given transcripts, and print where they differ.") {
      $0.task = .verify
    },
    Flag("--record", "Rewrite the given transcripts with today's output.") { $0.task = .record },
    Flag("--generate", "KIND", "Print the man page or a shell's completion: man, bash or zsh.") {
      $0.task = .generate(try Manual(named: String(decoding: $1, as: UTF8.self)))
    },
    Flag("--help", "Print this.") { $0.task = .help },
    Flag("--version", "Print the version.") { $0.task = .version },
  ]

  static func named(_ name: String) throws -> Flag {
    if let flag = all.first(where: { $0.name == (name == "-h" ? "--help" : name) }) { return flag }
    let near = nearest(to: name, among: all.map(\.name))
    throw Refusal(
      "there is no option \(name); " + (near.map { "did you mean \($0)?" } ?? "see stet --help"))
  }
}
