import StetDrafts
import StetEngine

/// The planner goes one row at a time. What it will ask about each is asked here for all of them.
extension PatchPlanner {
  mutating func askAhead(about changes: [RowChange]) throws {
    trial.memo = trial.memo ?? Memo()
    for group in try catalog.groups(of: changes) {
      let table = group.table
      let versions = group.changes.flatMap { [$0.baseline, $0.current] }
      let referrers = group.mayLeaveOrphans ? try catalog.foreignKeys(to: table) : []
      if table.isKeyedByRowid, group.updatedColumns.intersects(ColumnSet(table.keyColumns)) {
        _ = try trial.savedRecords(versions.compactMap { $0.map(table.id) }, in: table)
      }
      for pattern in table.uniqueKeys.prefix(1) + referrers.map(\.parentKey) {
        _ = try trial.savedRecords(withKeys: trial.keys(of: versions, in: pattern), in: pattern)
      }
      for key in referrers where key.acts {
        _ = try trial.children(
          of: group.vacating(key.parentKey.inputs).compactMap(\.baseline), by: key)
      }
      for key in try catalog.foreignKeys(from: table) where key.onDelete == .cascade {
        _ = try trial.parents(of: group.writing(key.childKey.inputs).compactMap(\.current), by: key)
      }
      if !table.generated.isEmpty {
        _ = try trial.generatingColumns(
          ChangeGroup(table: table, changes: group.changes.flatMap(\.fieldByField)))
      }
      _ = try breaksRowRules(group)
    }
  }

  mutating func breaksRowRules(_ group: ChangeGroup) throws -> Bool {
    let states = group.changes.map { RowState(address: $0.address, record: $0.current) }
    return try verdicts.answers(to: states) { [trial, catalog] places in
      let open = ChangeGroup(table: group.table, changes: places.map { group.changes[$0] })
      let broken = Set(try trial.transaction.brokenRowRules(in: open, of: catalog).map(\.address))
      return open.changes.map { broken.contains($0.address) }
    }.contains(true)
  }
}

struct RowState: Hashable {
  let address: RowAddress
  let record: Record?
}

extension RowChange {
  /// The changes that a script makes of it, with one `set` each.
  fileprivate var fieldByField: [RowChange] {
    guard let baseline, let current else { return [self] }
    var columns = ColumnSet()
    return changedColumns.ascending.map { column in
      columns.insert(column)
      return RowChange(address, from: baseline, to: baseline.taking(columns, from: current))
    }
  }
}
