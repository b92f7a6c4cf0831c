import StetDrafts

/// Finds the rows that drafts hold by a key, so that a look-up does not cost the drafts' size.
///
/// It only grows: a row stays listed under keys that it no longer has, and each hit is checked.
package final class PendingIndex {
  private struct Bucket {
    let first: RowID
    var others: [RowID] = []
  }

  private let pattern: KeyPattern
  private unowned let view: StackView
  private var buckets: [Record: Bucket] = [:]
  private var backlog: [[RowChange]]
  /// The keys that only the database can work out, so that checking a hit needs no call.
  private var expressionKeys: [Record: Record] = [:]

  package init(_ pattern: KeyPattern, of view: StackView) {
    (self.pattern, self.view) = (pattern, view)
    backlog = [view.stack.allVersions(in: pattern.table)]
  }

  package func note(_ changes: [RowChange]) {
    backlog.append(changes)
  }

  /// The key of a record that a draft holds.
  package func key(of record: Record) throws -> Record? {
    guard pattern.columns == nil else { return try view.key(of: record, in: pattern) }
    try catchUp()
    return expressionKeys[record]
  }

  /// The rows that have the key now, the latest first.
  package func rows(withKey key: Record, limit: Int = .max) throws -> [Row] {
    try catchUp()
    guard let bucket = buckets[key] else { return [] }
    var (rows, seen): ([Row], Set<RowID>) = ([], [])
    for position in (0...bucket.others.count).reversed() {
      let id = position == 0 ? bucket.first : bucket.others[position - 1]
      guard bucket.others.isEmpty || seen.insert(id).inserted,
        let record = view.stack.netChange(at: RowAddress(pattern.table, id))?.current,
        try self.key(of: record) == key
      else { continue }
      rows.append(Row(id, record))
      if rows.count == limit { break }
    }
    return rows
  }

  /// Works out the keys of all the rows that have changed since the last time, in one call.
  func catchUp() throws {
    guard !backlog.isEmpty else { return }
    let changes = backlog.flatMap {
      $0.filter { $0.address.table == pattern.table && !$0.isDelete }
    }
    for (change, key) in zip(changes, try view.keys(of: changes.map(\.current), in: pattern)) {
      guard let key, let record = change.current else { continue }
      if pattern.columns == nil { expressionKeys[record] = key }
      let id = change.address.id
      guard let index = buckets.index(forKey: key) else {
        buckets[key] = Bucket(first: id)
        continue
      }
      if buckets.values[index].first != id && buckets.values[index].others.last != id {
        buckets.values[index].others.append(id)
      }
    }
    backlog = []
  }
}
