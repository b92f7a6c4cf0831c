import StetDrafts
import StetEngine
import StetSaving
import StetValues

/// A row of a listing, valid only inside the closure that receives it.
package struct ListedRow {
  package enum State {
    case saved, changed, new, invalid
  }

  /// One for each of the listing's fields. An unsaved key comes as the text `new1`.
  package let cells: Cells
  package var state: State = .saved
}

/// Rows, and what was read to choose them. A save looks whether that has changed.
package struct Matches {
  package let rows: [Row]
  var inputs: Inputs?
  /// The condition that has just been read. A sandbox's own is known to its draft already.
  var recipe: Recipe?

  package init(rows: [Row], inputs: Inputs? = nil, recipe: Recipe? = nil) {
    self.rows = rows
    self.inputs = inputs
    self.recipe = recipe
  }
}

extension Store {
  /// The rows that match, as the open sandboxes see them. Without an order, in that of their keys.
  public func rows(in table: Table, _ query: RowQuery = RowQuery()) throws -> [Row] {
    try reading(table) { try read($0, query).rows }
  }

  /// The rows that meet a condition, for a command that is going to change them.
  package func matches(in table: Table, where condition: String) throws -> Matches {
    try reading(table) { table in
      let (rows, inputs) = try read(table, RowQuery(where: condition))
      let recipe = try Computation(table: table, view: view).recipe(
        .choice, sql: condition, reading: inputs, rowCount: rows.count, at: now)
      var choice = recipe.reads
      choice.recipes = [recipe]
      return Matches(rows: rows, inputs: recipe.readsData ? choice : nil, recipe: recipe)
    }
  }

  private func read(_ table: Table, _ query: RowQuery) throws -> (rows: [Row], inputs: Inputs) {
    var rows: [Row] = []
    let inputs = try view.transaction.rows(in: table, query, through: view) {
      guard rows.count < Limits.pendingRows else { throw Refusal(.tooManyRows) }
      try Memory.hold($0.record)
      rows.append($0)
    }
    return (rows, inputs)
  }

  public func count(_ table: Table, where condition: String? = nil) throws -> Int {
    try reading(table) { try view.transaction.count($0, where: condition, through: view) }
  }

  /// Streams the values of a table's fields. The transaction is open until it returns.
  package func list(_ table: Table, _ query: RowQuery, _ body: (ListedRow) throws -> Void) throws {
    try reading(table) { table in
      guard view.stack.holdsRows(of: table.id) || query.candidates != nil else {
        return try view.transaction.list(table, query, through: view) {
          try body(ListedRow(cells: $0))
        }
      }
      let columns = (query.fields ?? table.fields).map(\.column)
      _ = try view.transaction.rows(in: table, query, through: view) { row in
        let row = table.oneToOnes.isEmpty ? row : try view.shown([row], in: table)[0]
        let state = self.state(of: RowAddress(table.id, row.id))
        try (row.record.holdsUnsavedKey ? Record(row.record.values) : row.record).withCells {
          cells in
          try columns.map { cells[$0] }.withUnsafeBufferPointer {
            try body(ListedRow(cells: $0, state: state))
          }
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

  /// Runs a query through the sandboxes. `start` gets its columns, and then `body` each row.
  package func query(
    _ typed: TypedStatement, start: ([Field]) throws -> Void, _ body: (ListedRow) throws -> Void
  ) throws {
    try reading {
      try view.transaction.query(typed.text, through: view, start: start) {
        try body(ListedRow(cells: $0))
      }
    }
  }

  /// Calls `body` with each row and the value of an expression there.
  package func evaluate(
    _ expression: String, for field: Field, over rows: [Row], in table: Table,
    _ body: (Row, Cell) throws -> Void
  ) throws {
    try reading(table) { table in
      try Computation(table: table, view: view).evaluate(expression, for: field, over: rows, body)
    }
  }

  /// The same for one row, in a command that will store the value among others.
  package func value(of expression: String, for field: Field, in row: Row, of table: Table) throws
    -> (value: Value, inputs: Inputs)
  {
    try reading(table) { table in
      let computation = Computation(table: table, view: view)
      var (value, inputs) = (Value.null, Inputs())
      try computation.evaluate(expression, for: field, over: [row]) {
        inputs = $0
      } _: {
        value = try catalog.fitting($1, to: field, in: table) ?? Value($1)
      }
      let recipe = try computation.recipe(
        .part(field: field.name), sql: expression, reading: inputs, over: [row], at: now)
      if recipe.readsData { inputs.recipes = [recipe] }
      return (value, inputs)
    }
  }

  /// The innermost sandbox's changes, or all the open ones', as SQL for the engine's own client.
  package func statements(ofWholeStack isWhole: Bool, _ body: (String) throws -> Void) throws {
    try reading {
      let changes = isWhole ? view.stack.openChanges : view.stack.top.changes
      let commands = { [view] in isWhole ? view.stack.commands : view.stack.top.commands }
      try ShownScript(in: view).forEachLine(of: changes, madeBy: commands, body)
    }
  }
}
