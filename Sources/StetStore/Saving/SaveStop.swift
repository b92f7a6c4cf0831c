import StetDrafts
import StetEngine

/// A clash with another writer, or with work that followed a reverted save.
public struct RowConflict: Sendable {
  /// From their row to mine.
  public let change: RowChange
  package let conflict: Conflict
}

/// Why a draft was not saved. It is still open, and the file is as it was.
public struct SaveStop: Error, CustomStringConvertible {
  package let problem: Problem
  /// Whether another writer is the cause.
  public internal(set) var isContention: Bool = false
  public internal(set) var violations: [Violation] = []
  public internal(set) var conflicts: [RowConflict] = []
  /// Others' changes, which the draft has now taken in.
  public internal(set) var incoming: [RowChange] = []
  /// What has been worked out again because of those, from what the draft had to what it has now.
  package var reworked: [RowChange] = []

  /// One line that names the cause and the next step.
  public var description: String { problem.description }
}

extension StackView {
  var conflicts: [RowConflict] {
    stack.top.conflicts.sorted { $0.key.precedes($1.key) }.compactMap { address, conflict in
      stack.top[address].map { RowConflict(change: $0, conflict: conflict) }
    }
  }

  func requireUnblocked(asOutermost: Bool, incoming: [RowChange] = [], reworked: [RowChange] = [])
    throws
  {
    guard stack.top.isBlocked(asOutermost: asOutermost) else { return }
    let violations = stack.top.violations.filter { asOutermost || $0.scope == .row }
    let conflicts = conflicts
    let problem: Problem =
      conflicts.isEmpty ? .rulesBroken(count: violations.count) : .conflicts(count: conflicts.count)
    throw SaveStop(
      problem: problem, isContention: !conflicts.isEmpty || !incoming.isEmpty || !reworked.isEmpty,
      violations: violations, conflicts: conflicts, incoming: incoming, reworked: reworked)
  }
}
