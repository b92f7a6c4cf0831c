import StetDrafts
import StetEngine

/// Putting a row back runs its INSERT triggers, which may make afresh a row that the same revert is
/// about to put back. That twin then gives way to the row as it was.
///
///     insert user 1        its trigger makes profile 1, empty
///     delete profile 1     the twin
///     insert profile 1     as it was before the save
struct TriggerTwins {
  private let sender: BatchSender
  private var saved: StackView { sender.saved }
  private var made: Set<RowAddress> = []
  /// The same rows by all that they hold but their rowid, for tables with no other unique key.
  private var byContents: [TableID: [Record: [RowID]]] = [:]

  init(of sender: BatchSender) {
    self.sender = sender
  }

  mutating func makeWay(for insert: RowChange) throws {
    try takeInNewRows()
    guard let record = insert.current, byContents[insert.address.table] != nil else { return }
    let table = try saved.catalog.stored(insert.address.table)
    var isFound = false
    for pattern in table.uniqueKeys {
      guard let key = try saved.key(of: record, in: pattern) else { continue }
      // A rowid alone can be shared by chance, as with the next row of an audit table.
      let isRowid = pattern.columns == table.rowidColumn.map { [$0] }
      for holder in try saved.savedRecords(withKeys: [key], in: pattern)[0]
      where try !isRowid || insert.wasDeletedByTrigger || haveOneParent(holder, record, in: table) {
        isFound = try remove(holder, from: table) || isFound
      }
    }
    while !isFound, let id = byContents[table.id]?[table.contents(of: record)]?.popLast() {
      guard let twin = try saved.savedRecords([id], in: table)[0] else { continue }
      isFound = try remove(twin, from: table)
    }
  }

  private mutating func takeInNewRows() throws {
    for row in try sender.attempt.rowsInsertedByTriggers() {
      guard let record = row.current else { continue }
      let contents = try saved.catalog.stored(row.address.table).contents(of: record)
      made.insert(row.address)
      byContents[row.address.table, default: [:]][contents, default: []].append(row.address.id)
    }
  }

  private func haveOneParent(_ left: Record, _ right: Record, in table: StoredTable) throws -> Bool
  {
    try saved.catalog.foreignKeys(from: table).contains { key in
      key.childColumns.allSatisfy { left[$0] == right[$0] }
    }
  }

  /// Returns false for a row that no trigger made.
  private mutating func remove(_ row: Record, from table: StoredTable) throws -> Bool {
    let address = table.address(of: row)
    guard made.remove(address) != nil else { return false }
    let delete = RowChange(address, from: row, to: nil, origin: .trigger)
    try sender.attempt.apply(Batch([ChangeGroup(table: table, changes: [delete])]))
    return true
  }
}

extension StoredTable {
  fileprivate func contents(of record: Record) -> Record {
    record.projected(onto: writableColumns.filter { $0 != rowidColumn })
  }
}
