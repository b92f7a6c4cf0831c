import CSQLite
import StetDrafts

/// A statement that a user typed, and what SQLite's authorizer says it does.
package struct TypedStatement {
  let text: String
  /// The table that an INSERT, UPDATE or DELETE changes. Nil for a query.
  package let target: Table?
}

extension Store {
  package func statement(_ typed: String) throws -> TypedStatement {
    try lease.reading {
      let (target, isReadOnly) = try inspect(userSQL(typed, over: nil))
      guard target != nil || isReadOnly else {
        throw Refusal(
          "only INSERT, UPDATE and DELETE of a table's rows can be staged; use the sqlite3 shell for that"
        )
      }
      let table = try target.map { try self.table(named: $0) }
      try table?.requireWritable()
      // Some slips only show against the table's fields.
      if let table { _ = try userSQL(typed, over: table) }
      return TypedStatement(text: typed, target: table)
    }
  }

  private func inspect(_ sql: UserSQL) throws -> (target: String?, isReadOnly: Bool) {
    var target: String?
    let watcher = SQLGuard()
    // Stopping at the target keeps SQLite from compiling triggers, which only the save needs.
    watcher.allowsWrite = { [listing = catalog.listing] request in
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
      do { return try prepare() } catch is DatabaseError {
        return try view.shadowing([sql], prepare)
      }
    } catch let error as DatabaseError {
      let table = sql.names.lazy.compactMap { try? self.catalog.table(named: $0) }.first
      throw UserSQL.explain(error, in: [sql], table: table)
    }
  }

  /// Runs a query through the sandboxes. `start` gets its columns, and then `body` each row.
  package func query(
    _ typed: TypedStatement, start: ([Field]) throws -> Void, _ body: (ListedRow) throws -> Void
  ) throws {
    try lease.reading {
      connection.standIns.usedNumber = nil
      let sql = try userSQL(typed.text, over: nil)
      try running([sql], over: nil) {
        let statement = try Statement(sql.text, on: connection)
        try start((0..<statement.columnCount).map { try field(for: $0, of: statement) })
        try statement.forEachRow { row in
          guard connection.standIns.usedNumber != nil else {
            return try body(ListedRow(source: .statement(row)))
          }
          try Record(row.record.values.map(connection.standIns.spelled)).withCells {
            try body(ListedRow(source: .cells($0)))
          }
        }
      }
    }
  }

  private func field(for position: Int, of statement: Statement) throws -> Field {
    let source = try statement.origin(ofColumn: position).flatMap {
      try catalog.table(named: $0.table)?.field(named: $0.column)
    }
    let name = try connection.standIns.spelled(Value(statement.name(ofColumn: position)))
    return Field(
      name: name.string ?? "", column: position, typeName: source?.typeName ?? "",
      kind: source?.kind ?? .untyped, affinity: source?.affinity ?? .blob)
  }

  /// Stages the rows of an INSERT, UPDATE or DELETE by running it against the table's overlay.
  package func stage(_ typed: TypedStatement, in table: Table) throws -> Step {
    try change(table) { builder in
      let staged = StagedStatement(on: view.overlay(of: table))
      func add(_ result: ComputedRow) throws {
        if builder.changes.isEmpty { builder.origin = .computed(staged.inputs) }
        switch (result.row, result.values) {
        case (let row?, let values?): try builder.update(row, with: values, in: staged.columns)
        case (let row?, nil): try builder.delete(row)
        case (nil, let values): try builder.insert(values ?? Record([]), into: staged.columns)
        }
      }
      guard hasUnsavedKeys else { return try run(typed, as: staged, add) }
      let results = try settlingKeys(name: { staged.fields[$0].name }) {
        var (results, size): ([ComputedRow], Int) = ([], 0)
        try run(typed, as: staged) { result in
          size += result.values?.bytes.count ?? 0
          try Memory.admit(size)
          guard results.count < Limits.pendingRows else { throw Refusal.tooManyRows }
          results.append(result)
        }
        return results
      }
      try results.forEach(add)
    }
  }

  private func run(
    _ typed: TypedStatement, as staged: StagedStatement,
    _ body: @escaping (ComputedRow) throws -> Void
  ) throws {
    let (sql, table) = (try userSQL(typed.text, over: nil, stores: true), staged.overlay.table)
    let readsLastRowid =
      table.hasRowid && sql.words.contains { $0.lowercased() == "last_insert_rowid" }
    var insertCount = 0
    do {
      try view.shadowing([sql], including: table) {
        try staged.run(sql) { [self] row, cells in
          if row == nil { insertCount += 1 }
          guard insertCount < 2 || !readsLastRowid else {
            throw Refusal(
              "last_insert_rowid() changes with each row that the statement inserts; write the key, such as new1"
            )
          }
          try body(
            ComputedRow(row: row, values: cells.map { try storable(Array(zip($0, staged.fields))) })
          )
        }
      }
    } catch let error as DatabaseError {
      guard error.primaryCode != SQLITE_TOOBIG else {
        throw Refusal.tooLong(staged.fields.count == 1 ? staged.fields[0].name : "a value")
      }
      throw UserSQL.explain(error, in: [sql], table: table)
    }
  }
}
