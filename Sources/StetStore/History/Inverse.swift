import StetDrafts

/// The changes that take a save back, over the rows as they are now.
struct Inverse {
  private(set) var changes: [RowChange] = []
  private(set) var conflicts: [(RowAddress, Conflict)] = []

  private let view: StackView
  private var lastUnsavedNumber: Int

  init(in view: StackView) {
    self.view = view
    lastUnsavedNumber = view.stack.lastUnsavedNumber
  }

  mutating func add(_ saved: SavedRows) throws {
    var wanted = saved
    // Triggers run again, so most of what they inserted or updated is theirs to take back.
    wanted.rows.removeAll {
      $0.cause == .bookkeeping || ($0.cause == .trigger && $0.after != nil && !$0.isRestorable)
    }
    guard !wanted.rows.isEmpty else { return }
    guard let (map, rows) = try wanted.converted(in: view.catalog) else {
      throw Refusal("the table \(saved.layout.name) no longer exists; log N shows what it held")
    }
    try map.requireNothingLost(
      in: wanted.rows.lazy.map {
        RowChange(RowAddress(map.table.id, .rowid(0)), from: $0.after, to: $0.before)
      })
    let table = map.table
    let fixed = view.catalog.mapping?.neverRewound(in: table) ?? ColumnSet()
    let compared = table.comparedColumns(in: map).filter { !fixed.contains($0) }
    let first = changes.count
    for row in rows {
      try Interruption.check()
      if let after = row.after { try takeBack(row, after, in: table, comparing: compared) }
    }
    let vacated = Set(
      changes[first...].filter { $0.current.map(table.id) != $0.baseline.map(table.id) }.map(
        \.address.id))
    for row in rows where row.after == nil {
      if let before = row.before { try putBack(row, before, in: table, vacated: vacated) }
    }
  }

  private func find(_ record: Record, in table: StoredTable) throws -> Row? {
    let id = table.id(of: record)
    guard table.hasStableKey(id) else { return try view.record(id, in: table).map { Row(id, $0) } }
    return try view.row(in: table, key: table.keyColumns.map { record[$0] })
  }

  private mutating func takeBack(
    _ row: SavedRow, _ after: Record, in table: StoredTable, comparing compared: [Int]
  ) throws {
    guard let now = try find(after, in: table) else {
      // An inserted row that has gone needs no deleting.
      guard row.before != nil && row.before != after else { return }
      lastUnsavedNumber += 1
      let address = RowAddress(table.id, .unsaved(lastUnsavedNumber))
      changes.append(RowChange(address, from: nil, to: nil))
      return conflicts.append((address, Conflict(.gone, original: after)))
    }
    let address = RowAddress(table.id, now.id)
    guard row.before != after else {
      return changes.append(RowChange(address, from: now.record, to: now.record))
    }
    let own = compared.filter { !row.triggerColumns.contains($0) }
    let drifted = now.record.columns(differingFrom: after).filter(own.contains)
    guard let before = row.before else {
      changes.append(RowChange(address, from: now.record, to: nil, origin: .retraction([])))
      if !drifted.isEmpty {
        conflicts.append((address, Conflict(.changedWhileDeleting, original: after)))
      }
      return
    }
    let columns = row.changedColumns.filter(own.contains)
    let restored = columns.reduce(now.record) { $0.setting($1, to: before[$1]) }
    changes.append(
      RowChange(
        address, from: now.record, to: restored, origin: .retraction(row.wasOrphan ? .orphan : [])))
    let clashes = drifted.filter(columns.contains)
    if !clashes.isEmpty {
      let original = clashes.reduce(now.record) { $0.setting($1, to: after[$1]) }
      conflicts.append((address, Conflict(.fields(clashes), original: original)))
    } else if !drifted.isEmpty && !table.hasStableKey(table.id(of: after)) {
      conflicts.append((address, Conflict(.changedWithoutKey, original: after)))
    }
  }

  private mutating func putBack(
    _ row: SavedRow, _ before: Record, in table: StoredTable, vacated: Set<RowID>
  ) throws {
    var retraction: Retraction = row.wasOrphan ? .orphan : []
    if row.cause == .trigger { retraction.insert(.deletedByTrigger) }
    let origin = Origin.retraction(retraction)
    var record = before
    if let holder = try find(before, in: table), !vacated.contains(holder.id) {
      if table.hasStableKey(table.id(of: before)) {
        guard row.cause != .trigger else { return }
        if table.hasHiddenRowid, let column = table.rowidColumn {
          record = record.setting(column, to: holder.record[column])
        }
        let address = RowAddress(table.id, holder.id)
        changes.append(RowChange(address, from: holder.record, to: record, origin: origin))
        return conflicts.append((address, Conflict(.keyTaken, original: nil)))
      }
      // Without a key, the row that has the old rowid is just another row.
      if let column = table.rowidColumn {
        record = record.setting(column, to: Cell.unsavedKey(lastUnsavedNumber + 1))
      }
    }
    lastUnsavedNumber += 1
    changes.append(
      RowChange(
        RowAddress(table.id, .unsaved(lastUnsavedNumber)), from: nil, to: record, origin: origin))
  }
}
