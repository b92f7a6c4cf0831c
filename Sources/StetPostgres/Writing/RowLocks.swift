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
        let reader = TableReader(relation: relation, server: schema.server)
        let request = reader.request(for: ids, locking: lock)
        let width = group.table.columns.count
        try schema.server.write([request]).get()[0].forEachRow { row in
          let record = row.record(0..<width)
          found[group.table.id(of: record)] = record
        }
        ids = found.count == group.changes.count ? [] : ids.filter { found[$0] == nil }
      }
      // Row security also leaves out a row that may be seen but not changed. Its write will tell.
      for id in relation.hasRowSecurity ? [] : ids { found[id] = .some(nil) }
      rows[group.table.id] = found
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
