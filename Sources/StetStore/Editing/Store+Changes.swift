import StetDrafts

/// What one command did to a sandbox. It is one step for `undo`.
public struct Step: Sendable {
  /// Each from the row as it was just before.
  public package(set) var changes: [RowChange] = []
  /// What foreign-key actions and delete rules added.
  public package(set) var cascades: [RowChange] = []
  /// The rules that these rows now break.
  public package(set) var violations: [Violation] = []
  public package(set) var warnings: [String] = []
}

extension Store {
  /// Sets a field of the selected rows. The column's affinity applies.
  @discardableResult
  public func set(_ fieldName: String, to value: Value) throws -> Step {
    let table = try selectedTable()
    return try set(table.requireField(named: fieldName), in: table) { _ in value }
  }

  /// Sets a field of each selected row to what `value` gives for it. Nil leaves the row alone.
  package func set(_ field: Field, in table: Table, _ value: (Row) throws -> Value?) throws -> Step
  {
    try change(table) { builder in
      for row in try rowsToChange(field) {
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
    try change(table) { builder in
      let rows = try rowsToChange(field)
      builder.refusesStrayUnsavedKeys = try userSQL(expression, over: table).usesUnsavedKey
      try evaluate(expression, over: rows, in: table) {
        try builder.update($0, column: field.column, to: $1)
      }
    }
  }

  /// Calls `body` with each row and the value of an expression over it.
  package func evaluate(
    _ expression: String, over rows: [Row], in table: Table, _ body: (Row, Cell) throws -> Void
  ) throws {
    try reading(table) {
      let sql = try userSQL(expression, over: table)
      let batch = table.batch
      var count = 0
      try running([sql], over: table) {
        let query = { batch.query(values: "(\(sql.text))") }
        let statement =
          sql.names.isEmpty
          ? try batch.statement(labelled: sql.text, query) : try Statement(query(), on: connection)
        try batch.run(statement, over: rows.map(\.record)[...]) { result in
          guard case .integer(let position) = result.cell(0) else { return }
          count += 1
          try body(rows[Int(position)], result.cell(1))
        }
      }
      guard count == rows.count else {
        throw Refusal("an aggregate gives one value for all rows; put it in a subquery")
      }
    }
  }

  /// Puts a field of the selected rows back to what it was when the sandbox opened.
  package func reset(_ field: Field, in table: Table) throws -> Step {
    var originals: [RowID: Value] = [:]
    try reading(table) {
      for row in selectedRows {
        originals[row.id] =
          try view.stack.top[RowAddress(table.id, row.id)]?.baseline?[field.column]
          ?? table.presets[field.column] ?? table.stored.file.defaultValues()[field.column]
      }
    }
    return try set(field, in: table) { originals[$0.id] }
  }

  /// Inserts a row in the innermost sandbox. Fields that are left out get their defaults.
  @discardableResult
  public func add(to table: Table, _ values: [String: Value]) throws -> Step {
    let fields = try values.keys.map(table.requireField)
    for field in fields { try field.requireWritable() }
    return try change(table) {
      try $0.insert(Record(Array(values.values)), into: fields.map(\.column))
    }
  }

  /// Deletes rows in the innermost sandbox, with all that their foreign keys call for.
  @discardableResult
  public func delete(_ rows: [Row], from table: Table) throws -> Step {
    try change(table) { builder in
      // A caller may have read them some time ago. The baseline is the row that it saw.
      if !lease.isKept { lease.mayBeStale = true }
      for row in rows { try builder.delete(row) }
    }
  }

  private func rowsToChange(_ field: Field) throws -> [Row] {
    try field.requireWritable()
    let rows = selectedRows
    guard !rows.isEmpty else {
      throw Refusal("the selected rows are deleted; undo brings them back")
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
    try table.requireWritable()
    return try reading(table) {
      let builder = ChangeBuilder(table, in: view)
      try build(builder)
      return try stage(builder.changes, isUndoable: isUndoable, vet: vet)
    }
  }

  func stage(
    _ changes: [RowChange], isUndoable: Bool = true, isRevert: Bool = false,
    vet: ([Violation]) throws -> Void = { _ in }
  ) throws -> Step {
    var judged: [ChangeGroup] = []
    do {
      var stager = Stager(view, trustingHeldChildren: isRevert)
      let direct = try stager.stage(changes)
      let cascades = try stager.follow(direct)
      guard view.stack.changeCount <= Limits.pendingRows else { throw Refusal.tooManyRows }
      let groups = cascades.isEmpty ? direct : direct + (try catalog.groups(of: cascades))
      let violations = try Validator(view).judge(step: groups)
      judged = groups
      try vet(violations)
      view.apply(.finishStep(isUndoable: isUndoable))
      return Step(
        changes: direct.count == 1 ? direct[0].changes : direct.flatMap(\.changes),
        cascades: cascades, violations: violations,
        warnings: staleIndexWarnings(for: groups) + groups.compactMap(lastingDeleteWarning))
    } catch {
      view.apply(.abandonStep)
      if !judged.isEmpty { _ = try? Validator(view).judge(step: judged) }
      throw (error as? DatabaseError)?.explainingMissingCode ?? error
    }
  }

  /// An INSERT trigger may need what a DELETE does not, and then there is no way back.
  private func lastingDeleteWarning(for group: ChangeGroup) -> String? {
    guard group.hasDeletes, group.table.hasTriggers else { return nil }
    do {
      _ = try Statement("INSERT INTO \(group.table.qualifiedName) DEFAULT VALUES", on: connection)
      return nil
    } catch {
      return (error as? DatabaseError)?.explainingMissingCode.map {
        "once this is saved, revert cannot put rows back into \(group.table.name): \($0)"
      }
    }
  }

  private func staleIndexWarnings(for groups: [ChangeGroup]) -> [String] {
    groups.filter { !$0.table.wasEdited }.flatMap { group in
      group.table.wasEdited = true
      return catalog.listing.unkeptIndexes(of: group.table.name).map {
        "the full-text index \($0) has no triggers on \(group.table.name), so it goes stale; "
          + "rebuild it after saving"
      }
    }
  }
}
