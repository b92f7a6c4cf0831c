import StetDrafts
import StetEngine

/// Putting a row back runs its INSERT triggers, which may make afresh a row that the same revert is
/// about to put back. That twin then gives way to the row as it was.
struct TriggerTwins {
  private let watch: SaveWatch
  private var target: WriteTarget { watch.target }
  private var catalog: Catalog { target.catalog }
  private var position: Int = 0
  private var made: Set<RowAddress> = []
  /// The same rows by all that they hold but their rowid, for tables with no other unique key.
  private var byContents: [TableID: [Record: [RowID]]] = [:]

  init(watch: SaveWatch) {
    self.watch = watch
  }

  /// `prepare` is called before anything is deleted.
  mutating func makeWay(for change: RowChange, prepare: () -> Void) throws {
    guard let record = change.current else { return }
    let fresh = watch.entries[position...].filter { $0.address == nil }
    position = watch.entries.count
    for entry in fresh {
      guard let row = try watch.record(of: entry) else { continue }
      let table = entry.table
      made.insert(table.address(of: row))
      byContents[table.id, default: [:]][table.contents(of: row), default: []].append(
        table.id(of: row))
    }
    guard byContents[change.address.table] != nil else { return }
    let table = try catalog.stored(change.address.table)
    var isFound = false
    for pattern in table.uniqueKeys {
      guard let key = try target.saved.key(of: record, in: pattern) else { continue }
      for holder in try target.saved.savedRecords(withKeys: [key], in: pattern)[0] {
        // A rowid alone can be shared by chance, as with the next row of an audit table.
        let isRowid = pattern.columns == table.rowidColumn.map { [$0] }
        guard try !isRowid || change.wasDeletedByTrigger || haveOneParent(holder, record, in: table)
        else { continue }
        isFound = try remove(holder, from: table, prepare) || isFound
      }
    }
    while !isFound, let id = byContents[table.id]?[table.contents(of: record)]?.popLast() {
      isFound =
        try target.reader(table).record(id).map { try remove($0, from: table, prepare) } ?? false
    }
  }

  private func haveOneParent(_ left: Record, _ right: Record, in table: StoredTable) throws -> Bool
  {
    try catalog.foreignKeys(from: table).contains { key in
      key.childColumns.allSatisfy { left[$0] == right[$0] }
    }
  }

  /// Returns false for a row that no trigger made.
  private mutating func remove(_ row: Record, from table: StoredTable, _ prepare: () -> Void) throws
    -> Bool
  {
    let address = table.address(of: row)
    guard made.remove(address) != nil else { return false }
    prepare()
    return try watch.making(Write(change: RowChange(address, from: row, to: nil), command: -1)) {
      try target.writer(table).write(from: row, to: nil)
    }
  }
}

extension StoredTable {
  fileprivate func contents(of record: Record) -> Record {
    record.projected(onto: writableColumns.filter { $0 != rowidColumn })
  }
}
