import StetDrafts
import StetEngine
import StetSQLite

/// Rows whose partners may be yet to come. SQLite keeps them, and sorts them by key, in a temporary file
/// that has no name.
final class UnsettledRows {
  private let connection: Connection
  private let insert: Statement
  private let keyNames: String
  private let keyCount: Int

  init(keyCount: Int) throws {
    self.keyCount = keyCount
    keyNames = (0..<keyCount).map { "key\($0)" }.commaSeparated
    connection = try Connection(path: "")
    try connection.execute(
      "PRAGMA journal_mode = OFF; CREATE TABLE unsettled(\(keyNames), is_here, cells); BEGIN")
    let markers = Array(repeating: "?", count: keyCount + 2).commaSeparated
    insert = try connection.cached("INSERT INTO unsettled VALUES (\(markers))")
  }

  /// `key` is what the row's key means.
  func add(_ row: Record, withKey key: [Value], from side: Side) throws {
    defer { insert.reset() }
    try insert.bind(key + [.integer(side == .here ? 1 : 0), .blob(row.bytes)])
    _ = try insert.step()
  }

  /// Hands `body` each side's rows with one key, in the order of the keys.
  func forEachKey(_ body: (_ here: [Record], _ there: [Record]) throws -> Void) throws {
    let sorted = try connection.cached("SELECT * FROM unsettled ORDER BY \(keyNames)")
    defer { sorted.reset() }
    var key: ArraySlice<Value>?
    var here: [Record] = []
    var there: [Record] = []
    while try sorted.step() {
      let values = sorted.values
      if let known = key, known != values.prefix(keyCount) {
        try body(here, there)
        here = []
        there = []
      }
      key = values.prefix(keyCount)
      guard case .blob(let bytes) = values[keyCount + 1], let row = Record(packed: bytes) else {
        continue
      }
      try Memory.hold(row)
      if values[keyCount] == .integer(1) { here.append(row) } else { there.append(row) }
    }
    try body(here, there)
  }
}
