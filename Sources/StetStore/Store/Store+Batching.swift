import StetDrafts
import StetEngine
import StetHistory
import StetValues

/// What the store that saves one part of a draft knows of the whole.
struct BatchPart {
  var record: SavedBatch
  let draftToken: Int64?
  let revertedSaves: [RevertedRows.Save]
  var confirmationFailure: (any Error)?
}

/// A batched save. Each part is the only draft of a sibling store, and is saved as any draft is. The
/// draft itself stays as it is meanwhile, and loses the saved rows only if the save stops.
extension Store {
  /// The rows of a draft in their order, with what it takes to stage any part of them.
  private struct Plan {
    let batching: Batching
    let changes: [RowChange]
    let parts: DraftParts
    let reverted: RevertedRows
    let count: Int

    func rowsLeft(before part: Int) -> Int { max(changes.count - part * batching.size, 0) }
  }

  /// Has the outermost sandbox saved in parts, or with nil whole.
  package func setBatching(_ batching: Batching?) throws {
    try requireSandbox()
    guard depth == 1 else { throw Refusal(.nestedSandbox) }
    if batching != nil, let obstacle = try reading(obstacleToBatching) { throw Refusal(obstacle) }
    view.apply(.batch(batching))
  }

  /// Call it while reading.
  func obstacleToBatching() throws -> BatchProblem? {
    if let obstacle = try Independence(ofTopDraftIn: view).obstacle() { return obstacle }
    for save in view.stack.top.revertedSaves {
      let tables = try saveLog.entry(save.number).map { try saveLog.rows(of: $0) } ?? []
      let isTriggersWork = { (row: LoggedRow) in row.source == .trigger && row.before != nil }
      if tables.contains(where: { $0.rows.contains(where: isTriggersWork) }) {
        return .revertOfTriggersWork
      }
    }
    return nil
  }

  private func plan(by batching: Batching) throws -> Plan {
    try reading {
      try requireCurrentTables()
      guard !isRenumbered else { throw Refusal(.notSaved(Problem.renumbered)) }
      if let obstacle = try obstacleToBatching() { throw Refusal(obstacle) }
      let draft = view.stack.top
      let changes = draft.changes
      let count = (changes.count + batching.size - 1) / batching.size
      var parts: [RowAddress: Int] = Dictionary(minimumCapacity: changes.count)
      var partsByKey: [RowAddress: Int] = [:]
      for (place, change) in changes.enumerated() {
        parts[change.address] = place / batching.size
        guard change.takesBackSave, let record = change.baseline ?? change.current else { continue }
        partsByKey[try catalog.stored(change.address.table).address(of: record)] =
          place / batching.size
      }
      return Plan(
        batching: batching, changes: changes,
        parts: DraftParts(of: draft, count: count) { parts[$0] },
        reverted: try RevertedRows(of: draft, partCount: count, in: saveLog, view: view) {
          partsByKey[$0]
        },
        count: count)
    }
  }

  private func store(ofPart number: Int, of plan: Plan, after save: Int? = nil) -> Store {
    let part = sibling()
    part.view.catalog = catalog
    part.view.transaction = view.transaction
    part.view.rebuild { $0.pretendSaved(view.stack.pretendedChanges) }
    plan.parts.stage(part: number, in: part.view)
    part.readsSQLByForm = readsSQLByForm
    part.draftElsewhere = draftElsewhere
    part.mayBeStale = true
    part.batchPart = BatchPart(
      record: SavedBatch(plan.batching, partOf: save, rowsLeft: plan.rowsLeft(before: number + 1)),
      draftToken: recovery?.token, revertedSaves: plan.reverted.saves(ofPart: number))
    return part
  }

  func firstPart(by batching: Batching) throws -> Store {
    let plan = try plan(by: batching)
    return plan.count == 0 ? self : store(ofPart: 0, of: plan)
  }

  /// For trials, each of which is rolled back by itself.
  func tryParts(by batching: Batching, _ attempt: (Store) throws -> SaveReport) throws -> SaveReport
  {
    let plan = try plan(by: batching)
    var report = SaveReport()
    for number in 0..<plan.count { report.absorb(try attempt(store(ofPart: number, of: plan))) }
    return report
  }

  /// Nil if the draft is to be written whole after all.
  func save(by batching: Batching, note: String?, acceptingRisks: Bool) throws -> SaveReport? {
    guard !options.isDryRun else {
      return try pretendSaving(by: batching, acceptingRisks: acceptingRisks)
    }
    let plan = try plan(by: batching)
    // The history tells after a crash how far the save has come, by the stored draft's order.
    try checkpoint(summary: Self.summary(ofBatch: plan.changes.count))
    var report = SaveReport()
    var savedCount = 0
    var part: Store?
    do {
      while savedCount < plan.count {
        let (next, age) = (store(ofPart: savedCount, of: plan, after: report.number), Stopwatch())
        part = next
        let isFirst = report.number == nil
        for id in isFirst ? view.stack.top.patches : [] { next.notePatch(id) }
        report.absorb(try next.save(note: isFirst ? note : nil, acceptingRisks: acceptingRisks))
        view.lastSavedRowid = next.view.lastSavedRowid
        savedCount += 1
        guard savedCount < plan.count else { break }
        // The log would lose the later parts with a first one that is taken for unsaved.
        if let failure = next.batchPart?.confirmationFailure { throw failure }
        onProgress?(savedCount * batching.size, plan.changes.count)
        let gap = dialect.capabilities.locksWholeDatabase ? age.seconds : 0
        try Interruption.pause(for: batching.pauseMilliseconds.map { Double($0) / 1000 } ?? gap)
      }
    } catch {
      let rest = plan.changes.suffix(plan.rowsLeft(before: savedCount))
      Interruption.deferring { stop(at: error, in: part, leaving: savedCount == 0 ? nil : rest) }
      throw report.tally.total == 0
        ? error : BatchStop(report: report, rowsLeft: rest.count, cause: error)
    }
    return report
  }

  /// New rows are tried together, or each part's would get the same keys. They lock nothing on a server.
  private func pretendSaving(by batching: Batching, acceptingRisks: Bool) throws -> SaveReport? {
    guard !view.stack.top.changes.contains(where: \.isInsert) else {
      if let obstacle = try reading(obstacleToBatching) { throw Refusal(obstacle) }
      return nil
    }
    let report = try tryParts(by: batching) {
      try $0.save(note: nil, acceptingRisks: acceptingRisks)
    }
    try pretendSaved(view.stack.top.changes)
    return report
  }

  /// Leaves the draft with the rows that are not saved, and with what the part that stopped has found out.
  private func stop(at error: any Error, in part: Store?, leaving rest: ArraySlice<RowChange>?) {
    if let rest { keep(Set(rest.map(\.address))) }
    mayBeStale = true
    if let part, (error as? DatabaseError)?.kind == .unanswered {
      for change in part.view.stack.top.changes {
        view.apply(.mark(change.address, Conflict(.unanswered, original: change.baseline)))
      }
      unansweredSave = part.unansweredSave
      unansweredSave?.isPart = true
    } else if (error as? SaveStop).map({ !$0.conflicts.isEmpty || !$0.reworked.isEmpty }) == true {
      // If this fails, the next `done` finds the same.
      _ = try? refresh()
      _ = try? rework()
    }
  }

  /// Makes a new draft of some of the only one's rows. It is stored under another token, since the history
  /// says of the old one how many of its rows are saved. It needs no database, which may have gone.
  func keep(_ rows: Set<RowAddress>) {
    let draft = view.stack.top
    let earlier = recovery
    let parts = DraftParts(of: draft, count: 1) { rows.contains($0) ? 0 : nil }
    view.apply(.drop)
    recovery = earlier.map { _ in Recovery(view, in: draftsFile) }
    parts.stage(part: 0, in: view)
    view.apply(.batch(draft.batching))
    // If the new one cannot be stored, the old one still leads to the same rows.
    if (try? checkpoint(summary: Self.summary(ofBatch: rows.count))) != nil { earlier?.discard() }
  }

  private static func summary(ofBatch count: Int) -> String {
    "a batched save, \(counted(count, "change"))"
  }
}
