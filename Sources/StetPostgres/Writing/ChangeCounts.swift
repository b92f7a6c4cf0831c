import StetDrafts
import StetEngine
import StetValues

/// How many rows the server has changed in each table. It counts those of triggers and cascades too, and
/// those that the role cannot see, so a surplus exposes what stet could not record.
///
/// The counts include some of earlier transactions, so only the difference of two readings means anything.
struct ChangeCounts {
  private struct Count {
    /// As the server spells it, for a table that is not listed.
    let name: String
    let tally: Tally
  }

  /// False where `track_counts` is off.
  private(set) var isCounting: Bool = false
  /// By the table's oid.
  private var counts: [Int: Count] = [:]

  /// For some tables, or for all.
  static func request(for tables: [Listed]? = nil) -> Request {
    let choice = tables.map { "oid = ANY('{\($0.map { String($0.id) }.commaSeparated)}')" }
    return Request(
      """
      SELECT * FROM (
        SELECT oid, oid::regclass, pg_stat_get_xact_tuples_inserted(oid) i, pg_stat_get_xact_tuples_updated(oid) u,
          pg_stat_get_xact_tuples_deleted(oid) d FROM pg_class WHERE \(choice ?? "oid >= 16384") AND relkind = 'r' AND relpersistence <> 't'
      ) c WHERE i + u + d > 0 UNION ALL SELECT 0, 0, 0, 0, 0 WHERE current_setting('track_counts')::bool
      """)
  }

  init() {}

  init(_ reply: Reply) {
    for line in reply.lines {
      guard line.number(0) != 0 else {
        isCounting = true
        continue
      }
      let tally = Tally(inserted: line.number(2), updated: line.number(3), deleted: line.number(4))
      counts[line.number(0)] = Count(name: line[1], tally: tally)
    }
  }

  func tally(in tables: [Listed], since earlier: ChangeCounts?) -> Tally {
    tables.reduce(into: Tally()) { sum, listed in sum.add(tally(of: listed.id, since: earlier)) }
  }

  private func tally(of id: Int, since earlier: ChangeCounts?) -> Tally {
    var tally = counts[id]?.tally ?? Tally()
    tally.add(earlier?.counts[id]?.tally ?? Tally(), times: -1)
    return tally
  }

  /// What was changed beyond the `known` writes, in the order of the tables' names. A partition's rows
  /// count under its root.
  func surplus(
    since earlier: ChangeCounts, over known: [TableID: Tally], in schema: PostgresSchema,
    of catalog: Catalog
  ) throws -> [UnseenChanges] {
    var tallies: [String: Tally] = [:]
    for (id, count) in counts {
      let tally = tally(of: id, since: earlier)
      guard tally.total > 0 else { continue }
      let listed = schema.listing[id: id]
      let name = try (listed.flatMap(schema.keyedRoot) ?? listed)?.name ?? count.name
      tallies[name, default: Tally()].add(tally)
    }
    for (id, tally) in known {
      let relation = try schema.relation(of: catalog.stored(id))
      tallies[relation.table.name] = tallies[relation.table.name]?.less(tally, in: relation)
    }
    return try tallies.sorted { $0.key < $1.key }.compactMap { name, tally in
      let beyond = Tally(
        inserted: max(tally.inserted, 0), updated: max(tally.updated, 0),
        deleted: max(tally.deleted, 0))
      guard beyond.total > 0 else { return nil }
      // What a trigger only appends to, such as an audit table, need not be looked up.
      let listed = beyond.total > beyond.inserted ? schema.listing[name: name] : nil
      let relation = try listed.map(schema.relation)
      return UnseenChanges(
        tableName: name, table: relation?.table, tally: beyond,
        isPartlyHidden: relation?.isPartlyHidden ?? true)
    }
  }
}

extension Tally {
  /// Takes off what stet knows of. A row that moves to another partition counts as a delete and an insert.
  func less(_ known: Tally, in relation: Relation) -> Tally {
    var rest = self
    rest.add(known, times: -1)
    if relation.listed.isPartitioned && rest.updated < 0 {
      rest.add(Tally(inserted: -1, updated: 1, deleted: -1), times: -rest.updated)
    }
    return rest
  }
}

extension Relation {
  fileprivate var isPartlyHidden: Bool {
    hasRowSecurity || table.columns.contains { !$0.isReadable }
  }
}

extension Listing {
  /// A table and its partitions.
  func family(of relation: Relation) -> [Listed] {
    [relation.listed]
      + (relation.listed.isPartitioned ? all.filter { $0.root == relation.listed.id } : [])
  }
}
