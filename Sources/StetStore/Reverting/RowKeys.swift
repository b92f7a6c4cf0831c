import StetDrafts
import StetEngine
import StetHistory
import StetValues

/// Some rows by their tables' names and their keys, which outlast a change of layout.
struct RowKeys {
  private var keys: [[UInt8]: Set<Record>] = [:]
  /// Of the table whose key was typed, and may be spelled otherwise than it is stored.
  private var collations: [[UInt8]: [Collation]] = [:]

  init() {}

  init(_ key: [Value], of table: StoredTable, by dialect: any Dialect) throws {
    let columns = table.keyColumns.map { table.columns[$0] }
    let values = try zip(columns, key).map {
      try $0.collation.fold(dialect.stored($1, as: $0.affinity))
    }
    collations[table.lastingName.folded] = columns.map(\.collation)
    keys[table.lastingName.folded] = [Record(values)]
  }

  var isEmpty: Bool { keys.isEmpty }

  mutating func add(_ saved: LoggedRows) {
    let name = saved.layout.name.folded
    for row in saved.rows where row.source != .bookkeeping {
      for case let record? in [row.before, row.after] {
        let key = key(of: record, in: name, keyedBy: saved.layout.keyColumns)
        keys[name, default: []].insert(key)
      }
    }
  }

  func has(_ row: LoggedRow, in layout: Layout) -> Bool {
    [row.before, row.after].contains {
      $0.map { has($0, named: layout.name, keyedBy: layout.keyColumns) } == true
    }
  }

  func has(_ record: Record, named table: String, keyedBy columns: [Int]) -> Bool {
    let name = table.folded
    return keys[name]?.contains(key(of: record, in: name, keyedBy: columns)) == true
  }

  private func key(of record: Record, in table: [UInt8], keyedBy columns: [Int]) -> Record {
    guard let collations = collations[table] else { return record.projected(onto: columns) }
    return Record(zip(collations, columns).map { $0.fold(record[$1]) })
  }
}
