import StetDrafts
import StetStore
import StetValues

/// What the command line asks for.
package struct Options {
  var store: Store.Options = Store.Options()
  var creates: Bool = false
  var schemaPath: String?
  var rulesPath: String?
  var commands: [[UInt8]] = []
  /// Those of parameters, as they were typed.
  var values: [String: [UInt8]] = [:]
  var echoes: Bool = false
  var keepsGoing: Bool = false
  var printsJSON: Bool = false
  var task: Task = .run
  /// The database, or the transcripts.
  var paths: [String] = []

  /// Whether it is a second database, and not the one that the shell is on.
  var isSource: Bool = false

  enum Task: Equatable {
    case run, verify, record, help, version, names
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
        throw Refusal(.flagValue(flag: flag.name, wanted: flag.valueName ?? "no value"))
      }
      try flag.apply(&self, value ?? [])
    }
    try checkCombination()
  }

  /// For the second database of a shell that has the `other` options.
  init(readingOnly path: String, like other: Options) {
    paths = [path]
    isSource = true
    store = other.store
    store.isReadOnly = true
    store.keepsHistory = false
    store.historyPath = nil
  }

  private func checkCombination() throws {
    if task == .verify || task == .record {
      guard !paths.isEmpty else { throw Refusal(.noTranscript) }
    }
    guard task == .run else { return }
    guard paths.count <= 1 else {
      throw Refusal(.severalFiles(names: paths.commaSeparated))
    }
    guard !store.isForAgent || !paths.isEmpty else { throw Refusal(.agentWithoutDatabase) }
    guard !store.isForAgent || (commands.isEmpty && !creates) else {
      throw Refusal(.agentWithCommands)
    }
    guard !creates || !paths.isEmpty else { throw Refusal(.createWithoutFile) }
    guard !creates || !(store.isReadOnly || store.isDryRun) else {
      throw Refusal(.createWithoutWriting)
    }
    guard schemaPath == nil || creates || paths.isEmpty else {
      throw Refusal(.schemaWithFile)
    }
  }
}
