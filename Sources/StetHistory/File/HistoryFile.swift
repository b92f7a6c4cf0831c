import StetDrafts
import StetEngine
import StetSQLite

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// The SQLite file that holds saves, proposals and unfinished drafts, usually `FILE-stet`. It is opened when needed.
package final class HistoryFile {
  static let suffix: String = "-stet"
  /// "stet" in ASCII.
  private static let applicationID: Int64 = 0x7374_6574

  /// Nil for one in memory.
  package let path: String?
  /// The file whose owner and permissions it gets. Without one it is the user's alone.
  private let database: DatabaseFile?
  private let timeout: Double
  private var opened: (connection: Connection, file: DatabaseFile?)?
  private var format: Int64 = Format.latest
  private var hasLongLog: Bool = false
  private var knownIdentity: String?

  package init(beside database: DatabaseFile?, at path: String? = nil, timeout: Double) {
    (self.database, self.path) = (database, path ?? database.map { $0.path + Self.suffix })
    // Its own transactions are short, so even `--timeout 0` can afford to wait for one.
    self.timeout = max(timeout, 5)
  }

  package var name: String { path?.split(separator: "/").last.map(String.init) ?? "the history" }

  package func ownsFile(at other: String) -> Bool {
    path.map { DatabaseFile.path(other, belongsTo: $0) } ?? false
  }

  /// Another one beside it, for the drafts of those who keep their saves in a shared history.
  package var forDraftsOnly: HistoryFile {
    HistoryFile(beside: database, at: path.map { $0 + "-drafts" }, timeout: timeout)
  }

  package var mayHoldUnobservedSaves: Bool { database == nil }

  package var identity: String? {
    if knownIdentity == nil { knownIdentity = path.flatMap(FileIdentity.of) }
    return knownIdentity
  }

  /// A select list of columns that came with some format, and are NULL in a file that is still older.
  func columns(_ names: [String], since first: Int64) throws -> String {
    let isThere = try hasFormat(atLeast: first)
    return names.map { isThere ? $0 : "NULL" }.joined(separator: ", ")
  }

  func hasFormat(atLeast wanted: Int64) throws -> Bool {
    // Another process may have upgraded it.
    if let connection = try existing(), format < wanted { _ = try hasTables(connection) }
    return format >= wanted
  }

  /// A history that does not exist yet has no rows.
  func forEachRow(_ sql: String, _ arguments: [Value] = [], _ body: ([Value]) throws -> Void) throws
  {
    guard let connection = try existing() else { return }
    let statement = try noticingDamage { try connection.cached(sql) }
    try statement.bind(arguments)
    defer { statement.reset() }
    while try noticingDamage(statement.step) {
      try body(statement.values)
    }
  }

  func rows(_ sql: String, _ arguments: [Value] = []) throws -> [[Value]] {
    var rows: [[Value]] = []
    try forEachRow(sql, arguments) { rows.append($0) }
    return rows
  }

  private func noticingDamage<Result>(_ body: () throws -> Result) throws -> Result {
    do {
      return try body()
    } catch let error as DatabaseError
      where error.isAboutSQL || error.kind == .damage
    {
      throw Refusal(.damagedHistoryFile(name: name))
    }
  }

  /// Nil if there is no history yet.
  private func existing() throws -> Connection? {
    // Its permissions may have been mended since, and others may have written.
    if opened?.connection.isReadOnly == true { opened = nil }
    if opened?.file?.isStillInPlace == false { opened = nil }
    if let opened { return opened.connection }
    guard let path, DatabaseFile.status(of: path) != nil else { return nil }
    return try connect(mayCreateTables: false)
  }

  /// Runs `body` in a transaction, making the file if need be. A durable one survives a power cut.
  func writing<Result>(isDurable: Bool, _ body: (Connection) throws -> Result) throws -> Result {
    guard let connection = try existing() ?? connect(mayCreateTables: true) else {
      throw Refusal(.damagedHistoryFile(name: name))
    }
    // All that holds values is written durably.
    if isDurable { try narrowPermissions() }
    let result = try connection.writing {
      // Another process may have been first.
      if format < Format.latest, try hasTables(connection), format < Format.latest {
        try connection.execute(Format.upgrade(from: format))
      }
      return try body(connection)
    }
    format = Format.latest
    if isDurable { try connection.syncLog() }
    return result
  }

  /// A short log is soon reused, and syncing a file that has not grown is quicker.
  private static let longestLog: Int = 200

  /// For a large save, which should not wait under the database's lock while its record is copied from the log to
  /// the file. It is durable in the log.
  func postponeFoldingLog(of connection: Connection) {
    connection.foldLog(afterPages: 0)
    hasLongLog = true
  }

  package func tidyUp(during commit: () throws -> Void) throws {
    guard hasLongLog, let connection = try existing() else { return try commit() }
    hasLongLog = false
    connection.foldLog(afterPages: Self.longestLog)
    let hasRun = try Conveyor<Never>.run { _ in
      connection.foldLogNow()
    } receiving: { _ in
      try commit()
    }
    if !hasRun { try commit() }
  }

  /// Leaves no byte of what was deleted: in a free page, in a page's slack, or in the log.
  package func scrub() throws {
    guard let connection = try existing() else { return }
    do {
      try connection.execute("VACUUM")
      guard try connection.rows("PRAGMA wal_checkpoint(TRUNCATE)").first?.first == .integer(1)
      else { return }
    } catch let error as DatabaseError where !error.isLocked {
      throw Refusal(.notScrubbed(history: name, cause: error))
    } catch is DatabaseError {
      // Told below.
    }
    throw Refusal(.notScrubbed(history: name, cause: nil))
  }

  private func connect(mayCreateTables: Bool) throws -> Connection? {
    if mayCreateTables, let path, let descriptor = try create(path) { close(descriptor) }
    let file = try path.map(DatabaseFile.init)
    let connection = try file?.connect(leavingNoCompanions: true) ?? Connection(path: ":memory:")
    try connection.syncToTheDisk()
    connection.timeout = timeout
    if try !hasTables(connection) {
      guard mayCreateTables else { return nil }
      try switchToWriteAheadLog(connection)
      try connection.writing {
        guard try !hasTables(connection) else { return }
        try connection.execute(
          Format.upgrade(from: 0) + "PRAGMA application_id = \(Self.applicationID)")
      }
    }
    connection.foldLogOnClose(true)
    try connection.execute("PRAGMA secure_delete = ON")
    connection.foldLog(afterPages: Self.longestLog)
    try connection.leaveSyncingLogToCaller()
    opened = (connection, file)
    knownIdentity = nil
    return connection
  }

  /// A new file with the database's owner and permissions, or nil if it exists.
  func create(_ path: String) throws -> Int32? {
    if let folder = StateFolder.path, path.hasPrefix(folder + "/") { StateFolder.make(at: folder) }
    let descriptor = open(path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0o600)
    guard descriptor >= 0 else {
      if errno == EEXIST { return nil }
      throw Refusal(.system(error: systemError))
    }
    if let status = database.flatMap({ DatabaseFile.status(of: $0.path) }) {
      if fchown(descriptor, status.st_uid, status.st_gid) != 0 {
        _ = fchown(descriptor, geteuid(), status.st_gid)
      }
      fchmod(descriptor, status.st_mode & 0o666)
    }
    return descriptor
  }

  /// The database may have been closed to some people since the history was made.
  private func narrowPermissions() throws {
    guard let path, let model = database.flatMap({ DatabaseFile.status(of: $0.path) }) else {
      return
    }
    for file in [path, path + "-wal", path + "-shm"] {
      guard let status = DatabaseFile.status(of: file) else { continue }
      var barred = (S_IRWXG | S_IRWXO) & ~model.st_mode
      // To the database, the members of another group are just anyone.
      if status.st_gid != model.st_gid, chown(file, .max, model.st_gid) != 0 {
        barred |= (S_IRWXO & ~model.st_mode) << 3
      }
      guard status.st_mode & barred == 0 || chmod(file, status.st_mode & 0o777 & ~barred) == 0
      else {
        throw Refusal(.widerHistory(name: name, error: systemError))
      }
    }
  }

  /// SQLite does not wait for a lock here by itself.
  private func switchToWriteAheadLog(_ connection: Connection) throws {
    var attempt: Int32 = 0
    while true {
      do {
        return try connection.execute("PRAGMA journal_mode = WAL")
      } catch let error as DatabaseError where error.isLocked && attempt < 500 {
        attempt += 1
        usleep(10_000)
      }
    }
  }

  private func hasTables(_ connection: Connection) throws -> Bool {
    let sql =
      "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id"
    let found = try noticingDamage { try connection.rows(sql).first?.map { $0.integer ?? 0 } ?? [] }
    if found == [0, 0, 0] { return false }
    guard found.count == 3, found[1] == Self.applicationID else {
      throw Refusal(.foreignHistory(name: name))
    }
    guard found[0] <= Format.latest else {
      throw Refusal(.newerHistory(name: name, format: found[0]))
    }
    format = max(found[0], 1)
    return true
  }
}
