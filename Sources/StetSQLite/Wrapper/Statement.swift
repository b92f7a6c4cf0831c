import CStetSQLite
import StetDrafts
import StetEngine
import StetSQL

/// The owner of one prepared statement. It must not be used after its connection has gone.
package final class Statement {
  let handle: OpaquePointer
  private let builder: RecordBuilder = RecordBuilder()
  private unowned let connection: Connection
  private let mayUseStandInCollation: Bool

  init(_ sql: String, on connection: Connection) throws {
    var prepared: OpaquePointer?
    guard sqlite3_prepare_v2(connection.handle, sql, -1, &prepared, nil) == SQLITE_OK else {
      throw connection.error(in: sql)
    }
    guard let prepared else { throw Refusal(.emptySQL) }
    handle = prepared
    self.connection = connection
    mayUseStandInCollation = !connection.tripwires.isEmpty
  }

  deinit { sqlite3_finalize(handle) }

  var isReadOnly: Bool { sqlite3_stmt_readonly(handle) != 0 }
  var columnCount: Int { Int(sqlite3_column_count(handle)) }

  /// The steps that SQLite has taken since this was last asked, as a measure of work.
  func takeStepCount() -> Int {
    Int(sqlite3_stmt_status(handle, SQLITE_STMTSTATUS_VM_STEP, 1))
  }

  func name(ofColumn column: Int) -> String {
    sqlite3_column_name(handle, Int32(column)).map { String(cString: $0) } ?? ""
  }

  /// The table and column that a result column is a plain copy of.
  func origin(ofColumn column: Int) -> (table: String, column: String)? {
    guard let table = sqlite3_column_table_name(handle, Int32(column)),
      let name = sqlite3_column_origin_name(handle, Int32(column))
    else { return nil }
    return (String(cString: table), String(cString: name))
  }

  /// Parameters count from 0. A failure to bind would leave NULL, so it is an error.
  func bind(_ cell: Cell, at parameter: Int) throws {
    let index = Int32(parameter + 1)
    let code =
      switch cell {
      case .null: sqlite3_bind_null(handle, index)
      case .integer(let number): sqlite3_bind_int64(handle, index, number)
      case .real(let number): sqlite3_bind_double(handle, index, number)
      case .text(let bytes):
        sqlite3_bind_text64(
          handle, index, bytes.characters, UInt64(bytes.count), stet_transient(), UInt8(SQLITE_UTF8)
        )
      case .blob(let bytes):
        sqlite3_bind_blob64(handle, index, bytes.characters, UInt64(bytes.count), stet_transient())
      case .unsavedKey(let number): throw Refusal(.keyNotAssigned(number: number))
      }
    guard code == SQLITE_OK else { throw failure }
  }

  package func bind(_ arguments: [Value]) throws {
    for (parameter, value) in arguments.enumerated() {
      try value.withCell { try bind($0, at: parameter) }
    }
  }

  /// Binds each `:name`. SQLite would leave one that it spells otherwise NULL, so that is an error.
  func binding(_ parameters: [String: Parameter]) throws -> Statement {
    for index in 0..<sqlite3_bind_parameter_count(handle) {
      guard let name = sqlite3_bind_parameter_name(handle, index + 1).map(String.init(cString:))
      else { continue }
      guard let value = parameters[name.dropFirst().lowercased()]?.value else {
        throw Refusal(.parameter(text: name))
      }
      try value.withCell { try bind($0, at: Int(index)) }
    }
    return self
  }

  /// Moves to the next row. At the end, or on an error, the statement is ready to run again.
  package func step() throws -> Bool {
    let code = mayUseStandInCollation ? try stepWithoutStandInCollations() : sqlite3_step(handle)
    if code == SQLITE_ROW { return true }
    defer { reset() }
    guard code == SQLITE_DONE else { throw failure }
    return false
  }

  /// What a stand-in collation has compared is nonsense, so the step fails. A save has a check of
  /// its own, which covers all its statements.
  private func stepWithoutStandInCollations() throws -> Int32 {
    let counts = connection.tripwires.mapValues(\.comparisonCount)
    let code = sqlite3_step(handle)
    guard sqlite3_txn_state(connection.handle, "main") != SQLITE_TXN_WRITE else { return code }
    for (name, count) in counts where connection.tripwires[name]?.comparisonCount != count {
      reset()
      throw DatabaseError(code: SQLITE_ERROR, message: "no such collation sequence: \(name)")
    }
    return code
  }

  package func reset() {
    sqlite3_reset(handle)
  }

  private var failure: DatabaseError {
    connection.error(in: sqlite3_sql(handle).map { String(cString: $0) })
  }

  /// Valid until the next step.
  func cell(_ column: Int) -> Cell {
    Cell(sqlite3_column_value(handle, Int32(truncatingIfNeeded: column)))
  }

  func integer(_ column: Int) -> Int64 {
    sqlite3_column_int64(handle, Int32(truncatingIfNeeded: column))
  }

  func withCells(_ body: (Cells) throws -> Void) rethrows {
    let count = columnCount
    try withUnsafeTemporaryAllocation(of: Cell.self, capacity: count) { cells in
      for column in 0..<count { cells.initializeElement(at: column, to: cell(column)) }
      try body(Cells(rebasing: cells[..<count]))
    }
  }

  package var values: [Value] { (0..<columnCount).map { Value(cell($0)) } }

  var record: Record {
    for column in 0..<columnCount { builder.append(cell(column)) }
    return builder.finish()
  }

  func run(_ arguments: [Value] = []) throws {
    try bind(arguments)
    while try step() {}
  }

  func forEachRow(_ arguments: [Value] = [], _ body: (Statement) throws -> Void) throws {
    try bind(arguments)
    defer { reset() }
    while try step() { try body(self) }
  }

  func firstRow(_ arguments: [Value] = []) throws -> Record? {
    try bind(arguments)
    defer { reset() }
    return try step() ? record : nil
  }
}
