import StetDrafts
import StetEngine
import StetValues

/// How many rows the server has changed in each table. It counts those of triggers and cascades too, and
/// those that the role cannot see, so a surplus tells stet where to look, and for how much.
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

  /// `pg_largeobject` and `pg_largeobject_metadata`.
  private static let largeObjectTables: [Int] = [2613, 2995]

  /// For some tables, or for all.
  static func request(for tables: [Listed]? = nil) -> Request {
    let choice = tables.map { "oid = ANY('{\($0.map { String($0.id) }.commaSeparated)}')" }
    let all =
      "(oid >= \(Listing.firstUserID) OR oid IN (\(largeObjectTables.map(String.init).commaSeparated)))"
    return Request(
      """
      SELECT * FROM (
        SELECT oid, oid::regclass, pg_stat_get_xact_tuples_inserted(oid) i, pg_stat_get_xact_tuples_updated(oid) u,
          pg_stat_get_xact_tuples_deleted(oid) d FROM pg_class WHERE \(choice ?? all) AND relkind = 'r' AND relpersistence <> 't'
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

  /// Whether a large object has been changed or removed, as `lo_manage` does.
  func losesLargeObjects(since earlier: ChangeCounts) -> Bool {
    Self.largeObjectTables.map { tally(of: $0, since: earlier) }.contains { $0.total > $0.inserted }
  }

  /// What was changed beyond the `known` writes, in the order of the tables' names.
  func surplus(
    since earlier: ChangeCounts, over known: [TableID: Tally], in schema: PostgresSchema,
    of catalog: Catalog
  ) throws -> [Surplus] {
    var tallies: [String: Tally] = [:]
    for (id, count) in counts where !Self.largeObjectTables.contains(id) {
      let tally = tally(of: id, since: earlier)
      guard tally.total > 0 else { continue }
      tallies[try schema.editedName(ofTable: id) ?? count.name, default: Tally()].add(tally)
    }
    let relations = try known.map {
      (tally: $0.value, relation: try schema.relation(of: catalog.stored($0.key)))
    }
    for (tally, relation) in relations {
      tallies[relation.table.name] = tallies[relation.table.name, default: Tally()].less(
        tally, in: relation)
    }
    // An inheritor counts the updates that were made to its rows under the parent's name.
    for (_, parent) in relations where !parent.inheritors.isEmpty {
      var passedOn = -(tallies[parent.table.name]?.updated ?? 0)
      guard passedOn > 0 else { continue }
      for name in try parent.inheritors.compactMap(schema.editedName) {
        passedOn -= tallies[name]?.updated ?? 0
        tallies[name]?.updated = 0
      }
      guard passedOn >= 0 else { throw Refusal(.lostTrack(table: parent.table.name)) }
    }
    return tallies.sorted { $0.key < $1.key }.compactMap { name, tally in
      tally.atLeastNone.total > 0 ? Surplus(tableName: name, tally: tally.atLeastNone) : nil
    }
  }
}

/// Changes to a table that the save's own statements do not account for.
struct Surplus {
  let tableName: String
  /// Nil where the server keeps no count, and only a lock shows that there may be some.
  let tally: Tally?
}

extension PostgresSchema {
  /// A partition's rows go under the name of its root. Nil for a table that is not listed.
  func editedName(ofTable id: Int) throws -> String? {
    try listing[id: id].map { listed in try (keyedRoot(of: listed) ?? listed).name }
  }
}

extension Tally {
  var atLeastNone: Tally {
    Tally(inserted: max(inserted, 0), updated: max(updated, 0), deleted: max(deleted, 0))
  }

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

extension Listing {
  /// A table and its partitions.
  func family(of relation: Relation) -> [Listed] {
    [relation.listed]
      + (relation.listed.isPartitioned ? all.filter { $0.root == relation.listed.id } : [])
  }
}
