import StetDrafts
import StetEngine
import StetHistory

/// What later saves in the same history made of the fields that identify a record. A row that stet itself
/// has renamed is known to be the same record, so that is no conflict for a revert.
final class LaterRenames {
  private let saveNumber: Int
  private let log: SaveLog
  private let view: StackView
  /// Read only once some row of the table is in doubt. Each row's updates are in their order.
  private var updates: [TableID: [RowID: [LoggedRow]]] = [:]

  init(after saveNumber: Int, in log: SaveLog, of view: StackView) {
    self.saveNumber = saveNumber
    self.log = log
    self.view = view
  }

  /// A row as the save left it, with what those saves have changed in `columns`.
  func following(_ record: Record, in columns: [Int], of table: StoredTable) throws -> Record {
    var record = record
    for update in try updates(of: table)[table.id(of: record)] ?? [] {
      guard let before = update.before, let after = update.after else { continue }
      let followed = update.changedColumns.filter { column in
        columns.contains(column) && before[column] == record[column]
      }
      record = record.taking(ColumnSet(followed), from: after)
    }
    return record
  }

  private func updates(of table: StoredTable) throws -> [RowID: [LoggedRow]] {
    if let known = updates[table.id] { return known }
    var found: [RowID: [LoggedRow]] = [:]
    try log.forEachSave(changing: table.lastingName) { entry, tables in
      guard entry.number > saveNumber && entry.elsewhere == nil && !entry.isUncertain else {
        return
      }
      for saved in tables {
        for row in try saved.convertedIfPossible(in: view)?.1 ?? [] where row.before != nil {
          guard let after = row.after else { continue }
          found[table.id(of: after), default: []].append(row)
        }
      }
    }
    updates[table.id] = found
    return found
  }
}
