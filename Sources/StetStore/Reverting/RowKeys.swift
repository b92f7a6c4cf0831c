import StetDrafts
import StetEngine
import StetHistory
import StetValues

/// Some rows by their tables' names and their keys, which outlast a change of layout.
struct RowKeys {
  private let view: StackView
  private var keys: [[UInt8]: Set<Record>] = [:]
  /// Of the table whose key was typed, and may be spelled otherwise than it is stored.
  private var collations: [[UInt8]: [Collation]] = [:]

  init(in view: StackView) {
    self.view = view
  }

  init(_ key: [Value], of table: StoredTable, in view: StackView) throws {
    self.view = view
    let name = table.lastingName.folded
    let columns = table.keyColumns.map { table.columns[$0] }
    let values = try zip(columns, key).map { column, value in
      try view.dialect.stored(value, as: column.affinity)
    }
    collations[name] = columns.map(\.collation)
    keys[name] = Set(try keys(of: [Record(values)], in: name, keyedBy: Array(values.indices)))
  }

  var isEmpty: Bool { keys.isEmpty }
  var count: Int { keys.values.reduce(0) { $0 + $1.count } }
  /// In lower case.
  var tableNames: [String] { keys.keys.map { String(decoding: $0, as: UTF8.self) } }

  mutating func add(_ saved: LoggedRows) throws {
    let name = saved.layout.name.folded
    let rows = saved.rows.filter { $0.source != .bookkeeping }
    let records = rows.flatMap { [$0.before, $0.after] }.compactMap(\.self)
    guard !records.isEmpty else { return }
    let added = try keys(of: records, in: name, keyedBy: saved.layout.keyColumns)
    keys[name, default: []].formUnion(added)
  }

  /// Those of a save's rows that had one of the keys, before it or after.
  func rows(among saved: LoggedRows) throws -> [LoggedRow] {
    let name = saved.layout.name.folded
    guard let wanted = keys[name] else { return [] }
    func matches(_ versions: [Record?]) throws -> [Bool?] {
      try versions.answering { records in
        try keys(of: records, in: name, keyedBy: saved.layout.keyColumns).map(wanted.contains)
      }
    }
    let before = try matches(saved.rows.map(\.before))
    let after = try matches(saved.rows.map(\.after))
    return saved.rows.indices.filter { before[$0] == true || after[$0] == true }.map {
      saved.rows[$0]
    }
  }

  func has(_ record: Record, named table: String, keyedBy columns: [Int]) throws -> Bool {
    guard let wanted = keys[table.folded] else { return false }
    return try keys(of: [record], in: table.folded, keyedBy: columns).contains(
      where: wanted.contains)
  }

  private func keys(of records: [Record], in table: [UInt8], keyedBy columns: [Int]) throws
    -> [Record]
  {
    guard let collations = collations[table] else {
      return records.map { $0.projected(onto: columns) }
    }
    for (collation, column) in zip(collations, columns) where collation.isAsked {
      try view.learn(records.map { $0[column] }, under: collation)
    }
    return records.map { record in
      Record(zip(collations, columns).map { collation, column in collation.fold(record[column]) })
    }
  }
}
