import CStetSQLite
import StetDrafts
import StetEngine
import StetValues

/// A SQLite database, in a file or in memory.
package final class SQLiteEngine: Engine {
  package let file: DatabaseFile?
  package let connection: Connection
  package let dialect: any Dialect = SQLiteDialect()
  let tables: OpenTables
  let watch: FileWatch
  let functions: SandboxFunctions = SandboxFunctions()
  private var overlays: [(view: Weak, overlays: Overlays)] = []

  private struct Weak {
    weak var view: StackView?
  }

  /// Opens an existing file. With a `time`, SQLite's clock stands still.
  package convenience init(path: String, timeout: Double, time: Moment?, extensions: [String] = [])
    throws
  {
    let file = try DatabaseFile(path)
    let connection = try file.connect(clock: time.map(FixedClock.init))
    try Extensions(extensions)?.load(into: connection)
    try self.init(connection, to: file, timeout: timeout)
  }

  /// Builds a database in memory from SQL.
  package convenience init(schema: String, time: Moment?, extensions: [String] = []) throws {
    let connection = try Connection(path: ":memory:", clock: time.map(FixedClock.init))
    try Extensions(extensions)?.load(into: connection)
    try connection.build(from: schema)
    try self.init(connection, to: nil, timeout: 0)
  }

  /// Makes a file, which must not exist, from SQL.
  package static func create(
    _ path: String, schema: String, time: Moment?, extensions: [String] = []
  ) throws {
    try DatabaseFile.create(
      path, from: schema, clock: time.map(FixedClock.init), extensions: Extensions(extensions))
  }

  private init(_ connection: Connection, to file: DatabaseFile?, timeout: Double) throws {
    (self.connection, self.file, tables) = (connection, file, OpenTables(on: connection))
    watch = FileWatch(file, with: tables)
    connection.timeout = timeout
    // A save turns foreign keys on for the writes that set off actions.
    connection.set(option: SQLITE_DBCONFIG_ENABLE_FKEY, false)
    try connection.syncToTheDisk()
    // A spill would leave traces of a write that is rolled back. A rollback journal's removal is the
    // commit, and only EXTRA syncs that.
    try connection.execute("PRAGMA cache_spill = OFF; PRAGMA synchronous = EXTRA")
    functions.define(on: connection)
  }

  package var isInMemory: Bool { file == nil }
  package var isReplaced: Bool { file?.isStillInPlace == false }

  package var waitsForLocks: Bool {
    get { connection.waitsForLocks }
    set { connection.waitsForLocks = newValue }
  }

  package func begin(_ purpose: Purpose) throws -> any Transaction {
    SQLiteTransaction(of: self, schema: try watch.begin(purpose))
  }

  package func idle() {
    watch.idle()
  }

  package func ownsFile(at path: String) -> Bool {
    file.map { DatabaseFile.path(path, belongsTo: $0.path) } ?? false
  }

  /// They are kept for as long as their view lives and has the same catalog.
  func overlays(of view: StackView) -> Overlays {
    overlays.removeAll { $0.view.view?.catalog !== $0.overlays.catalog }
    if let known = overlays.first(where: { $0.view.view === view }) { return known.overlays }
    let made = Overlays(of: view, with: tables)
    overlays.append((Weak(view: view), made))
    return made
  }
}
