import StetDrafts
import StetEngine
import StetValues

/// What the server answered to one statement, or one row of that. It owns a `PGresult`.
final class Reply {
  /// The values of libpq's `ExecStatusType` that matter.
  enum Status: Int32 {
    case copyOut = 3
    case copyIn = 4
    case failed = 7
    case oneRow = 9
    case sync = 10
    case skipped = 11
  }

  let status: Status?
  private let handle: Library.Handle
  private let library: Library

  init(_ handle: Library.Handle, of library: Library) {
    (self.handle, self.library) = (handle, library)
    status = Status(rawValue: library.resultStatus(handle))
  }

  deinit { library.clear(handle) }

  var rows: Range<Int> { 0..<Int(library.rowCount(handle)) }
  var columns: Range<Int> { 0..<Int(library.columnCount(handle)) }
  var tag: String { String(cString: library.tag(handle)) }
  var changedRowCount: Int { Int(String(cString: library.changedRows(handle))) ?? 0 }
  var types: [UInt32] { columns.map { library.columnType(handle, Int32($0)) } }
  var names: [String] {
    columns.map { library.columnName(handle, Int32($0)).map(String.init) ?? "" }
  }

  /// Nil for NULL.
  @inline(__always) func bytes(_ row: Int, _ column: Int) -> UnsafeBufferPointer<UInt8>? {
    let (row, column) = (Int32(truncatingIfNeeded: row), Int32(truncatingIfNeeded: column))
    let length = library.length(handle, row, column)
    if length == 0 && library.isNull(handle, row, column) == 1 { return nil }
    return UnsafeBufferPointer(start: library.value(handle, row, column), count: Int(length))
  }

  /// For the catalog's few rows.
  var lines: [Line] {
    rows.map { row in
      Line(texts: columns.map { bytes(row, $0).map { String(decoding: $0, as: UTF8.self) } })
    }
  }

  struct Line {
    let texts: [String?]

    subscript(column: Int) -> String { texts[column] ?? "" }
    func isTrue(_ column: Int) -> Bool { texts[column] == "t" }
    func number(_ column: Int) -> Int { Int(self[column]) ?? 0 }
  }

  /// Nil for an error of libpq's own, which has no code.
  func error(in statement: String?) -> DatabaseError? {
    func field(_ code: Unicode.Scalar) -> String? {
      library.errorField(handle, Int32(code.value)).map { String(cString: $0).flattened }
    }
    guard let state = field("C") else { return nil }
    // A key in the detail names the row. For NOT NULL and CHECK it would be all of the row's values.
    let detail =
      ["23503", "23505", "23P01", "23001"].contains(state)
      ? field("D") : state == "42703" ? field("H") : nil
    let addition = detail.map { " (\($0.hasSuffix(".") ? $0.dropLast() : $0[...]))" } ?? ""
    return DatabaseError(
      sqlState: state, message: (field("M") ?? state) + addition, statement: statement)
  }
}
