import StetDrafts
import StetEngine

/// Writes a draft inside an open transaction, and finds out what happened. It chooses the way; the
/// engine's `Writer` only does as it is told.
///
/// | The draft | Is written |
/// |---|---|
/// | Sets off no trigger and no foreign-key action | As a set of rows, in batches. |
/// | Sets off actions | Command by command, while the engine acts. Failing that, as a set. |
/// | Fires triggers | Command by command. Failing that, each row once, unless a trigger could tell. |
///
/// An order can fail because a draft need only be valid as a whole: `add t u=a` and then `delete` of the
/// row that has `a`.
package struct DraftWriter {
  private var attempts: Attempts
  /// Whether it is going to be rolled back.
  private let isTrial: Bool
  private let saved: StackView
  private var catalog: Catalog { saved.catalog }
  private var writer: any Writer { attempts.writer }
  private var capabilities: Capabilities { saved.dialect.capabilities }

  /// `saved` has no drafts, and its transaction was begun for writing.
  package init(in saved: StackView, isTrial: Bool, rewinding: Rewinding?) {
    self.saved = saved
    self.isTrial = isTrial
    attempts = Attempts(with: saved.transaction.writer(for: saved.catalog), in: saved)
    attempts.rewinding = rewinding
  }

  /// `pretended` are the rows of a dry run's earlier saves, which are put in place first.
  package func write(_ draft: Draft, after pretended: [RowChange]) throws -> WrittenChanges {
    try refusingRejections {
      if !pretended.isEmpty { try restore(pretended) }
      let changes = draft.changes
      let groups = try catalog.groups(of: changes)
      var written = try write(draft, changes: changes, groups: groups)
      try writer.conclude(&written, of: groups)
      return written
    }
  }

  private func refusingRejections(_ write: () throws -> WrittenChanges) throws -> WrittenChanges {
    do {
      return try write()
    } catch let rejection as Rejection {
      throw rejection.refusal
    }
  }

  private func write(_ draft: Draft, changes: [RowChange], groups: [ChangeGroup]) throws
    -> WrittenChanges
  {
    var plan: WritePlan?
    if catalog.mapping == nil, try groups.contains(where: maySetOffMore) {
      // Deletes that no trigger sees come out the same in any order, which spares sorting out a large cascade.
      let onlyDeletes =
        groups.allSatisfy { $0.hasOnlyDeletes && !$0.table.hasTriggers } && !draft.deletesEditedRow
      plan = try WritePlan(
        onlyDeletes ? [changes] : draft.commands, readings: draft.readings, in: saved)
    }
    if let plan, plan.reach.firesTriggers {
      if isTrial, let trigger = plan.reach.outsideTrigger {
        throw Refusal(.trialHasOutsideEffects(trigger: trigger))
      }
      return try writeUnderTriggers(plan, changes: changes, groups: groups)
    }

    var keys = try attempts.keys(
      for: groups, inOrderOf: catalog.keyOrder(of: groups, commands: draft.commands) ?? changes)
    if let mapping = catalog.mapping {
      return try write(groups, keeping: mapping, with: keys, by: attempts)
    }
    if let plan, try plan.setsOffActions(),
      let written = try writeWithoutTriggers(plan, groups: groups, with: keys)
    {
      return written
    }
    let set = try RowSet(groups, filledFrom: &keys, in: saved)
    // The user's own order may need no temporary value, and may keep to rules that stet cannot order by.
    let mayBeRejected = !set.schedule.isPlain || groups.contains { !$0.table.exclusions.isEmpty }
    if mayBeRejected, !draft.isOneCommand, try plan?.setsOffActions() != true,
      let written = try writeWithoutTriggers(
        plan ?? WritePlan(draft.commands, in: saved), groups: groups, with: keys)
    {
      return written
    }
    return try attempts.write(set, with: keys)
  }

  private func maySetOffMore(_ group: ChangeGroup) throws -> Bool {
    try group.table.hasTriggers
      || (group.mayLeaveOrphans && catalog.foreignKeys(to: group.table).contains(where: \.acts))
  }

  // MARK: Without triggers

  /// Nil, with nothing written, where the rows are better written as a set, or the engine rejects this order.
  private func writeWithoutTriggers(_ plan: WritePlan, groups: [ChangeGroup], with keys: NewKeys)
    throws -> WrittenChanges?
  {
    // The keys were counted for the rows that last, and not for one that is deleted again.
    let lasting = groups.filter(\.hasInserts).changes.count(where: \.isInsert)
    guard plan.writes.count(where: \.change.isInsert) == lasting else { return nil }
    let trial = try tentatively { () -> WrittenChanges? in
      let script = try Script(
        plan.commands, of: plan, knowsAllKeys: keys.awaited.isEmpty, writer: writer)
      var workload = try script.workload(of: groups)
      workload.isTentative = true
      guard try !writer.findsChildrenSlowly(in: workload) else { return nil }
      return try attempts.write(script, as: workload, with: keys)
    }
    guard case .written(let written) = trial else { return nil }
    return written
  }

  // MARK: Under triggers

  private func writeUnderTriggers(_ plan: WritePlan, changes: [RowChange], groups: [ChangeGroup])
    throws -> WrittenChanges
  {
    let keys = try attempts.keys(for: plan.writes, under: plan.reach)
    // A lone command without cascades has no other order.
    let hasOtherOrders = try plan.commands.count > 1 || plan.setsOffActions()
    func write(_ commands: [PlannedCommand]) throws -> WrittenChanges {
      let script = try Script(
        commands, of: plan, knowsAllKeys: keys.awaited.isEmpty, writer: writer)
      var workload = try script.workload(of: groups)
      workload.isTentative = hasOtherOrders
      if try writer.findsChildrenSlowly(in: workload),
        case let net = try netAttempt(plan, changes: changes, groups: groups), !net.isNoticeable
      {
        // This is not tentative, so nothing may be tried after it.
        return try refusingRejections(net.write)
      }
      return try attempts.write(script, as: workload, with: keys)
    }

    let rejection: Rejection
    switch try tentatively({ try write(plan.commands) }) {
    case .written(let written): return written
    case .rejected(let first): rejection = first
    }
    guard hasOtherOrders else { throw rejection }
    if !capabilities.suspendsForeignKeys, let mended = try plan.commandsMendedForForeignKeys(),
      case .written(let written) = try tentatively({ try write(mended) })
    {
      return written
    }
    // If this fails too, the order was not the cause, and its error is the one to tell.
    let net = try netAttempt(plan, changes: changes, groups: groups)
    let written = try net.write()
    guard !net.isNoticeable else { throw rejection.refusalOfOtherOrder }
    return written
  }

  private func netAttempt(_ plan: WritePlan, changes: [RowChange], groups: [ChangeGroup]) throws
    -> (isNoticeable: Bool, write: () throws -> WrittenChanges)
  {
    let net = try NetPlan(plan, changes: changes)
    let keys = try attempts.keys(for: net.writes, under: plan.reach)
    let script = try Script(net, of: plan, knowsAllKeys: keys.awaited.isEmpty, writer: writer)
    let write = { try attempts.write(script, as: script.workload(of: groups), with: keys) }
    return (try net.isNoticeable(as: script), write)
  }

  private enum Trial<Written> {
    case written(Written)
    case rejected(Rejection)
  }

  private func tentatively<Written>(_ write: () throws -> Written) throws -> Trial<Written> {
    do {
      return .written(try write())
    } catch let rejection as Rejection {
      return .rejected(rejection)
    }
  }

  // MARK: Rows that have no commands

  /// A mapping stages its own cascades and adds its own counters, so its rows are always one set.
  private func write(
    _ groups: [ChangeGroup], keeping mapping: any Mapping, with keys: NewKeys, by attempts: Attempts
  ) throws -> WrittenChanges {
    var keys = keys
    let filled = try groups.map { try keys.filled($0) }
    let changes = try mapping.addingBookkeeping(to: filled.changes, in: saved)
    var written = try writeLiterally(changes, by: attempts)
    if try !catalog.groups(of: changes).contains(where: \.table.hasTriggers) {
      written.staged = changes
    }
    return written
  }

  private func restore(_ pretended: [RowChange]) throws {
    var attempts = attempts
    attempts.observes = false
    attempts.rewinding = nil
    let groups = try catalog.groups(of: pretended)
    var keys = try attempts.keys(for: groups, inOrderOf: pretended)
    if let mapping = catalog.mapping {
      _ = try write(groups, keeping: mapping, with: keys, by: attempts)
    } else {
      let changes = try groups.map { try keys.filled($0) }.changes
      _ = try writeLiterally(changes.map(\.asLiteral), by: attempts)
    }
  }

  /// Writes rows that have their keys just as they are, as a revert does.
  private func writeLiterally(_ changes: [RowChange], by attempts: Attempts) throws
    -> WrittenChanges
  {
    let groups = try catalog.groups(of: changes)
    if groups.contains(where: \.table.hasTriggers),
      case let plan = try WritePlan([changes.map(\.asLiteral)], in: saved), plan.reach.firesTriggers
    {
      let script = try Script(plan.commands, of: plan, knowsAllKeys: true, writer: writer)
      return try attempts.write(
        script, as: script.workload(of: groups),
        with: attempts.keys(for: plan.writes, under: plan.reach))
    }
    return try attempts.write(
      RowSet(groups, knowsAllKeys: true, in: saved), with: attempts.keys(for: [], inOrderOf: []))
  }
}

extension RowSet {
  fileprivate init(_ groups: [ChangeGroup], filledFrom keys: inout NewKeys, in saved: StackView)
    throws
  {
    let knowsAllKeys = keys.awaited.isEmpty
    try self.init(
      knowsAllKeys ? groups.map { try keys.filled($0) } : groups, knowsAllKeys: knowsAllKeys,
      in: saved)
  }
}

extension RowChange {
  fileprivate var asLiteral: RowChange {
    RowChange(address, from: baseline, to: current, origin: .retraction(origin.retraction ?? []))
  }
}
