import StetDrafts
import StetEngine

/// A draft's rows as it shows them, cascades included, for when no trigger can tell their order. This is
/// the path of every bulk edit, so it looks at single rows only where keys make it.
struct RowSet {
  /// With the keys that are known before the first write.
  let groups: [ChangeGroup]
  let schedule: Schedule
  private let rows: [RowChange]
  private let saved: StackView

  init(_ groups: [ChangeGroup], knowsAllKeys: Bool, in saved: StackView) throws {
    self.groups = groups
    self.saved = saved
    var rules = Schedule.Rules(for: saved.dialect.capabilities)
    rules.knowsAllKeys = knowsAllKeys
    // Where references are not followed row by row, this still puts parents' inserts first.
    let isOfOneKind = groups.count == 1 && (groups[0].hasOnlyInserts || groups[0].hasOnlyDeletes)
    rows =
      rules.followsReferences || isOfOneKind
      ? groups.changes : try saved.catalog.sortedByKind(groups)
    schedule = try Schedule(rows, groups: groups, by: rules, in: saved)
  }

  /// Whether its one group can be handed to the engine as it is.
  var isOneBatch: Bool {
    groups.count == 1 && schedule.isAsGiven
      && (groups[0].isUniform || groups[0].hasOnlyInserts || groups[0].hasOnlyDeletes)
  }

  /// Throws a `Rejection` if rows exchange unique values and no temporary value will do.
  func batches(with writer: any Writer) throws -> [(rows: [RowChange], kind: Batch.Kind)] {
    var rows = rows
    let parking = Parking(finder: ReachFinder(saved.catalog), writer: writer)
    let foreignKeys: Parking.ForeignKeys =
      saved.dialect.capabilities.suspendsForeignKeys ? .suspended : .enforced
    let temporaries = try parking.park(schedule.circularWaits, among: &rows) { _ in foreignKeys }
    let stages = schedule.stages.map { stage in
      (stage.rows.map { rows[$0] }.filter(\.isChange), stage.isKnot ? Batch.Kind.knot : .plain)
    }
    return (temporaries.isEmpty ? [] : [(temporaries.map(\.change), .temporary)]) + stages
  }
}
