import StetDrafts

/// How many rows the server has changed in each table. It counts those of triggers and cascades too, and
/// those that the role cannot see, so a surplus exposes what stet could not record.
struct ChangeCounts {
  /// By the name that users know, with a partition's under its root.
  private(set) var tallies: [String: Tally] = [:]
  let isCounting: Bool

  /// The counts include some of earlier transactions, so only differences mean anything.
  static let request: Request = Request(
    """
    SELECT * FROM (
      SELECT oid, oid::regclass, pg_stat_get_xact_tuples_inserted(oid) i, pg_stat_get_xact_tuples_updated(oid) u,
        pg_stat_get_xact_tuples_deleted(oid) d FROM pg_class WHERE oid >= 16384 AND relkind = 'r' AND relpersistence <> 't'
    ) c WHERE i + u + d > 0 UNION ALL SELECT 0, 0, 0, 0, 0 WHERE current_setting('track_counts')::bool
    """)

  init(from earlier: [Reply.Line], to later: [Reply.Line], in schema: PostgresSchema) throws {
    isCounting = later.contains { $0.number(0) == 0 }
    for (lines, sign) in [(earlier, -1), (later, 1)] {
      for line in lines where line.number(0) != 0 {
        let listed = schema.listing[id: line.number(0)]
        let name = try (listed.flatMap(schema.keyedRoot) ?? listed)?.name ?? line[1]
        add(
          Tally(inserted: line.number(2), updated: line.number(3), deleted: line.number(4)),
          times: sign, to: name)
      }
    }
  }

  /// Takes off what stet knows of. A row that moves to another partition counts as a delete and an insert.
  mutating func subtract(_ known: Tally, of relation: Relation) {
    let name = relation.table.name
    add(known, times: -1, to: name)
    guard relation.listed.isPartitioned, let moved = tallies[name].map({ -$0.updated }), moved > 0
    else { return }
    add(Tally(inserted: -1, updated: 1, deleted: -1), times: moved, to: name)
  }

  var surplus: [(table: String, tally: Tally)] {
    tallies.sorted { $0.key < $1.key }.map { name, tally in
      (
        name,
        Tally(
          inserted: max(tally.inserted, 0), updated: max(tally.updated, 0),
          deleted: max(tally.deleted, 0))
      )
    }.filter { $0.tally.total > 0 }
  }

  private mutating func add(_ tally: Tally, times factor: Int, to name: String) {
    tallies[name, default: Tally()].add(tally, times: factor)
  }
}
