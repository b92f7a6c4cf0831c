import StetDrafts
import StetEngine

/// Writes the rows of a revert under triggers, which run again and may be ahead of it or work against it.
final class Restorer {
  private struct Restored {
    let change: RowChange
    let runsActions: Bool
    /// The row just after it was written.
    let record: Record
  }

  private let sender: BatchSender
  private var twins: TriggerTwins
  private var restored: [Restored] = []

  init(of sender: BatchSender) {
    self.sender = sender
    twins = TriggerTwins(of: sender)
  }

  func write(_ step: Script.Step) throws {
    let changes = step.writes.map(\.change)
    for change in changes where change.isInsert { try twins.makeWay(for: change) }
    try sender.send(whatIsLeft(of: changes), as: step.kind, runsActions: step.runsActions)

    let updates = changes.filter { !$0.changedColumns.isEmpty }
    try sender.locate(updates.compactMap(\.versionAfter)) { [self] place, _, whereabouts in
      guard let record = whereabouts.record else { return }
      restored.append(
        Restored(change: updates[place], runsActions: step.runsActions, record: record))
    }
  }

  /// A revert's later rows can set off triggers that count again in a field that it has restored. Such
  /// a field is written once more.
  func restoreAgain() throws {
    try sender.attempt.wait()
    let rows = restored
    restored = []
    let versions = rows.map { BatchSender.Version(address: $0.change.address, record: $0.record) }
    for (row, now) in zip(rows, try sender.currentRecords(of: versions)) {
      guard let now, now != row.record, let again = row.change.made(to: now) else { continue }
      try sender.send([again], runsActions: row.runsActions)
    }
  }

  /// An action or a trigger may have made some of an update already.
  private func whatIsLeft(of changes: [RowChange]) throws -> [RowChange] {
    let isUpdate = { (change: RowChange) in change.baseline != nil && change.current != nil }
    var found = try sender.currentRecords(of: changes.filter(isUpdate).compactMap(\.versionBefore))
      .makeIterator()
    return changes.compactMap { change in
      guard isUpdate(change), case let now?? = found.next() else { return change }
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
