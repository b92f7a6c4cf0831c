import StetDrafts
import StetEngine

/// Where a new row's key is one above the highest at that point, it depends on the keys given before:
/// `add`, `add id=100`, `add` gives 1, 100 and 101.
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
    let keyed = groups.flatMap { group in
      group.table.rowidColumn.map { group.writing(ColumnSet([$0])) } ?? group.writing(ColumnSet())
    }
    return keyed.sorted { first, second in
      places[first.address] ?? .max < places[second.address] ?? .max
    }
  }

  /// An imported file's rows that have keys count before those that are to get one.
  package func givenKeysFirst(_ command: [RowChange]) throws -> [RowChange] {
    guard command.count > 1, command[0].origin == .direct,
      let column = try stored(command[0].address.table).rowidColumn
    else { return command }
    let awaitsKey = { (edit: RowChange) in edit.numberAwaitingKey(in: column) != nil }
    guard command.contains(where: { $0.isInsert && !awaitsKey($0) }),
      // Rows of several tables, such as a copy and its children, have an order of their own.
      command.allSatisfy({ $0.origin.isCascade || $0.address.table == command[0].address.table })
    else { return command }
    return command.filter { !awaitsKey($0) } + command.filter(awaitsKey)
  }
}

extension ChangeGroup {
  fileprivate var mixesGivenAndAssignedKeys: Bool {
    guard hasInserts, let column = table.rowidColumn else { return false }
    let hasAssignedKeys = changes.indices.contains { position in
      changes[position].current?.holdsUnsavedKey == true
        && changes[position].numberAwaitingKey(in: column) != nil
    }
    return hasAssignedKeys
      && writing(ColumnSet([column])).contains { $0.current?[column].integer != nil }
  }
}
