import StetEngine
import StetHistory
import TestSupport

/// A real database, which stet and its application both have open.
///
/// The SQL that it is given is described at `Setup`.
protocol TestDatabase: AnyObject {
  static var capabilities: Set<Capability> { get }

  /// Nil if the engine can be tested on this machine.
  static var reasonForAbsence: String? { get }

  /// Runs `sql` in an empty database. A table's next key is then one above its highest.
  init(_ sql: String, on backend: Backend) throws

  /// stet's working folder. It has the history too.
  var folder: TemporaryFolder { get }

  /// What `stet` takes as its argument.
  var address: String { get }

  /// The path of the history that `stet` has made.
  func historyPath() throws -> String

  func connect() throws -> (engine: any Engine, history: HistoryFile)

  func add(_ trigger: Trigger) throws

  /// Runs SQL as the application, with its foreign keys enforced.
  func execute(_ sql: String) throws

  /// Opens a transaction on another connection, which keeps writers out of `table`, and runs `sql`.
  func lock(_ table: String, running sql: String) throws -> OpenTransaction

  /// Pipes a script into the engine's own client, which stops at the first error.
  func runInClient(_ script: String) throws -> StetProcess.Result

  /// Each row as one line, such as `1|Ada|NULL`.
  func rows(_ sql: String) throws -> [String]

  /// Every row of every table, sorted, in any form that tells different values apart.
  func contents() throws -> [String]

  /// All that a run which saves nothing must leave as it was.
  func storedBytes() throws -> [UInt8]
}

/// A transaction of the application's that has yet to end.
struct OpenTransaction {
  let commit: () throws -> Void
}
