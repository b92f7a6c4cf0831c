import CSQLite

/// An error that SQLite reported.
public struct DatabaseError: Error, CustomStringConvertible {
  /// SQLite's extended result code.
  public let code: Int32
  public let message: String
  /// The SQL that failed, if any did.
  public let statement: String?

  init(code: Int32, message: String, statement: String? = nil) {
    self.code = code
    self.message = message
    self.statement = statement
  }

  /// The code with which a callback fails, so that its message comes through as it was worded.
  static let callbackCode: Int32 = SQLITE_AUTH

  /// Whether another connection's lock outlasted the timeout.
  public var isLocked: Bool { primaryCode == SQLITE_BUSY }
  package var isInterrupted: Bool { primaryCode == SQLITE_INTERRUPT }
  var isConstraint: Bool { primaryCode == SQLITE_CONSTRAINT }
  /// Swift cannot import `SQLITE_CONSTRAINT_TRIGGER`, which is an expression.
  var isRaisedByTrigger: Bool { code == SQLITE_CONSTRAINT | (7 << 8) }
  /// With foreign keys on, SQLite writes to no table that has a key without a proper parent.
  var isAboutForeignKeySchema: Bool {
    isAboutSQL && (message.hasPrefix("foreign key mismatch") || missing("table") != nil)
  }
  /// Whether the fault lies in the SQL or its values, and not in the file or the machine.
  var isAboutSQL: Bool { primaryCode == SQLITE_ERROR }
  var primaryCode: Int32 { code & 0xFF }

  /// The name in "no such KIND: name".
  func missing(_ kind: String) -> String? {
    let prefix = "no such \(kind): "
    return message.hasPrefix(prefix) ? String(message.dropFirst(prefix.count)) : nil
  }

  public var description: String {
    switch primaryCode {
    case SQLITE_BUSY:
      "the database is locked by another process; try again, or wait longer with --timeout"
    case SQLITE_INTERRUPT: "interrupted"
    case SQLITE_FULL: "the disk is full; free some space and try again"
    case SQLITE_IOERR: "\(message); check the disk and its free space, then try again"
    case SQLITE_READONLY, SQLITE_CANTOPEN, SQLITE_PERM:
      "\(message); check that you may write to the file and to its folder"
    case SQLITE_TOOBIG: "\(message); work with a smaller value"
    case SQLITE_NOTADB: "not a SQLite database, or an encrypted one; check the path"
    case SQLITE_CORRUPT where message.hasPrefix("malformed database schema"),
      SQLITE_ERROR where message == "unsupported file format":
      "SQLite \(String(cString: sqlite3_libversion())) cannot read the schema (\(message)); "
        + "if a newer SQLite wrote the file, run stet with that one, and otherwise the file is damaged"
    case SQLITE_CORRUPT: "\(message); try the sqlite3 shell's .recover on a copy"
    default: message
    }
  }
}
