import CStetSQLite
import StetDrafts

extension Cell {
  /// Borrows from a `sqlite3_value`.
  init(_ value: OpaquePointer?) {
    switch sqlite3_value_type(value) {
    case SQLITE_INTEGER: self = .integer(sqlite3_value_int64(value))
    case SQLITE_FLOAT: self = .real(sqlite3_value_double(value))
    case SQLITE_TEXT:
      let start = sqlite3_value_text(value)
      self = .text(UnsafeBufferPointer(start: start, count: Int(sqlite3_value_bytes(value))))
    case SQLITE_BLOB:
      let start = sqlite3_value_blob(value)?.assumingMemoryBound(to: UInt8.self)
      self = .blob(UnsafeBufferPointer(start: start, count: Int(sqlite3_value_bytes(value))))
    default: self = .null
    }
  }

  /// Makes this the result of a function call or of a virtual table's column.
  func give(to context: OpaquePointer?) {
    switch self {
    case .null: sqlite3_result_null(context)
    case .integer(let number): sqlite3_result_int64(context, number)
    case .real(let number): sqlite3_result_double(context, number)
    case .text(let bytes):
      sqlite3_result_text64(
        context, bytes.characters, UInt64(bytes.count), stet_transient(), UInt8(SQLITE_UTF8))
    case .blob(let bytes):
      sqlite3_result_blob64(context, bytes.characters, UInt64(bytes.count), stet_transient())
    case .unsavedKey(let number):
      sqlite3_result_error(context, Refusal(.keyNotAssigned(number: number)).description, -1)
    }
  }
}

extension UnsafeBufferPointer<UInt8> {
  /// Never a null pointer, which SQLite would take for NULL in place of an empty value.
  var characters: UnsafePointer<CChar> {
    let start = baseAddress ?? StaticString("").utf8Start
    return UnsafeRawPointer(start).assumingMemoryBound(to: CChar.self)
  }
}
