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
      let name = table.stored.lastingName
      guard table.membership != nil else { return try saveLog.entries(.changing(table: name)) }
      var entries: [LogEntry] = []
      try saveLog.forEachSave(changing: name) { entry, tables in
        let isOwn = try tables.flatMap(shown).contains { group in
          group.changes.contains { ($0.current ?? $0.baseline).map(table.contains) == true }
        }
        if isOwn || entry.isForgotten { entries.append(entry) }
      }
      return entries
    }
  }

  /// The saves that changed the row with a key, each with what it did to that row.
  package func log(of table: Table, key: [Value]) throws -> [(LogEntry, [LoggedChanges])] {
    try reading(table) { table in
      let stored = table.stored
      let wanted = try RowKeys(storedKey(key, in: table) ?? key, of: stored, in: view)
      return try saveLog.saves(changing: stored.lastingName, choose: wanted.rows)
        .compactMap { entry, tables in
          let changes = try tables.flatMap(shown)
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
}
