import StetDrafts
import StetSaving
import StetStore

extension Store {
  /// The changes of all the open sandboxes.
  package func patch() throws -> Patch {
    try withView { view in
      if let table = view.catalog.outdatedTables.first {
        throw Refusal(.outdatedTable(name: table.name))
      }
      let changes = view.stack.openChanges
      if try view.catalog.mapping == nil && view.revertNeedsMending(changes) {
        throw Refusal(.patchOfRevertUnderTriggers)
      }
      let planner = try PatchPlanner(changes, over: view)
      let tally = Tally(changes)
      let onlyInserts = tally.inserted == tally.total
      return try Patch(
        tally: tally, instructions: planner.plan(),
        // With tables, it would hold digests of rows that the patch has nothing to do with.
        provenance: view.transaction.provenance(ofWorkOn: []),
        witness: onlyInserts
          ? Patch.InsertWitness(among: changes.filter(\.isInsert), in: view.branch()) : nil,
        reaches: planner.reaches)
    }
  }
}
