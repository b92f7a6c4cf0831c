import StetDrafts
import StetEngine
import StetSaving

/// Finds instructions that lead to a draft's rows.
///
/// An instruction can set off cascades that the draft never had, or has overruled. So each is tried in a
/// `Rehearsal`, and the planner goes over the rows again and again until all of them are right.
///
/// Say that `c.p` refers to `p.id` with ON UPDATE CASCADE, and a draft has changed the key of `p 1` to 5
/// and then pointed `c 7` at `p 2`:
///
///     pass 1    p 1: set id 5      the cascade makes c 7 refer to 5
///               c 7: set p 2       it differs from its goal
///     pass 2    nothing is left to do
struct PatchPlanner {
  private let rehearsal: Rehearsal
  private let order: PatchOrder?
  private let memberOrders: [MemberOrder]

  /// Rows that still change after so many passes keep undoing each other.
  private static let passLimit: Int = 8

  init(_ draftChanges: [RowChange], over view: StackView) throws {
    let draftMemberOrders = try MemberOrder.all(after: draftChanges, in: view)
    let changes = MemberScripter.splittingJoins(draftChanges, in: view)
    let draftOrder = try PatchOrder(of: view, changes: changes)
    let sorted = try Self.inScriptOrder(changes, following: draftOrder, in: view.catalog)

    let numbering = ScriptNumbering(inserts: sorted.filter(\.isInsert))
    order = try draftOrder?.renumbered(by: numbering)
    memberOrders = draftMemberOrders.map { $0.renumbered(by: numbering) }
    rehearsal = Rehearsal(of: changes, towards: try Goals(sorted, numbering: numbering), over: view)
  }

  /// Inserts, updates and then deletes. What a cascade did comes last in its kind, since by then the
  /// script's own cascade has mostly done it.
  private static func inScriptOrder(
    _ changes: [RowChange], following order: PatchOrder?, in catalog: Catalog
  ) throws -> [RowChange] {
    func cascadesLast(_ changes: [RowChange]) -> [RowChange] {
      changes.filter { !$0.origin.isCascade } + changes.filter(\.origin.isCascade)
    }
    let sorted = try catalog.sortedByKind(catalog.groups(of: changes))
    let inserts = sorted.filter(\.isInsert)
    let updates = sorted.filter { $0.baseline != nil && $0.current != nil }
    return (order?.sorted(inserts: inserts) ?? inserts) + cascadesLast(updates)
      + cascadesLast(sorted.filter(\.isDelete))
  }

  /// Known once it has planned.
  var reaches: [RowAddress: Patch.Reach] { rehearsal.reaches }

  func plan() throws -> [Patch.Instruction] {
    try rehearsal.askAhead(about: rehearsal.goals.all)
    if let order, order.isReplay { try rehearsal.askAhead(about: order.writes) }
    try rehearsal.checkReferrerCounts()
    if let order { try follow(order) }
    try reachAllGoals()
    rehearsal.view.apply(.finishStep(isUndoable: true))
    if let order, try !order.isKept(in: rehearsal.view) { throw Refusal(.inexpressiblePatch) }
    try MemberScripter(rehearsal).addMoves(for: memberOrders)
    // With --merge, a row must not slip past a condition that was to find it.
    for visit in rehearsal.instructions.flatMap(\.visitsByCondition) {
      rehearsal.extendReach(
        at: RowAddress(visit.table.id, visit.row.id),
        to: ColumnSet(visit.tellingFields.map(\.column)))
    }
    return rehearsal.checks + rehearsal.instructions
  }

  /// Makes the draft's own writes in their order. What one cannot do yet is left to the passes.
  private func follow(_ order: PatchOrder) throws {
    for statement in order.statements {
      try Interruption.check()
      if order.isReplay, statement.first?.isCopied == true {
        try CopyScripter(rehearsal).write(statement)
        continue
      }
      if statement.count > 1, try JointScripter(rehearsal).write(statement) { continue }
      for write in statement {
        let isInOrder = order.isReplay && write.origin.retraction == nil
        let scripter = RowScripter(rehearsal, isInOrder: isInOrder)
        _ = try scripter.advance(to: rehearsal.goal(after: write))
        // A new row can only name itself once it is there. Straight after its insert, the save makes
        // one write of the two.
        if isInOrder && write.isInsert && write.refersToItself {
          _ = try scripter.advance(to: write)
        }
      }
    }
  }

  private func reachAllGoals() throws {
    let scripter = RowScripter(rehearsal, isInOrder: false)
    for _ in 0..<Self.passLimit {
      let countBefore = rehearsal.instructions.count
      var isAnyWaiting = false
      // Cascades add goals on the way.
      var position = 0
      while position < rehearsal.goals.all.count {
        try Interruption.check()
        if try scripter.advance(to: rehearsal.goals.all[position]) == .waiting {
          isAnyWaiting = true
        }
        position += 1
      }
      guard rehearsal.instructions.count == countBefore else { continue }
      if isAnyWaiting { break }
      return
    }
    throw Refusal(.inexpressiblePatch)
  }
}

extension RowChange {
  /// Whether a new row holds its own unsaved key twice: as its key, and in another field.
  fileprivate var refersToItself: Bool {
    var count = 0
    current?.forEachUnsavedKey { _, number in
      if address.id == .unsaved(number) { count += 1 }
    }
    return count > 1
  }
}

extension Patch.Instruction {
  fileprivate var visitsByCondition: [Patch.Visit] {
    switch self {
    case .statement(let visit, _): [visit]
    case .update(let visit, _), .delete(let visit): visit.isFoundByKey ? [] : [visit]
    case .copy(let parts, _): parts.flatMap(\.visitsByCondition)
    default: []
    }
  }
}
