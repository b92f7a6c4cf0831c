import StetDrafts

/// Finds the rows that drafts hold by a key, so that a look-up does not cost the drafts' size.
///
/// It only grows: a row stays listed under keys that it no longer has, and each hit is checked.
final class PendingIndex {
  private struct Bucket {
    let first: RowID
    var others: [RowID] = []
  }

  let table: StoredTable
  private let pattern: KeyPattern
  private var buckets: [Record: Bucket] = [:]
  private var backlog: [[RowChange]]

  init(_ table: StoredTable, _ pattern: KeyPattern, stack: DraftStack) {
    self.table = table
    self.pattern = pattern
    backlog = [stack.allVersions(in: table.id)]
  }

  func note(_ changes: [RowChange]) {
    backlog.append(changes)
  }

  /// Calls `body` with each row that has the key now, the latest first, while it returns true.
  func forEachRow(withKey key: Record, in stack: DraftStack, _ body: (Row) -> Bool) throws {
    try catchUp()
    guard let bucket = buckets[key] else { return }
    var seen: Set<RowID> = []
    for position in (0...bucket.others.count).reversed() {
      let id = position == 0 ? bucket.first : bucket.others[position - 1]
      guard bucket.others.isEmpty || seen.insert(id).inserted,
        let record = stack.netChange(at: RowAddress(table.id, id))?.current,
        try table.file.key(of: record, in: pattern) == key
      else { continue }
      guard body(Row(id, record)) else { return }
    }
  }

  private func catchUp() throws {
    guard !backlog.isEmpty else { return }
    for changes in backlog {
      for change in changes where change.address.table == table.id {
        guard let record = change.current, let key = try table.file.key(of: record, in: pattern)
        else { continue }
        let id = change.address.id
        guard let index = buckets.index(forKey: key) else {
          buckets[key] = Bucket(first: id)
          continue
        }
        if buckets.values[index].first != id && buckets.values[index].others.last != id {
          buckets.values[index].others.append(id)
        }
      }
    }
    backlog = []
  }
}
