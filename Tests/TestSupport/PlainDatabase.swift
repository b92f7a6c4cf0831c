import CStetSQLite

/// A connection that owes nothing to stet, to build files and to see what they really hold.
package final class PlainDatabase {
  package struct Failure: Error, CustomStringConvertible {
    package let description: String
  }

  private var handle: OpaquePointer?

  /// Opens the file, making it if need be, and runs `sql`.
  @discardableResult
  package init(_ path: String, _ sql: String = "") throws {
    guard sqlite3_open(path, &handle) == SQLITE_OK else { throw failure(in: path) }
    sqlite3_busy_timeout(handle, 10_000)
    try execute(sql)
  }

  deinit {
    sqlite3_close(handle)
  }

  package func execute(_ sql: String) throws {
    guard sqlite3_exec(handle, sql, nil, nil, nil) == SQLITE_OK else { throw failure(in: sql) }
  }

  /// Each row as the bytes of its cells: a number as SQLite prints it, NULL as nil.
  package func cells(_ sql: String) throws -> [[[UInt8]?]] {
    var statement: OpaquePointer?
    defer { sqlite3_finalize(statement) }
    guard sqlite3_prepare_v2(handle, sql, -1, &statement, nil) == SQLITE_OK else {
      throw failure(in: sql)
    }
    var rows: [[[UInt8]?]] = []
    while sqlite3_step(statement) == SQLITE_ROW {
      let row = (0..<sqlite3_column_count(statement)).map { column -> [UInt8]? in
        guard sqlite3_column_type(statement, column) != SQLITE_NULL else { return nil }
        // Asking for text gives UTF-8 even in a UTF-16 database.
        let start =
          sqlite3_column_type(statement, column) == SQLITE_BLOB
          ? sqlite3_column_blob(statement, column)
          : UnsafeRawPointer(sqlite3_column_text(statement, column))
        let count = Int(sqlite3_column_bytes(statement, column))
        return Array(UnsafeRawBufferPointer(start: start, count: count))
      }
      rows.append(row)
    }
    guard sqlite3_reset(statement) == SQLITE_OK else { throw failure(in: sql) }
    return rows
  }

  /// Each row as one line, such as `1|Ada|NULL`.
  package func rows(_ sql: String) throws -> [String] {
    try cells(sql).map { row in
      row.map { $0.map { String(decoding: $0, as: UTF8.self) } ?? "NULL" }.joined(separator: "|")
    }
  }

  private func failure(in context: String) -> Failure {
    Failure(description: "\(String(cString: sqlite3_errmsg(handle))): \(context.prefix(300))")
  }
}
