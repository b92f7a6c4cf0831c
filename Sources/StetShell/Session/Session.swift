import StetDrafts
import StetStore

/// The person at the keyboard, for the commands that need one.
package protocol Terminal: AnyObject {
  /// The window's width, or nil if output does not go to it.
  var width: Int? { get }
  var usesColor: Bool { get }
  /// Asks a question that takes yes or no. Anything but yes is no.
  func confirm(_ question: String) -> Bool
  /// Runs the user's editor on a file, and throws if that fails.
  func edit(fileAt path: String) throws
}

/// A shell on one store. It runs lines; where they come from is up to its owner.
package final class Session {
  package let store: Store
  package let output: Output
  /// Nil when input is not a terminal: then nothing is asked.
  package var terminal: (any Terminal)?
  /// Set by `quit`.
  package var hasEnded: Bool = false
  package private(set) var hasSaved: Bool = false

  package let printsJSON: Bool
  var paths: Paths
  /// Runs the user's editor on a file when there is no `terminal` to do it.
  var runEditor: ((_ path: String) throws -> Void)?
  /// Says what a command's result should not hide.
  var warn: (String) throws -> Void = { _ in }
  /// Set once a script has gone on after a failure, which must then save no more.
  var isSpoiled: Bool = false
  /// The current table while no sandbox is open.
  var baseTable: String?
  /// The depth at which the running script started: its top level.
  var floor: Int = 0
  var scriptDepth: Int = 0

  init(store: Store, output: Output, printsJSON: Bool, paths: Paths, table: String?) {
    (self.store, self.output, self.printsJSON) = (store, output, printsJSON)
    (self.paths, baseTable) = (paths, table)
    store.keepReadingBetweenCalls()
    store.readFile = { [unowned self] in try contents(ofFile: $0) }
    warn = { [unowned self] in try say("warning: " + $0, style: .warning) }
  }

  /// Runs one line. If it throws, the drafts are as they were, apart from what a save took in.
  package func run(line: [UInt8]) throws {
    guard line.count <= Limits.lineBytes else { throw Refusal.lineTooLong }
    guard let text = Self.command(in: line) else { return }
    guard text.withUnsafeBufferPointer(\.isValidUTF8) else {
      throw Refusal("the line is not UTF-8; save it as UTF-8, or write such bytes as \"\\xC3\"")
    }
    var arguments = Arguments(text)
    guard let name = try arguments.word() else { return }
    let command = try Command.named(name)
    arguments.usage = command.forms[0].usage
    defer { store.restIfDue() }
    try command.run(self, &arguments)
    if output.hasBacklog { try settle() }
  }

  /// A line without what may surround it, or nil if it is blank or a comment.
  static func command(in line: [UInt8]) -> [UInt8]? {
    line.withUnsafeBufferPointer { bytes in
      let start = bytes.first == 0xEF && bytes.starts(with: "\u{FEFF}".utf8) ? 3 : 0
      let text = bytes.part(start..<bytes.count).withoutPadding
      guard let first = text.first, first != UInt8(ascii: "#") else { return nil }
      return text.count == line.count ? line : Array(text)
    }
  }

  /// Ends the read transaction and delivers all output. Call it before anything that can wait.
  package func settle() throws {
    store.rest()
    try output.flush()
  }

  /// The same, before waiting for the next command.
  package func idle() throws {
    store.idle()
    try settle()
  }

  package var hasPendingChanges: Bool { store.stack.hasChanges }

  /// Drops the sandboxes above a depth.
  package func dropSandboxes(above depth: Int = 0) {
    while store.depth > depth { try? store.cancel() }
  }

  /// Keeps the stack on disk, once recovery is enabled on the store.
  package func checkpoint() throws {
    try store.checkpoint(
      summary: "\(prompt.dropLast(2)), \(counted(store.stack.changeCount, "change"))")
  }

  /// What a person is told before the first prompt.
  package func greet() throws {
    try say(
      verbatim: "stet \(Program.version). help lists the commands; quit or Ctrl-D leaves.",
      style: .faint)
    if store.isInMemory {
      try say(
        verbatim: "This store is in memory, and nothing is kept. To keep one: stet --create FILE")
    } else if baseTable == nil {
      try say(verbatim: "tables lists the tables, and use TABLE picks one.", style: .faint)
    }
    if let notice = store.notice { try say(verbatim: notice, style: .warning) }
    do {
      let drafts = try store.abandonedDrafts()
      guard let last = drafts.last else { return }
      try say(
        verbatim:
          "\(counted(drafts.count, "unsaved draft")) left\(drafts.count > 1 ? ", the last" : ":") \(last.summary); "
          + "resume brings it back\(drafts.count > 1 ? ", drafts lists all" : "")", style: .warning)
    } catch {
      try warn("\(error)")
    }
  }

  func noteSave() {
    hasSaved = true
  }
}
