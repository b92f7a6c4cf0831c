import StetDrafts
import StetEngine
import StetValues

/// Finds a table's saved rows, any number in one statement.
struct TableReader {
  let relation: Relation
  let server: Server
  private var table: StoredTable { relation.table }

  func records(_ ids: [RowID]) throws -> [Record?] {
    guard !table.isKeyedByRowid else {
      let found = try server.read(request(for: ids)).records
      guard !found.isEmpty else { return ids.map { _ in nil } }
      let byID = Dictionary(found.map { (table.id(of: $0), $0) }) { first, _ in first }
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
    try forEachMatch(of: keys, in: pattern) { found[$0] = $1 }
    return found
  }

  func records(withKeys keys: [Record], in pattern: KeyPattern) throws -> [[Record]] {
    var found = [[Record]](repeating: [], count: keys.count)
    try forEachMatch(of: keys, in: pattern) { found[$0].append($1) }
    return found
  }

  func records(referringTo parents: [Record], by key: ForeignKey) throws -> [Record] {
    var (found, size): ([Record], Int) = ([], 0)
    try forEachMatch(of: references(to: parents, by: key), in: key.childKey) {
      size += $1.bytes.count
      try Memory.admit(size)
      guard found.count < Limits.pendingRows else { throw Refusal(.tooManyRows) }
      found.append($1)
    }
    return found
  }

  func count(referringTo parent: Record, by key: ForeignKey) throws -> Int {
    let bindings = Bindings()
    let source = source(
      matching: try references(to: [parent], by: key)[...], in: key.childKey, bindings)
    return try server.read(Request("SELECT count(*) \(source)", bindings)).lines.first?.number(0)
      ?? 0
  }

  /// Each once, and as the children would hold it.
  private func references(to parents: [Record], by key: ForeignKey) throws -> [Record] {
    var seen: Set<Record> = []
    return parents.map { parent in
      Record(
        zip(key.parentColumns, key.childColumns).map {
          table.columns[$1].affinity.converting(parent[$0])
        })
    }.filter { seen.insert($0).inserted }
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
      "SELECT \(relation.selectList(of: "t")) FROM \(relation.listed.ownRowsSQL) t WHERE \(conditions.joined(separator: " AND "))"
    return Request(sql + (lock.map { " ORDER BY \(name) \($0)" } ?? ""), bindings)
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
    let bindings = Bindings()
    let order = table.primaryKey.map { "t." + relation.name($0) }.commaSeparated
    let tail = lock.map { " ORDER BY \(order) \($0) OF t" } ?? ""
    let source = source(matching: keys, in: pattern, bindings)
    return Request(
      "SELECT \(relation.selectList(of: "t")), k.\(RowSource.place) \(source)\(tail)", bindings)
  }

  private func source(
    matching keys: ArraySlice<Record>, in pattern: KeyPattern, _ bindings: Bindings
  ) -> String {
    let types =
      relation.termTypes[ObjectIdentifier(pattern)]
      ?? pattern.terms.compactMap(\.column).map { relation.types[$0] }
    let matches = pattern.terms.enumerated().map { place, term in
      "(\(term.column.map { "t." + relation.name($0) } ?? term.expression ?? "NULL")) = k.\(RowSource.name(place))"
    }
    let range =
      types.count == 1 && types[0].range != nil
      ? pattern.columns?.first.map {
        Self.range(of: keys.compactMap { $0[0].integer }, in: "t." + relation.name($0))
      } : nil
    let condition = (matches + [range, pattern.predicate].compactMap { $0.map { "(\($0))" } })
      .joined(
        separator: " AND ")
    return
      "FROM (\(RowSource(keysOf: types).sql(keys, bindings))) k JOIN \(relation.listed.ownRowsSQL) t ON \(condition)"
  }

  private func forEachMatch(
    of keys: [Record], in pattern: KeyPattern, _ body: (_ place: Int, Record) throws -> Void
  ) throws {
    let width = table.columns.count
    // A key that its type does not take, as under a declared reference, matches nothing.
    let failures = try keys.indices.failures(atMost: Self.mostUnfitKeys) { part in
      try server.read(request(for: keys[part], in: pattern)).forEachRow { row in
        try body(part.lowerBound + (row.number(at: width) ?? 0), row.record(0..<width))
      }
    }
    let isAboutKey = { (error: DatabaseError) in error.sqlState?.hasPrefix("22") == true }
    if let error = failures.map(\.error).first(where: {
      !isAboutKey($0) || failures.count == Self.mostUnfitKeys
    }) {
      throw error
    }
  }

  private static let mostUnfitKeys: Int = 20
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
