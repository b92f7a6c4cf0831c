import StetDrafts
import StetEngine
import StetHistory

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

  mutating func add(_ saved: LoggedRows) throws {
    var wanted = saved
    // Triggers run again, so most of what they inserted or updated is theirs to take back.
    wanted.rows.removeAll {
      $0.source == .bookkeeping || ($0.source == .trigger && $0.after != nil && !$0.isRestorable)
    }
    guard !wanted.rows.isEmpty else { return }
    guard let (map, rows) = try wanted.converted(in: view) else {
      throw Refusal(.revertedTableGone(name: saved.layout.name))
    }
    try map.requireNothingLost(
      in: wanted.rows.lazy.map {
        RowChange(RowAddress(map.table.id, .rowid(0)), from: $0.after, to: $0.before)
      })
    let table = map.table
    let fixed = view.catalog.mapping?.neverRewound(in: table) ?? ColumnSet()
    let compared = map.comparedColumns.filter { !fixed.contains($0) }
    let first = changes.count
    for batch in rows.batches {
      let remaining = batch.compactMap { row in row.after.map { (row: row, after: $0) } }
      for ((row, after), now) in zip(remaining, try find(remaining.map(\.after), in: table)) {
        takeBack(row, after, from: now, in: table, comparing: compared)
      }
    }
    let vacated = Set(
      changes[first...].filter { $0.current.map(table.id) != $0.baseline.map(table.id) }.map(
        \.address.id))
    for batch in rows.batches {
      let deleted = batch.compactMap { row in
        row.after == nil ? row.before.map { (row: row, before: $0) } : nil
      }
      for ((row, before), holder) in zip(deleted, try find(deleted.map(\.before), in: table)) {
        putBack(row, before, over: holder.flatMap { vacated.contains($0.id) ? nil : $0 }, in: table)
      }
    }
  }

  /// The rows that stand in the places of recorded ones: by their keys, or else by their rowids.
  private func find(_ records: [Record], in table: StoredTable) throws -> [Row?] {
    try Interruption.check()
    let ids = records.map(table.id)
    let byKey = try zip(ids, records).map {
      table.hasStableKey($0) ? $1.projected(onto: table.keyColumns) : nil
    }
    .answering { try view.rows(in: table, keys: $0) }
    let byRowid = try ids.map { table.hasStableKey($0) ? nil : $0 }.answering { ids in
      try zip(ids, view.records(ids, in: table)).map { id, record in record.map { Row(id, $0) } }
    }
    return zip(byKey, byRowid).map { $0 ?? $1 }
  }

  private mutating func takeBack(
    _ row: LoggedRow, _ after: Record, from now: Row?, in table: StoredTable,
    comparing compared: [Int]
  ) {
    guard let now else {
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
    _ row: LoggedRow, _ before: Record, over holder: Row?, in table: StoredTable
  ) {
    var retraction: Retraction = row.wasOrphan ? .orphan : []
    if row.source == .trigger { retraction.insert(.deletedByTrigger) }
    let origin = Origin.retraction(retraction)
    var record = before
    if let holder {
      if table.hasStableKey(table.id(of: before)) {
        guard row.source != .trigger else { return }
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
