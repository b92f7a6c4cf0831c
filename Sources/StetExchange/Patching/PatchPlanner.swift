import StetDrafts
import StetEngine
import StetSaving
import StetStore
import StetValues

/// Finds instructions that lead to a draft's rows. An instruction can set off cascades that the draft never had,
/// or has overruled, so each is tried on a sandbox of the planner's own until all rows are right.
struct PatchPlanner {
  let trial: StackView
  let catalog: Catalog
  /// In the order of the instructions, with the script's own numbers for unsaved rows.
  var goals: [RowChange] = []
  var goalPositions: [RowAddress: Int] = [:]
  /// The tables in which rows are inserted or updated.
  let keptTables: Set<TableID>
  /// The table of each unsaved row, from `new1` on.
  private var unsavedTables: [TableID] = []
  var checked: Set<RowAddress> = []
  /// Whether a row in some state breaks a rule of its own.
  var verdicts: [RowState: Bool] = [:]
  /// What must hold before the first change.
  var checks: [Patch.Instruction] = []
  var instructions: [Patch.Instruction] = []
  /// Where triggers or keys could tell the order, the draft's own writes, which come first.
  private var order: PatchOrder?

  private var memberOrders: [MemberOrder]

  private static let passLimit: Int = 8

  init(_ changes: [RowChange], over view: StackView) throws {
    memberOrders = try MemberOrder.all(after: changes, in: view)
    let changes = Self.splittingJoins(changes, in: view)
    catalog = view.catalog
    keptTables = Set(changes.lazy.filter { $0.current != nil }.map(\.address.table))
    var stack = view.stack
    stack.journal = nil
    while stack.depth > 0 { stack.apply(.drop) }
    trial = view.branch(with: stack)
    // The baselines stand in for the saved rows, which others may have changed since.
    trial.apply(.push(nil, currentTable: nil))
    trial.apply(
      .stage(
        changes.filter { $0.baseline != nil }.map {
          RowChange($0.address, from: $0.baseline, to: $0.baseline)
        }))
    order = try PatchOrder(of: view, changes: changes)
    let ordered = try catalog.sortedByKind(catalog.groups(of: changes))
    let others = ordered.filter { $0.baseline != nil }
    let parts = [others.filter { $0.current != nil }, others.filter { $0.current == nil }]
    try renumber(
      (order?.sorted(inserts: ordered.filter(\.isInsert)) ?? ordered.filter(\.isInsert))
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
    func renumbered(_ record: Record?) throws -> Record? {
      var result = record
      try record?.forEachUnsavedKey { column, old in
        guard let number = numbers[.unsaved(old)] else {
          throw Refusal(.unsavedRowGone(number: old))
        }
        result = result?.setting(column, to: Cell.unsavedKey(number))
      }
      return result
    }
    for position in goals.indices {
      goals[position].current = try renumbered(goals[position].current)
    }
    let renamed = { (id: RowID) in numbers[id].map(RowID.unsaved) ?? id }
    memberOrders = memberOrders.map {
      MemberOrder(
        relationship: $0.relationship, owner: renamed($0.owner), members: $0.members.map(renamed),
        placed: Set($0.placed.map(renamed)))
    }
    for (position, write) in (order?.writes ?? []).enumerated() {
      let id = renamed(write.address.id)
      order?.writes[position] = try RowChange(
        RowAddress(write.address.table, id), from: renumbered(write.baseline),
        to: renumbered(write.current), origin: write.origin)
    }
  }

  mutating func plan() throws -> [Patch.Instruction] {
    try askAhead(about: goals)
    if let order, order.isReplay { try askAhead(about: order.writes) }
    try checkReferrers()
    for write in order?.writes ?? [] {
      try Interruption.check()
      var goal = write
      let record = try trial.record(write.address.id, in: catalog.stored(write.address.table))
      if let record, let wanted = write.current, !write.isInsert {
        goal.current = record.taking(write.changedColumns, from: wanted)
      }
      _ = try advance(goal, isInOrder: order?.isReplay == true && write.origin.retraction == nil)
    }
    for _ in 0..<Self.passLimit {
      let count = instructions.count
      var isFinished = true
      var position = 0
      while position < goals.count {
        try Interruption.check()
        if try !advance(goals[position]) { isFinished = false }
        position += 1
      }
      guard instructions.count == count else { continue }
      trial.apply(.finishStep(isUndoable: true))
      guard isFinished, try order?.isKept(in: trial) != false else { break }
      try addMoves(for: memberOrders)
      return checks + instructions
    }
    throw Refusal(.inexpressiblePatch)
  }

  /// Takes a row as near to its goal as can be done now. False if that must wait. A write that is in
  /// its own order sets off just the cascades that it did in the draft, so it waits for nothing.
  private mutating func advance(_ goal: RowChange, isInOrder: Bool = false) throws -> Bool {
    let stored = try catalog.stored(goal.address.table)
    let record = try trial.record(goal.address.id, in: stored)
    guard record != goal.current else { return true }
    let table = try catalog.table(showing: goal.current ?? goal.baseline, in: stored)
    guard isNamed(table) else { return try advanceJoin(goal, from: record, in: table) }
    guard let record else {
      guard goal.address.id == .unsaved(trial.stack.lastUnsavedNumber + 1) else { return false }
      try insert(goal, into: table, isInOrder: isInOrder)
      return true
    }
    let row = Row(goal.address.id, record)
    let fields = try settableFields(of: table, for: goal).filter {
      record[$0.column] != goal.current?[$0.column]
    }
    guard goal.current == nil || !fields.isEmpty else { return true }
    if try !isInOrder && takesKeyOfDoomedRow(goal, in: stored) { return false }
    let isFoundByKey = try trial.isFoundByKey(row, in: table)
    if !isFoundByKey, try trial.hasDouble(row, in: stored) { return false }
    let assignments = try fields.compactMap {
      try assignment(of: $0, for: goal, in: table, isInOrder: isInOrder)
    }
    guard goal.current == nil || !assignments.isEmpty else { return false }
    let isFirst = goal.baseline != nil && checked.insert(goal.address).inserted
    let visit = Patch.Visit(
      table: table, row: row, isFirst: isFirst, isFoundByKey: isFoundByKey,
      sharesKey: try trial.sharesKey(row, in: stored))
    if goal.current == nil && !isInOrder { try detachSurvivors(from: record, in: stored) }
    try change(visit, with: assignments, isInOrder: isInOrder)
    return true
  }

  /// With no assignments it deletes the row. A nested `done` insists on the rules of single rows, so
  /// what breaks one until a later instruction is written as SQL.
  private mutating func change(
    _ visit: Patch.Visit, with assignments: [Patch.Assignment], isInOrder: Bool
  )
    throws
  {
    let (table, address) = (visit.table, RowAddress(visit.table.id, visit.row.id))
    let keys = isInOrder ? try catalog.foreignKeys(to: table.stored).filter(\.acts) : []
    let movesKeyAtOnce = keys.contains { key in
      assignments.count { key.parentColumns.contains($0.field.column) } > 1
    }
    var (row, touched): (Row, [RowAddress]) = (visit.row, [])
    var statements: [Patch.Instruction] = []
    var isAmbiguous = false
    for part in movesKeyAtOnce || assignments.isEmpty ? [assignments] : assignments.map({ [$0] }) {
      let sharesKey = try trial.sharesKey(row, in: table.stored)
      isAmbiguous = try isAmbiguous || (sharesKey && trial.hasDouble(row, in: table.stored))
      statements.append(
        .statement(.init(table: table, row: row, isFirst: false, sharesKey: sharesKey), part))
      let next = trial.leavingPlaces(
        row.record, for: part.reduce(row.record) { $0.setting($1.field.column, to: $1.value) },
        at: address, in: table)
      touched += try attempt([RowChange(address, from: row.record, to: part.isEmpty ? nil : next)])
      row = Row(row.id, try trial.record(row.id, in: table.stored) ?? next)
    }
    let groups = try catalog.groups(of: trial.stack.netChanges(at: touched).filter(\.isChange))
    guard
      try movesKeyAtOnce
        || groups.contains(where: { try breaksRowRules($0) })
    else {
      return instructions.append(assignments.isEmpty ? .delete(visit) : .update(visit, assignments))
    }
    guard !isAmbiguous else { throw Refusal(.inexpressiblePatch) }
    instructions += (visit.isFirst ? [.update(visit, [])] : []) + statements
  }

  private mutating func insert(_ goal: RowChange, into table: Table, isInOrder: Bool) throws {
    let assignments = try settableFields(of: table, for: goal).compactMap { field in
      let given = try assignment(of: field, for: goal, in: table, isInOrder: isInOrder)
      if given?.value.isNull == false { return given }
      let hasDefault = field.defaultText != nil && field.column != table.stored.rowidColumn
      return hasDefault ? Patch.Assignment(field: field, value: .null) : nil
    }
    instructions.append(.insert(table, assignments))
    let builder = ChangeBuilder(table, in: trial)
    try builder.insert(Record(assignments.map(\.value)), into: assignments.map(\.field.column))
    try attempt(builder.changes)
  }

  /// Refuses a goal that differs where no command can reach, as a revert in a mapped store may.
  private func settableFields(of table: Table, for goal: RowChange) throws -> [Field] {
    guard let current = goal.current else { return [] }
    let fields = table.fields.filter { $0.restriction == nil }
    guard !table.isPlain else {
      // A key that only the engine may give, and that a revert puts back.
      // A hidden rowid is no data, so a script may leave it to the engine.
      for field in table.fields
      where !(table.stored.hasHiddenRowid && table.isRowid(field))
        && table.stored.columns[field.column].generator == nil
      {
        guard let restriction = field.restriction, case let value = current[field.column],
          value.integer != nil, value != goal.baseline?[field.column]
        else { continue }
        throw Refusal(.patchOfRestrictedField(name: "\(table.name).\(field.name)", restriction))
      }
      return fields
    }
    let needed =
      goal.baseline != nil
      ? goal.without(table.impliedColumns).changedColumns.ascending
      : table.fields.map(\.column).filter {
        current[$0].unsavedNumber == nil && current[$0] != table.presets[$0] ?? .null
      }
    if goal.origin.retraction == nil,
      let field = needed.compactMap(table.field(at:)).first(where: { $0.restriction != nil }),
      let restriction = field.restriction
    {
      throw Refusal(.patchOfRestrictedField(name: "\(table.name).\(field.name)", restriction))
    }
    guard Set(needed).isSubset(of: fields.map(\.column)) else { throw Refusal(.inexpressiblePatch) }
    return fields
  }

  /// Nil while the value names a row that is yet to come, or one that is yet to be deleted.
  private func assignment(of field: Field, for goal: RowChange, in table: Table, isInOrder: Bool)
    throws
    -> Patch.Assignment?
  {
    guard let record = goal.current else { return nil }
    var result = Patch.Assignment(field: field, value: record[field.column])
    let keys = try catalog.foreignKeys(from: table.stored).filter {
      $0.childColumns.contains(field.column)
    }
    for key in keys where key.onDelete == .cascade && !isInOrder {
      if try isDoomed(trial.parents(of: [record], by: key)[0], in: key.parent) { return nil }
    }
    guard let number = result.value.unsavedNumber else { return result }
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
}
