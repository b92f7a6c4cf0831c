import StetDrafts
import StetEngine

/// The rows that a save has locked, as they were then.
struct RowLocks {
  /// Nil for one that has gone.
  private var rows: [TableID: [RowID: Record?]] = [:]

  init() {}

  /// Tables and rows are taken in one order, so that two saves cannot wait for each other.
  init(_ groups: [ChangeGroup], in schema: PostgresSchema) throws {
    let parts = try groups.map { (group: $0, relation: try schema.relation(of: $0.table)) }
    for (group, relation) in parts.sorted(by: { $0.relation.listed.id < $1.relation.listed.id })
    where relation.mayLock {
      // Only FOR UPDATE also holds off new children.
      let lock = group.mayLeaveOrphans ? "FOR UPDATE" : "FOR NO KEY UPDATE"
      var ids = group.changes.filter { $0.baseline != nil && !$0.address.id.isUnsaved }.map(
        \.address.id)
      var found: [RowID: Record?] = Dictionary(minimumCapacity: ids.count)
      // A row that was deleted and inserted again during the wait is only seen by a second look.
      for _ in 0..<2 where !ids.isEmpty {
        let requests = try Self.requests(
          locking: ids, of: group, in: relation, lock, on: schema.server)
        let width = group.table.columns.count
        for batch in requests.batches {
          for reply in try schema.server.write(Array(batch)).get() {
            try reply.forEachRow { row in
              let record = row.record(0..<width)
              try Memory.hold(record)
              found[group.table.id(of: record)] = record
            }
          }
        }
        ids = found.count == group.changes.count ? [] : ids.filter { found[$0] == nil }
      }
      // Row security also leaves out a row that may be seen but not changed. Its write will tell.
      for id in relation.hasRowSecurity ? [] : ids { found[id] = .some(nil) }
      rows[group.table.id] = found
    }
  }

  /// Citus locks rows only in a statement that names one value of the column by which it spreads them.
  private static func requests(
    locking ids: [RowID], of group: ChangeGroup, in relation: Relation, _ lock: String,
    on server: Server
  ) throws -> [Request] {
    let reader = TableReader(relation: relation, server: server)
    guard let column = relation.shardColumn else {
      return [reader.request(for: ids, locking: lock)]
    }
    let wanted = Set(ids)
    let rows = group.changes.filter { wanted.contains($0.address.id) }.sorted {
      $0.address.precedes($1.address)
    }
    var shards: [Value] = []
    var idsByShard: [Value: [RowID]] = [:]
    for row in rows {
      guard let value = row.baseline?[column] else { continue }
      if idsByShard[value] == nil { shards.append(value) }
      idsByShard[value, default: []].append(row.address.id)
    }
    return shards.map { value in
      reader.request(for: idsByShard[value] ?? [], having: value, in: column, locking: lock)
    }
  }

  /// `read` gets the ids of those that are not locked.
  func records(_ ids: [RowID], in table: StoredTable, read: ([RowID]) throws -> [Record?]) rethrows
    -> [Record?]
  {
    guard let locked = rows[table.id] else { return try read(ids) }
    let known = ids.map { locked[$0] }
    return zip(known, try zip(ids, known).map { $1 == nil ? $0 : nil }.answering(read)).map {
      $0 ?? $1
    }
  }
}
