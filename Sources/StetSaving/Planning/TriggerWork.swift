import StetDrafts
import StetEngine

/// What the triggers of some writes may have changed, as far as their text tells. A save asks the
/// engine what they did change; this is for when nothing is written.
package struct TriggerWork {
  private let finder: ReachFinder
  private var reach: Reach = Reach()
  /// Stamps change only the rows that were written.
  private var writtenRows: Set<RowAddress> = []
  private var catalog: Catalog { finder.catalog }

  package init(finder: ReachFinder) {
    self.finder = finder
  }

  package var reachesOtherRows: Bool { !reach.triggerTables.isEmpty }

  package var firesTriggers: Bool { reach.firesTriggers }
  /// Whether a trigger runs code that may write to any table.
  package var isOpaque: Bool { reach.isOpaque }
  /// The tables to which triggers are seen to add rows.
  package var insertedTables: Set<TableID> { reach.insertedTables }

  /// The tables whose rows triggers are seen to change, stamps aside.
  package var updatedTables: Set<TableID> {
    Set(reach.updatedColumns.keys).intersection(reach.triggerTables)
  }

  package var deletedTables: Set<TableID> { reach.deletedTables }

  package mutating func note(_ changes: [RowChange]) throws {
    reach.formUnion(try finder.reach(ofAll: changes))
    writtenRows.formUnion(changes.map(\.address))
  }

  /// Whether a change was worked out from something that those triggers may have changed.
  package func mayAffect(_ change: RowChange) throws -> Bool {
    guard reach.firesTriggers, let inputs = change.origin.inputs else { return false }
    let table = try catalog.stored(change.address.table)
    if let original = inputs.original, !changedColumns(of: original, in: table).isEmpty {
      return true
    }
    let ownColumns = inputs.row.compactMap(table.column(named:))
    if !change.isInsert,
      ownColumns.contains(where: changedColumns(of: change.address, in: table).contains)
    {
      return true
    }
    return try inputs.tables.contains { name, columns in
      try catalog.stored(named: name).map { mayHaveChanged(columns, of: $0) } == true
    }
  }

  /// Whether a change may take back something that those triggers did.
  package func mayBeUndone(by change: RowChange) throws -> Bool {
    let table = try catalog.stored(change.address.table)
    if change.isDelete { return isOpaque || insertedTables.contains(table.id) }
    if change.isInsert { return isOpaque || deletedTables.contains(table.id) }
    return changedColumns(of: change.address, in: table).intersects(change.changedColumns)
  }

  /// The columns that triggers are seen to set in rows of a table other than those that fired them.
  package func columnsSetFromAfar(in table: StoredTable) -> ColumnSet {
    reach.triggerTables.contains(table.id)
      ? reach.updatedColumns[table.id] ?? ColumnSet() : ColumnSet()
  }

  /// Those that they work out afresh from many rows.
  package func summaryColumns(in table: StoredTable) -> ColumnSet {
    reach.summaries[table.id] ?? ColumnSet()
  }

  func changedColumns(of row: RowAddress, in table: StoredTable) -> ColumnSet {
    guard !reach.isOpaque else {
      return ColumnSet(table.columns.indices.filter { !table.keyColumns.contains($0) })
    }
    guard reach.triggersMayTouch(table.id) || writtenRows.contains(row) else { return ColumnSet() }
    return reach.updatedColumns[table.id] ?? ColumnSet()
  }

  private func mayHaveChanged(_ names: Set<String>, of table: StoredTable) -> Bool {
    guard !reach.isOpaque, !reach.insertedTables.contains(table.id),
      !reach.deletedTables.contains(table.id)
    else { return true }
    guard let changed = reach.updatedColumns[table.id] else { return false }
    return names.contains("*")
      || names.compactMap(table.column(calledInSQL:)).contains(where: changed.contains)
  }
}
