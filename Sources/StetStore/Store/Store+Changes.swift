import StetDrafts
import StetEngine
import StetValues

extension Store {
  /// Sets a field of the selected rows. The column's affinity applies.
  @discardableResult
  public func set(_ fieldName: String, to value: Value) throws -> Step {
    let table = try selectedTable()
    let field = try table.requireField(named: fieldName)
    let value = try reading(table) { table in
      try view.resolvingNames(in: [value], for: [field.column], of: table.stored)[0]
    }
    return try set(field, in: table) { _ in value }
  }

  /// Sets a field of each selected row to what `value` gives for it. Nil leaves the row alone.
  package func set(_ field: Field, in table: Table, _ value: (Row) throws -> Value?) throws -> Step
  {
    try changeSelection(in: table) { builder in
      let rows = try rowsToChange(field)
      builder.expectChanges(count: rows.count)
      for row in rows {
        try value(row)?.withCell { try builder.update(row, column: field.column, to: $0) }
      }
    }
  }

  /// Sets a field of each selected row to a SQLite expression over that row.
  @discardableResult
  public func set(_ fieldName: String, toExpression expression: String) throws -> Step {
    let table = try selectedTable()
    return try set(table.requireField(named: fieldName), in: table, toExpression: expression)
  }

  package func set(_ field: Field, in table: Table, toExpression expression: String) throws -> Step
  {
    if expression.split(whereSeparator: \.isWhitespace).map({ $0.lowercased() }) == ["default"] {
      return try setToDefault(field, in: table)
    }
    try selectedView()?.requireBaseNames(in: expression)
    return try changeSelection(in: table) { builder in
      let rows = try rowsToChange(field)
      builder.expectChanges(count: rows.count)
      builder.holdsStoredValues = true
      builder.fitsForms = readsSQLByForm
      let computation = Computation(table: builder.table, view: view)
      var inputs = Inputs()
      try computation.evaluate(expression, for: field, over: rows) {
        inputs = $0
      } _: {
        try builder.update($0, column: field.column, to: $1)
      }
      let recipe = try computation.recipe(
        .value(field: field.name), sql: expression, reading: inputs, over: rows, at: now)
      builder.follow(recipe, reading: inputs)
      if recipe.readsOtherRows { builder.readings.append(recipe) }
    }
  }

  /// A default that only the save can work out, such as a sequence's next number, is NULL until then.
  private func setToDefault(_ field: Field, in table: Table) throws -> Step {
    try changeSelection(in: table) { builder in
      let rows = try rowsToChange(field)
      let stored = builder.stored
      let values =
        try table.presets[field.column].map { Array(repeating: $0, count: rows.count) }
        ?? view.transaction.defaults(of: [field.column], in: stored, count: rows.count).map {
          $0[0]
        }
      let mayBeLeftToSave =
        field.column == stored.rowidColumn
        || stored.columns[field.column].defaultExpression?.holds("(") == true
      for (row, value) in zip(rows, values) {
        if value.isNull, mayBeLeftToSave, !row.id.isUnsaved {
          throw Refusal(.defaultOnlyForNewRows(field: field.name))
        }
        try value.withCell { try builder.update(row, column: field.column, to: $0) }
      }
    }
  }

  /// Inserts a row in the innermost sandbox. Fields that are left out get their defaults.
  @discardableResult
  public func add(to table: Table, _ values: [String: Value]) throws -> Step {
    let fields = try values.keys.map(table.requireField)
    for field in fields { try field.requireWritable() }
    return try change(table) {
      let columns = fields.map(\.column)
      let resolved = try view.resolvingNames(in: Array(values.values), for: columns, of: $0.stored)
      try $0.insert(Record(resolved), into: columns)
    }
  }

  /// Deletes rows in the innermost sandbox, with all that their foreign keys call for.
  @discardableResult
  public func delete(_ rows: [Row], from table: Table) throws -> Step {
    try delete(Matches(rows: rows), from: table)
  }

  package func delete(_ matches: Matches, from table: Table) throws -> Step {
    let rows = matches.rows
    return try change(table) { builder in
      builder.runsDeclaredActions = runsDeclaredActions
      builder.choose(by: matches.inputs)
      if let recipe = matches.recipe { builder.readings.append(recipe) }
      // A caller may have read them some time ago. The baseline is the row that it saw.
      if !database.isKept {
        mayBeStale = true
        guard rows.allSatisfy({ view.couldHave($0, in: builder.stored) }) else {
          throw Refusal(.foreignRow(table: table.name))
        }
      }
      for row in rows { try builder.delete(row) }
    }
  }

  /// As `change`, for changes to the selected rows.
  package func changeSelection(in table: Table, _ build: (ChangeBuilder) throws -> Void) throws
    -> Step
  {
    try change(table) { builder in
      builder.choose(by: view.stack.selection?.inputs)
      try build(builder)
    }
  }

  package func rowsToChange(_ field: Field) throws -> [Row] {
    try field.requireWritable()
    let rows = selectedRows
    guard !rows.isEmpty else {
      throw Refusal(.selectionDeleted)
    }
    return rows
  }

  /// Stages all the changes that `build` makes to one table as a single step, or none of them.
  /// `vet` sees the rules that they break, and takes them back by throwing.
  package func change(
    _ table: Table, isUndoable: Bool = true, vet: ([Violation]) throws -> Void = { _ in },
    _ build: (ChangeBuilder) throws -> Void
  ) throws -> Step {
    try requireSandbox()
    return try reading(table) { table in
      try table.requireWritable()
      let builder = ChangeBuilder(table, in: view)
      try build(builder)
      try builder.settleValues()
      let step = try stage(builder, isUndoable: isUndoable, vet: vet)
      for (address, conflict) in builder.conflicts { view.apply(.mark(address, conflict)) }
      return step
    }
  }

  func stage(
    _ builder: ChangeBuilder, isUndoable: Bool = true, vet: ([Violation]) throws -> Void = { _ in }
  ) throws -> Step {
    try view.step(isUndoable: isUndoable, vet: vet) {
      for recipe in builder.readings { view.apply(.read(recipe)) }
      if builder.runsDeclaredActions, let first = builder.changes.first, first.isDelete,
        try catalog.reachesDeclaredAction(from: builder.stored)
      {
        let rows = builder.changes.compactMap { change in
          change.baseline.map { Row(change.address.id, $0) }
        }
        let matches = Matches(rows: rows, inputs: first.origin.inputs)
        return try stageErasure(of: matches, in: builder.table, to: .actions).outcome()
      }
      if !builder.completions.isEmpty { _ = try Stager(view).stage(builder.completions) }
      return try Stager.stage(command: builder.changes, in: view)
    }
  }

  func stage(_ changes: [RowChange]) throws -> Step {
    try view.step { try Stager.stage(command: changes, in: view) }
  }
}

extension StackView {
  /// False for a row that was read from another table, or that is pending in another stack.
  fileprivate func couldHave(_ row: Row, in table: StoredTable) -> Bool {
    guard row.record.count == table.columns.count else { return false }
    return stack.netChange(at: RowAddress(table.id, row.id)) != nil
      || (!row.id.isUnsaved && !row.record.holdsUnsavedKey)
  }
}
