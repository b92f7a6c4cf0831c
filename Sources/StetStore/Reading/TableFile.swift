import StetDrafts

/// The saved rows of one table, whatever the drafts say.
final class TableFile {
  private unowned let table: StoredTable
  private let select: String
  private let builder: RecordBuilder = RecordBuilder()
  private var byRowid: Statement?
  private var byKey: Statement?
  private var defaults: [Int: Statement] = [:]
  private var searches: [ObjectIdentifier: (generation: Int, scans: Int, index: ChildIndex?)] = [:]
  private static let scansWorthAnIndex: Int = 20
  private static let sampleRowsAtEachEnd: Int = 100

  init(_ table: StoredTable) {
    self.table = table
    select = "SELECT \(table.selectList) FROM \(table.qualifiedName)"
  }

  private func prepare(_ sql: String) throws -> Statement {
    try Statement(sql, on: table.connection)
  }

  /// The condition that finds a row by its primary key, from parameter `first` on.
  func keyCondition(from first: Int = 0) -> String {
    let collations = table.uniqueKeys.first?.terms ?? []
    return table.primaryKey.enumerated().map { position, column in
      let collation = collations.first { $0.column == column }?.collation ?? .binary
      return "\(table.columns[column].name.asName) = ?\(first + position + 1) \(collation.sql)"
    }.joined(separator: " AND ")
  }

  func record(_ id: RowID) throws -> Record? {
    let found: Record?
    switch id {
    case .unsaved: return nil
    case .rowid(let rowid): found = try record(rowid: rowid)
    case .key(let key):
      let statement = try byKey ?? prepare("\(select) WHERE \(keyCondition())")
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

  /// The rows that have a key, in a pattern that an index of this table serves.
  func records(withKey key: Record, in pattern: KeyPattern) throws -> [Record] {
    guard !key.holdsUnsavedKey else { return [] }
    if pattern.finder == nil {
      let conditions =
        pattern.terms.map { "(\($0.sql)) = ? \($0.collation.sql)" }
        + [pattern.predicate].compactMap { $0.map { "(\($0))" } }
      pattern.finder = try prepare("\(select) WHERE \(conditions.joined(separator: " AND "))")
    }
    var records: [Record] = []
    try key.forEachCell { try pattern.finder?.bind($1, at: $0) }
    try pattern.finder?.forEachRow { records.append($0.record) }
    return records
  }

  /// The rows that refer to any of `parents`. Where no index helps, it is one scan for them all.
  func records(referringTo parents: [Record], by key: ForeignKey) throws -> [Record] {
    if let index = childIndex(by: key) {
      return try index.children(of: parents).compactMap(record)
    }
    let batch = key.parent.batch
    // An untyped 1 refers to the text '1', but compares equal only under a +, which forgoes indexes.
    let signs = try zip(key.childColumns, key.parentColumns).map { child, parent in
      try table.columns[child].affinity == .blob && key.parent.columns[parent].affinity == .text
        && parents.contains { try Affinity.numeric.applied(to: $0[parent]) != $0[parent] }
        ? "+" : ""
    }
    let label = "\(table.id.index) \(key.childColumns) \(key.parentColumns) \(signs)"
    let statement = try batch.statement(labelled: label) {
      let children = zip(signs, key.childKey.terms).map { "\($0)\($1.sql) \($1.collation.sql)" }
        .commaSeparated
      let parents = key.parentKey.terms.map(\.sql).commaSeparated
      return "\(select) WHERE (\(children)) IN (SELECT \(parents) FROM \(batch.source))"
    }
    var records: [Record] = []
    try batch.run(statement, over: parents[...]) { records.append($0.record) }
    try noteSearch(by: key, steps: statement.takeStepCount() - 50 * (parents.count + records.count))
    return records
  }

  private func childIndex(by key: ForeignKey) -> ChildIndex? {
    let search = searches[ObjectIdentifier(key)]
    return search?.generation == table.connection.generation ? search?.index : nil
  }

  /// One command for each of many parents would scan an unindexed table each time.
  private func noteSearch(by key: ForeignKey, steps: Int) throws {
    guard steps > 1000, !table.connection.holdsWriteLock else { return }
    let (id, generation) = (ObjectIdentifier(key), table.connection.generation)
    let scans = (searches[id].flatMap { $0.generation == generation ? $0.scans : nil } ?? 0) + 1
    let index =
      scans < Self.scansWorthAnIndex ? nil : try ChildIndex(by: key, rows: prepare(select))
    searches[id] = (generation, scans, index)
  }

  /// The rows whose primary key has these values, of which some are NULL.
  func records(withNullKey values: [Value]) throws -> [Record] {
    guard !Record(values).holdsUnsavedKey else { return [] }
    let conditions = table.primaryKey.map { "\(table.columns[$0].name.asName) IS ?" }
    var records: [Record] = []
    try prepare("\(select) WHERE \(conditions.joined(separator: " AND ")) LIMIT 10")
      .forEachRow(values) { records.append($0.record) }
    return records
  }

  /// A few rows from each end of the table.
  func sample() throws -> [Record] {
    let size = Self.sampleRowsAtEachEnd
    var records: [Record] = []
    try prepare("\(select) LIMIT \(size)").forEachRow { records.append($0.record) }
    if records.count == size, let column = table.rowidColumn {
      try prepare("\(select) ORDER BY \(table.columns[column].name.asName) DESC LIMIT \(size)")
        .forEachRow { records.append($0.record) }
    }
    return records
  }

  /// The defaults of some columns, evaluated now.
  func defaultValues(of columns: [Int]) throws -> [Value] {
    try columns.map { column in
      guard let sql = table.columns[column].defaultSQL else { return .null }
      let statement =
        try defaults[column]
        ?? table.connection.statement(fromSchema: "SELECT (\(SQLTokens(sql).asDefault))")
      defaults[column] = statement
      return try table.columns[column].affinity.applied(to: statement.firstRow()?[0] ?? .null)
    }
  }

  /// It reads no more rows than that.
  func hasMoreRows(than count: Int) throws -> Bool {
    try prepare("SELECT 1 FROM \(table.qualifiedName) LIMIT 1 OFFSET \(count)").firstRow() != nil
  }

  /// The highest rowid that must not be given to a new row.
  func highestRowid() throws -> Int64? {
    guard let column = table.rowidColumn else { return nil }
    let connection = table.connection
    let name = table.columns[column].name.asName
    let highest = try connection.integer("SELECT max(\(name)) FROM \(table.qualifiedName)")
    guard table.autoincrements else { return highest }
    let sql = "SELECT seq FROM main.sqlite_sequence WHERE name = ?"
    return max(highest ?? 0, try connection.integer(sql, [Value(table.name)]) ?? 0)
  }

  /// The key of a record in one of this table's patterns, or nil if it has none there.
  func key(of record: Record, in pattern: KeyPattern) throws -> Record? {
    if let columns = pattern.columns {
      return try pattern.key(from: columns.map { record[$0] }, builder: builder)
    }
    let terms = pattern.terms.map { "(\($0.sql))" }.commaSeparated
    let statement = try table.batch.statement(
      labelled: terms + (pattern.predicate ?? ""), isFromSchema: true
    ) {
      table.batch.query(values: terms, where: pattern.predicate)
    }
    var values: [Value]?
    try table.batch.run(statement, over: [record]) { values = Array($0.record.values.dropFirst()) }
    return try values.flatMap { try pattern.key(from: $0, builder: builder) }
  }

  func key(from values: [Value], in pattern: KeyPattern) throws -> Record? {
    try pattern.key(from: values, builder: builder)
  }
}
