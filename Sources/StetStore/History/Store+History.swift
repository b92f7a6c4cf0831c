import StetDrafts

/// The rows that a recorded save changed in one table.
package struct LoggedChanges {
  package let table: Table
  package var changes: [RowChange]
}

extension Store {
  var saveLog: SaveLog { SaveLog(history, of: catalog) }

  /// The saves so far, oldest first.
  public func log() throws -> [LogEntry] {
    try lease.reading { try saveLog.entries() }
  }

  public func logEntry(_ number: Int) throws -> LogEntry {
    let entries = try lease.reading {
      try saveLog.entries(where: "number = ?", [.integer(Int64(number))])
    }
    guard let entry = entries.first else {
      throw Refusal("there is no save #\(number); log lists them")
    }
    return entry
  }

  /// What a save changed. An update's records hold only its key and its changed fields.
  package func changes(of entry: LogEntry) throws -> [LoggedChanges] {
    try lease.reading { try saveLog.rows(of: entry).flatMap(shown) }
  }

  /// The saves that changed the row with a key, each with what it did to that row.
  package func log(of table: Table, key: [Value]) throws -> [(LogEntry, [LoggedChanges])] {
    try reading(table) {
      let stored = table.stored
      let values = try zip(stored.keyColumns, key).map {
        try stored.columns[$0].affinity.applied(to: $1)
      }
      let collations = stored.keyColumns.map { stored.columns[$0].collation }
      let wanted = zip(collations, values).map { $0.fold($1) }
      let condition = "number IN (SELECT save FROM save_rows WHERE table_name = ? COLLATE NOCASE)"
      return try saveLog.entries(where: condition, [Value(stored.name)]).compactMap { entry in
        let changes = try saveLog.rows(of: entry, in: stored.name).flatMap { saved in
          var saved = saved
          let columns = saved.layout.keyColumns
          saved.rows.removeAll { row in
            ![row.before, row.after].contains { record in
              record.map { record in zip(collations, columns).map { $0.fold(record[$1]) } }
                == wanted
            }
          }
          return try shown(saved)
        }
        return changes.isEmpty ? nil : (entry, changes)
      }
    }
  }

  private func shown(_ saved: SavedRows) throws -> [LoggedChanges] {
    var (stored, rows) = (detachedTable(saved.layout), saved.rows)
    var detached: Table? = Table(plain: stored, referringColumns: ColumnSet())
    if let (map, converted) = try? saved.converted(in: catalog),
      saved.layout.columns.indices.allSatisfy({ map.column($0) != nil })
    {
      (stored, rows, detached) = (map.table, converted, nil)
    }
    var groups: [LoggedChanges] = []
    for row in rows where row.cause != .bookkeeping && row.before != row.after {
      guard let record = row.before ?? row.after else { continue }
      let table = try detached ?? catalog.table(showing: record, in: stored)
      let address = stored.address(of: record)
      let origin: Origin =
        row.cause == .trigger ? .trigger : row.cause == .cascade ? .cascade(from: address) : .direct
      if groups.last?.table !== table { groups.append(LoggedChanges(table: table, changes: [])) }
      groups[groups.count - 1].changes.append(
        RowChange(address, from: row.before, to: row.after, origin: origin))
    }
    return groups
  }

  /// Stands for a table that has since been dropped or has lost columns, only to show its rows.
  private func detachedTable(_ layout: TableLayout) -> StoredTable {
    let entry = SchemaEntry(
      type: "history", name: layout.name, tableName: layout.name, sql: "", isVirtual: false)
    let table = StoredTable(id: TableID(-1), entry: entry, on: connection)
    table.columns = layout.columns.map { Column(name: $0, affinity: .blob) }
    table.primaryKey = layout.keyColumns
    return table
  }

  /// The save that a bare `revert` means.
  public func lastRevertibleSave() throws -> LogEntry {
    let recent = "number >= (SELECT max(number) - 1 FROM save)"
    guard let last = try lease.reading({ try saveLog.entries(where: recent) }).last else {
      throw Refusal("nothing has been saved yet; there is nothing to revert")
    }
    let advice = "to take it back all the same, say revert \(last.number)"
    guard last.user == userName else {
      throw Refusal("the last save, #\(last.number), was made by \(last.user); \(advice)")
    }
    guard last.reverts == nil else {
      throw Refusal("the last save, #\(last.number), is itself a revert; \(advice)")
    }
    return last
  }

  /// Stages the inverse of a save in the innermost sandbox. Later work that is in the way
  /// becomes ``conflicts``.
  @discardableResult
  public func revert(_ entry: LogEntry) throws -> Step {
    try requireSandbox()
    return try lease.reading {
      try requireCurrentTables()
      var step = try stageInverse(of: saveLog.rows(of: entry))
      step.warnings += try saveLog.entries(where: "reverts = ?", [.integer(Int64(entry.number))])
        .suffix(1).map { "#\(entry.number) was already reverted by #\($0.number); see diff" }
      view.apply(.revert(save: entry.number))
      return step
    }
  }

  func stageInverse(of tables: [SavedRows]) throws -> Step {
    var inverse = Inverse(in: view)
    for saved in tables { try inverse.add(saved) }
    let step = try stage(inverse.changes)
    for (address, conflict) in inverse.conflicts { view.apply(.mark(address, conflict)) }
    view.markRoots(of: try unexpected(step.cascades, after: tables))
    return step
  }

  /// A revert's cascades, without those that only delete what the save's own triggers inserted.
  private func unexpected(_ cascades: [RowChange], after tables: [SavedRows]) throws -> [RowChange]
  {
    guard !cascades.isEmpty else { return [] }
    var made: [RowAddress: Record] = [:]
    for case let (map, rows)? in tables.map({ try? $0.converted(in: catalog) }) {
      for row in rows where row.cause == .trigger && row.before == nil {
        if let record = row.after { made[map.table.address(of: record)] = record }
      }
    }
    return cascades.filter { !$0.isDelete || made[$0.address] != $0.baseline }
  }
}
