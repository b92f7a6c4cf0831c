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
      return Patch(tally: Tally(changes), instructions: try planner.plan())
    }
  }
}
