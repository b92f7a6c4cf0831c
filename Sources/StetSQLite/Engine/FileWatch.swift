import CStetSQLite
import StetDrafts
import StetEngine

/// Begins and commits a connection's transactions, and learns at each what has become of the file.
final class FileWatch {
  /// Rises with each commit that it learns of, its own too.
  private(set) var version: Int = 0
  /// The same without its own.
  private(set) var othersCommitCount: Int = 0
  private let file: DatabaseFile?
  private let tables: OpenTables
  private let connection: Connection
  private let numbering: SQLiteSchema.Numbering = SQLiteSchema.Numbering()
  private var schema: SQLiteSchema?
  private var stamp: DatabaseFile.Stamp?
  private var logPosition: LogPosition?
  private var mayBeAnotherFile: Bool = true
  private var hasFilledLog: Bool = false
  /// Set for good once the file's pages no longer belong with what the connection knows of them.
  private var overwriting: Refusal?
  private var dataVersion: Int64?
  private var schemaVersion: Int64?

  init(_ file: DatabaseFile?, with tables: OpenTables) {
    (self.file, self.tables, connection, stamp) = (file, tables, tables.connection, file?.stamp)
  }

  /// Closing would copy the log into whatever the file now holds.
  deinit { noteOverwriting() }

  func commit() throws {
    try Interruption.deferring { try connection.run("COMMIT") }
    connection.foldLogOnClose(true)
    (hasFilledLog, version) = (connection.usesWriteAheadLog, version + 1)
    takeStamp()
  }

  /// Empties the log of stet's own saves, if nobody is in the way. Its pages would damage a file that
  /// is copied over this one while stet waits.
  func idle() {
    guard hasFilledLog, file?.isStillInPlace == true else { return }
    noteOverwriting()
    guard overwriting == nil else { return }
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
  private func noteOverwriting() {
    guard overwriting == nil, let file, file.isStillInPlace else { return }
    if connection.isImmutable && (file.stamp != stamp || file.hasCompanion("-wal")) {
      overwriting = Refusal(.usedWithoutLocks)
    } else if let logPosition, file.stamp != stamp, logPosition == LogPosition(of: connection) {
      connection.foldLogOnClose(false)
      overwriting = Refusal(.overwritten)
    }
  }

  func begin(_ purpose: Purpose) throws -> SQLiteSchema {
    if let file, file.stamp != stamp || connection.isImmutable || overwriting != nil {
      noteOverwriting()
      if let overwriting { throw overwriting }
      if file.isStillInPlace {
        // A file that was copied over this one can carry the same change counter.
        sqlite3_db_release_memory(connection.handle)
        takeStamp()
        (dataVersion, mayBeAnotherFile) = (nil, true)
      } else {
        try requireReadable(departed: file, for: purpose)
      }
    }
    try connection.run(purpose == .writing ? "BEGIN IMMEDIATE" : "BEGIN")
    if purpose == .writing { connection.generation += 1 }
    do { return try catchUp() } catch {
      connection.rollBack()
      throw error
    }
  }

  /// A file that has lost its name is still read for a draft's sake, so that it can be patched. But
  /// SQLite would take its successor's journal for its own, and roll that back and delete it.
  private func requireReadable(departed file: DatabaseFile, for purpose: Purpose) throws {
    guard purpose == .readingForDraft else {
      throw Refusal(.replaced)
    }
    guard connection.usesWriteAheadLog || !["-journal", "-wal"].contains(where: file.hasCompanion)
    else {
      throw Refusal(.replacedAndInUse)
    }
  }

  private func catchUp() throws -> SQLiteSchema {
    let data = try connection.integer("PRAGMA data_version")
    if let schema, data == dataVersion { return schema }
    (connection.generation, version) = (connection.generation + 1, version + 1)
    othersCommitCount += 1
    let number = try connection.integer("PRAGMA schema_version")
    var current = number == schemaVersion ? schema : nil
    if mayBeAnotherFile {
      // Such a file can carry the same schema version too, and SQLite would go on with the old schema.
      if try current?.listing.isCurrent(on: connection) == false {
        try connection.execute("PRAGMA writable_schema = RESET")
        current = nil
      }
      try noteJournalMode()
    }
    if schema == nil { takeStamp() }
    let result = try current ?? readSchema()
    (schema, dataVersion, schemaVersion, mayBeAnotherFile) = (result, data, number, false)
    return result
  }

  private func readSchema() throws -> SQLiteSchema {
    let schema = try SQLiteSchema(of: tables, numbering: numbering)
    connection.encoding = try connection.rows("PRAGMA encoding").first?.first?.string ?? "UTF-8"
    return schema
  }
}
