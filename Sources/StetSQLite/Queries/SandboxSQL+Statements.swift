import StetDrafts
import StetEngine
import StetValues

/// Whole statements, of which SQLite's authorizer says what they do.
extension SandboxSQL {
  func target(of statement: String) throws -> String? {
    let (target, isReadOnly) = try inspect(userSQL(statement, over: nil))
    guard target != nil || isReadOnly else { throw Refusal(.notStageable) }
    return target
  }

  private func inspect(_ sql: UserSQL) throws -> (target: String?, isReadOnly: Bool) {
    var target: String?
    let watcher = SQLGuard()
    // Stopping at the target keeps SQLite from compiling triggers, which only the save needs.
    watcher.allowsWrite = { request in
      guard let name = request.subject, !listing.isInternal(name) else { return true }
      target = name
      return false
    }
    func prepare() throws -> (target: String?, isReadOnly: Bool) {
      do {
        return try watcher.watch(connection) {
          (nil, try Statement(sql.text, on: connection).isReadOnly)
        }
      } catch is DatabaseError where target != nil {
        return (target, false)
      }
    }
    do {
      // The stored schema gives the truer verdict, but has no entities and may lack a collation.
      do { return try connection.supplyingRegexp(to: [sql], prepare) } catch is DatabaseError {
        return try shadowing([sql], prepare)
      }
    } catch let error as DatabaseError {
      // The table only serves to word the error, so one that cannot be read is passed over.
      let table = sql.names.lazy.compactMap { try? catalog.table(named: $0) }.first
      throw UserSQL.explain(error, in: [sql], table: table)
    }
  }

  func query(_ typed: String, start: ([Field]) throws -> Void, _ body: (Cells) throws -> Void)
    throws
  {
    connection.standIns.usedNumber = nil
    let sql = try userSQL(typed, over: nil)
    try running([sql], over: nil) {
      // A column without a name is headed by its SQL, which must be the one that was typed.
      var statement = try Statement(sql.text, on: connection)
      let fields = try (0..<statement.columnCount).map { position in
        let source = try statement.origin(ofColumn: position).flatMap {
          try catalog.table(named: $0.table)?.field(named: $0.column)
        }
        return try field(for: position, of: statement, from: source)
      }
      // SQLite tells the origin of just one part of a compound query.
      let isCompound = sql.words.contains { $0.lowercased() == "union" }
      let areStored = fields.indices.map { !isCompound && statement.origin(ofColumn: $0) != nil }
      if case let text = try text(of: sql), text != sql.text {
        statement = try Statement(text, on: connection)
      }
      try start(fields)
      try statement.binding(view.parameters).forEachRow { row in
        try deliver(row, areStored: areStored, to: body)
      }
    }
  }

  @inline(__always)
  func deliver(_ row: Statement, areStored: [Bool], to body: (Cells) throws -> Void) throws {
    guard connection.standIns.usedNumber != nil else { return try row.withCells(body) }
    let values = try zip(row.record.values, areStored).map(connection.standIns.spelled)
    try Record(values).withCells { try $0.withUnsafeBufferPointer(body) }
  }

  /// `source` is the field that the column is taken from, if it is one.
  func field(for position: Int, of statement: Statement, from source: Field?) throws -> Field {
    let name = try connection.standIns.spelled(Value(statement.name(ofColumn: position)))
    return Field(
      name: name.string ?? "", column: position, typeName: source?.typeName ?? "",
      form: source?.form ?? .untyped, affinity: source?.affinity ?? .blob)
  }

  /// Runs an INSERT, UPDATE or DELETE against the table's overlay.
  func edits(by typed: String, in table: Table, _ body: @escaping (RowEdit) throws -> Void) throws {
    let staged = StagedStatement(on: overlays.overlay(of: table), listing: listing)
    func add(_ result: ComputedRow) throws {
      try body(
        RowEdit(
          row: result.row, values: result.values, columns: staged.columns, inputs: staged.inputs))
    }
    guard view.hasUnsavedKeys else { return try run(typed, as: staged, add) }
    let results = try settlingKeys(name: { staged.fields[$0].name }) {
      var results: [ComputedRow] = []
      try run(typed, as: staged) { result in
        try Memory.hold(result.values)
        guard results.count < Limits.pendingRows else { throw Refusal(.tooManyRows) }
        results.append(result)
      }
      return results
    }
    try results.forEach(add)
  }

  private func run(
    _ typed: String, as staged: StagedStatement,
    _ body: @escaping (ComputedRow) throws -> Void
  ) throws {
    let (sql, table) = (try userSQL(typed, over: nil, stores: true), staged.overlay.table)
    let readsLastRowid =
      table.hasRowid && sql.words.contains { $0.lowercased() == "last_insert_rowid" }
    var insertCount = 0
    do {
      try shadowing([sql], including: table) {
        try staged.run(sql, as: text(of: sql, in: OperandColumns.Frame(writtenTable: table))) {
          [self] row, cells in
          if row == nil { insertCount += 1 }
          guard insertCount < 2 || !readsLastRowid else {
            throw Refusal(.lastRowidOfManyRows)
          }
          try body(
            ComputedRow(row: row, values: cells.map { try storable(Array(zip($0, staged.fields))) })
          )
        }
      }
    } catch let error as DatabaseError {
      guard !error.isTooBig else {
        throw Refusal(
          .valueTooLong(field: staged.fields.count == 1 ? staged.fields[0].name : "a value"))
      }
      throw UserSQL.explain(error, in: [sql], table: table)
    }
  }
}
