import StetDrafts
import StetEngine
import StetHistory

package typealias AbandonedDraft = StetHistory.AbandonedDraft
package typealias Elsewhere = StetHistory.Elsewhere

extension Store {
  /// From now on ``checkpoint(summary:)`` keeps the stack on disk, where that is allowed.
  package func enableRecovery() {
    guard !isInMemory, options.keepsHistory, !options.isReadOnly, !options.isDryRun else { return }
    recovery = recovery ?? Recovery(view, in: draftsFile)
  }

  /// Stores what has happened to the stack since the last call.
  package func checkpoint(summary: String) throws {
    do {
      try recovery?.checkpoint(user: userName, time: now, summary: summary) {
        // A draft must be kept even if its database has gone.
        try? reading(provenanceOfStack)
      }
    } catch {
      throw Refusal(.draftUnprotected(history: draftsFile.name, cause: error))
    }
  }

  /// What tells later whether the open sandboxes were made on this database. Call it while reading.
  func provenanceOfStack() throws -> Provenance {
    let tables = view.stack.tables.sorted { $0.index < $1.index }
    return try view.transaction.provenance(ofWorkOn: tables.map(catalog.stored))
  }

  /// The drafts that no running shell holds. Each is held for as long as its value lives.
  package func abandonedDrafts() throws -> [AbandonedDraft] {
    guard !isInMemory, options.keepsHistory else { return [] }
    return try reading { try AbandonedDraft.all(in: draftsFile, beside: saveLog) }
  }

  /// Lets go of the stored draft, so that it is offered again whatever becomes of the stack.
  package func releaseStoredDraft() {
    if recovery?.token != nil { recovery = Recovery(view, in: draftsFile) }
  }

  /// Rebuilds a draft's whole stack, and takes in what has been saved since. Returns those changes.
  package func resume(_ draft: AbandonedDraft) throws -> [RowChange] {
    guard depth == 0 else { throw Refusal(.sandboxOpen) }
    guard view.stack.tables.isEmpty else {
      throw Refusal(.resumeAfterDryRun)
    }
    return try reading {
      let decoder = try draft.decoded(in: view)
      do {
        try replay(decoder)
        enableRecovery()
        recovery?.adopt(draft)
        mayBeStale = true
        draftElsewhere = draft.elsewhere
        if let count = draft.rowsLeft, depth == 1 {
          keep(Set(view.stack.top.changes.suffix(count).map(\.address)))
        }
        let incoming = try Reconciler(view).takeIn(view.stack.heldRows)
        for change in view.stack.top.changes
        where draft.isUncertain && view.stack.top.conflicts[change.address] == nil {
          view.apply(.mark(change.address, Conflict(.uncertain, original: change.baseline)))
        }
        return incoming
      } catch {
        // The stored draft stays for another try.
        view.rebuild { $0 = DraftStack() }
        draftElsewhere = nil
        recovery = recovery.map { _ in Recovery(view, in: draftsFile) }
        throw error
      }
    }
  }

  /// Violations are not stored, so each level is judged before the next that stays open covers it.
  func replay(_ decoder: EventDecoder) throws {
    let (events, withdrawals) = (decoder.events, decoder.withdrawals)
    var lastingPushes: [Int] = []
    for (index, event) in events.enumerated() {
      switch event {
      case .push where lastingPushes.count < Limits.nestedSandboxes: lastingPushes.append(index)
      case .fold where lastingPushes.count > 1, .drop where !lastingPushes.isEmpty:
        lastingPushes.removeLast()
      case .push, .fold, .drop: throw Refusal(.damagedHistory)
      default: break
      }
    }
    for (index, event) in events.enumerated() {
      if lastingPushes.contains(index) { try judgeTop() }
      view.apply(event)
      guard withdrawals.contains(index) else { continue }
      // No trigger may see a change that was given up, so only the net result is kept.
      let net = view.stack.top.changes
      view.apply(.rewind)
      view.apply(.stage(net.filter { !$0.origin.isCascade } + net.filter(\.origin.isCascade)))
    }
    guard depth > 0 else { throw Refusal(.damagedHistory) }
    try judgeTop()
  }

  private func judgeTop() throws {
    _ = try Validator(view).judge(step: catalog.groups(of: view.stack.top.changes))
  }
}
