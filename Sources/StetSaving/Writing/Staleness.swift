import StetDrafts
import StetEngine
import StetValues

/// Stops a write that rests on something which a trigger of the same save has changed. A sandbox does
/// not show triggers' work, so the command would have done otherwise in SQL.
///
/// Say an insert trigger on `event` adds 10 to `item.qty`, which is 1:
///
///     add event                        qty is now 11, but the sandbox shows 1
///     set qty := qty + 1               stops: 2 was worked out from the row's own qty
///     insert … select sum(qty) …       stops: it was worked out from the table's
///     delete item where qty > 10       stops: it would have reached a row that the sandbox did not give it
///     set qty 0                        goes on: a typed value rests on nothing
final class Staleness {
  private let sender: BatchSender
  private let tableChanges: TableChanges
  private var catalog: Catalog { sender.catalog }

  init(of sender: BatchSender, watching tables: [StoredTable]) {
    self.sender = sender
    tableChanges = TableChanges(in: tables, of: sender)
  }

  /// Call before a command's first write, once triggers have run. `earlier` is all that those could reach.
  func requireFresh(_ command: Script.Command, after earlier: Reach) throws {
    let writes = command.writes
    try requireFreshTables(for: writes, after: earlier)

    // Only a row's first change in the command starts from what is there now.
    var seen = Set(command.cascades.map(\.address))
    let firsts = writes.filter { seen.insert($0.change.address).inserted }
    try requireFreshRows(of: firsts, judgesDeletes: true, after: earlier)
  }

  /// For an engine that fires a row's triggers before it writes the next, and so may change that one.
  /// A statement chooses the rows to delete before it deletes the first.
  func requireStillFresh(_ step: Script.Step) throws {
    try requireFreshRows(of: step.writes, judgesDeletes: false, after: Reach())
  }

  /// Call after each command.
  func note(_ command: Script.Command) {
    tableChanges.note(command)
  }

  /// Runs a condition or a statement again, if triggers have changed its tables by now.
  func requireNoMoreRows(for reading: WritePlan.WatchedReading, after earlier: Reach) throws {
    try tableChanges.catchUp(after: earlier) {}
    try sender.attempt.wait()
    guard let table = reading.tables.first(where: { tableChanges.affect(["*"], of: $0) }) else {
      return
    }
    do {
      if try sender.saved.rowCount(reachedBy: reading.recipe) <= reading.recipe.rowCount { return }
    } catch is Refusal {
      // It names a new row, say, which has another key by now. So there is no telling.
    }
    throw Refusal(.rowsMissed(table: table.name))
  }

  // MARK: The row itself

  private func requireFreshRows(of writes: [Write], judgesDeletes: Bool, after earlier: Reach)
    throws
  {
    let writes = writes.filter { !$0.change.isInsert }
    guard !writes.isEmpty else { return }
    try sender.locate(writes.compactMap(\.change.versionBefore)) {
      [catalog] place, expected, whereabouts in
      let change = writes[place].change
      switch whereabouts {
      case .gone where change.isDelete: break
      case .gone, .replaced: throw Refusal(.rowRemoved(row: try catalog.mention(change)))
      case .keyed(let found) where found != expected:
        let table = try catalog.stored(change.address.table)
        if earlier.updatedColumns[table.id]?.intersects(ColumnSet(table.keyColumns)) == true {
          throw Refusal(.rowMoved(row: try catalog.mention(change)))
        }
        fallthrough
      case .found(let found), .keyed(let found):
        // What a revert puts back is meant literally.
        guard found != expected, change.origin.retraction == nil else { return }
        let inputs = change.isDelete && !judgesDeletes ? [] : change.origin.inputs?.row ?? []
        try catalog.requireSame(inputs, of: change, in: found, as: expected)
      }
    }
  }

  // MARK: Other rows

  private func requireFreshTables(for writes: [Write], after earlier: Reach) throws {
    // The rows of one statement have read the same, so one of each run stands for the rest.
    var readers: [Write] = []
    for write in writes
    where write.readsTables && write.inputs?.tables != readers.last?.inputs?.tables {
      readers.append(write)
    }
    guard !readers.isEmpty else { return }
    try tableChanges.catchUp(after: earlier) { [catalog, tableChanges] in
      for write in readers {
        for (name, columns) in (write.inputs?.tables ?? [:]).sorted(by: { $0.key < $1.key }) {
          guard let table = try catalog.stored(named: name), tableChanges.affect(columns, of: table)
          else { continue }
          throw Refusal(.staleTable(name: table.name, row: try catalog.mention(write.change)))
        }
      }
    }
  }
}

extension Catalog {
  /// Throws if a row has another key than the change expects, or other values in these fields.
  fileprivate func requireSame(
    _ fields: Set<String>, of change: RowChange, in found: Record, as expected: Record
  ) throws {
    let table = try stored(change.address.table)
    let changed = ColumnSet(found.columns(differingFrom: expected))
    // The engine may fill in a new row's key, where the draft has none.
    if table.keyColumns.contains(where: { changed.contains($0) && !expected[$0].isNull }) {
      throw Refusal(.rowMoved(row: try mention(change)))
    }
    let stale = fields.compactMap(table.column(named:)).sorted().filter { column in
      changed.contains(column) && !table.followsUnsavedKey(column, in: change.baseline)
    }
    guard !stale.isEmpty else { return }
    let names = try self.table(showing: found, in: table).mention(columns: stale)
    throw Refusal(.staleFields(names: names, row: try mention(change)))
  }
}
