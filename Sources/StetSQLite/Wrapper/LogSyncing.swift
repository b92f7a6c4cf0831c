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

  /// Has a commit copy the log into the file once the log is so long, or with 0 never.
  package func foldLog(afterPages count: Int) {
    sqlite3_wal_autocheckpoint(handle, Int32(count))
  }

  /// As far as that can be done without waiting. What is left stays in the log, so a failure loses nothing.
  package func foldLogNow() {
    sqlite3_wal_checkpoint_v2(handle, "main", SQLITE_CHECKPOINT_PASSIVE, nil, nil)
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
