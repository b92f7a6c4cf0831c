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
    var written = try Outcome(of: observation, firesTriggers: workload.firesTriggers, in: catalog)
      .written
    try requireNoStrayCascade(in: written)
    written.unrecorded = observation.unseen
    for unseen in observation.unseen
    where !unseen.isAppending && !catalog.declarations.isLog(unseen.tableName) {
      written.risks.append(.unrecorded(table: unseen.tableName, unseen.blindness))
    }
    return written
  }

  private func requireNoStrayCascade(in written: WrittenChanges) throws {
    for group in written.all where endangeredTables.contains(group.table.id) {
      let own = Set(workload.groups.filter { $0.table === group.table }.changes.map(\.address))
      let keys = try catalog.foreignKeys(from: group.table)
      let references = ColumnSet(keys.filter(\.acts).flatMap(\.childColumns))
      if group.vacating(references).contains(where: { !own.contains($0.address) }) {
        throw Refusal(.strayCascade(table: group.table.name))
      }
    }
  }
}
