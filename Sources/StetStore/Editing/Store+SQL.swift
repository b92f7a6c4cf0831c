import CSQLite
import StetDrafts

/// A statement that a user typed, and what SQLite's authorizer says it does.
package struct TypedStatement {
  let sql: UserSQL
  /// The table that an INSERT, UPDATE or DELETE changes. Nil for a query.
  package let target: Table?
}

extension Store {
  package func statement(_ typed: String) throws -> TypedStatement {
    try lease.reading {
      let sql = try userSQL(typed, over: nil)
      let (target, isReadOnly) = try inspect(sql)
      guard target != nil || isReadOnly else {
        throw Refusal(
          "only INSERT, UPDATE and DELETE of a table's rows can be staged; use the sqlite3 shell for that"
        )
      }
      let table = try target.map { try self.table(named: $0) }
      try table?.requireWritable()
      // Some slips only show against the table's fields.
      if let table { _ = try userSQL(typed, over: table) }
      return TypedStatement(sql: sql, target: table)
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
        return try view.shadowing(sql.names, prepare)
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
      try running([typed.sql], over: nil) {
        let statement = try Statement(typed.sql.text, on: connection)
        try start((0..<statement.columnCount).map { try field(for: $0, of: statement) })
        try statement.forEachRow { try body(ListedRow(statement: $0, state: .saved)) }
      }
    }
  }

  private func field(for position: Int, of statement: Statement) throws -> Field {
    let source = try statement.origin(ofColumn: position).flatMap {
      try catalog.table(named: $0.table)?.field(named: $0.column)
    }
    return Field(
      name: statement.name(ofColumn: position), column: position, typeName: source?.typeName ?? "",
      kind: source?.kind ?? .untyped, affinity: source?.affinity ?? .blob)
  }

  /// Stages the rows of an INSERT, UPDATE or DELETE by running it against the table's overlay.
  package func stage(_ typed: TypedStatement, in table: Table) throws -> Step {
    try change(table) { builder in
      builder.refusesStrayUnsavedKeys = typed.sql.usesUnsavedKey
      let overlay = view.overlay(of: table)
      let staged = StagedStatement(typed.sql.text, on: overlay, builder: builder)
      overlay.onWrite = staged.write
      defer { overlay.onWrite = nil }
      do {
        try view.shadowing(typed.sql.names, including: table) { try staged.run() }
      } catch let error as DatabaseError {
        throw UserSQL.explain(error, in: [typed.sql], table: table)
      }
    }
  }
}

/// One INSERT, UPDATE or DELETE on an overlay, whose rows go to a builder and not to the file.
private final class StagedStatement {
  private var text: String
  private let overlay: Overlay
  private let builder: ChangeBuilder
  /// The overlay's columns that the statement gives values for.
  private var slots: [Int] = []
  private var refusal: (any Error)?

  init(_ text: String, on overlay: Overlay, builder: ChangeBuilder) {
    (self.text, self.overlay, self.builder) = (text, overlay, builder)
  }

  func run() throws {
    try findInsertedColumns()
    let watcher = SQLGuard()
    watcher.allowsWrite = { request in self.keepingRefusal { try self.note(request) } }
    let noRows = Refusal("a staged statement returns no rows; leave that out, and see diff")
    do {
      try watcher.watch(overlay.connection) {
        let statement = try Statement(text, on: overlay.connection)
        guard statement.columnCount == 0 else { throw noRows }
        try statement.run()
      }
    } catch let error as DatabaseError where error.message.holds("RETURNING is not") {
      throw noRows
    } catch let error as DatabaseError where error.message.holds("UPSERT") {
      throw Refusal("ON CONFLICT cannot be staged; use UPDATE and then INSERT, or import")
    } catch {
      throw refusal ?? error
    }
  }

  func write(_ row: Row?, _ arguments: ArraySlice<Value>) throws {
    let isWritten = keepingRefusal {
      if let row, arguments.isEmpty { return try builder.delete(row) }
      let values = Record(slots.map { arguments[arguments.startIndex + $0] })
      let columns = slots.map { overlay.shape.slots[$0].column }
      guard let row else { return try builder.insert(values, into: columns) }
      try builder.update(row, with: values, in: columns)
    }
    if !isWritten, let refusal { throw refusal }
  }

  /// SQLite's callbacks can pass on only a code, so the error itself is kept here.
  private func keepingRefusal(_ body: () throws -> Void) -> Bool {
    do { try body() } catch { refusal = error }
    return refusal == nil
  }

  private func note(_ request: Connection.Request) throws {
    guard let name = request.subject, !overlay.view.catalog.listing.isInternal(name) else { return }
    guard request.database == "temp" else {
      throw Refusal("main.\(name) is the saved table, which only done changes; leave out main.")
    }
    if request.action == SQLITE_UPDATE, let column = request.detail { try addSlot(named: column) }
  }

  private func addSlot(named name: String) throws {
    let all = overlay.shape.slots
    guard let slot = all.firstIndex(where: { $0.name.folded == name.folded }) else {
      _ = try overlay.table.requireField(named: name)
      return
    }
    guard let field = overlay.table.field(at: all[slot].column) else {
      throw Refusal("\(name) is SQLite's own number for the row; leave it out")
    }
    try field.requireWritable()
    slots.append(slot)
  }

  /// A virtual table gets NULL for a column that an INSERT leaves out, where the default is due.
  private func findInsertedColumns() throws {
    let tokens = SQLTokens(text)
    guard let into = tokens.firstIndex(ofKeywords: "into") else { return }
    var next = into + (tokens.has(".", at: into + 2) ? 4 : 2)
    if tokens.has("as", at: next) { next += 2 }
    guard next < tokens.count, !tokens.has("default", at: next) else { return }
    if tokens.has("(", at: next) {
      for index in tokens.group(openingAt: next) { try tokens.name(at: index).map(addSlot) }
    } else {
      let names = overlay.table.fields.filter { $0.readOnlyReason == nil }.map(\.name)
      try names.forEach(addSlot)
      let list = names.map(\.asName).commaSeparated
      text = tokens.replacing([next: "(\(list)) \(tokens.text(next..<next + 1))"])
    }
  }
}
