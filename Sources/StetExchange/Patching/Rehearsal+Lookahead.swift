import StetDrafts
import StetEngine

/// The planner goes one row at a time, and each question to a server is a round trip. So what it will ask
/// about each row is asked here for all of them at once, and the view remembers the answers.
extension Rehearsal {
  func askAhead(about changes: [RowChange]) throws {
    for group in try catalog.groups(of: changes) {
      try askAboutKeys(of: group)
      try askAboutRelatives(of: group)
      if !group.table.generated.isEmpty {
        let steps = group.changes.flatMap(\.fieldByField)
        _ = try view.generatingColumns(ChangeGroup(table: group.table, changes: steps))
      }
      _ = try breaksRowRules(group)
    }
  }

  /// Whether any of the rows breaks a rule that concerns it alone, such as a CHECK.
  func breaksRowRules(_ group: ChangeGroup) throws -> Bool {
    try !view.brokenRowRules(in: group).isEmpty
  }

  /// Which saved rows have the keys that these rows have, before or after.
  private func askAboutKeys(of group: ChangeGroup) throws {
    let table = group.table
    let versions = group.changes.flatMap { [$0.baseline, $0.current] }
    if table.isKeyedByRowid, group.updatedColumns.intersects(ColumnSet(table.keyColumns)) {
      _ = try view.savedRecords(versions.compactMap { $0.map(table.id) }, in: table)
    }
    let referrers = group.mayLeaveOrphans ? try catalog.foreignKeys(to: table) : []
    for pattern in table.uniqueKeys.prefix(1) + referrers.map(\.parentKey) {
      _ = try view.savedRecords(withKeys: view.keys(of: versions, in: pattern), in: pattern)
    }
  }

  /// Which children their cascades reach, and which parents' cascades could reach them.
  private func askAboutRelatives(of group: ChangeGroup) throws {
    if group.mayLeaveOrphans {
      for key in try catalog.foreignKeys(to: group.table) where key.acts {
        let parents = group.vacating(key.parentKey.inputs).compactMap(\.baseline)
        _ = try view.children(of: parents, by: key)
      }
    }
    for key in try catalog.foreignKeys(from: group.table) where key.onDelete == .cascade {
      let children = group.writing(key.childKey.inputs).compactMap(\.current)
      _ = try view.parents(of: children, by: key)
    }
  }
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
