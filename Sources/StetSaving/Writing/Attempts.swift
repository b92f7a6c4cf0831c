import StetDrafts
import StetEngine

/// The ways to make one attempt at a save. Each writes, lets the engine act, and finds out what happened.
struct Attempts {
  let writer: any Writer
  /// It has no drafts.
  let saved: StackView
  /// False for rows that are only put in place for a trial, and of which nothing is recorded.
  var observes: Bool = true
  /// For a draft that takes saves back.
  var rewinding: Rewinding?
  private let drawnKeys: NewKeys.Drawn = NewKeys.Drawn()
  private var catalog: Catalog { saved.catalog }

  init(with writer: any Writer, in saved: StackView) {
    self.writer = writer
    self.saved = saved
  }

  // MARK: Keys

  /// Keys for rows that no trigger can come between, counted out in the order of `changes`.
  func keys(for groups: [ChangeGroup], inOrderOf changes: @autoclosure () throws -> [RowChange])
    throws -> NewKeys
  {
    var keys = try NewKeys(
      for: groups, .writing(drawnKeys, triggersInsertInto: nil), from: writer, in: saved)
    try keys.countAll(inOrderOf: changes())
    return keys
  }

  /// Keys that are counted as the rows are written, since triggers may insert rows too.
  func keys(for writes: [Write], under reach: Reach) throws -> NewKeys {
    try NewKeys(
      for: catalog.groups(of: writes.map(\.change)),
      .writing(drawnKeys, triggersInsertInto: reach.insertedTables),
      from: writer, in: saved)
  }

  // MARK: Writing

  /// `set` has been filled from `keys`.
  func write(_ set: RowSet, with keys: NewKeys) throws -> WrittenChanges {
    let workload = Workload(groups: set.groups)
    let isReady = set.isOneBatch && keys.awaited.isEmpty
    let batches = isReady ? [] : try set.batches(with: writer)
    return try writer.attempt(workload) { attempt in
      let sender = BatchSender(to: attempt, with: keys, countsKeysAsItGoes: false, in: saved)
      if isReady { try attempt.apply(Batch(set.groups)) }
      for batch in batches { try sender.send(batch.rows, as: batch.kind) }
      var mending = Mending()
      if set.mayBeDisturbed && observes {
        var mender = try Mender(for: Rewinding(now: []), after: [], with: sender)
        try mender.mend(set.groups.changes, mayWrite: true, noting: &mending)
      }
      let completed = try sender.finish(expecting: keys.awaited.isEmpty ? [] : set.groups)
      return try verify(
        attempt, of: workload, expecting: keys.awaited.isEmpty ? set.groups : completed,
        after: mending)
    }
  }

  func write(_ script: Script, as workload: Workload, with keys: NewKeys) throws -> WrittenChanges {
    var workload = workload
    let logs = Logs(afterWriting: workload.groups, reverting: rewinding, with: script.plan.finder)
    workload.isLog = logs.includes
    let hasCopy = script.commands.contains(where: \.isCopy)
    guard rewinding != nil || hasCopy, workload.firesTriggers else {
      return try run(script, as: workload, with: keys, mayMend: false)
    }
    do {
      var tentative = workload
      tentative.isTentative = true
      return try run(script, as: tentative, with: keys, mayMend: true)
    } catch Rejection.unmendable(let cause) {
      var written = try run(script, as: workload, with: keys, mayMend: false)
      written.risks.insert(
        rewinding == nil ? .unmendableCopy(cause: cause) : .unmendable(cause: cause), at: 0)
      return written
    }
  }

  private func run(_ script: Script, as workload: Workload, with keys: NewKeys, mayMend: Bool)
    throws -> WrittenChanges
  {
    let originals = try Originals(copiedBy: script.commands.lazy.map(\.writes), of: script.plan)
    return try writer.attempt(workload) { attempt in
      let sender = BatchSender(
        to: attempt, with: keys, countsKeysAsItGoes: workload.firesTriggers, in: saved)
      var runner = try ScriptRunner(
        script, workload: workload, originals: originals, sender: sender)
      runner.rewinding = rewinding
      runner.mayMend = mayMend
      try runner.run()
      return try verify(
        attempt, of: workload, expecting: sender.finish(expecting: workload.groups),
        cascades: script.cascades, endangering: mayMend ? [] : script.endangeredTables,
        after: runner.mending)
    }
  }

  private func verify(
    _ attempt: any Attempt, of workload: Workload, expecting expected: [ChangeGroup],
    cascades: [RowChange] = [], endangering tables: Set<TableID> = [], after mending: Mending
  ) throws -> WrittenChanges {
    guard observes else { return WrittenChanges() }
    var written = try Verification(workload: workload, endangeredTables: tables, catalog: catalog)
      .writtenChanges(of: attempt, expecting: expected, cascades: cascades)
    written.risks += try rewinding?.leftovers(after: mending, in: saved) ?? mending.risks
    written.warnings += mending.fieldsCountedBefore.sorted().map(Warning.countedBefore)
    written.appendedTables = mending.appendedTables
    return written
  }
}

extension Script {
  fileprivate var cascades: [RowChange] {
    commands.count == 1 ? commands[0].cascades : commands.flatMap(\.cascades)
  }
}
