import StetDrafts

/// Finds steps that lead to a draft's rows. A step can set off cascades that the draft never had,
/// or has overruled, so each is tried on a sandbox of the planner's own until all rows are right.
struct PatchPlanner {
  let trial: StackView
  let catalog: Catalog
  /// In the order of the steps, with the script's own numbers for unsaved rows.
  var goals: [RowChange] = []
  var goalPositions: [RowAddress: Int] = [:]
  /// The tables in which rows are inserted or updated.
  let keptTables: Set<TableID>
  /// The table of each unsaved row, from `new1` on.
  private var unsavedTables: [TableID] = []
  var checked: Set<RowAddress> = []
  /// What must hold before the first change.
  var checks: [Patch.Step] = []
  var steps: [Patch.Step] = []

  private static let passLimit: Int = 8

  init(_ changes: [RowChange], over view: StackView) throws {
    catalog = view.catalog
    keptTables = Set(changes.lazy.filter { $0.current != nil }.map(\.address.table))
    var stack = view.stack
    stack.journal = nil
    while stack.depth > 0 { stack.apply(.drop) }
    trial = StackView(catalog, stack: stack)
    // The baselines stand in for the file, which others may have changed since.
    trial.apply(.push(nil, currentTable: nil))
    trial.apply(
      .stage(
        changes.filter { $0.baseline != nil }.map {
          RowChange($0.address, from: $0.baseline, to: $0.baseline)
        }))
    let ordered = try WriteOrder(catalog.groups(of: changes), in: catalog).changes
    let others = ordered.filter { $0.baseline != nil }
    let parts = [others.filter { $0.current != nil }, others.filter { $0.current == nil }]
    try renumber(
      ordered.filter { $0.baseline == nil }
        + parts.flatMap { $0.filter { !$0.origin.isCascade } + $0.filter(\.origin.isCascade) })
  }

  private mutating func renumber(_ changes: [RowChange]) throws {
    var numbers: [RowID: Int] = [:]
    for change in changes {
      var address = change.address
      if change.baseline == nil {
        unsavedTables.append(address.table)
        numbers[address.id] = unsavedTables.count
        address = RowAddress(address.table, .unsaved(unsavedTables.count))
      }
      goalPositions[address] = goals.count
      goals.append(RowChange(address, from: change.baseline, to: change.current))
    }
    guard !numbers.isEmpty else { return }
    for (position, goal) in goals.enumerated() {
      for column in try keyedColumns(of: goal.address.table).ascending {
        guard let value = goal.current?[column], value != goal.baseline?[column],
          let old = value.unsavedNumber
        else { continue }
        guard let number = numbers[.unsaved(old)] else {
          throw Refusal("a row refers to new\(old), which has gone; set it again")
        }
        goals[position].current = goals[position].current?.setting(column, to: .unsavedKey(number))
      }
    }
  }

  mutating func plan() throws -> [Patch.Step] {
    try checkReferrers()
    for _ in 0..<Self.passLimit {
      let stepCount = steps.count
      var isFinished = true
      var position = 0
      while position < goals.count {
        try Interruption.check()
        if try !advance(goals[position]) { isFinished = false }
        position += 1
      }
      guard steps.count == stepCount else { continue }
      if isFinished { return checks + steps }
      break
    }
    throw Self.inexpressible
  }

  private static var inexpressible: Refusal {
    Refusal(
      "no script of commands gives these changes; refresh and try again, or hand over diff all sql")
  }

  /// Takes a row as near to its goal as can be done now. False if that must wait.
  private mutating func advance(_ goal: RowChange) throws -> Bool {
    let stored = try catalog.stored(goal.address.table)
    let record = try trial.record(goal.address.id, in: stored)
    guard record != goal.current else { return true }
    let table = try catalog.table(showing: goal.current ?? goal.baseline, in: stored)
    guard isNamed(table) else { return false }
    guard let record else {
      guard goal.address.id == .unsaved(trial.stack.lastUnsavedNumber + 1) else { return false }
      try insert(goal, into: table)
      return true
    }
    var row = Row(goal.address.id, record)
    let fields = try settableFields(of: table, for: goal).filter {
      record[$0.column] != goal.current?[$0.column]
    }
    guard goal.current == nil || !fields.isEmpty else { return true }
    if try takesKeyOfDoomedRow(goal, in: stored) { return false }
    let sharesKey = try !trial.isFoundByKey(row, in: table)
    if sharesKey, try trial.hasDouble(row, in: stored) { return false }
    let assignments = try fields.compactMap { try assignment(of: $0, for: goal, in: table) }
    guard goal.current == nil || !assignments.isEmpty else { return false }
    let isFirst = goal.baseline != nil && checked.insert(goal.address).inserted
    let visit = Patch.Visit(table: table, row: row, isFirst: isFirst, sharesKey: sharesKey)
    guard goal.current != nil else {
      try detachSurvivors(from: record, in: stored)
      steps.append(.delete(visit))
      try attempt([RowChange(goal.address, from: record, to: nil)])
      return true
    }
    steps.append(.update(visit, assignments))
    for item in assignments {
      let next = row.record.setting(item.field.column, to: item.value)
      try attempt([RowChange(goal.address, from: row.record, to: next)])
      row = Row(row.id, try trial.record(row.id, in: stored) ?? next)
    }
    return true
  }

  private mutating func insert(_ goal: RowChange, into table: Table) throws {
    let assignments = try settableFields(of: table, for: goal).compactMap { field in
      let given = try assignment(of: field, for: goal, in: table)
      if given?.value.isNull == false { return given }
      let hasDefault = field.defaultText != nil && field.column != table.stored.rowidColumn
      return hasDefault ? Patch.Assignment(field: field, value: .null) : nil
    }
    steps.append(.insert(table, assignments))
    let builder = ChangeBuilder(table, in: trial)
    try builder.insert(Record(assignments.map(\.value)), into: assignments.map(\.field.column))
    try attempt(builder.changes)
  }

  /// Refuses a goal that differs where no command can reach, as a revert in a mapped store may.
  private func settableFields(of table: Table, for goal: RowChange) throws -> [Field] {
    guard let current = goal.current else { return [] }
    let fields = table.fields.filter { $0.readOnlyReason == nil }
    guard !table.isPlain else { return fields }
    let needed =
      goal.baseline != nil
      ? goal.changedColumns.ascending
      : table.fields.map(\.column).filter {
        current[$0].unsavedNumber == nil && current[$0] != table.presets[$0] ?? .null
      }
    guard Set(needed).isSubset(of: fields.map(\.column)) else { throw Self.inexpressible }
    return fields
  }

  /// Nil while the value names a row that is yet to come, or one that is yet to be deleted.
  private func assignment(of field: Field, for goal: RowChange, in table: Table) throws
    -> Patch.Assignment?
  {
    guard let record = goal.current else { return nil }
    var result = Patch.Assignment(field: field, value: record[field.column])
    let keys = try catalog.foreignKeys(from: table.stored).filter {
      $0.childColumns.contains(field.column)
    }
    for key in keys where key.onDelete == .cascade {
      if try isDoomed(trial.parent(of: record, by: key), in: key.parent) { return nil }
    }
    guard let number = result.value.unsavedNumber, number <= unsavedTables.count,
      try keyedColumns(of: table.id).contains(field.column)
    else { return result }
    guard number <= trial.stack.lastUnsavedNumber else { return nil }
    let isReference = keys.contains {
      $0.parent.id == unsavedTables[number - 1] && $0.parentColumns == [$0.parent.rowidColumn]
    }
    result.kind = isReference ? .reference : .copiedKey
    return result
  }

  /// A mapped store's join tables have no name that a command takes.
  func isNamed(_ table: Table) -> Bool {
    catalog.mapping?.tables.contains { $0 === table } ?? true
  }

  private func keyedColumns(of table: TableID) throws -> ColumnSet {
    try catalog.columnsTakingAssignedKeys(in: catalog.stored(table))
  }
}
