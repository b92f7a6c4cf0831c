import CSQLite
import StetDrafts

/// The read transaction in which commands run, and what it has learned of other writers.
///
/// Taking and dropping SQLite's shared lock costs more than a small command does, so a script's
/// commands may share one transaction for a few milliseconds.
final class ReadLease {
  var isKept: Bool = false
  /// Whether anyone else has written since the drafts read their first row.
  var mayBeStale: Bool = false

  private let view: StackView
  private let file: DatabaseFile?
  private let connection: Connection
  @exclusivity(unchecked) private var users: Int = 0
  @exclusivity(unchecked) private var age: Stopwatch = Stopwatch()
  private var stamp: DatabaseFile.Stamp?
  private var logPosition: LogPosition?
  private var mayBeAnotherFile: Bool = false
  private var hasFilledLog: Bool = false
  /// Set for good once the file's pages no longer belong with what the connection knows of them.
  private var overwriting: Refusal?
  private var dataVersion: Int64?
  private var schemaVersion: Int64?

  private static let longestSeconds: Double = 0.02

  /// Takes over the transaction in which the schema was read.
  init(adopting view: StackView, of file: DatabaseFile?) throws {
    (self.view, self.file, connection) = (view, file, view.catalog.connection)
    dataVersion = try connection.integer("PRAGMA data_version")
    schemaVersion = try connection.integer("PRAGMA schema_version")
    try noteJournalMode()
    takeStamp()
  }

  /// Closing would copy the log into whatever the file now holds.
  deinit { try? requireNotOverwritten() }

  var isDue: Bool { connection.isInTransaction && age.seconds > Self.longestSeconds }

  func reading<Result>(_ body: () throws -> Result) throws -> Result {
    if !connection.isInTransaction { try begin("BEGIN") }
    users += 1
    defer {
      users -= 1
      if !isKept { rest() }
    }
    return try body()
  }

  /// Runs `body` under the write lock, and rolls back whatever it does not commit.
  func writing<Result>(_ body: () throws -> Result) throws -> Result {
    rest()
    try begin("BEGIN IMMEDIATE")
    connection.generation += 1
    users += 1
    defer {
      users -= 1
      connection.rollBack()
    }
    return try body()
  }

  func commit() throws {
    try connection.uninterrupted { try connection.run("COMMIT") }
    connection.set(option: SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)
    hasFilledLog = connection.usesWriteAheadLog
    takeStamp()
  }

  /// Empties the log of stet's own saves, if nobody is in the way. Its pages would damage a file that
  /// is copied over this one while stet waits.
  func idle() {
    rest()
    guard hasFilledLog, !connection.isInTransaction, file?.isStillInPlace == true,
      (try? requireNotOverwritten()) != nil
    else { return }
    let timeout = connection.timeout
    (connection.timeout, hasFilledLog) = (0, false)
    defer { connection.timeout = timeout }
    sqlite3_wal_checkpoint_v2(connection.handle, "main", SQLITE_CHECKPOINT_TRUNCATE, nil, nil)
    takeStamp()
  }

  private func takeStamp() {
    let position = LogPosition(of: connection)
    stamp = file?.stamp
    logPosition = position == LogPosition(of: connection) ? position : nil
  }

  private func noteJournalMode() throws {
    connection.usesWriteAheadLog =
      try connection.rows("PRAGMA main.journal_mode") == [[Value("wal")]]
  }

  /// In rollback mode SQLite can start afresh on a new file. A log, or a lack of locks, rules that out.
  private func requireNotOverwritten() throws {
    if let overwriting { throw overwriting }
    guard let file, file.isStillInPlace else { return }
    if connection.isImmutable && (file.stamp != stamp || file.hasCompanion("-wal")) {
      overwriting = Refusal(
        "the file was opened without locks, since its folder cannot be written, and another "
          + "program has now used it; start stet again")
    } else if let logPosition, file.stamp != stamp, logPosition == LogPosition(of: connection) {
      connection.set(option: SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)
      overwriting = Refusal(
        "something other than SQLite has written to the file while it was open; see the pending changes with diff, and start stet again"
      )
    }
    if let overwriting { throw overwriting }
  }

  func rest() {
    guard users == 0, connection.isInTransaction else { return }
    // Only a save may keep a write. Otherwise COMMIT is the cheaper: it keeps the parsed schema.
    if !connection.holdsWriteLock { connection.uninterrupted { try? connection.run("COMMIT") } }
    connection.rollBack()
  }

  /// For when no draft holds a row any more.
  func forgetDrafts() {
    mayBeStale = false
    guard !view.catalog.outdatedTables.isEmpty else { return }
    (dataVersion, schemaVersion) = (nil, nil)
    rest()
  }

  private func begin(_ sql: String) throws {
    if let file, file.stamp != stamp || connection.isImmutable || overwriting != nil {
      try requireNotOverwritten()
      if file.isStillInPlace {
        // A file that was copied over this one can carry the same change counter.
        sqlite3_db_release_memory(connection.handle)
        takeStamp()
        (dataVersion, mayBeAnotherFile) = (nil, true)
      } else {
        try requireReadable(departed: file)
      }
    }
    try connection.run(sql)
    age = Stopwatch()
    do { try catchUp() } catch {
      connection.rollBack()
      throw error
    }
  }

  /// A file that has lost its name is still read for a draft's sake, so that it can be patched. But
  /// SQLite would take its successor's journal for its own, and roll that back and delete it.
  private func requireReadable(departed file: DatabaseFile) throws {
    guard !view.stack.tables.isEmpty else {
      throw Refusal("the file has been replaced or removed; start stet again")
    }
    guard connection.usesWriteAheadLog || !["-journal", "-wal"].contains(where: file.hasCompanion)
    else {
      throw Refusal(
        "the file has been replaced, and the new one is in use; try again once its writer is done")
    }
  }

  private func catchUp() throws {
    let data = try connection.integer("PRAGMA data_version")
    guard data != dataVersion else { return }
    connection.generation += 1
    let held = view.stack.tables
    mayBeStale = !held.isEmpty
    let schema = try connection.integer("PRAGMA schema_version")
    // Such a file can carry the same schema version too, and SQLite would go on with the old schema.
    let isImpostor =
      try mayBeAnotherFile && schema == schemaVersion
      && !view.catalog.listing.isCurrent(on: connection)
    if isImpostor { try connection.execute("PRAGMA writable_schema = RESET") }
    if mayBeAnotherFile { try noteJournalMode() }
    if schema != schemaVersion || isImpostor {
      view.forgetSchema()
      try view.catalog.reload(keeping: held)
    }
    (dataVersion, schemaVersion, mayBeAnotherFile) = (data, schema, false)
  }
}
