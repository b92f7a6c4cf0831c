import StetDrafts
import StetEngine

/// Writes rows of tables that have no triggers, in whatever order UNIQUE allows.
struct BatchWriter {
  let target: WriteTarget
  private var catalog: Catalog { target.catalog }

  func write(_ groups: [ChangeGroup]) throws {
    if groups.count == 1, let bulk = BulkWriter(groups[0], to: target) {
      return try bulk.write { try write($0, from: $0.baseline) }
    }
    let order = try WriteOrder(byKind: groups, in: target.saved)
    var parked: [Int: Record] = [:]
    try order.forEachMove { move in
      switch move {
      case .park(let index, let pattern):
        let change = order.changes[index]
        parked[index] = try target.park(
          change, now: parked[index], vacating: pattern)
      case .write(let index):
        let change = order.changes[index]
        try write(change, from: parked.isEmpty ? change.baseline : parked[index] ?? change.baseline)
      }
    }
  }

  private func write(_ change: RowChange, from old: Record?) throws {
    let writer = try target.writer(catalog.stored(change.address.table))
    try target.writing(change) { try writer.write(from: old, to: change.current) }
  }
}
