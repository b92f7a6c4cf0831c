import StetDrafts
import StetEngine

/// One row's key, or the key that it refers to, before and after a change that alters it.
struct KeyMove {
  /// The change's place in the list that is being ordered.
  let row: Int
  let old: Record?
  let new: Record?
}

/// Some changes, with the places of each table's.
struct IndexedRows {
  let changes: [RowChange]
  let groups: [ChangeGroup]
  private let places: [TableID: [Int]]
  private let view: StackView

  init(_ changes: [RowChange], in view: StackView) throws {
    self.changes = changes
    self.view = view
    groups = try view.catalog.groups(of: changes)
    places =
      groups.count == 1
      ? [groups[0].table.id: Array(changes.indices)]
      : Dictionary(grouping: changes.indices) { changes[$0].address.table }
  }

  /// The engine says which keys are equal, in two calls however many rows there are.
  func moves(in pattern: KeyPattern) throws -> [KeyMove] {
    let rows = (places[pattern.table] ?? []).filter { row in
      let columns = changes[row].changedColumns
      return columns.isEmpty || columns.intersects(pattern.inputs)
    }
    guard !rows.isEmpty else { return [] }
    let olds = try view.keys(of: rows.map { changes[$0].baseline }, in: pattern)
    let news = try view.keys(of: rows.map { changes[$0].current }, in: pattern)
    return rows.indices.compactMap { place in
      olds[place] == news[place]
        ? nil : KeyMove(row: rows[place], old: olds[place], new: news[place])
    }
  }

  /// The references to keys that these changes bring or take away.
  func keysToChangedParents() throws -> [ForeignKey] {
    try groups.filter { $0.hasInserts || $0.mayLeaveOrphans }.flatMap { group in
      try view.catalog.foreignKeys(to: group.table)
    }
  }
}

extension ChangeGroup {
  /// Whether one of its rows could take a key that another of them gives up.
  func mayPassKeys(in pattern: KeyPattern) -> Bool {
    updatedColumns.intersects(pattern.inputs) || (hasInserts && hasDeletes)
  }
}
