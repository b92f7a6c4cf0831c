import StetDrafts
import StetEngine

/// Putting a row back runs its INSERT triggers, which may make afresh a row that the same revert is
/// about to put back. That twin then gives way to the row as it was.
///
///     insert user 1        its trigger makes profile 9, empty
///     delete profile 9     the twin, which has the unique user_id
///     insert profile 1     as it was before the save
///
/// A twin that has the very same key is given the old values, so that its own children can stay.
struct TriggerTwins {
  private let sender: BatchSender
  private var saved: StackView { sender.saved }
  private var made: Set<RowAddress> = []
  private var tablesWithTwins: Set<TableID> = []

  init(of sender: BatchSender) {
    self.sender = sender
  }

  /// Returns the rows that a twin has become, and that need no insert.
  mutating func makeWay(for inserts: [RowChange]) throws -> Set<RowAddress> {
    guard !inserts.isEmpty else { return [] }
    for row in try sender.attempt.rowsInsertedByTriggers() {
      made.insert(row.address)
      tablesWithTwins.insert(row.address.table)
    }
    var standing: Set<RowAddress> = []
    var (deletes, updates): ([RowChange], [RowChange]) = ([], [])
    for group in try saved.catalog.groups(of: inserts)
    where tablesWithTwins.contains(group.table.id) {
      let table = group.table
      for (insert, twin) in try twins(of: group) where made.remove(table.address(of: twin)) != nil {
        var change = RowChange(table.address(of: twin), from: twin, to: nil, origin: .trigger)
        guard let record = insert.current, !table.hasHiddenRowid,
          table.id(of: record) == change.address.id
        else {
          deletes.append(change)
          continue
        }
        change.current = twin.taking(ColumnSet(table.writableColumns), from: record)
        standing.insert(insert.address)
        if change.isChange { updates.append(change) }
      }
    }
    try sender.send(deletes)
    try sender.send(updates)
    return standing
  }

  /// The rows that hold a unique value which one of the inserts needs.
  private func twins(of inserts: ChangeGroup) throws -> [(insert: RowChange, twin: Record)] {
    let table = inserts.table
    var pairs: [(insert: RowChange, twin: Record)] = []
    for pattern in table.uniqueKeys {
      let keys = try saved.keys(of: inserts.changes.map(\.current), in: pattern)
      // A rowid alone can be shared by chance, as with the next row of an audit table.
      let isRowid = pattern.columns == table.rowidColumn.map { [$0] }
      for (insert, holders) in zip(
        inserts.changes, try saved.savedRecords(withKeys: keys, in: pattern))
      {
        for holder in holders
        where try !isRowid || insert.takesBackTrigger || isChild(holder, in: table) {
          pairs.append((insert, holder))
        }
      }
    }
    return pairs
  }

  private func isChild(_ twin: Record, in table: StoredTable) throws -> Bool {
    try saved.catalog.foreignKeys(from: table).contains { key in
      key.childColumns.allSatisfy { !twin[$0].isNull }
    }
  }
}
