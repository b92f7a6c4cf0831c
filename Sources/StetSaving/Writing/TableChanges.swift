import StetDrafts
import StetEngine

/// Collects where some tables have come to differ from what the sandbox showed, as a save goes on.
final class TableChanges {
  private let tables: [StoredTable]
  private let sender: BatchSender
  /// The edits to those tables that were written or predicted since the engine was last asked.
  private var edits: [RowChange] = []
  private var changedColumns: [TableID: ColumnSet] = [:]
  /// The tables that have gained or lost a row, which matters to whatever reads them.
  private var resized: Set<TableID> = []

  init(in tables: [StoredTable], of sender: BatchSender) {
    self.tables = tables
    self.sender = sender
  }

  func note(_ command: Script.Command) {
    guard !tables.isEmpty else { return }
    edits += command.edits.filter { edit in
      tables.contains { $0.id == edit.address.table }
    }
  }

  /// Whether SQL that read these columns would now give something else. `*` stands for them all.
  func affect(_ names: Set<String>, of table: StoredTable) -> Bool {
    guard !resized.contains(table.id) else { return true }
    guard let changed = changedColumns[table.id], !changed.isEmpty else { return false }
    return names.contains("*")
      || names.compactMap(table.column(calledInSQL:)).contains(where: changed.contains)
  }

  /// Asks the engine what has happened, and calls `then` once that is taken in. `reach` is that of
  /// all writes so far.
  func catchUp(after reach: Reach, then: @escaping () throws -> Void) throws {
    let staged = edits
    edits = []
    let filled = try sender.filled(written: staged)
    try sender.attempt.sideEffects(after: filled) { [self] effects in
      take(effects.rows, shown: filled, asStaged: staged)
      take(effects.unseen, within: reach)
      if !effects.isComplete { assumeAll(of: reach) }
      try then()
    }
  }

  private func take(_ rows: [ObservedRow], shown: [RowChange], asStaged staged: [RowChange]) {
    guard !rows.isEmpty else { return }
    var latest: [RowAddress: Int] = [:]
    for (place, edit) in shown.enumerated() { latest[edit.address] = place }
    for row in rows {
      let place = row.address.flatMap { latest[$0] }
      let believed = place.map { shown[$0].current } ?? row.before
      guard let believed, let found = row.after else {
        if (believed == nil) != (row.after == nil) { resized.insert(row.table.id) }
        continue
      }
      let columns = found.columns(differingFrom: believed).filter { column in
        !row.table.followsUnsavedKey(column, in: place.flatMap { staged[$0].current })
      }
      changedColumns[row.table.id, default: ColumnSet()].formUnion(ColumnSet(columns))
    }
  }

  /// Of updates that were only counted, the triggers' text tells which columns they can have set.
  private func take(_ unseen: [TableID: Tally], within reach: Reach) {
    for (table, tally) in unseen {
      if tally.inserted != 0 || tally.deleted != 0 || tally.updated < 0 {
        resized.insert(table)
      } else if tally.updated > 0 {
        guard let columns = reach.updatedColumns[table], !reach.isOpaque else {
          resized.insert(table)
          continue
        }
        changedColumns[table, default: ColumnSet()].formUnion(columns)
      }
    }
  }

  private func assumeAll(of reach: Reach) {
    resized.formUnion(tables.map(\.id).filter(reach.triggersMayTouch))
  }
}
