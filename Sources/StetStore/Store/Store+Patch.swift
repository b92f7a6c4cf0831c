import StetDrafts

extension Store {
  /// The changes of all the open sandboxes.
  package func patch() throws -> Patch {
    try reading {
      if let table = catalog.outdatedTables.first {
        throw Refusal(.outdatedTable(name: table.name))
      }
      let changes = view.stack.openChanges
      var planner = try PatchPlanner(changes, over: view)
      return Patch(tally: Tally(changes), instructions: try planner.plan())
    }
  }
}
