import StetDrafts
import StetEngine
import StetHistory

/// The rows that a recorded save changed in one table.
package struct LoggedChanges {
  package let table: Table
  package var changes: [RowChange]
}

extension Store {
  var saveLog: SaveLog { SaveLog(history, of: view) }

  /// The saves so far, oldest first.
  public func log() throws -> [LogEntry] {
    try reading { try saveLog.entries() }
  }

  public func logEntry(_ number: Int) throws -> LogEntry {
    guard let entry = try reading({ try saveLog.entry(number) }) else {
      throw Refusal(.noSuchSave(number: number))
    }
    return entry
  }

  /// What a save changed. An update's records hold only its key and its changed fields.
  package func changes(of entry: LogEntry) throws -> [LoggedChanges] {
    try reading { try saveLog.rows(of: entry).flatMap(shown) }
  }

  /// The saves that changed a table. Of an entity's, those that are forgotten may be its relatives'.
  package func log(of table: Table) throws -> [LogEntry] {
    try reading(table) { table in
      try saveLog.entries(changing: table.stored.lastingName).filter { entry in
        try table.membership == nil || entry.isForgotten
          || saveLog.rows(of: entry, in: table.stored.lastingName).flatMap(shown).contains {
            group in
            group.changes.contains { ($0.current ?? $0.baseline).map(table.contains) == true }
          }
      }
    }
  }

  /// The saves that changed the row with a key, each with what it did to that row.
  package func log(of table: Table, key: [Value]) throws -> [(LogEntry, [LoggedChanges])] {
    try reading(table) { table in
      let stored = table.stored
      let wanted = try RowKeys(storedKey(key, in: table) ?? key, of: stored, in: view)
      return try saveLog.entries(changing: stored.lastingName).compactMap { entry in
        let changes = try saveLog.rows(of: entry, in: stored.lastingName).flatMap { saved in
          var own = saved
          own.rows = try wanted.rows(among: saved)
          return try shown(own)
        }
        return changes.isEmpty ? nil : (entry, changes)
      }
    }
  }

  private func shown(_ saved: LoggedRows) throws -> [LoggedChanges] {
    var (stored, rows) = (detachedTable(saved.layout), saved.rows)
    var detached: Table? = Table(
      name: stored.name, fields: try catalog.schema.fields(of: stored), stored: stored,
      isPlain: true)
    if let (map, converted) = try saved.convertedIfPossible(in: view),
      saved.layout.columns.indices.allSatisfy({ map.column($0) != nil })
    {
      (stored, rows, detached) = (map.table, converted, nil)
    }
    var groups: [LoggedChanges] = []
    for row in rows where row.source != .bookkeeping && row.before != row.after {
      guard let record = row.before ?? row.after else { continue }
      let table = try detached ?? catalog.table(showing: record, in: stored)
      let address = stored.address(of: record)
      let origin: Origin =
        row.source == .trigger
        ? .trigger : row.source == .cascade ? .cascade(from: address) : .direct
      if groups.last?.table !== table { groups.append(LoggedChanges(table: table, changes: [])) }
      groups[groups.count - 1].changes.append(
        RowChange(address, from: row.before, to: row.after, origin: origin))
    }
    return groups
  }

  /// Stands for a table that has since been dropped or has lost columns, only to show its rows.
  private func detachedTable(_ layout: Layout) -> StoredTable {
    let table = StoredTable(
      TableEntry(name: layout.name, kind: .view, definition: ""), id: TableID(-1))
    table.columns = layout.columns.map { Column(name: $0, affinity: .blob) }
    table.primaryKey = layout.keyColumns
    return table
  }

  /// The save that a bare `revert` means.
  public func lastRevertibleSave() throws -> LogEntry {
    guard let last = try reading({ try saveLog.lastEntry() }) else {
      throw Refusal(.nothingSaved)
    }

    guard last.user == userName else {
      throw Refusal(.lastSaveIsAnothers(number: last.number, user: last.user))
    }
    guard last.reverts == nil else {
      throw Refusal(.lastSaveIsRevert(number: last.number))
    }
    return last
  }

  /// Stages the inverse of a save in the innermost sandbox. Later work that is in the way
  /// becomes ``conflicts``.
  @discardableResult
  public func revert(_ entry: LogEntry) throws -> Step {
    try requireSandbox()
    return try reading {
      try requireCurrentTables()
      let tables = try saveLog.rows(of: entry)
      guard !tables.contains(where: \.rows.isEmpty) else {
        throw Refusal(.forgottenSave(number: entry.number))
      }
      var step = try stageInverse(of: tables)
      if let later = try saveLog.lastEntry(reverting: entry.number) {
        step.warnings.append(
          Warning.alreadyReverted(save: entry.number, by: later.number).description)
      }
      view.apply(.revert(save: entry.number))
      return step
    }
  }

  func stageInverse(of tables: [LoggedRows]) throws -> Step {
    var inverse = Inverse(in: view)
    for saved in tables { try inverse.add(saved) }
    let step = try stage(inverse.changes)
    for (address, conflict) in inverse.conflicts { view.apply(.mark(address, conflict)) }
    view.markRoots(of: try unexpected(step.cascades, after: tables))
    return step
  }

  /// A revert's cascades, without those that only delete what the save's own triggers inserted.
  private func unexpected(_ cascades: [RowChange], after tables: [LoggedRows]) throws -> [RowChange]
  {
    guard !cascades.isEmpty else { return [] }
    var made: [RowAddress: Record] = [:]
    for case let (map, rows)? in try tables.map({ try $0.convertedIfPossible(in: view) }) {
      for row in rows where row.source == .trigger && row.before == nil {
        if let record = row.after { made[map.table.address(of: record)] = record }
      }
    }
    return cascades.filter { !$0.isDelete || made[$0.address] != $0.baseline }
  }
}
