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
    let field = try table.requireField(named: fieldName)
    let value = try reading(table) {
      try resolvingNames(in: [value], for: [field.column], of: table.stored)[0]
    }
    return try set(field, in: table) { _ in value }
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
      try evaluate(expression, for: field, over: rows, in: table) {
        builder.origin = .computed($0)
      } _: {
        try builder.update($0, column: field.column, to: $1)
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
      let resolved = try resolvingNames(in: Array(values.values), for: columns, of: table.stored)
      try $0.insert(Record(resolved), into: columns)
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

  func rowsToChange(_ field: Field) throws -> [Row] {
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
    _ changes: [RowChange], isUndoable: Bool = true, vet: ([Violation]) throws -> Void = { _ in }
  ) throws -> Step {
    try step(isUndoable: isUndoable, vet: vet) { try Stager.stage(command: changes, in: view) }
  }

  /// Makes one step of what `stage` stages, and judges it. If that fails, nothing is left of it.
  func step(
    isUndoable: Bool = true, vet: ([Violation]) throws -> Void = { _ in },
    _ stage: () throws -> (direct: [ChangeGroup], cascades: [RowChange])
  ) throws -> Step {
    var judged: [ChangeGroup] = []
    do {
      let (direct, cascades) = try stage()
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
