import StetDrafts
import StetEngine
import StetValues

/// Asks about the versions of one table's rows, by the system columns that say which transaction wrote each.
struct RowVersions {
  /// Where to look, as a FROM clause in which the table is `t`.
  typealias Source = (Bindings) -> String

  struct Version {
    let record: Record
    /// It differs after every write.
    let place: String
  }

  let relation: Relation
  /// Of the save's transaction.
  let transactionID: Int64
  private var table: StoredTable { relation.table }
  private var keyList: String { table.primaryKey.map { "t." + relation.name($0) }.commaSeparated }

  /// A trigger's subtransaction has a later number. One that is later still is a very old row's.
  private static let mostLaterTransactions: Int = 10_000_000
  /// How many rows others may add to a table while the save runs, before a look at its end misses ours.
  private static let othersRowsAtEnd: Int = 1000

  var wholeTable: Source { { [relation] _ in "FROM \(relation.listed.ownRowsSQL) t" } }

  /// The rows with the highest keys, among which are usually those that were just added.
  func end(for count: Int) -> Source {
    let order = table.primaryKey.map { "t.\(relation.name($0)) DESC" }.commaSeparated
    let sql = """
      FROM (SELECT \(keyList), t.xmin FROM \(relation.listed.ownRowsSQL) t \
      ORDER BY \(order) LIMIT \(count + Self.othersRowsAtEnd)) t
      """
    return { _ in sql }
  }

  /// The keys of the rows that the save has inserted or updated. `settings` come before the query.
  func keysWritten(in source: Source, on server: Server, after settings: Request) throws -> [Record]
  {
    let bindings = Bindings()
    let sql = """
      SELECT \(keyList), -age(t.xmin) \(source(bindings)) \
      WHERE age(t.xmin) BETWEEN -\(Self.mostLaterTransactions) AND 0
      """
    let width = table.primaryKey.count
    var keysByWriter: [Int64: [Record]] = [:]
    try server.read([settings, Request(sql, bindings)])[1].forEachRow { row in
      let writer = transactionID + Int64(row.number(at: width) ?? 0)
      keysByWriter[writer, default: []].append(row.record(0..<width))
    }
    return try ownTransactions(among: keysByWriter.keys.sorted(), on: server).flatMap {
      keysByWriter[$0] ?? []
    }
  }

  /// Others' rows can be seen only once they are committed, so a writer that is still in progress is the save.
  private func ownTransactions(among writers: [Int64], on server: Server) throws -> [Int64] {
    var own = writers.filter { $0 == transactionID }
    let later = writers.filter { $0 != transactionID }
    // The server refuses a number that lies in the future, as all after it do too.
    _ = try later.indices.failures(atMost: 1) { part in
      let list = later[part].map(String.init).commaSeparated
      let sql =
        "SELECT x FROM unnest('{\(list)}'::xid8[]) x WHERE pg_xact_status(x) = 'in progress'"
      own += try server.read(Request(sql)).lines.compactMap { Int64($0[0]) }
    }
    return own
  }

  /// As another connection sees them, the keys of rows that the save may have deleted. A lock sets the
  /// same mark, and where several transactions hold one, only `isThorough` finds the row.
  func keysMarked(in source: Source, isThorough: Bool, on server: Server, after settings: Request)
    throws -> [Record]
  {
    let bindings = Bindings()
    let own = "'\(UInt32(truncatingIfNeeded: transactionID))'::xid"
    let condition = isThorough ? "t.xmax <> 0" : "age(t.xmax) <= age(\(own))"
    let sql = "SELECT \(keyList) \(source(bindings)) WHERE \(condition)"
    return try server.read([settings, Request(sql, bindings)])[1].records
  }

  func versions(withKeys keys: [Record], on server: Server) throws -> [Version?] {
    guard !keys.isEmpty else { return [] }
    let bindings = Bindings()
    let source = TableReader(relation: relation, server: server, isOnly: true)
      .source(matching: keys, in: table.uniqueKeys[0], bindings)
    let sql =
      "SELECT \(relation.selectList(of: "t")), k.\(RowSource.place), concat(t.tableoid, t.ctid) \(source)"
    let width = table.columns.count
    var versions = [Version?](repeating: nil, count: keys.count)
    try server.read(Request(sql, bindings)).forEachRow { row in
      let place = Value(row.cells[width + 1]).string ?? ""
      versions[row.number(at: width) ?? 0] = Version(record: row.record(0..<width), place: place)
    }
    return versions
  }
}
