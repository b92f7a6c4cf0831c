import StetDrafts

/// A row of a listing, valid only inside the closure that receives it.
package struct ListedRow {
  package enum State {
    case saved, changed, new, invalid
  }

  enum Source {
    case statement(Statement)
    case cells([Cell])
  }

  let source: Source
  package var state: State = .saved

  /// The value of the listing's field at a position. An unsaved key comes as the text `new1`.
  package func cell(_ position: Int) -> Cell {
    switch source {
    case .statement(let statement): statement.cell(position)
    case .cells(let cells): cells[position]
    }
  }
}

extension Store {
  /// The rows that match, as the open sandboxes see them. Without an order, in that of their keys.
  public func rows(in table: Table, _ query: RowQuery = RowQuery()) throws -> [Row] {
    try reading(table) {
      let stored = table.stored
      let overlay = view.needsOverlay(table) ? view.overlay(of: table) : nil
      let list = overlay?.shape.handle ?? stored.selectList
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
      guard view.stack.holdsRows(of: table.id) else {
        return try select(table.fields.map(\.name.asName).commaSeparated, from: table, query) {
          try body(ListedRow(source: .statement($0)))
        }
      }
      let (overlay, columns) = (view.overlay(of: table), table.fields.map(\.column))
      try select(overlay.shape.handle, from: table, query) { statement in
        guard let row = overlay.row(from: statement.cell(0)) else { return }
        let state = self.state(of: RowAddress(table.id, row.id))
        try (row.record.holdsUnsavedKey ? Record(row.record.values) : row.record).withCells {
          cells in
          try body(ListedRow(source: .cells(columns.map { cells[$0] }), state: state))
        }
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
    if view.needsOverlay(table) {
      try view.overlay(of: table).shape.refuseRowid(among: pieces.flatMap(\.words))
    }
    var sql = "SELECT \(list) FROM \(source) AS \(table.name.asName)"
    if let condition { sql += " WHERE (\(condition.text))" }
    let terms = [order?.text].compactMap(\.self) + table.keyFields.map(\.name.asName)
    if isOrdered && !terms.isEmpty { sql += " ORDER BY " + terms.commaSeparated }
    if let limit = query.limit { sql += " LIMIT \(limit)" }
    try running(pieces, over: table, alsoShadowing: isView ? [table.name] : []) {
      try Statement(sql, on: connection).forEachRow([], body)
    }
  }

  /// `stores` is for SQL whose results go into a draft.
  func userSQL(_ typed: String, over table: Table?, stores: Bool = false) throws -> UserSQL {
    let context = UserSQL.Context(
      usesOverlays: stores || catalog.mapping != nil || !view.stack.tables.isEmpty,
      repeats: stores && hasUnsavedKeys
    ) { [self] in
      try reference(to: $0, from: nil, in: nil).map { connection.standIns.shown($0).sqlLiteral }
    }
    return try UserSQL(typed, over: table, in: context)
  }

  var hasUnsavedKeys: Bool { depth > 0 && view.stack.lastUnsavedNumber > 0 }

  /// Runs `body` while users' SQL sees pending rows and can do nothing but read.
  func running<Result>(
    _ pieces: [UserSQL], over table: Table?, alsoShadowing names: [String] = [],
    watcher: SQLGuard = SQLGuard(),
    _ body: () throws -> Result
  ) throws -> Result {
    do {
      return try view.shadowing(pieces, and: names) { try watcher.watch(connection, body) }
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
