import StetDrafts
import StetEngine

/// Judges a finished attempt by what the engine saw of it.
struct Verification {
  let workload: Workload
  /// The tables that an action could have reached as a key passed from one row to another.
  let endangeredTables: Set<TableID>
  let catalog: Catalog

  /// `expected` are the draft's rows with their keys, and `cascades` the edits that were left to the engine.
  func writtenChanges(
    of attempt: any Attempt, expecting expected: [ChangeGroup], cascades: [RowChange]
  )
    throws -> WrittenChanges
  {
    guard let observation = try attempt.observe(expecting: expected, leftToActions: cascades) else {
      var written = WrittenChanges()
      written.all = expected
      written.staged = expected.changes
      return written
    }
    try requireNoStrayCascade(in: observation)
    try requireNoHiddenCascade(in: observation)

    var written = try Outcome(of: observation, firesTriggers: workload.firesTriggers, in: catalog)
      .written
    written.unrecorded = observation.unseen.map { ($0.tableName, $0.tally) }
    if !observation.unseen.isEmpty {
      written.warnings.append(.unrecorded(tables: observation.unseen.map(\.tableName)))
    }
    if !observation.isComplete && workload.triggers == .otherRows {
      written.warnings.append(.uncounted)
    }
    return written
  }

  private func requireNoStrayCascade(in observation: Observation) throws {
    for table in try endangeredTables.map(catalog.stored).sorted(by: { $0.name < $1.name })
    where !observation.isComplete
      || observation.unseen.contains(where: { $0.table?.id == table.id })
    {
      throw Refusal(.strayCascade(table: table.name))
    }
  }

  /// The engine's actions also reach rows that the user cannot see, and no revert could put those back.
  private func requireNoHiddenCascade(in observation: Observation) throws {
    for unseen in observation.unseen
    where unseen.isPartlyHidden && unseen.tally.deleted + unseen.tally.updated > 0 {
      let childTables = try workload.groups.filter(\.mayLeaveOrphans).flatMap { group in
        try catalog.schema.referrers(to: group.table)
      }
      let isNoTriggersWork = !childTables.isEmpty && workload.triggers != .otherRows
      let isChildDeleted =
        unseen.tally.deleted > 0 && childTables.contains { $0 == unseen.table?.lastingName }
      if isNoTriggersWork || isChildDeleted {
        throw Refusal(.hiddenCascade(table: unseen.tableName))
      }
    }
  }
}
