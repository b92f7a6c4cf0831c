import StetDrafts
import StetEngine
import StetHistory

/// Once the fate of an unanswered commit is known, its draft follows that.
extension Store {
  package var hasUnansweredSave: Bool { unansweredSave != nil }

  /// Asks the engine again. If the save went through, this closes its sandbox and returns its report. If it
  /// did not, the draft can be saved again. Where nobody can tell, its conflicts leave that to the user.
  package func settleUnansweredSave() throws -> SaveReport? {
    guard let save = unansweredSave else { return nil }
    guard try wasSaved(save) else { return nil }
    guard !save.isPart else { return try leaveOut(savedPart: save) }
    let isSame = view.stack.top.changes.elementsEqual(save.changes) {
      $0.address == $1.address && $0.current == $1.current
    }
    guard depth == 1, isSame else { throw Refusal(.savedAfterAll) }
    drop()
    return save.report
  }

  private func leaveOut(savedPart save: UnansweredSave) throws -> SaveReport? {
    let saved = save.changes.allSatisfy { view.stack.top[$0.address]?.current == $0.current }
    guard depth == 1, saved else { throw Refusal(.savedAfterAll) }
    unansweredSave = nil
    let rest = Set(view.stack.top.changes.map(\.address)).subtracting(save.changes.map(\.address))
    guard rest.isEmpty else {
      keep(rest)
      return nil
    }
    drop()
    return save.report
  }

  /// For whatever would let the draft be saved a second time.
  func requireNotSavedAfterAll() throws {
    if let save = unansweredSave, try wasSaved(save) { throw Refusal(.savedAfterAll) }
  }

  private func wasSaved(_ save: UnansweredSave) throws -> Bool {
    try reading {
      switch try view.transaction.fate(ofSave: save.receipt) {
      case .underWay: throw Refusal(.saveUnderWay)
      case .committed:
        // A server that crashed may have given the receipt to another transaction, which the history can tell.
        guard let number = save.report.number else { return true }
        if try saveLog.entry(number)?.isUncertain == false { return true }
      case .aborted:
        for (address, conflict) in view.stack.top.conflicts where conflict.kind == .unanswered {
          view.apply(.mark(address, nil))
        }
      case .unknown: break
      }
      unansweredSave = nil
      return false
    }
  }
}
