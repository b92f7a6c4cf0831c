import StetDrafts

/// A new row's key is one above the highest at that point, so it depends on the keys given before.
extension Catalog {
  /// Those of a draft's `groups` that bring a new rowid, in the order in which it came. Nil if no table
  /// has both given and assigned keys, so that any order will do.
  package func keyOrder(of groups: [ChangeGroup], commands: @autoclosure () -> [[RowChange]]) throws
    -> [RowChange]?
  {
    guard groups.contains(where: \.mixesGivenAndAssignedKeys) else { return nil }
    var places: [RowAddress: Int] = [:]
    for (place, edit) in try commands().flatMap(givenKeysFirst).enumerated() {
      guard let column = try stored(edit.address.table).rowidColumn else { continue }
      if edit.isInsert || edit.changedColumns.contains(column) { places[edit.address] = place }
    }
    let keyed = groups.flatMap { $0.writing(ColumnSet([$0.table.rowidColumn].compactMap(\.self))) }
    return keyed.sorted { places[$0.address] ?? .max < places[$1.address] ?? .max }
  }

  /// A file's rows that have keys count before those that are to get one.
  package func givenKeysFirst(_ command: [RowChange]) throws -> [RowChange] {
    guard command.count > 1, command[0].origin == .direct,
      let column = try stored(command[0].address.table).rowidColumn
    else { return command }
    let awaitsKey = { (edit: RowChange) in edit.numberAwaitingKey(in: column) != nil }
    guard command.contains(where: { $0.isInsert && !awaitsKey($0) }) else { return command }
    return command.filter { !awaitsKey($0) } + command.filter(awaitsKey)
  }
}

extension ChangeGroup {
  fileprivate var mixesGivenAndAssignedKeys: Bool {
    guard hasInserts, let column = table.rowidColumn,
      changes.indices.contains(where: {
        changes[$0].current?.holdsUnsavedKey == true
          && changes[$0].numberAwaitingKey(in: column) != nil
      })
    else { return false }
    return writing(ColumnSet([column])).contains { $0.current?[column].integer != nil }
  }
}
