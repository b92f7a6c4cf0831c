import StetDrafts
import StetEngine
import StetSaving

/// The writes that a draft's save would make, for a patch that must make them in the same order.
struct PatchOrder {
  var writes: [RowChange] = []
  /// False where only the keys need an order, and `writes` are the rows as the draft shows them.
  private(set) var isReplay: Bool = false

  /// Whether triggers do more than stamp their own rows, so that every write counts.
  private var isWatched: Bool = false

  /// Nil where the rows may come in any order.
  init?(of view: StackView, changes: [RowChange]) throws {
    let (stack, catalog) = (view.stack, view.catalog)
    // A mapped store is written as one set, and assigns its own keys.
    guard catalog.mapping == nil else { return nil }
    let groups = try catalog.groups(of: changes)
    guard groups.contains(where: \.table.hasTriggers) else {
      guard let keyed = try catalog.keyOrder(of: groups, commands: stack.commands) else {
        return nil
      }
      writes = keyed
      return
    }
    let plan = try WritePlan(stack.commands, in: view)
    isReplay = true
    var (reached, swaps): (Set<TableID>, Bool) = ([], false)
    var rest = plan.writes[...]
    while let first = rest.first {
      let command = rest.prefix { $0.command == first.command }
      rest = rest.dropFirst(command.count)
      // A script's values are typed outright, and would overwrite what a trigger has done.
      if try command.contains(where: { try $0.reads(anyOf: reached, in: catalog) }) {
        throw Refusal(.patchRestsOnTriggers)
      }
      let order = try UniqueOrder(command.map(\.change), in: view)
      writes += order.order.map { command[command.startIndex + $0].change }
      swaps = swaps || order.needsTemporaryValues
      for write in command {
        reached.formUnion(try plan.finder.reach(of: write.change).triggerTables)
      }
    }
    isWatched = !reached.isEmpty
    let hasPassingRows = writes.count(where: \.isInsert) != changes.count(where: \.isInsert)
    if isWatched && (swaps || hasPassingRows) { throw Refusal(.inexpressiblePatch) }
    if hasPassingRows || swaps { return nil }
  }

  func sorted(inserts: [RowChange]) -> [RowChange] {
    let byAddress = Dictionary(inserts.map { ($0.address, $0) }) { first, _ in first }
    return writes.filter(\.isInsert).compactMap { byAddress[$0.address] }
  }

  /// Whether saving the draft that a script builds would make just these writes.
  func isKept(in trial: StackView) throws -> Bool {
    guard isWatched else { return true }
    return try WritePlan(trial.stack.top.commands, in: trial).writes.elementsEqual(writes) {
      let (made, wanted) = ($0.change, $1)
      let generated = ColumnSet(
        try trial.catalog.stored(made.address.table).generated.map(\.column))
      return made.address == wanted.address && made.isDelete == wanted.isDelete
        && made.without(generated).changedColumns == wanted.without(generated).changedColumns
    }
  }
}

extension Write {
  fileprivate func reads(anyOf tables: Set<TableID>, in catalog: Catalog) throws -> Bool {
    guard let inputs, !tables.isEmpty else { return false }
    let table = try catalog.stored(change.address.table)
    let readsOwnRow = inputs.row.compactMap(table.column(named:)).contains {
      !table.keyColumns.contains($0)
    }
    return try (readsOwnRow && !change.isInsert && tables.contains(table.id))
      || inputs.tables.keys.compactMap(catalog.stored(named:)).contains { tables.contains($0.id) }
  }
}
