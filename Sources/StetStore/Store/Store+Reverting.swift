import StetDrafts
import StetEngine
import StetHistory
import StetSaving

extension Store {
  /// What a revert does about the rows that triggers add, by the history's names for their tables.
  private struct Appends {
    /// The tables that they add to on the way there and on the way back. Those rows stay.
    var logs: Set<String> = []
    /// The tables that they add to only on the way back. Those rows are removed again.
    var cleared: Set<String> = []
    /// Whether the triggers' text leaves no doubt of that.
    var isCertain: Bool = true
  }

  /// The save that a bare `revert` means: the last that was made on this database.
  public func lastRevertibleSave() throws -> LogEntry {
    let last = try reading {
      try saveLog.lastEntry { $0.elsewhere == nil } ?? saveLog.lastEntry { _ in true }
    }
    guard let last else { throw Refusal(.nothingSaved) }
    if let elsewhere = last.elsewhere, !elsewhere.isReplaced {
      throw Refusal(.savesAreElsewhere(number: last.number, place: elsewhere.place))
    }
    guard try last.user == authorName() else {
      throw Refusal(.lastSaveIsAnothers(number: last.number, user: last.user))
    }
    guard last.reverts == nil else {
      throw Refusal(.lastSaveIsRevert(number: last.number))
    }
    return last
  }

  /// Stages the inverse of a save in the innermost sandbox. Later work that is in the way
  /// becomes ``conflicts``.
  @discardableResult
  public func revert(_ entry: LogEntry) throws -> Step {
    try requireSandbox()
    let tables = try reading {
      try requireCurrentTables()
      return try saveLog.rows(of: entry)
    }
    guard !tables.contains(where: \.rows.isEmpty) else {
      throw Refusal(.forgottenSave(number: entry.number))
    }
    let save = try reading { try PastSave(tables, madeAt: entry.time, in: view) }
    var appends = try reading {
      try expectedAppends(ofReverting: save.current(in: view), as: entry)
    }
    if !appends.isCertain, let found = try rehearseRevert(of: save, as: entry, expecting: appends) {
      appends = found
    }
    var step = try stageRevert(of: save, as: entry, with: appends)
    if let batching = entry.batch?.batching, depth == 1, view.stack.top.batching == nil {
      if let obstacle = try reading(obstacleToBatching) {
        step.warnings.append(
          Warning.revertedWhole(save: entry.number, cause: obstacle.cause).description)
      } else {
        view.apply(.batch(batching))
      }
    }
    return step
  }

  /// The tables from which the open sandboxes' reverts will remove what their own triggers add.
  package func tablesClearedByReverts(ofWholeStack isWhole: Bool) throws -> [String] {
    let drafts = isWhole ? view.stack.drafts : view.stack.drafts.suffix(1)
    let names = Set(drafts.flatMap(\.revertedSaves).flatMap(\.clearedTables))
    guard !names.isEmpty else { return [] }
    return try reading { names.map { catalog.schema.entry(named: $0)?.name ?? $0 }.sorted() }
  }

  private func stageRevert(of save: PastSave, as entry: LogEntry, with appends: Appends) throws
    -> Step
  {
    try reading {
      let inverse = try Inverse(
        of: save.current(in: view), isBatched: entry.batch != nil, keeping: appends.logs,
        after: LaterRenames(after: entry.number, in: saveLog, of: view), in: view)
      let isInDraft = view.stack.drafts.flatMap(\.revertedSaves).contains {
        $0.number == entry.number
      }
      try view.requireNotReverted(entry, by: inverse.changes, in: saveLog, isInDraft: isInDraft)
      var step = try stage(inverse)
      if let later = try saveLog.lastEntry(reverting: entry.number) {
        step.warnings.append(
          Warning.alreadyReverted(save: entry.number, by: later.number).description)
      }
      view.apply(
        .revert(RevertedSave(number: entry.number, clearedTables: appends.cleared.sorted())))
      return step
    }
  }

  func stage(_ inverse: Inverse) throws -> Step {
    let step = try stage(inverse.changes)
    for (address, conflict) in inverse.conflicts { view.apply(.mark(address, conflict)) }
    view.markRoots(of: step.cascades)
    return step
  }

  // MARK: Telling logs from other tables

  private func expectedAppends(ofReverting save: PastSave, as entry: LogEntry) throws -> Appends {
    guard catalog.mapping == nil else { return Appends() }
    var wayBack = TriggerWork(finder: ReachFinder(catalog))
    for part in save.parts {
      let anyRow = RowAddress(part.table.id, .rowid(0))
      let rows = part.rows.filter {
        $0.source != .trigger || !save.appendedTables.contains(part.table.lastingName)
      }
      try wayBack.note(rows.map { RowChange(anyRow, from: $0.after, to: $0.before) })
    }
    let inserted = Set(try wayBack.insertedTables.map { try catalog.stored($0).lastingName })
    var appends = appends(ofReverting: save, as: entry, addingTo: inserted)
    if wayBack.isOpaque { appends.logs.formUnion(save.appendedTables) }
    appends.isCertain = inserted.isEmpty && !wayBack.isOpaque
    return appends
  }

  /// Whether a trigger adds a row may depend on the values, so only a trial can tell. Nil if none can be made.
  private func rehearseRevert(of save: PastSave, as entry: LogEntry, expecting appends: Appends)
    throws
    -> Appends?
  {
    do {
      let rehearsal = rehearsal()
      _ = try rehearsal.stageRevert(of: save, as: entry, with: appends)
      if let batching = entry.batch?.batching, depth == 1,
        try rehearsal.reading(rehearsal.obstacleToBatching) == nil
      {
        // A trial of all the rows would hold the locks that the batches are meant to spare.
        return try rehearsal.firstPart(by: batching).trySaving(.rehearsal).written.map { written in
          self.appends(ofReverting: save, as: entry, addingTo: written.appendedTables)
        }
      }
      return try rehearsal.trySaving(.rehearsal).written.map { written in
        self.appends(ofReverting: save, as: entry, addingTo: written.appendedTables)
      }
    } catch  where (error as? DatabaseError)?.isInterrupted != true {
      // The draft's own `done` will tell what stands in its way.
      return nil
    }
  }

  private func appends(ofReverting save: PastSave, as entry: LogEntry, addingTo tables: Set<String>)
    -> Appends
  {
    let isDeclared = { [catalog] (name: String) in
      catalog.declarations.isLog(catalog.schema.entry(named: name)?.name ?? name)
    }
    let wayThere = save.appendedTables.union(entry.unrecorded.map(\.lastingName))
    return Appends(
      logs: save.appendedTables.filter { tables.contains($0) || isDeclared($0) },
      cleared: entry.wasObserved ? tables.subtracting(wayThere).filter { !isDeclared($0) } : [])
  }
}
