import StetDrafts

/// Gives unsaved rows their keys, and puts those keys wherever `new1` stood for one.
struct KeyAssigner {
  private let catalog: Catalog
  private var keys: [Int: Int64] = [:]
  private var referredTo: Set<Int> = []
  private var highestKeys: [TableID: Int64] = [:]
  /// The rows that ``dodging(_:)`` has given another key.
  private(set) var renumbered: [RowAddress: RowChange] = [:]

  init(_ catalog: Catalog) {
    self.catalog = catalog
  }

  mutating func assign(_ groups: [ChangeGroup], lastUnsavedNumber: Int) throws -> [RowChange] {
    let numbered = try groups.map { try number($0) }
    var result: [RowChange] = []
    for (group, changes) in zip(groups, numbered) {
      let columns = try catalog.columnsTakingAssignedKeys(in: group.table)
      result += try changes.map { try substituting(in: $0, columns, upTo: lastUnsavedNumber) }
    }
    return result
  }

  /// Gives a new row another key if a trigger's row has just taken its own, and nothing refers to it.
  mutating func dodging(_ change: RowChange) throws -> RowChange {
    guard case .unsaved(let number) = change.address.id else { return change }
    let table = try catalog.stored(change.address.table)
    guard let column = table.rowidColumn, let rowid = change.current?[column].integer,
      table.hasHiddenRowid || (keys[number] != nil && !referredTo.contains(number)),
      try table.file.record(rowid: rowid) != nil,
      case let highest = max(try table.file.highestRowid() ?? 0, highestKeys[table.id] ?? 0),
      highest < .max
    else { return change }
    var moved = change
    moved.current = change.current?.setting(column, to: Cell.integer(highest + 1))
    renumbered[change.address] = moved
    return moved
  }

  private mutating func number(_ group: ChangeGroup) throws -> [RowChange] {
    let table = group.table
    guard group.hasInserts, let column = table.rowidColumn else { return group.changes }
    var taken = [try table.file.highestRowid(), try catalog.mapping?.highestKey(in: table)]
    taken.append(group.changes.lazy.compactMap { $0.current?[column].integer }.max())
    var last = taken.compactMap(\.self).max() ?? 0
    defer { highestKeys[table.id] = last }
    return try group.changes.map { change in
      guard change.baseline == nil, let record = change.current else { return change }
      var number: Int?
      if let rowid = record[column].integer {
        // A row that is put back keeps its hidden rowid only if that is still free.
        guard table.hasHiddenRowid, try table.file.record(rowid: rowid) != nil else {
          return change
        }
      } else {
        number = record[column].unsavedNumber
        guard number.map(RowID.unsaved) == change.address.id else { return change }
      }
      guard last < .max else {
        throw Refusal(
          "not saved: \(table.name) has used the highest key there is; give the new row one")
      }
      last += 1
      if let number { keys[number] = last }
      var numbered = change
      numbered.current = record.setting(column, to: Cell.integer(last))
      return numbered
    }
  }

  private mutating func substituting(in change: RowChange, _ columns: ColumnSet, upTo last: Int)
    throws
    -> RowChange
  {
    guard change.origin == .direct || change.origin.isCascade else { return change }
    var result = change
    try change.current?.forEachCell { column, cell in
      guard case .text = cell, columns.contains(column), let number = Value(cell).unsavedNumber,
        number <= last, change.baseline?[column] != Value(cell)
      else { return }
      let definition = try catalog.stored(change.address.table).columns[column]
      guard let key = keys[number] else {
        throw Refusal(
          "not saved: \(definition.name) refers to new\(number), which has gone; set it again")
      }
      referredTo.insert(number)
      let value = try definition.affinity.applied(to: .integer(key))
      result.current = result.current?.setting(column, to: value)
    }
    return result
  }
}

extension Catalog {
  /// The columns in which `new1` can only mean a row's future key.
  func columnsTakingAssignedKeys(in table: StoredTable) throws -> ColumnSet {
    var columns = ColumnSet(table.columns.indices.filter { table.columns[$0].affinity == .integer })
    for key in try foreignKeys(from: table) {
      for (child, parent) in zip(key.childColumns, key.parentColumns)
      where key.parent.columns[parent].affinity == .integer {
        columns.insert(child)
      }
    }
    return columns
  }
}
