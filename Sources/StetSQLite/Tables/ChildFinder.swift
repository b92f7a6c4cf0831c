import StetDrafts
import StetEngine
import StetValues

/// Finds the saved rows of one table that refer to given parents.
///
/// Where no index helps, that is one scan for them all. One command for each of many parents would scan
/// each time, so after a while the references are indexed in memory, until the file changes.
final class ChildFinder {
  private struct Search {
    let key: ForeignKey
    var scans: Int = 0
    var index: [Record: [RowID]]?
  }

  private let table: StoredTable
  private let reader: TableReader
  private let connection: Connection
  private let builder: RecordBuilder = RecordBuilder()
  private var searches: [ObjectIdentifier: Search] = [:]
  private var generation: Int = 0

  private static let scansWorthAnIndex: Int = 20

  init(_ open: OpenTable) {
    (table, reader, connection) = (open.stored, open.reader, open.connection)
  }

  /// `batch` is the parent table's.
  func records(referringTo parents: [Record], by key: ForeignKey, with batch: RowBatch) throws
    -> [Record]
  {
    if generation != connection.generation { (searches, generation) = ([:], connection.generation) }
    if let index = searches[ObjectIdentifier(key)]?.index {
      let keys = try parents.compactMap { try self.key(of: $0, in: key.parentKey) }
      return try Set(keys).flatMap { index[$0] ?? [] }.compactMap(reader.record)
    }
    let sql = try "\(reader.select) WHERE " + condition(referringTo: parents, by: key, in: batch)
    let statement = try batch.statement(labelled: .text(sql)) { sql }
    var records: [Record] = []
    try batch.run(statement, over: parents[...]) { row in
      let record = row.record
      try Memory.hold(record)
      records.append(record)
    }
    let steps = statement.takeStepCount() - 50 * (parents.count + records.count)
    if steps > 1000 && !connection.holdsWriteLock { try noteScan(by: key) }
    return records
  }

  func count(referringTo parent: Record, by key: ForeignKey, with batch: RowBatch) throws -> Int {
    let sql =
      try "SELECT count(*) FROM \(table.qualifiedName) WHERE "
      + condition(referringTo: [parent], by: key, in: batch)
    var count = 0
    try batch.run(batch.statement(labelled: .text(sql)) { sql }, over: [parent]) {
      count = Int($0.integer(0))
    }
    return count
  }

  private func condition(referringTo parents: [Record], by key: ForeignKey, in batch: RowBatch)
    throws -> String
  {
    // An untyped 1 refers to the text '1', but compares equal only under a +, which forgoes indexes.
    let signs = try zip(key.childColumns, key.parentColumns).map { child, parent in
      try table.columns[child].affinity == .blob && key.parent.columns[parent].affinity == .text
        && parents.contains { try Affinity.numeric.applied(to: $0[parent]) != $0[parent] }
        ? "+" : ""
    }
    let children = zip(signs, key.childKey.terms).map {
      "\($0)\(table.sql(of: $1)) \($1.collation.sql)"
    }
    return "(\(children.commaSeparated)) IN "
      + "(SELECT \(key.parentKey.terms.map(key.parent.sql).commaSeparated) FROM \(batch.source))"
  }

  private func noteScan(by key: ForeignKey) throws {
    var search = searches[ObjectIdentifier(key)] ?? Search(key: key)
    search.scans += 1
    if search.scans >= Self.scansWorthAnIndex {
      var index: [Record: [RowID]] = [:]
      try Statement(reader.select, on: connection).forEachRow {
        let record = $0.record
        guard let reference = try self.key(of: record, in: key.childKey) else { return }
        index[reference, default: []].append(table.id(of: record))
      }
      search.index = index
    }
    searches[ObjectIdentifier(key)] = search
  }

  private func key(of record: Record, in pattern: KeyPattern) throws -> Record? {
    let values = (pattern.columns ?? []).map { record[$0] }
    return try pattern.key(from: values, builder: builder, storing: { try $1.applied(to: $0) })
  }
}
