import StetDrafts
import StetExchange
import StetStore
import StetValues

/// The person at the keyboard, for the commands that need one.
package protocol Terminal: AnyObject {
  /// The window's width, or nil if output does not go to it.
  var width: Int? { get }
  var usesColor: Bool { get }
  /// Asks for a line. Nil if the person gives none.
  func answer(to question: String) -> String?
  /// Keeps the screen still while `body` runs, which may ask for a password.
  func withoutProgress<Result>(_ body: () throws -> Result) rethrows -> Result
  /// Says how far a long command has come.
  func report(progress: String)
  /// Drops the lines that it remembers, the running one too, for those that their file holds now.
  func reloadTypedLines()
  /// Runs the user's editor on a file, and throws if that fails.
  func edit(fileAt path: String) throws
}

extension Terminal {
  /// Asks a question that takes yes or no. Anything but yes is no.
  func confirm(_ question: String) -> Bool {
    ["y", "yes"].contains(
      answer(to: question + " [y/N] ")?.filter { !$0.isWhitespace }.lowercased())
  }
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
  /// Nil unless the database was opened by its `@name`.
  var named: NamedDatabase?
  /// Opens a second database for reading, by `@name`, a path or a URI.
  var openSource: (_ name: String) throws -> Session = { _ in
    throw Refusal(NameProblem.inTranscript)
  }
  /// For what is known of this session's files, where the state folder is no place for that.
  var scratch: ScratchFolder?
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
  var patch: RunningPatch?
  var parameters: Parameters = Parameters() {
    didSet { store.parameters = parameters.bound }
  }
  /// SQL that the next line goes on with.
  var openStatement: StatementBuffer?
  var typedCommands: TypedCommands = TypedCommands()
  /// The next line of a paste that is neither blank nor a comment.
  var upcomingLine: [UInt8]?
  /// The same for a script, which may have to be waited for. Nil while no script is running.
  var readUpcomingLine: (() throws -> [UInt8]?)?
  /// Where ROLLBACK leads back to, if BEGIN came in a sandbox that had work already.
  var transactionStart: (depth: Int, stepCount: Int)?

  init(store: Store, output: Output, printsJSON: Bool, paths: Paths, table: String?) {
    (self.store, self.output, self.printsJSON) = (store, output, printsJSON)
    (self.paths, baseTable) = (paths, table)
    store.keepReadingBetweenCalls()
    store.readFile = { [unowned self] path in
      guard !self.store.options.isForAgent else { throw Refusal(.notForAgents(what: "readfile()")) }
      return try contents(ofFile: path)
    }
    warn = { [unowned self] in try say("warning: " + $0, style: .warning) }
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

  package var isInStatement: Bool { openStatement != nil }

  package var hasPendingChanges: Bool { store.stack.hasChanges }

  /// Drops the sandboxes above a depth.
  package func dropSandboxes(above depth: Int = 0) {
    while store.depth > depth { try? store.cancel() }
  }

  /// Keeps the stack on disk, once recovery is enabled on the store.
  package func checkpoint() throws {
    try store.checkpoint(
      summary: "\(stackPieces.map(\.text).joined()), \(counted(store.stack.changeCount, "change"))")
  }

  func noteSave() {
    hasSaved = true
  }
}
