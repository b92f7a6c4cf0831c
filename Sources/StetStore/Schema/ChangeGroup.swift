import StetDrafts

/// The changes to one table, with a summary that lets most rules be skipped.
struct ChangeGroup {
  let table: StoredTable
  let changes: [RowChange]
  private(set) var updatedColumns: ColumnSet = ColumnSet()
  private(set) var hasInserts: Bool = false
  private(set) var hasDeletes: Bool = false
  /// Whether every change is an update of just `updatedColumns`, as after a `set`.
  private(set) var isUniform: Bool = true

  init(table: StoredTable, changes: [RowChange]) {
    self.table = table
    self.changes = changes
    for change in changes {
      let columns = change.changedColumns
      if columns.isEmpty {
        hasInserts = hasInserts || change.isInsert
        hasDeletes = hasDeletes || change.isDelete
        isUniform = false
      } else if columns != updatedColumns {
        isUniform = isUniform && updatedColumns.isEmpty
        updatedColumns.formUnion(columns)
      }
    }
  }

  /// The inserts, and the updates of any of `columns`.
  func writing(_ columns: ColumnSet) -> [RowChange] {
    guard hasInserts || updatedColumns.intersects(columns) else { return [] }
    if isUniform { return changes }
    return changes.filter {
      $0.isInsert || $0.changedColumns.intersects(columns)
    }
  }

  /// The deletes, and the updates of any of `columns`.
  func vacating(_ columns: ColumnSet) -> [RowChange] {
    guard hasDeletes || updatedColumns.intersects(columns) else { return [] }
    return changes.filter {
      $0.isDelete || $0.changedColumns.intersects(columns)
    }
  }

  /// Whether a row that others could refer to is deleted or gets another key.
  var mayLeaveOrphans: Bool {
    hasDeletes || table.uniqueKeys.contains { $0.inputs.intersects(updatedColumns) }
  }
}

extension Catalog {
  /// Whether a group could break or mend a rule that spans rows.
  func touchesKeys(_ group: ChangeGroup) throws -> Bool {
    if group.hasInserts || group.hasDeletes { return true }
    if let inputs = group.table.keyInputs { return inputs.intersects(group.updatedColumns) }
    let patterns = try group.table.uniqueKeys + foreignKeys(from: group.table).map(\.childKey)
    group.table.keyInputs = patterns.reduce(into: ColumnSet()) { $0.formUnion($1.inputs) }
    return try touchesKeys(group)
  }

  /// Tables stand in the order of their first change.
  func groups(of changes: [RowChange]) throws -> [ChangeGroup] {
    guard let first = changes.first?.address.table else { return [] }
    if changes.allSatisfy({ $0.address.table == first }) {
      return [ChangeGroup(table: try stored(first), changes: changes)]
    }
    let byTable = Dictionary(grouping: changes, by: \.address.table)
    var seen: Set<TableID> = []
    return try changes.map(\.address.table).filter { seen.insert($0).inserted }.map {
      ChangeGroup(table: try stored($0), changes: byTable[$0] ?? [])
    }
  }
}
