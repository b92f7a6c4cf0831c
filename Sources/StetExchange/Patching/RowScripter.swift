import StetDrafts
import StetEngine
import StetStore
import StetValues

/// Writes the instructions that take one row towards its goal.
struct RowScripter {
  private let rehearsal: Rehearsal
  /// Whether the row comes at its place in the draft's own order. It then sets off just the cascades that
  /// it did in the draft, and so need not wait to avoid any.
  private let isInOrder: Bool
  private var view: StackView { rehearsal.view }
  private var catalog: Catalog { rehearsal.catalog }

  init(_ rehearsal: Rehearsal, isInOrder: Bool) {
    self.rehearsal = rehearsal
    self.isInOrder = isInOrder
  }

  /// Takes a row as near to its goal as can be done now.
  func advance(to goal: RowChange) throws -> Progress {
    let stored = try catalog.stored(goal.address.table)
    let record = try view.record(goal.address.id, in: stored)
    guard record != goal.current else { return .made }
    let table = try catalog.table(showing: goal.current ?? goal.baseline, in: stored)
    guard rehearsal.isNamed(table) else {
      return try MemberScripter(rehearsal).advanceJoin(to: goal, from: record, in: table)
    }
    guard let record else { return try insert(goal, into: table) }
    let row = Row(goal.address.id, record)
    return goal.current == nil
      ? try delete(row, for: goal, from: table) : try update(row, to: goal, in: table)
  }

  private func insert(_ goal: RowChange, into table: Table) throws -> Progress {
    guard rehearsal.isNextUnsavedRow(goal.address.id) else { return .waiting }
    let assignments = try table.settableFields(for: goal).compactMap { field in
      let given = try assignment(of: field, for: goal, in: table)
      if given?.value.isNull == false { return given }
      // A field that is left out is NULL, unless it has a default.
      let hasDefault = field.defaultText != nil && field.column != table.stored.rowidColumn
      return hasDefault ? Patch.Assignment(field: field, value: .null) : nil
    }
    rehearsal.instructions.append(.insert(table, assignments))
    let builder = ChangeBuilder(table, in: view)
    try builder.insert(Record(assignments.map(\.value)), into: assignments.map(\.field.column))
    try rehearsal.stage(builder.changes)
    return .made
  }

  private func update(_ row: Row, to goal: RowChange, in table: Table) throws -> Progress {
    let fields = try table.settableFields(for: goal).filter { field in
      row.record[field.column] != goal.current?[field.column]
    }
    guard !fields.isEmpty else { return .made }
    if try !isInOrder && rehearsal.takesKeyOfDoomedRow(goal, in: table.stored) { return .waiting }
    guard var visit = try view.visit(to: row, in: table) else { return .waiting }
    let assignments = try fields.compactMap { try assignment(of: $0, for: goal, in: table) }
    guard !assignments.isEmpty else { return .waiting }
    visit.isFirst = goal.baseline != nil && rehearsal.claimCheck(of: goal.address)
    try change(visit, with: assignments)
    return .made
  }

  private func delete(_ row: Row, for goal: RowChange, from table: Table) throws -> Progress {
    guard var visit = try view.visit(to: row, in: table) else { return .waiting }
    visit.isFirst = goal.baseline != nil && rehearsal.claimCheck(of: goal.address)
    if !isInOrder { try rehearsal.detachSurvivors(from: row.record, in: table.stored) }
    try change(visit, with: [])
    return .made
  }

  /// Updates a row, or with no assignments deletes it.
  ///
  /// The usual instruction opens a sandbox on the row, sets one field after the other, and closes it. That
  /// `done` insists on the rules of single rows, so a change that breaks one until a later instruction is
  /// written as SQL. So is one that moves several parts of a key, which must cascade once and not for each.
  private func change(_ visit: Patch.Visit, with assignments: [Patch.Assignment]) throws {
    let table = visit.table
    let address = RowAddress(table.id, visit.row.id)
    let movesKeyAtOnce = try isInOrder && changesSeveralPartsOfKey(assignments, in: table.stored)
    let steps = movesKeyAtOnce || assignments.isEmpty ? [assignments] : assignments.map { [$0] }
    var row = visit.row
    var touched: [RowAddress] = []
    var statements: [Patch.Instruction] = []
    var wasEverDouble = false
    for step in steps {
      if try view.hasDouble(row, in: table.stored) { wasEverDouble = true }
      let telling = try view.tellingFields(of: row, in: table)
      statements.append(
        .statement(
          Patch.Visit(table: table, row: row, isFirst: false, tellingFields: telling), step))
      let next = view.leavingPlaces(
        row.record, for: row.record.applying(step), at: address, in: table)
      touched += try rehearsal.stage([
        RowChange(address, from: row.record, to: step.isEmpty ? nil : next)
      ])
      row = Row(row.id, try view.record(row.id, in: table.stored) ?? next)
    }

    let groups = try catalog.groups(of: view.stack.netChanges(at: touched).filter(\.isChange))
    guard try movesKeyAtOnce || groups.contains(where: rehearsal.breaksRowRules) else {
      rehearsal.instructions.append(
        assignments.isEmpty ? .delete(visit) : .update(visit, assignments))
      return
    }
    // A statement finds its row anew, and no condition tells it from its double.
    guard !wasEverDouble else { throw Refusal(.inexpressiblePatch) }
    if visit.isFirst { rehearsal.instructions.append(.update(visit, [])) }
    rehearsal.instructions += statements
  }

  private func changesSeveralPartsOfKey(_ assignments: [Patch.Assignment], in table: StoredTable)
    throws -> Bool
  {
    try catalog.foreignKeys(to: table).contains { key in
      key.acts && assignments.count { key.parentColumns.contains($0.field.column) } > 1
    }
  }

  /// Nil while the value names a row that is yet to come, or one that is yet to be deleted.
  private func assignment(of field: Field, for goal: RowChange, in table: Table) throws
    -> Patch.Assignment?
  {
    guard let record = goal.current else { return nil }
    let keys = try catalog.foreignKeys(from: table.stored).filter { key in
      key.childColumns.contains(field.column)
    }
    if try !isInOrder && rehearsal.refersToDoomedRow(record, by: keys) { return nil }
    var assignment = Patch.Assignment(field: field, value: record[field.column])
    guard let number = assignment.value.unsavedNumber else { return assignment }
    guard number <= view.stack.lastUnsavedNumber else { return nil }
    let parent = rehearsal.goals.table(ofUnsavedRow: number)
    let isReference = keys.contains { key in
      key.parent.id == parent && key.parentColumns == [key.parent.rowidColumn]
    }
    assignment.kind = isReference ? .reference : .copiedKey
    return assignment
  }
}

extension Record {
  fileprivate func applying(_ assignments: [Patch.Assignment]) -> Record {
    assignments.reduce(self) { record, assignment in
      record.setting(assignment.field.column, to: assignment.value)
    }
  }
}
