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
    if groups.count == 1 && (groups[0].hasOnlyInserts || groups[0].hasOnlyDeletes) {
      rows = groups.changes
    } else if rules.followsReferences {
      // Under the child's collation, an action can reach a row from another parent than its own.
      let isReached = { (change: RowChange) in change.isDelete && change.origin.isCascade }
      let changes = groups.changes
      rows =
        changes.contains(where: isReached)
        ? changes.filter(isReached) + changes.filter { !isReached($0) } : changes
    } else {
      // Where references are not followed row by row, this still puts parents' inserts first.
      rows = try saved.catalog.sortedByKind(groups)
    }
    schedule = try Schedule(rows, groups: groups, by: rules, in: saved)
  }

  /// Whether its one group can be handed to the engine as it is.
  var isOneBatch: Bool {
    groups.count == 1 && schedule.isAsGiven
      && (groups[0].isUniform || groups[0].hasOnlyInserts || groups[0].hasOnlyDeletes)
  }

  typealias Stage = (rows: [RowChange], kind: Batch.Kind)

  /// Whether the engine's own actions may do more to these rows and their children than the set says.
  var mayBeDisturbed: Bool {
    !saved.dialect.capabilities.suspendsForeignKeys
      && (!schedule.endangeredTables.isEmpty || !schedule.circularWaits.isEmpty)
  }

  /// For rows that need no temporary values.
  var stages: [Stage] { stages(of: rows) }

  /// Throws a `Rejection` if rows exchange unique values and no temporary value will do.
  func batches(with writer: any Writer) throws -> [Stage] {
    guard !schedule.circularWaits.isEmpty else { return stages }
    var rows = rows
    var waits = schedule.circularWaits
    let suspendsForeignKeys = saved.dialect.capabilities.suspendsForeignKeys
    if !suspendsForeignKeys {
      let followers = try placesOfFollowers()
      for place in followers { rows[place].current = rows[place].baseline }
      waits.removeAll { followers.contains($0.holder) }
    }
    let parking = Parking(finder: ReachFinder(saved.catalog), writer: writer)
    let temporaries = try parking.park(waits, among: &rows) { _ in
      suspendsForeignKeys ? .suspended : .cascading
    }
    return [(temporaries.map(\.change), .temporary)] + stages(of: rows)
  }

  private func stages(of rows: [RowChange]) -> [Stage] {
    schedule.stages.map { stage in
      (stage.rows.map { rows[$0] }.filter(\.isChange), stage.isKnot ? .knot : .plain)
    }
  }

  /// The rows that only follow a key by ON UPDATE CASCADE. The engine takes them along to a temporary
  /// value and back, so they are not written.
  private func placesOfFollowers() throws -> Set<Int> {
    var followed: [TableID: ColumnSet] = [:]
    for group in groups {
      for key in try saved.catalog.foreignKeys(to: group.table)
      where key.isInSchema && key.onUpdate == .cascade
        && group.updatedColumns.intersects(key.parentKey.inputs)
      {
        followed[key.child.id, default: ColumnSet()].formUnion(ColumnSet(key.childColumns))
      }
    }
    return Set(
      rows.indices.filter { place in
        let columns = rows[place].changedColumns
        return !columns.isEmpty
          && followed[rows[place].address.table].map(columns.subtracting)?.isEmpty == true
      })
  }
}
