import StetDrafts
import StetEngine

/// What stands under each key that a save has touched so far, and what stood there at its start.
struct RowStates {
  /// Nil for a key that is free.
  private(set) var now: [RowAddress: Record?] = [:]
  private(set) var atStart: [RowAddress: Record?] = [:]

  init(_ rows: [ObservedRow] = []) {
    for row in rows {
      guard let before = row.before else { continue }
      atStart[row.table.address(of: before)] = before
      now[row.table.address(of: before)] = .some(nil)
    }
    for row in rows {
      guard let after = row.after, case let address = row.table.address(of: after) else { continue }
      now[address] = after
      if atStart[address] == nil { atStart[address] = .some(nil) }
    }
  }
}
