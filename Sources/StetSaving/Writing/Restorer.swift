import StetDrafts
import StetEngine

/// Writes the rows of a revert under triggers, which run again and may be ahead of it.
struct Restorer {
  private let sender: BatchSender
  private let reach: Reach
  private var twins: TriggerTwins

  init(of sender: BatchSender, under reach: Reach) {
    self.sender = sender
    self.reach = reach
    twins = TriggerTwins(of: sender)
  }

  /// Writing a balance back and then deleting its payment would take the amount off twice. So the fields
  /// that triggers changed are left to them. There are such `fields` only if a `Mender` follows.
  mutating func write(_ step: Script.Step, leavingToTriggers fields: [RowAddress: ColumnSet]?)
    throws
  {
    let changes = step.writes.map { write in
      write.change.without(fields?[write.change.address] ?? ColumnSet())
    }.filter(\.isChange)
    // One table's triggers may make the twins of the next table's rows.
    let goesByTable = try step.kind == .plain && changes.contains(where: mayMeetTwin)
    var rest = changes[...]
    while let first = rest.first {
      let part = goesByTable ? rest.prefix { $0.address.table == first.address.table } : rest
      try write(Array(part), of: step, isMended: fields != nil)
      rest = rest.dropFirst(part.count)
    }
  }

  private mutating func write(_ part: [RowChange], of step: Script.Step, isMended: Bool) throws {
    let standing = try twins.makeWay(for: part.filter(mayMeetTwin))
    var changes = part.filter { !standing.contains($0.address) }
    // A trigger that only stamps its own row cannot be ahead.
    if reach.triggers == .otherRows { changes = try whatIsLeft(of: changes, isMended: isMended) }
    try sender.send(changes, as: step.kind, runsActions: step.runsActions)
  }

  private func mayMeetTwin(_ change: RowChange) throws -> Bool {
    guard reach.isOpaque || reach.insertedTables.contains(change.address.table) else {
      return false
    }
    return try change.isInsert
      || sender.saved.catalog.stored(change.address.table).uniqueKeys.contains { pattern in
        change.changedColumns.intersects(pattern.inputs)
      }
  }

  /// An action or a trigger may have made some of an update already, or moved or deleted its row.
  private func whatIsLeft(of changes: [RowChange], isMended: Bool) throws -> [RowChange] {
    let isUpdate = { (change: RowChange) in change.baseline != nil && change.current != nil }
    var found = try sender.currentRecords(of: changes.filter(isUpdate).compactMap(\.versionBefore))
      .makeIterator()
    return changes.compactMap { change in
      guard isUpdate(change) else { return change }
      guard case let now?? = found.next() else { return isMended ? nil : change }
      return change.made(to: now)
    }
  }
}

extension RowChange {
  /// The same update of another version of the row. Nil if that changes nothing.
  fileprivate func made(to record: Record) -> RowChange? {
    guard let current else { return nil }
    let goal = record.taking(changedColumns, from: current)
    return goal == record ? nil : RowChange(address, from: record, to: goal, origin: origin)
  }
}
