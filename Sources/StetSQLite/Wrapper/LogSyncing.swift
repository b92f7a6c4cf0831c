import CStetSQLite
import StetDrafts
import StetEngine

/// For a file of which only some commits must be durable. Changing `synchronous` for each would cost
/// two statements that cannot be kept prepared.
extension Connection {
  /// In any other mode than WAL, SQLite goes on syncing every commit.
  package func leaveSyncingLogToCaller() throws {
    usesWriteAheadLog = try rows("PRAGMA main.journal_mode") == [[Value("wal")]]
    try execute("PRAGMA synchronous = \(usesWriteAheadLog ? "NORMAL" : "EXTRA")")
  }

  /// Makes what was just committed survive a power cut.
  package func syncLog() throws {
    guard usesWriteAheadLog else { return }
    var log: UnsafeMutablePointer<sqlite3_file>?
    sqlite3_file_control(handle, "main", SQLITE_FCNTL_JOURNAL_POINTER, &log)
    let code = log?.pointee.pMethods?.pointee.xSync(log, SQLITE_SYNC_FULL) ?? SQLITE_IOERR
    guard code == SQLITE_OK else { throw DatabaseError(code: code) }
  }
}
