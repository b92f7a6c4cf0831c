import StetDrafts

/// A row of a listing, valid only inside the closure that receives it.
package struct ListedRow {
  package enum State {
    case saved, changed, new, invalid
  }

  let statement: Statement
  package let state: State

  /// The value of the listing's field at a position.
  package func cell(_ position: Int) -> Cell {
    statement.cell(position)
  }
}

extension Store {
  /// The rows that match, as the open sandboxes see them. Without an order, in that of their keys.
  public func rows(in table: Table, _ query: RowQuery = RowQuery()) throws -> [Row] {
    try reading(table) {
      let stored = table.stored
      let overlay = view.needsOverlay(table) ? view.overlay(of: table) : nil
      let list = overlay == nil ? stored.selectList : RowShape.handle
      var rows: [Row] = []
      try select(list, from: table, query) { statement in
        guard rows.count < Limits.pendingRows else { throw Refusal.tooManyRows }
        if let overlay {
          overlay.row(from: statement.cell(0)).map { rows.append($0) }
        } else {
          let record = statement.record
          rows.append(Row(stored.id(of: record), record))
        }
      }
      return rows
    }
  }

  public func count(_ table: Table, where condition: String? = nil) throws -> Int {
    var count = 0
    try reading(table) {
      try select("count(*)", from: table, RowQuery(where: condition), isOrdered: false) {
        count = Int($0.integer(0))
      }
    }
    return count
  }

  /// Streams the values of a table's fields. The read lock is held until it returns.
  package func list(_ table: Table, _ query: RowQuery, _ body: (ListedRow) throws -> Void) throws {
    try reading(table) {
      let isHeld = view.stack.holdsRows(of: table.id)
      let list = table.fields.map(\.name.asName) + (isHeld ? [RowShape.heldID] : [])
      try select(list.commaSeparated, from: table, query) { statement in
        let id = isHeld ? RowID(packed: Value(statement.cell(list.count - 1))) : nil
        let state = id.map { self.state(of: RowAddress(table.id, $0)) } ?? .saved
        try body(ListedRow(statement: statement, state: state))
      }
    }
  }

  private func state(of address: RowAddress) -> ListedRow.State {
    var state = ListedRow.State.saved
    for draft in view.stack.drafts {
      let change = draft[address]
      if draft.conflicts[address] != nil || !draft.violations(at: address).isEmpty {
        state = .invalid
      } else if change?.isChange == true {
        if case .unsaved = address.id { state = .new } else { state = .changed }
      }
    }
    return state
  }

  private func select(
    _ list: String, from table: Table, _ query: RowQuery, isOrdered: Bool = true,
    _ body: (Statement) throws -> Void
  ) throws {
    try query.condition.map(SQLTokens.init)?.refuseComparisonWithNull()
    let condition = try query.condition.map { try userSQL($0, over: table) }
    let order = try query.order.map { try userSQL($0, over: table) }
    let pieces = [condition, order].compactMap(\.self)
    let stored = table.stored
    let isView = stored.entry.type == "view"
    let source =
      view.needsOverlay(table)
      ? view.overlay(of: table).name : isView ? table.name.asName : stored.qualifiedName
    var sql = "SELECT \(list) FROM \(source) AS \(table.name.asName)"
    if let condition { sql += " WHERE (\(condition.text))" }
    let terms = [order?.text].compactMap(\.self) + table.keyFields.map(\.name.asName)
    if isOrdered && !terms.isEmpty { sql += " ORDER BY " + terms.commaSeparated }
    if let limit = query.limit { sql += " LIMIT \(limit)" }
    try running(pieces, over: table, alsoShadowing: isView ? [table.name] : []) {
      try Statement(sql, on: connection).forEachRow([], body)
    }
  }

  func userSQL(_ typed: String, over table: Table?) throws -> UserSQL {
    try UserSQL(typed, over: table) { try reference(to: $0, from: nil, in: nil) }
  }

  /// Runs `body` while users' SQL sees pending rows and can do nothing but read.
  func running<Result>(
    _ pieces: [UserSQL], over table: Table?, alsoShadowing names: [String] = [],
    _ body: () throws -> Result
  ) throws -> Result {
    do {
      return try view.shadowing(pieces.flatMap(\.names) + names) {
        try SQLGuard().watch(connection, body)
      }
    } catch let error as DatabaseError {
      throw UserSQL.explain(error, in: pieces, table: table)
    }
  }
}

extension Refusal {
  static var tooManyRows: Refusal {
    Refusal("that is past the limit of \(Limits.pendingRows) pending rows; do it in parts")
  }
}
