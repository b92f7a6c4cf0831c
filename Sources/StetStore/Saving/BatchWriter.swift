import StetDrafts

/// Writes rows of tables that have no triggers, in whatever order UNIQUE allows.
struct BatchWriter {
  private let catalog: Catalog

  init(_ catalog: Catalog) {
    self.catalog = catalog
  }

  func write(_ groups: [ChangeGroup]) throws {
    if groups.count == 1, let bulk = BulkWriter(groups[0]) {
      return try bulk.write { try write($0, from: $0.baseline) }
    }
    let order = try WriteOrder(byKind: groups, in: catalog)
    var parked: [Int: Record] = [:]
    try order.forEachMove { move in
      switch move {
      case .park(let index, let pattern):
        let change = order.changes[index]
        parked[index] = try catalog.stored(change.address.table).park(
          change, now: parked[index], vacating: pattern)
      case .write(let index):
        let change = order.changes[index]
        try write(change, from: parked.isEmpty ? change.baseline : parked[index] ?? change.baseline)
      }
    }
  }

  private func write(_ change: RowChange, from old: Record?) throws {
    let writer = try catalog.stored(change.address.table).writer
    try catalog.writing(change) { try writer.write(from: old, to: change.current) }
  }
}
