import CStetSQLite

/// How far SQLite has copied a write-ahead log into its database. That is the only way in which it
/// writes to a file in WAL mode, so if the file changes while this stands still, something else did it.
struct LogPosition: Equatable {
  private let salt: UInt64
  private let copiedFrames: UInt32

  /// Reads the header of the WAL index, whose layout SQLite documents. Nil in other journal modes, and
  /// while a checkpoint is under way.
  init?(of connection: Connection) {
    var file: UnsafeMutablePointer<sqlite3_file>?
    var region: UnsafeMutableRawPointer?
    guard connection.usesWriteAheadLog, !connection.isImmutable,
      sqlite3_file_control(connection.handle, "main", SQLITE_FCNTL_FILE_POINTER, &file)
        == SQLITE_OK,
      let methods = file?.pointee.pMethods?.pointee, methods.iVersion >= 2,
      methods.xShmMap(file, 0, 32_768, 0, &region) == SQLITE_OK, let region
    else { return nil }
    salt = region.load(fromByteOffset: 32, as: UInt64.self)
    copiedFrames = region.load(fromByteOffset: 96, as: UInt32.self)
    guard copiedFrames == region.load(fromByteOffset: 128, as: UInt32.self) else { return nil }
  }
}
