import StetDrafts
import StetEngine
import StetHistory
import StetSaving

/// The changes that take a save back, over the rows as they are now.
struct Inverse {
  private(set) var changes: [RowChange] = []
  private(set) var conflicts: [(RowAddress, Conflict)] = []

  private let save: PastSave
  private let isBatched: Bool
  private let renames: LaterRenames?
  private let view: StackView
  private var lastUnsavedNumber: Int

  /// What triggers added to the tables that are `logs` stays.
  init(
    of save: PastSave, isBatched: Bool = false, keeping logs: Set<String>,
    after renames: LaterRenames?, in view: StackView
  ) throws {
    self.isBatched = isBatched
    self.save = save
    self.renames = renames
    self.view = view
    lastUnsavedNumber = view.stack.lastUnsavedNumber
    for part in save.parts { try add(part, isLog: logs.contains(part.table.lastingName)) }
  }

  private mutating func add(_ part: PastSave.Part, isLog: Bool) throws {
    let table = part.table
    guard let all = isBatched ? part.rows.netted(in: table) : part.rows else {
      throw Refusal(.changedBetweenParts(table: table.name))
    }
    let rows = all.filter { row in
      guard isLog, row.source == .trigger, let record = row.before ?? row.after else { return true }
      return (row.before == nil || row.after == nil)
        && !save.looseRows.contains(table.address(of: record))
    }
    let first = changes.count
    for batch in rows.batches {
      let remaining = batch.compactMap { row in row.after.map { (row: row, after: $0) } }
      for ((row, after), now) in zip(remaining, try find(remaining.map(\.after), in: table)) {
        try takeBack(row, after, from: now, in: part)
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
    _ row: LoggedRow, _ after: Record, from now: Row?, in part: PastSave.Part
  ) throws {
    let table = part.table
    let (rewound, stamps) = save.triggerFields(of: row, in: part)
    let own = row.changedColumns.filter { column in
      part.comparedColumns.contains(column) && !rewound.contains(column) && !stamps.contains(column)
    }
    guard let now else {
      // An inserted row that has gone needs no deleting, and a count in one that has gone no lowering.
      guard row.before != nil, row.before != after, row.source != .trigger || !own.isEmpty else {
        return
      }
      lastUnsavedNumber += 1
      let address = RowAddress(table.id, .unsaved(lastUnsavedNumber))
      changes.append(RowChange(address, from: nil, to: nil))
      return conflicts.append((address, Conflict(.gone, original: after)))
    }
    let address = RowAddress(table.id, now.id)
    guard row.before != after else {
      return changes.append(RowChange(address, from: now.record, to: now.record))
    }
    let drifted = now.record.columns(differingFrom: after).filter { column in
      part.comparedColumns.contains(column) && !Stamps.isNamedStamp(column, of: table)
    }
    guard let before = row.before else {
      changes.append(RowChange(address, from: now.record, to: nil, origin: row.retraction))
      if drifted.contains(where: { !row.triggerColumns.contains($0) }) {
        conflicts.append((address, Conflict(.changedWhileDeleting, original: after)))
      }
      return
    }

    let renamed = drifted.filter {
      part.identifyingColumns.contains($0) && !own.contains($0) && !rewound.contains($0)
    }
    let strange = try unexplained(renamed, of: now, since: after, in: table)
    // What others have changed as well is left to the revert's own triggers.
    let unmoved = strange.isEmpty ? rewound.filter { now.record[$0] == after[$0] } : []
    let restored = now.record.taking(ColumnSet(own + unmoved), from: before)
    guard row.source != .trigger || !own.isEmpty || restored != now.record else { return }
    changes.append(RowChange(address, from: now.record, to: restored, origin: row.retraction))

    let clashes = drifted.filter(own.contains)
    let original = now.record.taking(ColumnSet(clashes + strange), from: after)
    if !strange.isEmpty {
      conflicts.append((address, Conflict(.otherRecord, original: original)))
    } else if !clashes.isEmpty {
      conflicts.append((address, Conflict(.fields(clashes), original: original)))
    } else if !table.hasStableKey(table.id(of: after)),
      drifted.contains(where: { !rewound.contains($0) && !stamps.contains($0) })
    {
      conflicts.append((address, Conflict(.changedWithoutKey, original: after)))
    }
  }

  /// Those of the `columns` in which neither a later save nor this draft accounts for the change.
  private func unexplained(
    _ columns: [Int], of row: Row, since after: Record, in table: StoredTable
  ) throws -> [Int] {
    guard !columns.isEmpty else { return [] }
    let saved = view.stack.netChange(at: RowAddress(table.id, row.id))?.baseline ?? row.record
    let known = try renames?.following(after, in: columns, of: table) ?? after
    return columns.filter { saved[$0] != known[$0] }
  }

  private mutating func putBack(
    _ row: LoggedRow, _ before: Record, over holder: Row?, in table: StoredTable
  ) {
    let origin = row.retraction
    var record = before
    if let holder {
      if table.hasStableKey(table.id(of: before)) {
        if table.hasHiddenRowid, let column = table.rowidColumn {
          record = record.setting(column, to: holder.record[column])
        }
        guard row.source != .trigger || record != holder.record else { return }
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

extension LoggedRow {
  fileprivate var retraction: Origin {
    var flags: Retraction = wasOrphan ? .orphan : []
    if source == .trigger { flags.insert(.ofTrigger) }
    return .retraction(flags)
  }
}
