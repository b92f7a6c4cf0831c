internal import StetDrafts
internal import StetStore

/// Whether a sandbox could be saved, as of its last change. It is brought up to date by the rows that have
/// changed, so that asking costs neither the sandbox's size nor a lock.
struct Verdict {
  private(set) var hasChanges: Bool = false
  private(set) var hasConflicts: Bool = false
  private(set) var isCurrent: Bool = true
  /// Up to two of the rows that break the database's rules, which tells whether any but a given one does.
  private var someInvalidRows: [RowAddress] = []
  private var rowsBreakingModelRules: Set<RowAddress> = []
  private var unjudged: Trail = Trail()

  var isSound: Bool { !hasConflicts && someInvalidRows.isEmpty && rowsBreakingModelRules.isEmpty }

  func isSound(apartFrom row: RowAddress) -> Bool {
    !hasConflicts && someInvalidRows.allSatisfy { $0 == row }
      && rowsBreakingModelRules.allSatisfy { $0 == row }
  }

  /// `trail` has its own rows that have changed. It may be empty, where only a sandbox around it has.
  mutating func outdate(by trail: Trail) {
    unjudged.append(trail)
    isCurrent = false
  }

  /// The sandbox must be the one in use.
  mutating func renew(in store: Store, breaksModelRules: (RowAddress) throws -> Bool) throws {
    let rows =
      unjudged.isComplete
      ? unjudged.changes.map(\.address)
      : store.stack.top.changes.map(\.address) + rowsBreakingModelRules
    for row in rows {
      if try breaksModelRules(row) {
        rowsBreakingModelRules.insert(row)
      } else {
        rowsBreakingModelRules.remove(row)
      }
    }
    unjudged = Trail()
    someInvalidRows = store.stack.top.invalidRows(upTo: 2)
    hasChanges = store.stack.top.hasChanges
    hasConflicts = !store.stack.top.conflicts.isEmpty
    isCurrent = true
  }
}
