import StetDrafts
import StetEngine
import StetValues

/// Pending changes as a script that runs, as it is, in the engine's own client with foreign keys on.
///
/// New rows have the keys that they would get now, where those can be foretold. Any other key is left
/// to the engine, and kept for the statements that need it.
package struct ShownScript {
  private let view: StackView
  private let saved: StackView
  private var catalog: Catalog { view.catalog }

  package init(in view: StackView) {
    self.view = view
    saved = view.branch()
  }

  /// `changes` are the rows of some open sandboxes, and `commands` gives the commands that made them.
  package func forEachLine(
    of changes: [RowChange], madeBy commands: () -> [[RowChange]], _ body: (String) throws -> Void
  ) throws {
    guard !changes.isEmpty else { return }
    let writer = view.transaction.writer(for: catalog)
    var changes = changes
    if let mapping = catalog.mapping {
      var keys = try keys(for: nil, from: writer)
      let filled = try catalog.groups(of: changes).map { try keys.filled($0, awaited: .kept) }
      changes = try mapping.addingBookkeeping(to: filled.changes, in: saved)
    }
    if try catalog.mapping == nil && view.revertNeedsMending(changes) {
      try body(
        "-- Triggers run again in a revert. done puts right what they change, and this SQL does not."
      )
    }
    if try view.copyNeedsMending(changes) {
      try body(
        "-- Triggers run for copied rows. done keeps those from counting twice, and this SQL does not."
      )
    }
    let order = try ShownOrder(of: changes, madeBy: commands, in: saved)
    var printer = try CommandPrinter(
      for: order, keys: keys(for: order, from: writer), writer: writer, in: saved)
    for command in order.commands {
      try Interruption.check()
      try printer.lines(for: command).forEach(body)
    }
  }

  private func keys(for order: ShownOrder?, from writer: any Writer) throws -> NewKeys {
    // A nested sandbox can refer to a new row that is not among its own changes.
    let open = view.stack.openChanges
    let lasting = Set(open.map(\.address))
    let writes = order?.plan?.writes.map(\.change) ?? []
    let passing = writes.filter { $0.isInsert && !lasting.contains($0.address) }
    let groups = try catalog.groups(of: open + passing)

    let reach = try ReachFinder(catalog).reach(ofAll: catalog.mapping == nil ? open : [])
    let taken = reach.isOpaque ? Set(groups.map(\.table.id)) : reach.insertedTables
    var keys = try NewKeys(for: groups, .showing(leavingToEngine: taken), from: writer, in: saved)
    try keys.countAll(
      inOrderOf: catalog.keyOrder(of: groups, commands: view.stack.commands) ?? open + passing)
    return keys
  }
}
