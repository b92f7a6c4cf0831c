import StetDrafts
import StetEngine
import StetValues

/// Finds a table's saved rows, any number in one statement.
struct TableReader {
  /// What some keys are compared with.
  private struct Search {
    /// For each part of a key, SQL over the table `t`, and the type in which the two are compared.
    let terms: [(sql: String, type: ColumnType)]
    var predicate: String?
    var dependsOnZone: Bool = false
  }

  let relation: Relation
  let server: Server
  /// Whether it leaves out the rows of tables that inherit from it, as foreign keys and triggers do.
  var isOnly: Bool = false
  private var table: StoredTable { relation.table }
  private var rowsSQL: String { isOnly ? relation.listed.ownRowsSQL : relation.listed.sql }

  func records(_ ids: [RowID]) throws -> [Record?] {
    guard !table.isKeyedByRowid else {
      let found = try server.read(request(for: ids)).records
      guard !found.isEmpty else { return ids.map { _ in nil } }
      let byID = try Dictionary(found.map { (table.id(of: $0), $0) }) { first, _ in
        throw sharedKey(first)
      }
      return ids.map { byID[$0] }
    }
    let found = try records(withKeys: ids.map(Self.key))
    return zip(ids, found).map { id, record in record.flatMap { table.id(of: $0) == id ? $0 : nil }
    }
  }

  static func key(of id: RowID) -> Record {
    if case .key(let key) = id { key } else { Record([id.packed]) }
  }

  /// By the table's own key, as the server compares it.
  func records(withKeys keys: [Record]) throws -> [Record?] {
    guard let pattern = table.uniqueKeys.first, !keys.isEmpty else { return keys.map { _ in nil } }
    var found = [Record?](repeating: nil, count: keys.count)
    try forEachMatch(of: keys, in: search(by: pattern)) { place, record in
      guard found[place] == nil else { throw sharedKey(record) }
      found[place] = record
    }
    return found
  }

  /// Only tables that inherit from one can have its key twice.
  private func sharedKey(_ record: Record) -> Refusal {
    let key = table.primaryKey.map { record[$0].mention }.joined(separator: ",")
    return Refusal(.sharedKey(row: "\(table.name) \(key)"))
  }

  func records(withKeys keys: [Record], in pattern: KeyPattern) throws -> [[Record]] {
    var found = [[Record]](repeating: [], count: keys.count)
    try forEachMatch(of: keys, in: search(by: pattern)) { found[$0].append($1) }
    if pattern === table.uniqueKeys.first, table.hasIdentity,
      let rows = found.first(where: { $0.count > 1 })
    {
      throw sharedKey(rows[0])
    }
    return found
  }

  func records(
    referringTo parents: [Record], by key: ForeignKey, comparing comparisons: [ReferenceComparison]
  ) throws -> [Record] {
    let search = search(by: key, comparing: comparisons)
    var found: [Record] = []
    // Two parents that are spelled differently may find the same child.
    let mayRepeat = search.terms.contains { $0.type.plainCollation != .binary } && table.hasIdentity
    var seen: Set<RowID> = []
    try forEachMatch(of: references(to: parents, by: key), in: search) { _, record in
      guard !mayRepeat || seen.insert(table.id(of: record)).inserted else { return }
      guard found.count < Limits.pendingRows else { throw Refusal(.tooManyRows) }
      found.append(record)
    }
    return found
  }

  func count(
    referringTo parent: Record, by key: ForeignKey, comparing comparisons: [ReferenceComparison]
  ) throws -> Int {
    let search = search(by: key, comparing: comparisons)
    let bindings = Bindings()
    let source = source(matching: references(to: [parent], by: key)[...], in: search, bindings)
    let request = Request("SELECT count(*) \(source)", bindings)
    var count = 0
    try server.forEachRow(of: request, asInPsql: search.dependsOnZone) { row in
      count = row.number(at: 0) ?? 0
    }
    return count
  }

  /// Each once, and as the children would hold it.
  private func references(to parents: [Record], by key: ForeignKey) -> [Record] {
    var seen: Set<Record> = []
    let references = parents.map { parent in
      Record(
        zip(key.parentColumns, key.childColumns).map { source, column in
          table.columns[column].affinity.converting(parent[source])
        })
    }
    return references.filter { seen.insert($0).inserted }
  }

  /// Gives each row whole, in any order unless it locks them.
  func request(for ids: [RowID], locking lock: String? = nil) -> Request {
    guard table.isKeyedByRowid, let column = table.rowidColumn else {
      return request(for: ids.map(Self.key)[...], in: table.uniqueKeys[0], locking: lock)
    }
    let (numbers, name, bindings) = (
      ids.compactMap(\.packed.integer), "t." + relation.name(column), Bindings()
    )
    var conditions = [Self.range(of: numbers, in: name)]
    if zip(numbers, numbers.dropFirst()).contains(where: { $0 &+ 1 != $1 }) {
      var array = ArrayArgument(of: TypeID.int8, count: numbers.count)
      for number in numbers { array.append(.integer(number)) }
      conditions.append("\(name) = ANY(\(array.bind(to: bindings)))")
    }
    let sql =
      "SELECT \(relation.selectList(of: "t")) FROM \(rowsSQL) t WHERE \(conditions.joined(separator: " AND "))"
    return Request(sql + (lock.map { " ORDER BY \(name) \($0)" } ?? ""), bindings)
  }

  /// The same for rows that all have one value in a column.
  func request(for ids: [RowID], having value: Value, in column: Int, locking lock: String)
    -> Request
  {
    let bindings = Bindings()
    let source = source(matching: ids.map(Self.key), in: table.uniqueKeys[0], bindings)
    let marker =
      if case .blob(let bytes) = value {
        bindings.add(binary: bytes, as: TypeID.bytea)
      } else {
        bindings.add(text: (value.string ?? value.mention).utf8)
      }
    let order = table.primaryKey.map { "t." + relation.name($0) }.commaSeparated
    return Request(
      "SELECT \(relation.selectList(of: "t")) \(source) WHERE t.\(relation.name(column)) = \(marker) ORDER BY \(order) \(lock) OF t",
      bindings)
  }

  /// It lets the planner read neighbouring rows in one sweep, and not search for each.
  static func range(of numbers: [Int64], in column: String) -> String {
    guard let lowest = numbers.min(), let highest = numbers.max() else { return "false" }
    return lowest == highest
      ? "\(column) = \(lowest)" : "\(column) BETWEEN \(lowest) AND \(highest)"
  }

  /// Gives each row whole, and then the place of its key.
  func request(for keys: ArraySlice<Record>, in pattern: KeyPattern, locking lock: String? = nil)
    -> Request
  {
    request(for: keys, in: search(by: pattern), locking: lock)
  }

  private func request(for keys: ArraySlice<Record>, in search: Search, locking lock: String? = nil)
    -> Request
  {
    let bindings = Bindings()
    let order = table.primaryKey.map { "t." + relation.name($0) }.commaSeparated
    let tail = lock.map { " ORDER BY \(order) \($0) OF t" } ?? ""
    let source = source(matching: keys, in: search, bindings)
    return Request(
      "SELECT \(relation.selectList(of: "t")), k.\(RowSource.place) \(source)\(tail)", bindings)
  }

  /// A FROM clause in which `t` has the rows with these keys, and `k` the keys' places.
  func source(matching keys: [Record], in pattern: KeyPattern, _ bindings: Bindings) -> String {
    source(matching: keys[...], in: search(by: pattern), bindings)
  }

  func source(
    referringTo parents: [Record], by key: ForeignKey, comparing comparisons: [ReferenceComparison],
    _ bindings: Bindings
  ) -> String {
    let search = search(by: key, comparing: comparisons)
    return source(matching: references(to: parents, by: key)[...], in: search, bindings)
  }

  private func search(by pattern: KeyPattern) -> Search {
    let terms = zip(pattern.terms, relation.types(ofTermsIn: pattern)).map { term, type in
      (sql: term.column.map { "t." + relation.name($0) } ?? term.expression ?? "NULL", type: type)
    }
    return Search(terms: terms, predicate: pattern.predicate)
  }

  private func search(by key: ForeignKey, comparing comparisons: [ReferenceComparison]) -> Search {
    let terms = zip(key.childColumns, comparisons).map { column, comparison in
      (sql: comparison.searched("t." + relation.name(column)), type: comparison.searchType)
    }
    return Search(terms: terms, dependsOnZone: comparisons.contains(where: \.dependsOnZone))
  }

  private func source(matching keys: ArraySlice<Record>, in search: Search, _ bindings: Bindings)
    -> String
  {
    var conditions = search.terms.enumerated().map { place, term in
      term.type.equating(term.sql, "k." + RowSource.name(place))
    }
    if let predicate = search.predicate {
      conditions.append("(\(predicate))")
    } else if search.terms.count == 1, let term = search.terms.first, term.type.range != nil {
      conditions.append(Self.range(of: keys.compactMap { $0[0].integer }, in: "(\(term.sql))"))
    }
    let wanted = RowSource(keysOf: search.terms.map(\.type)).sql(keys, bindings)
    return
      "FROM (\(wanted)) k JOIN \(rowsSQL) t ON \(conditions.joined(separator: " AND "))"
  }

  /// A key that its type does not take matches nothing.
  private func forEachMatch(
    of keys: [Record], in search: Search, _ body: (_ place: Int, Record) throws -> Void
  ) throws {
    let width = table.columns.count
    try keys.indices.skippingUnfitKeys(where: { try isUnfit(keys[$0], for: search) }) { part in
      let request = request(for: keys[part], in: search)
      try server.forEachRow(of: request, asInPsql: search.dependsOnZone) { row in
        let record = row.record(0..<width)
        try Memory.hold(record)
        try body(part.lowerBound + (row.number(at: width) ?? 0), record)
      }
    }
  }

  private func isUnfit(_ key: Record, for search: Search) throws -> Bool {
    let bindings = Bindings()
    let sql = RowSource(keysOf: search.terms.map(\.type)).sql([key], bindings)
    return try !(0..<1).failures(atMost: 1) { _ in _ = try server.read(Request(sql, bindings)) }
      .isEmpty
  }
}

extension Affinity {
  /// Between an integer and its digits. Whether a type takes the result is for the server to say.
  func converting(_ value: Value) -> Value {
    switch (value, self) {
    case _ where value.unsavedNumber != nil: return value
    case (.integer(let number), .text): return Value(String(number))
    case (.real(let number), .text): return Value(ValueText.text(.real(number), as: .real))
    case (.real(let number), .integer): return Int64(exactly: number).map(Value.integer) ?? value
    case (.text(let text), .integer):
      switch text.withUnsafeBufferPointer(Numeral.init) {
      case .integer(let number), .wholeDecimal(let number): return .integer(number)
      default: return value
      }
    default: return value
    }
  }
}
