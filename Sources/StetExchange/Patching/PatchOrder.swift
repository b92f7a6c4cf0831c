import StetDrafts
import StetEngine
import StetSaving

/// The writes that a draft's save would make, for a patch that must make them in the same order.
struct PatchOrder {
  /// What could tell one order from another.
  private enum Witness {
    /// A new row's key is one above the highest so far. The writes are then only those that bring a key,
    /// and their rows are as the draft shows them.
    case assignedKeys
    /// Triggers that only stamp their own rows, or a copy, whose rows must stay together.
    case stamps
    /// Triggers that read or write other rows, so that every write counts.
    case triggers
  }

  private let witness: Witness
  /// Each is one row's write, or the writes of rows that must stay in one statement.
  private(set) var statements: [[RowChange]] = []

  var writes: [RowChange] { Array(statements.joined()) }

  /// Whether these are all the save's writes.
  var isReplay: Bool { witness != .assignedKeys }

  /// Nil where the rows may come in any order.
  init?(of view: StackView, changes: [RowChange]) throws {
    let catalog = view.catalog
    // A mapped store is written as one set, and assigns its own keys.
    guard catalog.mapping == nil else { return nil }
    let groups = try catalog.groups(of: changes)
    guard groups.contains(where: \.table.hasTriggers) || changes.contains(where: \.isCopied) else {
      guard let keyed = try catalog.keyOrder(of: groups, commands: view.stack.commands) else {
        return nil
      }
      witness = .assignedKeys
      statements = keyed.map { [$0] }
      return
    }

    let save = try SaveOrder(of: view)
    witness = save.triggersReachOtherRows ? .triggers : .stamps
    for command in save.commands {
      guard command.first?.isCopied != true else {
        // The save takes copies that follow each other as one again.
        statements += Dictionary(grouping: command, by: \.marksOfCopy.rawValue).sorted {
          $0.key < $1.key
        }.map(\.value)
        continue
      }
      let isJoint = try JointScripter.isNeeded(for: command, in: view)
      statements += isJoint ? [command] : command.map { [$0] }
    }
    // A script has no row that comes and goes again, and no temporary values.
    let hasPassingRows = writes.count(where: \.isInsert) != changes.count(where: \.isInsert)
    guard hasPassingRows || save.needsTemporaryValues else { return }
    if witness == .triggers { throw Refusal(.inexpressiblePatch) }
    return nil
  }

  /// The draft's inserts, in the order of their writes.
  func sorted(inserts: [RowChange]) -> [RowChange] {
    let insertsByAddress = Dictionary(inserts.map { ($0.address, $0) }) { first, _ in first }
    return writes.filter(\.isInsert).compactMap { insertsByAddress[$0.address] }
  }

  func renumbered(by numbering: ScriptNumbering) throws -> PatchOrder {
    var order = self
    order.statements = try statements.map { statement in
      try statement.map { write in
        try RowChange(
          numbering.address(for: write.address), from: numbering.record(for: write.baseline),
          to: numbering.record(for: write.current), origin: write.origin)
      }
    }
    return order
  }

  /// Whether saving the draft that a script builds would make just these writes.
  func isKept(in rehearsed: StackView) throws -> Bool {
    guard witness == .triggers else { return true }
    // Inside a copy, the order is stet's to choose.
    let made = try SaveOrder.writesOfInnermostDraft(in: rehearsed).filter { !$0.isCopied }
    return try made.elementsEqual(writes.filter { !$0.isCopied }) { made, wanted in
      let table = try rehearsed.catalog.stored(made.address.table)
      let generated = ColumnSet(table.generated.map(\.column))
      return made.address == wanted.address && made.isDelete == wanted.isDelete
        && made.without(generated).changedColumns == wanted.without(generated).changedColumns
    }
  }
}
