import StetDrafts
import StetEngine

/// Nothing is saved that rests on data which others have changed.
extension Store {
  /// Under the write lock. Returns what was merged, or throws if the save must stop.
  func takeInOthersWork(isTrial: Bool) throws -> [RowChange] {
    let reconciler = Reconciler(view)
    // Rows that were only selected count too, since a cascade or a rule may now involve them.
    let incoming = try reconciler.takeIn(view.stack.heldRows, wasJudged: view.stack.isTopSound)
    try leaveMovedOnFieldsToTriggers()
    let reworked = try workOutAgain()
    try view.requireUnblocked(asOutermost: true, incoming: incoming, reworked: reworked)
    let merged = try reconciler.merged(among: incoming)
    guard !reworked.isEmpty || (!merged.isEmpty && !options.merges && batchPart == nil) else {
      return merged
    }
    let problem: Problem =
      reworked.isEmpty
      ? .othersChanged(rows: incoming.count, isTakenIn: !isTrial)
      : .staleInputs(isTakenIn: !isTrial)
    throw SaveStop(problem: problem, isContention: true, incoming: incoming, reworked: reworked)
  }

  /// After `refresh` or `resolve`, works out again what rested on the rows that were taken in. Returns how
  /// the draft has changed by that. In a nested sandbox it is left to the save.
  package func rework() throws -> [RowChange] {
    guard depth == 1 else { return [] }
    return try reading { mayBeStale ? try workOutAgain() : [] }
  }

  /// Conflicts come first, since their rows have no sure values to work from.
  private func workOutAgain() throws -> [RowChange] {
    guard view.stack.top.conflicts.isEmpty else { return [] }
    let outcome = try Recheck.outcome(
      for: view, fittingForms: readsSQLByForm, isPart: batchPart != nil)
    return try Interruption.deferring {
      let step = try outcome.commands.map { try restage($0, own: []) }
      for address in outcome.doubts {
        guard let change = view.stack.top[address], change.isChange else { continue }
        view.apply(.mark(address, Conflict(.staleInputs, original: change.baseline)))
      }
      return step?.cascades ?? []
    }
  }
}
