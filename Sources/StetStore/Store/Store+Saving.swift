import StetDrafts
import StetEngine
import StetHistory
import StetSaving

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

enum WritePurpose: Equatable {
  case save(acceptingRisks: Bool)
  case check
  /// To find out what a revert's own triggers do.
  case rehearsal

  var isTrial: Bool { self == .check || self == .rehearsal }
  var stopsAtRisks: Bool { self == .check || self == .save(acceptingRisks: false) }
}

extension Store {
  /// Tries to save the whole stack, and rolls that back. It throws what ``done(note:acceptingRisks:)`` would.
  public func check() throws -> SaveReport {
    try requireSandbox()
    let rehearsal = rehearsal()
    guard let batching = view.stack.drafts.first?.batching else {
      return try rehearsal.trySaving(.check).report
    }
    try rehearsal.foldAndJudge()
    return try rehearsal.tryParts(by: batching) { try $0.trySaving(.check).report }
  }

  func foldAndJudge() throws {
    try reading {
      try requireCurrentTables()
      while depth > 1 {
        if !view.stack.top.conflicts.isEmpty { try view.requireUnblocked(asOutermost: true) }
        view.apply(.fold)
      }
      let rows = view.stack.top.changes.map(\.address) + view.stack.top.violations.map(\.address)
      var seen: Set<RowAddress> = []
      _ = try Validator(view).judge(rows.filter { seen.insert($0).inserted })
      try view.requireUnblocked(asOutermost: true)
    }
  }

  /// Folds the stack and writes it, so call it on a rehearsal.
  func trySaving(_ purpose: WritePurpose) throws -> (report: SaveReport, written: WrittenChanges?) {
    try foldAndJudge()
    guard view.stack.top.hasChanges else { return (SaveReport(), nil) }
    var result: WrittenChanges?
    let approval = purpose == .check ? try approval() : nil
    let report = try write(for: purpose, as: approval) { written, _ in result = written }
    return (report, result)
  }

  func save(note: String?, acceptingRisks: Bool) throws -> SaveReport {
    let approval = try approval()
    try requireMaySave(approval)
    if let batching = view.stack.top.batching,
      let report = try save(by: batching, note: note, acceptingRisks: acceptingRisks)
    {
      return report
    }
    return try write(for: .save(acceptingRisks: acceptingRisks), as: approval) { written, report in
      if options.isDryRun {
        try pretendSaved(written.staged)
      } else if options.keepsHistory {
        try commit(written, note: note, as: approval, report: &report)
      } else {
        report.warnings += try commitTransaction(written, as: report)
      }
      view.lastSavedRowid = written.lastRowid
    }
  }

  /// Lays each row under the address that it would have in the database, having first left its old one.
  func pretendSaved(_ changes: [RowChange]) throws {
    var (departures, arrivals): ([RowChange], [RowChange]) = ([], [])
    for change in changes {
      if let old = change.baseline {
        departures.append(RowChange(change.address, from: old, to: nil))
      }
      if let new = change.current {
        let address = try catalog.stored(change.address.table).address(of: new)
        arrivals.append(RowChange(address, from: nil, to: new))
      }
    }
    view.rebuild { $0.pretendSaved(departures + arrivals) }
  }

  /// Unless the history is in the database, the two cannot commit as one. So the record is durable first, and
  /// confirmed afterwards.
  private func commit(
    _ written: WrittenChanges, note: String?, as approval: Approval?, report: inout SaveReport
  ) throws {
    let log = saveLog
    var entry = LogEntry(
      time: now, user: try authorName(), note: note ?? approval?.proposal.note,
      reverts: view.stack.top.revertedSave, tally: report.tally,
      draft: recovery?.token ?? batchPart?.draftToken)
    entry.batch = batchPart?.record
    entry.provenance = try view.transaction.provenance(ofWorkOn: written.all.map(\.table))
    entry.patches = view.stack.top.patches
    entry.proposal = approval?.saved
    if !written.risks.isEmpty { entry.accepted = written.risks.map(\.description) }
    guard try usingHistory({ try log.append(&entry, written) }) else {
      throw Refusal(
        .notSaved(ProposalProblem.proposalJustClosed(number: entry.proposal?.number ?? 0)))
    }
    report.number = entry.number
    do {
      try requireFirstSaveOfPatches(entry)
      try history.tidyUp { report.warnings += try commitTransaction(written, as: report) }
    } catch  where (error as? DatabaseError)?.kind != .unanswered {
      view.transaction.end()
      // If this fails too, the next look at the history finds that the save did not happen.
      try? log.withdraw(entry)
      throw error
    }
    do {
      try log.confirm(&entry, written)
      report.number = entry.number
    } catch {
      batchPart?.confirmationFailure = error
      report.warnings.append(Warning.unconfirmed(history: history.name, cause: error).description)
    }
  }

  /// A draft that may have been saved must not be saved again without a look, or its rows could double.
  private func commitTransaction(_ written: WrittenChanges, as report: SaveReport) throws
    -> [String]
  {
    do {
      return try view.transaction.commit(written).map(\.description)
    } catch let error as DatabaseError where error.kind == .unanswered {
      for change in view.stack.top.changes {
        view.apply(.mark(change.address, Conflict(.unanswered, original: change.baseline)))
      }
      unansweredSave = written.receipt.map {
        UnansweredSave(receipt: $0, changes: view.stack.top.changes, report: report)
      }
      throw error
    }
  }

  private func usingHistory<Result>(_ body: () throws -> Result) throws -> Result {
    do { return try body() } catch let refusal as Refusal where refusal.isAboutSharedHistory {
      throw Refusal(.notSaved(refusal.cause))
    } catch {
      if (error as? DatabaseError)?.isInterrupted == true { throw error }
      if (error as? DatabaseError)?.isLocked == true && history.commitsWithDatabase { throw error }
      throw Refusal(.historyUnwritable(name: history.name, cause: error))
    }
  }

  /// Decides what became of pending saves. A file's are judged under its write lock. A server can tell without
  /// one, and would roll the verdicts back with the lock if it also holds the history.
  func settleSaves(_ selection: SaveSelection) throws {
    let settle = { try self.saveLog.settle(selection) }
    try history.commitsWithDatabase ? reading(settle) : writing(settle)
  }

  /// Writes the only draft under the write lock. What `finish` does not commit is rolled back.
  private func write(
    for purpose: WritePurpose, as approval: Approval?,
    finish: (WrittenChanges, inout SaveReport) throws -> Void
  ) throws -> SaveReport {
    guard !options.isReadOnly else {
      throw Refusal(.readOnlyRun)
    }
    if let refusal = catalog.mapping?.saveRefusal { throw refusal }
    try requireSameDatabase()
    let isRecorded = options.keepsHistory && !options.isDryRun && !purpose.isTrial
    do {
      if isRecorded { try prepareHistory(for: approval) }
      return try writing {
        try requireCurrentTables()
        guard !isRenumbered else { throw Refusal(.notSaved(Problem.renumbered)) }
        var report = SaveReport()
        try view.transaction.lock(rowsOf: view.stack.top, in: catalog)
        if mayBeStale { report.merged = try takeInOthersWork(isTrial: purpose.isTrial) }
        if isRecorded && !history.commitsWithDatabase { try usingHistory { try saveLog.settle() } }
        guard view.stack.top.hasChanges else { return report }
        let written = try writeAndVerify(
          for: purpose, madeOn: approval?.elsewhere ?? draftElsewhere)
        guard written.risks.isEmpty || !purpose.stopsAtRisks else {
          throw SaveStop(problem: .risky(written.risks, .fromProgram))
        }
        try describe(written, in: &report)
        try requireSameDatabase()
        try finish(written, &report)
        return report
      }
    } catch let error as DatabaseError {
      throw Self.explain(error, timeout: options.timeout)
    }
  }

  private func prepareHistory(for approval: Approval?) throws {
    try usingHistory {
      try history.prepareToWrite()
      try history.access().requireMaySave()
      if history.commitsWithDatabase, try saveLog.hasPendingSave() {
        try settleSaves(.recentlyPending)
      }
    }
    if let approval { try withdrawFailedSave(of: approval.proposal) }
  }

  private func writeAndVerify(for purpose: WritePurpose, madeOn place: Elsewhere?) throws
    -> WrittenChanges
  {
    let saved = view.branch()
    let reverts = try Reverts(
      of: view, in: saveLog, part: batchPart?.revertedSaves, at: now,
      isRehearsal: purpose == .rehearsal)
    let writer = DraftWriter(
      in: saved, isTrial: purpose.isTrial || options.isDryRun, rewinding: reverts.rewinding)
    var written = try writer.write(view.stack.top, after: view.stack.pretendedChanges)
    try saved.requireWholeReferences(after: written.all)
    try saved.requireDeclaredChecks(of: written.staged)
    written.orphans = try saved.earlierOrphans(among: written.all)
    written.keptChildren = try saved.keptChildren(after: written.all)
    let elsewhere = place.map { [$0.risk(ofSave: nil)] } ?? []
    written.risks =
      try elsewhere + reverts.risks + written.risks + saved.risks(of: written.all)
      + database.risksToApplication(written, saved)
    return written
  }

  private func describe(_ written: WrittenChanges, in report: inout SaveReport) throws {
    report.tally = Tally(written.staged)
    let staged = written.staged
    report.cascades = try catalog.effects(
      of: staged.indices.filter { staged[$0].origin.isCascade }.map { staged[$0] })
    report.triggers = try catalog.effects(of: written.triggerEffects)
    for unseen in written.unrecorded where unseen.tally.total > 0 {
      report.addTriggers(unseen.tally, in: unseen.tableName)
    }
    report.changedTables = Set(written.all.map(\.table.name) + written.unrecorded.map(\.tableName))
    report.accepted = written.risks.map(\.description)
    report.warnings = written.warnings.map(\.description)
    guard report.tally.inserted > 0 else { return }
    report.inserted =
      report.tally.inserted == staged.count
      ? staged : staged.filter { $0.baseline == nil && !$0.origin.isBookkeeping }
  }

  private static func explain(_ error: DatabaseError, timeout: Double) -> any Error {
    if error.isInterrupted || error.kind == .unanswered { return error }
    if error.isLocked {
      let problem = error.explanation.map(Problem.notSaved) ?? .lockOutlasted(seconds: timeout)
      return SaveStop(problem: problem, isContention: true)
    }
    return Refusal(error.missingCode.map { .notSaved($0.cause) } ?? .writeFailed(error))
  }

  private func requireSameDatabase() throws {
    guard database.engine.isReplaced else { return }
    throw SaveStop(problem: .notSaved(Problem.databaseReplaced), isContention: true)
  }

  func requireCurrentTables() throws {
    guard let table = catalog.outdatedTables.first else { return }
    throw SaveStop(problem: .notSaved(Problem.outdatedTable(name: table.name)), isContention: true)
  }

  package var userName: String {
    options.user ?? Self.loginName
  }

  /// The name under which the history records this user's work.
  func authorName() throws -> String {
    try history.access().name ?? userName
  }

  private static let loginName: String =
    getpwuid(geteuid())?.pointee.pw_name.map { String(cString: $0) } ?? "uid \(geteuid())"
}
