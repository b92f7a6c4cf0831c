import StetDrafts
import StetEngine

/// Writes a draft inside an open transaction, and finds out what happened.
///
/// Where order can show, the changes are made as they were staged and SQLite runs its own actions
/// and triggers. Where it cannot, the rows are written in batches.
struct DraftWriter {
  let target: WriteTarget
  private var catalog: Catalog { target.catalog }
  private var connection: Connection { target.connection }

  func write(_ draft: Draft) throws -> WrittenChanges {
    let changes = draft.changes
    return try writing(changes) { groups in
      let keyOrder = { try catalog.keyOrder(of: groups, commands: draft.commands) ?? changes }
      guard catalog.mapping == nil, try groups.contains(where: maySetOffMore) else {
        return try writeAsSet(groups, keyedInOrderOf: keyOrder())
      }
      if let written = try CascadeWriter(groups, to: target)?.write() { return written }
      let plan = try WritePlan(draft.commands, in: target.saved)
      guard try groups.contains(where: \.table.hasTriggers) || plan.firesTriggers() else {
        return try writeWithActions(plan, groups: groups, keyedInOrderOf: keyOrder())
      }
      return try writeWithTriggers(plan, groups: groups, changes: changes)
    }
  }

  /// Makes the rows that a dry run has pretended to save, which have no order any more.
  func restore(_ changes: [RowChange]) throws {
    _ = try writing(changes) { try writeAsSet($0, keyedInOrderOf: changes) }
  }

  private func writing(_ changes: [RowChange], _ body: ([ChangeGroup]) throws -> WrittenChanges)
    throws -> WrittenChanges
  {
    try withoutStandInCollations { try body(catalog.groups(of: changes)) }
  }

  private func maySetOffMore(_ group: ChangeGroup) throws -> Bool {
    try group.table.hasTriggers
      || (group.mayLeaveOrphans && catalog.foreignKeys(to: group.table).contains(where: \.acts))
  }

  /// With no trigger to tell, the cascades that the draft shows will do where SQLite cannot run them.
  private func writeWithActions(
    _ plan: WritePlan, groups: [ChangeGroup], keyedInOrderOf order: [RowChange]
  )
    throws -> WrittenChanges
  {
    if try plan.setsOffActions(), try !ChildScans(plan, groups: groups, in: target).areSlow,
      plan.writes.count(where: \.change.isInsert) == order.count(where: \.isInsert)
    {
      var assigner = try KeyAssigner(order, in: target)
      try assigner.assignAll()
      do {
        return try connection.attempting {
          try OrderedWriter(plan.writes, with: plan.finder, to: target, keys: assigner).write(
            groups)
        }
      } catch is Rejection where connection.isInTransaction {
        // The draft was invalid for a while.
      } catch let error as DatabaseError where error.isTooDeep && connection.isInTransaction {
        // A chain is longer than SQLite will follow.
      }
    }
    return try writeAsSet(groups, keyedInOrderOf: order)
  }

  private func writeWithTriggers(_ plan: WritePlan, groups: [ChangeGroup], changes: [RowChange])
    throws
    -> WrittenChanges
  {
    let scans = try ChildScans(plan, groups: groups, in: target)
    func write(_ net: NetPlan) throws -> WrittenChanges {
      try OrderedWriter(net.writes, with: plan.finder, to: target, isOneSet: true).write(groups)
    }
    if scans.areSlow, case let net = try NetPlan(plan, changes: changes), !net.isNoticeable {
      return try write(net)
    }
    do {
      return try connection.attempting {
        try scans.indexing {
          try OrderedWriter(plan.writes, with: plan.finder, to: target).write(groups)
        }
      }
    } catch let rejection as Rejection where connection.isInTransaction {
      // If this fails too, the order was not the cause, and its error is the one to tell.
      let net = try NetPlan(plan, changes: changes)
      let written = try write(net)
      guard !net.isNoticeable else { throw rejection.refusalOfOtherOrder }
      return written
    }
  }

  /// Writes each row as the draft shows it.
  private func writeAsSet(_ groups: [ChangeGroup], keyedInOrderOf order: [RowChange]) throws
    -> WrittenChanges
  {
    let written = try WrittenChanges(groups, keyedInOrderOf: order, in: target)
    guard written.all.contains(where: \.table.hasTriggers) else {
      try BatchWriter(target: target).write(written.all)
      return written
    }
    let literal = written.all.changes.map { change in
      var change = change
      change.origin = .retraction(change.origin.retraction ?? [])
      return change
    }
    let plan = try WritePlan([literal], in: target.saved)
    return try OrderedWriter(plan.writes, with: plan.finder, to: target).write(written.all)
  }

  /// A stand-in can also make SQLite report a sound index as corrupt, so its error comes second.
  private func withoutStandInCollations<Written>(_ body: () throws -> Written) throws -> Written {
    for tripwire in connection.tripwires.values { tripwire.wasAsked = false }
    let outcome = Result(catching: body)
    guard let name = connection.tripwires.first(where: \.value.wasAsked)?.key else {
      return try outcome.mapError { ($0 as? Rejection)?.refusal ?? $0 }.get()
    }
    throw Refusal(.indexNeedsCollation(name: name))
  }
}
