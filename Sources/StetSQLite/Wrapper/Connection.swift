import CStetSQLite
import StetDrafts
import StetEngine

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// The owner of one SQLite connection.
package final class Connection {
  /// What a statement that is being prepared asks to do.
  struct Request {
    let action: Int32
    let subject: String?
    let detail: String?
    let database: String?
    /// The trigger or view in which it stands.
    let context: String?
  }

  let handle: OpaquePointer
  let isImmutable: Bool
  /// How long to wait for another connection's lock, in seconds.
  package var timeout: Double = 5
  var waitsForLocks: Bool = true
  let standIns: StandIns = StandIns()
  /// Rises whenever the file's rows may have changed, so that what was learned of them is dropped.
  var generation: Int = 0
  var usesWriteAheadLog: Bool = false
  var encoding: String = "UTF-8"
  /// One for each collation that has a stand-in.
  var tripwires: [String: Tripwire] = [:]
  var extensions: Extensions?
  var hasRegexp: Bool = false
  /// Read when first needed.
  var directOnlyFunctions: [String]?
  private var wait: Stopwatch = Stopwatch()

  private var authorize: ((Request) -> Bool)?
  private var statements: [String: Statement] = [:]

  /// SQLite's allocation counters take a lock on every call. It ignores this once it is running.
  private static let setUp: Int32 = stet_disable_memory_statistics()

  /// Opens an existing file, or `:memory:`. An immutable file is read without locks or companions.
  package init(path: String, clock: FixedClock? = nil, isImmutable: Bool = false) throws {
    if let shortfall = Requirements.shortfall { throw shortfall }
    _ = Self.setUp
    var opened: OpaquePointer?
    let flags =
      SQLITE_OPEN_NOMUTEX
      | (isImmutable ? SQLITE_OPEN_READONLY | SQLITE_OPEN_URI : SQLITE_OPEN_READWRITE)
    let escaped = path.utf8.map { "%" + ($0 < 16 ? "0" : "") + String($0, radix: 16) }
    let name = isImmutable ? "file:\(escaped.joined())?immutable=1" : path
    self.isImmutable = isImmutable
    let code = sqlite3_open_v2(name, &opened, flags, clock?.fileSystemName)
    guard code == SQLITE_OK, let opened else {
      sqlite3_close(opened)
      throw DatabaseError(code: code)
    }
    handle = opened
    sqlite3_extended_result_codes(handle, 1)
    sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, Int32(clamping: Memory.rowBytes))
    installCallbacks()
  }

  deinit { sqlite3_close_v2(handle) }

  private func installCallbacks() {
    let context = Unmanaged.passUnretained(self).toOpaque()
    sqlite3_busy_handler(handle, { Connection.from($0)?.waitForLock($1) == true ? 1 : 0 }, context)
    sqlite3_progress_handler(
      handle, 10_000,
      { _ in Interruption.isDue ? 1 : 0 }, nil)
    // Installed once, because each installation makes SQLite prepare every statement again.
    sqlite3_set_authorizer(
      handle,
      { context, action, subject, detail, database, within in
        guard let authorize = Connection.from(context)?.authorize else { return SQLITE_OK }
        let request = Request(
          action: action, subject: subject.map(String.init(cString:)),
          detail: detail.map(String.init(cString:)), database: database.map(String.init(cString:)),
          context: within.map(String.init(cString:)))
        return authorize(request) ? SQLITE_OK : SQLITE_DENY
      }, context)
  }

  private static func from(_ context: UnsafeMutableRawPointer?) -> Connection? {
    context.map { Unmanaged<Connection>.fromOpaque($0).takeUnretainedValue() }
  }

  /// Short random naps, where SQLite's own growing ones would starve us beside a busy writer.
  func waitForLock(_ attempt: Int32) -> Bool {
    guard waitsForLocks else { return false }
    if attempt == 0 { wait = Stopwatch() }
    guard wait.seconds < timeout, !Interruption.isRequested else {
      return false
    }
    usleep(UInt32.random(in: 200...4000))
    return true
  }

  var isInTransaction: Bool { sqlite3_get_autocommit(handle) == 0 }
  var holdsWriteLock: Bool { sqlite3_txn_state(handle, "main") == SQLITE_TXN_WRITE }
  package var isReadOnly: Bool { sqlite3_db_readonly(handle, "main") == 1 }
  var isUTF16: Bool { encoding != "UTF-8" }
  var columnLimit: Int { Int(sqlite3_limit(handle, SQLITE_LIMIT_COLUMN, -1)) }
  package var changedRowCount: Int { Int(sqlite3_changes(handle)) }
  package var lastInsertedRowid: Int64 { sqlite3_last_insert_rowid(handle) }

  func error(in statement: String? = nil) -> DatabaseError {
    let code = sqlite3_extended_errcode(handle)
    if code & 0xFF == SQLITE_BUSY && Interruption.isRequested {
      return .interrupted
    }
    return DatabaseError(
      code: code, message: String(cString: sqlite3_errmsg(handle)), statement: statement)
  }

  func set(option: Int32, _ isOn: Bool) {
    stet_db_config(handle, option, isOn ? 1 : 0)
  }

  /// Whether closing copies the write-ahead log into the file.
  package func foldLogOnClose(_ folds: Bool) {
    set(option: SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, !folds)
  }

  /// On macOS a plain `fsync` leaves the data in the drive's cache. Elsewhere this does nothing.
  package func syncToTheDisk() throws {
    try execute("PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON")
  }

  /// Runs any number of statements and drops their rows.
  package func execute(_ sql: String) throws {
    guard sqlite3_exec(handle, sql, nil, nil, nil) == SQLITE_OK else { throw error(in: sql) }
  }

  /// A statement that is prepared once. Only for SQL of which there are few variants.
  package func cached(_ sql: String) throws -> Statement {
    if let statement = statements[sql] { return statement }
    let statement = try Statement(sql, on: self)
    statements[sql] = statement
    return statement
  }

  package func run(_ sql: String, _ arguments: [Value] = []) throws {
    try cached(sql).run(arguments)
  }

  package func rows(_ sql: String, _ arguments: [Value] = []) throws -> [[Value]] {
    var rows: [[Value]] = []
    try cached(sql).forEachRow(arguments) { rows.append($0.record.values) }
    return rows
  }

  func integer(_ sql: String, _ arguments: [Value] = []) throws -> Int64? {
    try cached(sql).firstRow(arguments)?[0].integer
  }

  func authorizing<Result>(
    _ authorize: @escaping (Request) -> Bool, _ body: () throws -> Result
  ) rethrows -> Result {
    let outer = self.authorize
    self.authorize = authorize
    defer { self.authorize = outer }
    return try body()
  }

  func rollBack() {
    if isInTransaction { tidyUp("ROLLBACK") }
  }

  /// For putting things back on the way out, where an earlier error is the one to tell.
  func tidyUp(_ sql: String) {
    Interruption.deferring { try? execute(sql) }
  }

  /// Inside a transaction, takes back what `body` wrote if it throws.
  func attempting<Result>(_ body: () throws -> Result) throws -> Result {
    try run("SAVEPOINT attempt")
    do {
      let result = try body()
      try run("RELEASE attempt")
      return result
    } catch {
      if isInTransaction {
        try Interruption.deferring { try execute("ROLLBACK TO attempt; RELEASE attempt") }
      }
      throw error
    }
  }

  /// Runs `body` under the write lock and commits, or rolls back if either fails.
  package func writing<Result>(_ body: () throws -> Result) throws -> Result {
    try Interruption.deferring {
      try run("BEGIN IMMEDIATE")
      defer { rollBack() }
      let result = try body()
      try run("COMMIT")
      return result
    }
  }
}
