import StetDrafts

/// Keeps the cascades of a script to those that the draft had.
extension PatchPlanner {
  /// A cascade must reach no more rows on the other database than it does here.
  mutating func checkReferrers() throws {
    for group in try catalog.groups(of: goals) where group.mayLeaveOrphans {
      for key in try catalog.foreignKeys(to: group.table) {
        let moves = try group.vacating(key).filter {
          ($0.change.current == nil ? key.onDelete : key.onUpdate) != .noAction
        }
        guard !moves.isEmpty, let table = try table(having: key) else { continue }
        for (move, rows) in zip(moves, try trial.children(of: moves.map(\.old), by: key)) {
          let terms = zip(key.childKey.terms, zip(key.childColumns, key.parentColumns)).map {
            let collation = $0.collation == key.child.columns[$1.0].collation ? nil : $0.collation
            return "\(table.mention(columns: [$1.0]).asReadableName) = \(move.old[$1.1].sqlLiteral)"
              + (collation.map { " " + $0.sql } ?? "")
          }
          let count = rows.count { table.contains($0.record) }
          checks.append(
            .referrers(count: count, table, condition: terms.joined(separator: " and ")))
        }
      }
    }
  }

  private func table(having key: ForeignKey) throws -> Table? {
    try (catalog.mapping?.tables ?? [catalog.table(showing: nil, in: key.child)]).first { table in
      table.id == key.child.id && key.childColumns.allSatisfy { table.field(at: $0) != nil }
    }
  }

  /// Stages changes on trial. The rows that their cascades reach are checked before all else.
  mutating func attempt(_ changes: [RowChange]) throws {
    var stager = Stager(trial)
    for cascade in try stager.follow(stager.stage(changes)) {
      guard let old = cascade.baseline else { continue }
      try watch(Row(cascade.address.id, old), in: catalog.stored(cascade.address.table))
    }
  }

  /// A row that the draft left alone must end as it is now.
  @discardableResult
  private mutating func watch(_ row: Row, in stored: StoredTable) throws -> Patch.Visit {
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
        steps.append(.detach(visit, field))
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
        let key = try stored.file.key(of: record, in: reference.parentKey)
      else { return false }
      return try isDoomed(trial.row(withKey: key, in: reference.parentKey, of: stored), in: stored)
    }
  }

  /// Whether the draft deletes a row.
  func isDoomed(_ row: Row?, in stored: StoredTable) -> Bool {
    guard let row, let position = goalPositions[RowAddress(stored.id, row.id)] else { return false }
    return goals[position].current == nil
  }
}
