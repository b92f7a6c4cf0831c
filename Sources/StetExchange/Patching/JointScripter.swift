import StetDrafts
import StetEngine
import StetStore
import StetValues

/// Writes rows of one command that refer to each other as one statement.
///
/// Say that task 2 has task 1 for its parent, and a draft has `delete from tasks`. An engine that checks
/// references after each statement takes that, but not the delete of task 1 alone. And under ON DELETE
/// CASCADE, that delete would leave task 2 to the cascade, which triggers can tell. So the script checks
/// each row, and then has `delete from tasks where id in (1, 2)`.
struct JointScripter {
  private let rehearsal: Rehearsal
  private var view: StackView { rehearsal.view }

  init(_ rehearsal: Rehearsal) {
    self.rehearsal = rehearsal
  }

  /// Whether a command's writes, made one by one in this order, would break a reference on the way or
  /// set off an action that the command does not.
  static func isNeeded(for command: [RowChange], in view: StackView) throws -> Bool {
    guard command.count > 1, case let groups = try view.catalog.groups(of: command),
      groups.count == 1, groups[0].isOfOneKind
    else { return false }
    let table = groups[0].table
    let checksAtOnce = !view.dialect.capabilities.suspendsForeignKeys
    return try view.catalog.foreignKeys(to: table).contains { key in
      let cascades = groups[0].hasDeletes && key.onDelete == .cascade
      guard key.child === table, key.isInSchema, checksAtOnce || cascades else {
        return false
      }
      return try writesTooEarly(command, by: key, in: view)
    }
  }

  /// Whether a row gives up a key that a later one still refers to, or refers to a key that only a later
  /// one brings.
  private static func writesTooEarly(_ command: [RowChange], by key: ForeignKey, in view: StackView)
    throws -> Bool
  {
    let oldKeys = try view.keys(of: command.map(\.baseline), in: key.parentKey)
    let newKeys = try view.keys(of: command.map(\.current), in: key.parentKey)
    let oldReferences = try view.keys(of: command.map(\.baseline), in: key.childKey)
    let newReferences = try view.keys(of: command.map(\.current), in: key.childKey)
    var givenUp: Set<Record?> = []
    var referredTo: Set<Record?> = []
    for row in command.indices {
      let changesKey = oldKeys[row] != newKeys[row]
      if oldReferences[row] != nil && givenUp.contains(oldReferences[row]) { return true }
      if changesKey && newKeys[row] != nil && referredTo.contains(newKeys[row]) { return true }
      if changesKey { givenUp.insert(oldKeys[row]) }
      referredTo.insert(newReferences[row])
    }
    return false
  }

  /// Returns false, with nothing written, if no one statement can say it.
  func write(_ writes: [RowChange]) throws -> Bool {
    let stored = try rehearsal.catalog.stored(writes[0].address.table)
    let table = try rehearsal.catalog.table(showing: nil, in: stored)
    return writes[0].isInsert ? try insert(writes, into: table) : try change(writes, in: table)
  }

  private func insert(_ writes: [RowChange], into table: Table) throws -> Bool {
    let records = writes.compactMap(\.current)
    guard rehearsal.isNextUnsavedRow(writes[0].address.id), !records.contains(where: namesFutureRow)
    else { return false }
    var fields: [Field] = []
    for write in writes { fields = try table.settableFields(for: write) }
    let columns = fields.map(\.column)
    let builder = ChangeBuilder(table, in: view)
    for record in records { try builder.insert(record.projected(onto: columns), into: columns) }
    rehearsal.instructions.append(.joint(table, .insert(records, fields: fields)))
    try rehearsal.stage(builder.changes)
    return true
  }

  private func change(_ writes: [RowChange], in table: Table) throws -> Bool {
    var changes: [RowChange] = []
    var unchecked: [Patch.Visit] = []
    var settable: [Field] = []
    for write in writes {
      let goal = try rehearsal.goal(after: write)
      guard let record = try rehearsal.record(at: write.address), !namesFutureRow(goal.current),
        let visit = try view.visit(to: Row(write.address.id, record), in: table)
      else { return false }
      settable = try table.settableFields(for: goal)
      changes.append(RowChange(write.address, from: record, to: goal.current))
      if !write.address.id.isUnsaved { unchecked.append(visit) }
    }
    let records = changes.compactMap(\.baseline)
    guard let identity = try identity(of: changes, in: table.stored) else { return false }

    for var visit in unchecked where rehearsal.claimCheck(of: RowAddress(table.id, visit.row.id)) {
      visit.isFirst = true
      rehearsal.instructions.append(.update(visit, []))
    }
    let condition = view.dialect.condition(referringTo: records, by: identity, in: table)
    let updated = ChangeGroup(table: table.stored, changes: changes).updatedColumns
    let statement: Patch.JointStatement =
      writes[0].isDelete
      ? .delete(condition: condition)
      : .update(
        changes, fields: settable.filter { updated.contains($0.column) },
        foundBy: identity.childColumns.compactMap(table.field(at:)), condition: condition)
    rehearsal.instructions.append(.joint(table, statement))
    try rehearsal.stage(changes)
    return true
  }

  /// A unique key that finds just these rows. It is given as a reference from each row to itself, since
  /// a dialect spells "the rows that refer to any of these" as one list, however long.
  private func identity(of changes: [RowChange], in table: StoredTable) throws -> ForeignKey? {
    let referredKeys = try rehearsal.catalog.foreignKeys(to: table).map(\.parentKey)
    for pattern in referredKeys + table.uniqueKeys.prefix(1) {
      guard let columns = pattern.columns else { continue }
      let keys = try view.keys(of: changes.map(\.baseline), in: pattern)
      let rivals = try view.rows(withKeys: keys, in: pattern, excluding: changes.map(\.address.id))
      guard !keys.contains(nil), rivals.allSatisfy({ $0 == nil }) else { continue }
      return ForeignKey(from: table, columns, to: table, columns, onDelete: .noAction)
    }
    return nil
  }

  private func namesFutureRow(_ record: Record?) -> Bool {
    var highest = 0
    record?.forEachUnsavedKey { _, number in highest = max(highest, number) }
    return highest > view.stack.lastUnsavedNumber
  }
}

extension ChangeGroup {
  fileprivate var isOfOneKind: Bool {
    hasOnlyInserts || hasOnlyDeletes || (!hasInserts && !hasDeletes)
  }
}
