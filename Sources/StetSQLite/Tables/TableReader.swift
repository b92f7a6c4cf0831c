import StetDrafts
import StetEngine
import StetValues

/// Reads the saved rows of one table, whatever the drafts say.
final class TableReader {
  /// The query for all of them.
  let select: String
  private let table: StoredTable
  private let connection: Connection
  private var byRowid: Statement?
  private var byKey: Statement?
  private var finders: [ObjectIdentifier: (pattern: KeyPattern, statement: Statement)] = [:]

  private static let sampleRowsAtEachEnd: Int = 100

  init(_ table: StoredTable, on connection: Connection) {
    (self.table, self.connection) = (table, connection)
    select = "SELECT \(table.selectList) FROM \(table.qualifiedName)"
  }

  private func prepare(_ sql: String) throws -> Statement {
    try Statement(sql, on: connection)
  }

  func records(_ ids: [RowID]) throws -> [Record?] {
    // An import's rows mostly lie past the last, and then need no look-up.
    let highest = ids.count > 100 ? try highestRowid() ?? .min : .max
    return try ids.map { id in
      if case .rowid(let rowid) = id, rowid > highest { return nil }
      try Interruption.check()
      let found = try record(id)
      try Memory.hold(found)
      return found
    }
  }

  func record(_ id: RowID) throws -> Record? {
    let found: Record?
    switch id {
    case .unsaved: return nil
    case .rowid(let rowid): found = try record(rowid: rowid)
    case .key(let key):
      let statement = try byKey ?? prepare("\(select) WHERE \(table.keyCondition())")
      byKey = statement
      found = try statement.firstRow(key.values)
    }
    // A collation can match another spelling of the key, which is not the row that was read.
    return found.flatMap { table.isKeyedByRowid || table.id(of: $0) == id ? $0 : nil }
  }

  func record(rowid: Int64) throws -> Record? {
    guard let column = table.rowidColumn else { return nil }
    let statement = try byRowid ?? prepare("\(select) WHERE \(table.columns[column].name.asName)=?")
    byRowid = statement
    try statement.bind(.integer(rowid), at: 0)
    return try statement.firstRow()
  }

  func records(withKey key: Record, in pattern: KeyPattern) throws -> [Record] {
    let statement =
      try finders[ObjectIdentifier(pattern)]?.statement ?? prepare(query(by: pattern))
    finders[ObjectIdentifier(pattern)] = (pattern, statement)
    var records: [Record] = []
    try key.forEachCell { try statement.bind($1, at: $0) }
    try statement.forEachRow { records.append($0.record) }
    return records
  }

  private func query(by pattern: KeyPattern) -> String {
    let conditions =
      pattern.terms.map { "(\(table.sql(of: $0))) IS ? \($0.collation.sql)" }
      + [pattern.predicate].compactMap { $0.map { "(\($0))" } }
    return "\(select) WHERE \(conditions.joined(separator: " AND "))"
  }

  /// A few rows from each end of the table. What SQLite cannot give is left out: a virtual column that
  /// fails for one of them, or a rowid for which there is no room.
  func sample() throws -> [Record] {
    do {
      return try sample(by: select)
    } catch let error as DatabaseError where error.isAboutSQL {
      let list = table.columns.prefix(connection.columnLimit).map {
        $0.isVirtual ? "NULL" : $0.name.asName
      }.commaSeparated
      return try sample(by: "SELECT \(list) FROM \(table.qualifiedName) NOT INDEXED")
    }
  }

  private func sample(by select: String) throws -> [Record] {
    let size = Self.sampleRowsAtEachEnd
    var records: [Record] = []
    try prepare("\(select) LIMIT \(size)").forEachRow { records.append($0.record) }
    if records.count == size, let column = table.rowidColumn {
      try prepare("\(select) ORDER BY \(table.columns[column].name.asName) DESC LIMIT \(size)")
        .forEachRow { records.append($0.record) }
    }
    return records
  }

  /// It reads no more rows than that.
  func hasMoreRows(than count: Int) throws -> Bool {
    try prepare("SELECT 1 FROM \(table.qualifiedName) LIMIT 1 OFFSET \(count)").firstRow() != nil
  }

  /// The highest rowid that must not be given to a new row.
  func highestRowid() throws -> Int64? {
    guard let column = table.rowidColumn else { return nil }
    let name = table.columns[column].name.asName
    let highest = try connection.integer("SELECT max(\(name)) FROM \(table.qualifiedName)")
    guard table.autoincrements else { return highest }
    let sql = "SELECT seq FROM main.sqlite_sequence WHERE name = ?"
    return max(highest ?? 0, try connection.integer(sql, [Value(table.name)]) ?? 0)
  }
}

extension StoredTable {
  /// The condition that finds a row by its primary key, from parameter `first` on.
  func keyCondition(from first: Int = 0) -> String {
    let collations = uniqueKeys.first?.terms ?? []
    return primaryKey.enumerated().map { position, column in
      let collation = collations.first { $0.column == column }?.collation ?? .binary
      return "\(columns[column].name.asName) = ?\(first + position + 1) \(collation.sql)"
    }.joined(separator: " AND ")
  }
}
