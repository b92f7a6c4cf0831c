import StetDrafts

/// The changes to one table, with a summary that lets most rules be skipped.
package struct ChangeGroup {
  package let table: StoredTable
  package let changes: [RowChange]
  package private(set) var updatedColumns: ColumnSet = ColumnSet()
  package private(set) var hasInserts: Bool = false
  package private(set) var hasDeletes: Bool = false
  /// Whether every change is an update of just `updatedColumns`, as after a `set`.
  package private(set) var isUniform: Bool = true

  package var hasOnlyInserts: Bool {
    hasInserts && !hasDeletes && updatedColumns.isEmpty && !hasIdleRows
  }
  package var hasOnlyDeletes: Bool {
    hasDeletes && !hasInserts && updatedColumns.isEmpty && !hasIdleRows
  }
  private var hasIdleRows: Bool = false

  package init(table: StoredTable, changes: [RowChange]) {
    self.table = table
    self.changes = changes
    for position in changes.indices {
      let columns = changes[position].changedColumns
      if columns.isEmpty {
        if changes[position].isInsert {
          hasInserts = true
        } else if changes[position].isDelete {
          hasDeletes = true
        } else {
          hasIdleRows = true
        }
        isUniform = false
      } else if columns != updatedColumns {
        isUniform = isUniform && updatedColumns.isEmpty
        updatedColumns.formUnion(columns)
      }
    }
  }

  /// The inserts, and the updates of any of `columns`.
  package func writing(_ columns: ColumnSet) -> [RowChange] {
    guard hasInserts || updatedColumns.intersects(columns) else { return [] }
    if isUniform || hasOnlyInserts { return changes }
    return changes.filter {
      $0.isInsert || $0.changedColumns.intersects(columns)
    }
  }

  /// The deletes, and the updates of any of `columns`.
  package func vacating(_ columns: ColumnSet) -> [RowChange] {
    guard hasDeletes || updatedColumns.intersects(columns) else { return [] }
    if isUniform || hasOnlyDeletes { return changes }
    return changes.filter {
      $0.isDelete || $0.changedColumns.intersects(columns)
    }
  }

  /// Whether a row that others could refer to is deleted or gets another key.
  package var mayLeaveOrphans: Bool {
    hasDeletes || table.uniqueKeys.contains { $0.inputs.intersects(updatedColumns) }
  }
}

extension [ChangeGroup] {
  /// The changes of every group, in order. A lone group's are not copied.
  package var changes: [RowChange] { count == 1 ? self[0].changes : flatMap(\.changes) }
}
