import CStetSQLite
import StetDrafts
import StetEngine
import StetValues

/// SQLite has one code for every fault in a statement. This is the only place that reads its messages.
extension DatabaseError {
  init(code: Int32, message: String, statement: String? = nil) {
    var (kind, explanation): (Kind, SQLiteProblem?) = (.other, nil)
    let version = { String(cString: sqlite3_libversion()) }
    switch code & 0xFF {
    case SQLITE_BUSY: kind = .locked
    case SQLITE_INTERRUPT: kind = .interrupted
    case SQLITE_CONSTRAINT: kind = .constraint
    case SQLITE_FULL: explanation = .diskFull
    case SQLITE_IOERR: explanation = .inputOutput(message: message)
    case SQLITE_READONLY, SQLITE_CANTOPEN, SQLITE_PERM:
      explanation = .notPermitted(message: message)
    case SQLITE_TOOBIG: (kind, explanation) = (.damage, .tooBig(message: message))
    case SQLITE_NOTADB: (kind, explanation) = (.damage, .notDatabase)
    case SQLITE_CORRUPT where message.hasPrefix("malformed database schema"),
      SQLITE_ERROR where message == "unsupported file format":
      (kind, explanation) = (.damage, .unreadableSchema(version: version(), message: message))
    case SQLITE_CORRUPT: (kind, explanation) = (.damage, .corrupt(message: message))
    case SQLITE_ERROR:
      let function = message.after("no such function: ") ?? message.after("unknown function: ")
      let name =
        function.map { "function \($0)" }
        ?? message.after("no such collation sequence: ").map { "collation \($0)" }
      kind = name.map { .missingCode(Refusal(.missingCode(name: $0))) } ?? .statement
    default: break
    }
    self.init(kind, code: code, message: message, statement: statement, explanation: explanation)
    isTooDeep = message.holds("levels of trigger recursion")
  }

  init(code: Int32) {
    self.init(code: code, message: String(cString: sqlite3_errstr(code)))
  }

  /// The code with which a callback fails, so that its message comes through as it was worded.
  static let callbackCode: Int32 = SQLITE_AUTH

  var isTooBig: Bool { code & 0xFF == SQLITE_TOOBIG }
  /// Swift cannot import `SQLITE_CONSTRAINT_TRIGGER`, which is an expression.
  var isRaisedByTrigger: Bool { code == SQLITE_CONSTRAINT | (7 << 8) }
  var missingColumn: String? { message.after("no such column: ") }
  var missingTable: String? { message.after("no such table: ") }
  var isAboutReturning: Bool { isAboutSQL && message.holds("RETURNING is not") }
  var isAboutIncompleteInput: Bool { isAboutSQL && message == "incomplete input" }
  var isAboutUpsert: Bool { isAboutSQL && message.holds("UPSERT") }
  var isAboutUnsafeUse: Bool { isAboutSQL && message.hasPrefix("unsafe use") }

  /// With foreign keys on, SQLite writes to no table that has a key without a proper parent.
  var isAboutForeignKeySchema: Bool {
    isAboutSQL && (message.hasPrefix("foreign key mismatch") || missingTable != nil)
  }
}

extension String {
  fileprivate func after(_ prefix: String) -> String? {
    hasPrefix(prefix) ? String(dropFirst(prefix.count)) : nil
  }
}
