import StetDrafts
import StetEngine

/// Keeps the cascades of a script to those that the draft had.
extension Rehearsal {
  /// Each check may scan the children's table, or be a round trip, so above this number many parents share one.
  private var parentsCheckedSingly: Int { view.dialect.capabilities.answersOverNetwork ? 3 : 100 }
  private static let parentsInSharedCheck: Int = 20_000

  /// A cascade must reach no more rows on the other database than it does here.
  func checkReferrerCounts() throws {
    for group in try catalog.groups(of: goals.all) where group.mayLeaveOrphans {
      for key in try catalog.foreignKeys(to: group.table) {
        let parents = try view.keysVacated(by: group, of: key).filter { vacated in
          (vacated.change.current == nil ? key.onDelete : key.onUpdate) != .noAction
        }
        try checkCount(ofRowsReferringTo: parents.map(\.old), by: key)
      }
    }
  }

  private func checkCount(ofRowsReferringTo parents: [Record], by key: ForeignKey) throws {
    guard !parents.isEmpty, let table = try childTable(of: key) else { return }
    let counts = try view.referrers(of: parents, by: key).map { rows in
      rows.count { table.contains($0.record) }
    }
    let size = parents.count > parentsCheckedSingly ? Self.parentsInSharedCheck : 1
    for start in stride(from: 0, to: parents.count, by: size) {
      let part = start..<min(start + size, parents.count)
      let condition = view.dialect.condition(referringTo: Array(parents[part]), by: key, in: table)
      checks.append(.referrers(count: counts[part].reduce(0, +), table, condition: condition))
    }
  }

  /// The table by whose name and fields a script can follow the key, if there is one.
  private func childTable(of key: ForeignKey) throws -> Table? {
    let tables = try catalog.mapping?.tables ?? [catalog.table(showing: nil, in: key.child)]
    return tables.first { table in
      table.id == key.child.id && key.childColumns.allSatisfy { table.field(at: $0) != nil }
    }
  }

  /// A row's children outlive it where another row takes over its key, so they let go for a moment.
  ///
  /// If the draft deletes `p 1`, gives `p 2` the key 1, and has `c 7` refer to 1 in the end, the script
  /// sets that reference to NULL before the delete. A later pass puts it back.
  func detachSurvivors(from record: Record, in stored: StoredTable) throws {
    guard catalog.mapping == nil, goals.writtenTables.contains(stored.id) else { return }
    for key in try catalog.foreignKeys(to: stored) where key.onDelete == .cascade {
      for child in try view.children(of: [record], by: key).joined()
      where !goals.isDoomed(child, in: key.child) {
        let visit = try watch(child, in: key.child)
        let column = key.childColumns[0]
        guard let field = visit.table.field(at: column) else { continue }
        instructions.append(.statement(visit, [Patch.Assignment(field: field, value: .null)]))
        let address = RowAddress(key.child.id, child.id)
        let detached = child.record.setting(column, to: Value.null)
        try stage([RowChange(address, from: child.record, to: detached)])
      }
    }
  }

  /// Such an update waits for the delete, whose cascade would otherwise reach its children.
  func takesKeyOfDoomedRow(_ goal: RowChange, in stored: StoredTable) throws -> Bool {
    guard let record = goal.current else { return false }
    return try catalog.foreignKeys(to: stored).contains { reference in
      guard goal.changedColumns.intersects(reference.parentKey.inputs),
        let key = try view.key(of: record, in: reference.parentKey)
      else { return false }
      let holder = try view.rows(withKeys: [key], in: reference.parentKey)[0]
      return goals.isDoomed(holder, in: stored)
    }
  }

  /// Whether one of these keys leads from a record to a row whose delete is still to come, and would take
  /// the record with it.
  func refersToDoomedRow(_ record: Record, by keys: [ForeignKey]) throws -> Bool {
    try keys.contains { key in
      try key.onDelete == .cascade
        && goals.isDoomed(view.parents(of: [record], by: key)[0], in: key.parent)
    }
  }
}
