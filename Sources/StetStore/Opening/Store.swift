import CSQLite
import StetDrafts

/// A database, and the stack of sandboxes that is open on it.
///
/// Every read sees the sandboxes' pending changes. Only the outermost ``done(note:)`` writes.
public final class Store {
  public struct Options: Sendable {
    /// Sandboxes work, but saving is refused.
    public var isReadOnly: Bool = false
    /// Saves are tried and rolled back. Later reads see their changes.
    public var isDryRun: Bool = false
    /// Saves go on where others changed only other fields.
    public var merges: Bool = false
    /// How long to wait for another writer's lock, in seconds.
    public var timeout: Double = 5
    /// Whether saves are recorded in `FILE-stet`.
    public var keepsHistory: Bool = true
    /// Treats a SwiftData or Core Data store as ordinary tables.
    public var isPlain: Bool = false
    package var fixedTime: Moment?
    package var user: String?

    public init() {}
  }

  package let options: Options
  /// Supplies `readfile()`.
  package var readFile: ((_ path: String) throws -> [UInt8])?
  /// Turns the number in a typed `new3` into the stack's own, which differs inside a script.
  package var unsavedNumberOffset: Int = 0

  let file: DatabaseFile?
  let view: StackView
  let lease: ReadLease
  let history: HistoryFile
  var recovery: Recovery?
  /// For `last_insert_rowid()`, which a trial that is rolled back must not change.
  var lastSavedRowid: Int64 = 0

  var catalog: Catalog { view.catalog }
  var connection: Connection { view.catalog.connection }

  /// Opens an existing file.
  public convenience init(path: String, options: Options = Options()) throws {
    let file = try DatabaseFile(path)
    try self.init(file.connect(clock: options.clock), to: file, options)
  }

  /// Builds a database in memory from SQL.
  public convenience init(schema: String, options: Options = Options()) throws {
    let connection = try Connection(path: ":memory:", clock: options.clock)
    try connection.build(from: schema)
    try self.init(connection, to: nil, options)
  }

  /// Makes a file, which must not exist, from SQL.
  public convenience init(creating path: String, schema: String, options: Options = Options())
    throws
  {
    try DatabaseFile.create(path, from: schema, clock: options.clock)
    try self.init(path: path, options: options)
  }

  /// Copies a database as it is at one moment, into a file that must not exist.
  package static func copy(_ source: String, to target: String) throws {
    let original = try DatabaseFile(source).connect()
    try DatabaseFile.create(target, from: "", clock: nil)
    let copy = try Connection(path: target)
    guard let backup = sqlite3_backup_init(copy.handle, "main", original.handle, "main") else {
      throw copy.error()
    }
    let code = sqlite3_backup_step(backup, -1)
    sqlite3_backup_finish(backup)
    guard code == SQLITE_DONE else {
      throw DatabaseError(code: code, message: String(cString: sqlite3_errstr(code)))
    }
  }

  private init(_ connection: Connection, to file: DatabaseFile?, _ options: Options) throws {
    self.options = options
    self.file = file
    connection.timeout = options.timeout
    // A save turns foreign keys on for the writes that set off actions. A spill would leave traces
    // of a write that is rolled back.
    connection.set(option: SQLITE_DBCONFIG_ENABLE_FKEY, false)
    try connection.syncToTheDisk()
    // A rollback journal's removal is the commit, and only EXTRA syncs that.
    try connection.execute("PRAGMA cache_spill = OFF; PRAGMA synchronous = EXTRA; BEGIN")
    view = StackView(try Catalog(on: connection, isPlain: options.isPlain))
    lease = try ReadLease(adopting: view, of: file)
    history = HistoryFile(beside: file, timeout: options.timeout)
    connection.define(function: UserSQL.readfile, flags: SQLITE_DIRECTONLY) {
      [unowned self] arguments in
      guard arguments.count == 1, let path = arguments[0].string, let readFile else {
        throw Refusal("readfile takes one path in single quotes")
      }
      return .blob(try readFile(path))
    }
    defineSandboxFunctions()
    lease.rest()
  }

  package var now: Moment { options.fixedTime ?? .now }
  package var isInMemory: Bool { file == nil }
  /// What a person should be told once about this kind of file.
  package var notice: String? { catalog.mapping?.notice }

  /// Whether a path leads to the database or to one of its companions, which only SQLite may open.
  package func ownsFile(at path: String) -> Bool {
    file?.owns(path) ?? false
  }

  /// Lets one read transaction serve many calls. The caller must ``rest()`` before it waits.
  package func keepReadingBetweenCalls() {
    lease.isKept = true
  }

  /// Ends the read transaction, unless a call is still using it.
  package func rest() {
    lease.rest()
  }

  /// For when the caller is about to wait for input.
  package func idle() {
    lease.idle()
  }

  /// Ends the read transaction if it has lasted long enough for a writer to notice.
  package func restIfDue() {
    if lease.isDue { lease.rest() }
  }
}

extension Store.Options {
  fileprivate var clock: FixedClock? { fixedTime.map(FixedClock.init) }
}
