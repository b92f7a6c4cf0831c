import StetDrafts
import StetEngine
import StetStore

/// Keeps the cascades of a script to those that the draft had.
extension PatchPlanner {
  /// A cascade must reach no more rows on the other database than it does here.
  mutating func checkReferrers() throws {
    for group in try catalog.groups(of: goals) where group.mayLeaveOrphans {
      for key in try catalog.foreignKeys(to: group.table) {
        let moves = try trial.keysVacated(by: group, of: key).filter {
          ($0.change.current == nil ? key.onDelete : key.onUpdate) != .noAction
        }
        guard !moves.isEmpty, let table = try table(having: key) else { continue }
        let counts = try trial.referrers(of: moves.map(\.old), by: key).map { rows in
          rows.count { table.contains($0.record) }
        }
        // Each check may scan the table, so many parents share one.
        let size = moves.count > Self.parentsCheckedSingly ? Self.parentsInCheck : 1
        for start in stride(from: 0, to: moves.count, by: size) {
          let part = start..<min(start + size, moves.count)
          let condition = trial.dialect.condition(
            referringTo: moves[part].map(\.old), by: key, in: table)
          checks.append(.referrers(count: counts[part].reduce(0, +), table, condition: condition))
        }
      }
    }
  }

  private static let parentsCheckedSingly: Int = 100
  private static let parentsInCheck: Int = 20_000

  private func table(having key: ForeignKey) throws -> Table? {
    try (catalog.mapping?.tables ?? [catalog.table(showing: nil, in: key.child)]).first { table in
      table.id == key.child.id && key.childColumns.allSatisfy { table.field(at: $0) != nil }
    }
  }

  /// Stages changes on trial. The rows that their cascades reach are checked before all else.
  /// Returns all the rows that changed.
  @discardableResult
  mutating func attempt(_ changes: [RowChange]) throws -> [RowAddress] {
    let cascades = try Stager.stage(command: changes, in: trial).cascades
    for cascade in cascades {
      guard let old = cascade.baseline else { continue }
      try watch(Row(cascade.address.id, old), in: catalog.stored(cascade.address.table))
    }
    return (changes + cascades).map(\.address)
  }

  /// A row that the draft left alone must end as it is now.
  @discardableResult
  mutating func watch(_ row: Row, in stored: StoredTable) throws -> Patch.Visit {
    let address = RowAddress(stored.id, row.id)
    let table = try catalog.table(showing: row.record, in: stored)
    let visit = Patch.Visit(table: table, row: row, isFirst: true)
    if goalPositions[address] == nil {
      goalPositions[address] = goals.count
      goals.append(RowChange(address, from: row.record, to: row.record))
    }
    if case .unsaved = row.id { return visit }
    if isNamed(table), checked.insert(address).inserted { checks.append(.update(visit, [])) }
    return visit
  }

  /// A row's children outlive it where another row takes over its key. They let go for a moment.
  mutating func detachSurvivors(from record: Record, in stored: StoredTable) throws {
    guard catalog.mapping == nil, keptTables.contains(stored.id) else { return }
    for key in try catalog.foreignKeys(to: stored) where key.onDelete == .cascade {
      for child in try trial.children(of: [record], by: key).joined()
      where !isDoomed(child, in: key.child) {
        let visit = try watch(child, in: key.child)
        let column = key.childColumns[0]
        guard let field = visit.table.field(at: column) else { continue }
        instructions.append(.statement(visit, [Patch.Assignment(field: field, value: .null)]))
        let detached = child.record.setting(column, to: Value.null)
        try attempt([
          RowChange(RowAddress(key.child.id, child.id), from: child.record, to: detached)
        ])
      }
    }
  }

  /// Such an update waits for the delete, whose cascade would otherwise reach its children.
  func takesKeyOfDoomedRow(_ goal: RowChange, in stored: StoredTable) throws -> Bool {
    guard let record = goal.current else { return false }
    return try catalog.foreignKeys(to: stored).contains { reference in
      guard goal.changedColumns.intersects(reference.parentKey.inputs),
        let key = try trial.key(of: record, in: reference.parentKey)
      else { return false }
      return try isDoomed(trial.rows(withKeys: [key], in: reference.parentKey)[0], in: stored)
    }
  }

  /// Whether the draft deletes a row.
  func isDoomed(_ row: Row?, in stored: StoredTable) -> Bool {
    guard let row, let position = goalPositions[RowAddress(stored.id, row.id)] else { return false }
    return goals[position].current == nil
  }
}
