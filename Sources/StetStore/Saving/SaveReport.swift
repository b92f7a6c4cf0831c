import StetDrafts

/// What a save changed, or what it would have changed.
public struct SaveReport: Sendable {
  /// The rows of one table that changed without being asked to.
  public struct Effect: Sendable {
    public let table: String
    public let tally: Tally
  }

  /// The save's number in the history. Nil for a trial, and without history.
  public internal(set) var number: Int?
  /// The draft's rows, those of cascades included.
  public internal(set) var tally: Tally = Tally()
  public internal(set) var cascades: [Effect] = []
  public internal(set) var triggers: [Effect] = []
  /// The inserted rows as they were saved, with their keys. Their addresses are the unsaved ones.
  public package(set) var inserted: [RowChange] = []
  /// What others had changed meanwhile in the saved rows.
  public internal(set) var merged: [RowChange] = []
  public internal(set) var warnings: [String] = []

  package init() {}
}

/// A clash with another writer, or with work that followed a reverted save.
public struct RowConflict: Sendable {
  /// From their row to mine.
  public let change: RowChange
  package let conflict: Conflict
}

/// Why a draft was not saved. It is still open, and the file is as it was.
public struct SaveStop: Error, CustomStringConvertible {
  /// One line that names the cause and the next step.
  public let description: String
  /// Whether another writer is the cause.
  public internal(set) var isContention: Bool = false
  public internal(set) var violations: [Violation] = []
  public internal(set) var conflicts: [RowConflict] = []
  /// Others' changes, which the draft has now taken in.
  public internal(set) var incoming: [RowChange] = []
}

extension StackView {
  var conflicts: [RowConflict] {
    stack.top.conflicts.sorted { $0.key.precedes($1.key) }.compactMap { address, conflict in
      stack.top[address].map { RowConflict(change: $0, conflict: conflict) }
    }
  }

  func requireUnblocked(asOutermost: Bool, incoming: [RowChange] = []) throws {
    guard stack.top.isBlocked(asOutermost: asOutermost) else { return }
    let violations = stack.top.violations.filter { asOutermost || $0.scope == .row }
    let conflicts = conflicts
    let description =
      conflicts.isEmpty
      ? "not done: \(counted(violations.count, "rule")) broken; correct that, or cancel"
      : "not saved: \(counted(conflicts.count, "conflict")); choose with resolve mine or resolve theirs"
    throw SaveStop(
      description: description, isContention: !conflicts.isEmpty || !incoming.isEmpty,
      violations: violations, conflicts: conflicts, incoming: incoming)
  }
}

extension Catalog {
  /// Changes counted by the table that users know them under, in the order of those names.
  func effects(of changes: [RowChange]) throws -> [SaveReport.Effect] {
    if mapping == nil, let id = changes.first?.address.table,
      changes.allSatisfy({ $0.address.table == id })
    {
      return [.init(table: try stored(id).name, tally: Tally(changes))]
    }
    var tallies: [String: Tally] = [:]
    for change in changes {
      let record = change.current ?? change.baseline
      tallies[try table(showing: record, in: stored(change.address.table)).name, default: Tally()]
        .add(change)
    }
    return tallies.sorted { $0.key < $1.key }.map { .init(table: $0.key, tally: $0.value) }
  }
}
