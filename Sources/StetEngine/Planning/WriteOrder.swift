import StetDrafts

/// Orders a draft's rows so that an engine that checks UNIQUE row by row accepts each in turn.
package struct WriteOrder {
  package enum Move {
    case write(Int)
    /// Gives a row a temporary key, to break a cycle such as a swap.
    case park(Int, KeyPattern)
  }

  package let changes: [RowChange]
  /// For each row, those that must first give up a key that it takes.
  package private(set) var blockers: [Int: [(index: Int, pattern: KeyPattern)]] = [:]

  /// Keeps the given order as far as it can.
  package init(_ changes: [RowChange], in view: StackView) throws {
    try self.init(changes, groups: view.catalog.groups(of: changes), in: view)
  }

  /// For rows that have no order of their own.
  package init(byKind groups: [ChangeGroup], in view: StackView) throws {
    try self.init(Self.sortedByKind(groups, in: view.catalog), groups: groups, in: view)
  }

  private init(_ changes: [RowChange], groups: [ChangeGroup], in view: StackView) throws {
    self.changes = changes
    for group in groups {
      for pattern in group.table.uniqueKeys { try findBlockers(in: pattern, of: group, in: view) }
    }
  }

  /// Inserts, with parents first; updates; deletes; and last the rows that triggers once deleted.
  package static func sortedByKind(_ groups: [ChangeGroup], in catalog: Catalog) throws
    -> [RowChange]
  {
    if groups.count == 1 && groups[0].isUniform { return groups[0].changes }
    let inserts = try parentsFirst(groups.filter(\.hasInserts), in: catalog)
      .flatMap { $0.changes.filter { $0.baseline == nil } }
    let others = groups.flatMap { $0.changes.filter { $0.baseline != nil } }
    return inserts.filter { !$0.wasDeletedByTrigger } + others.filter { $0.current != nil }
      + others.filter { $0.current == nil } + inserts.filter(\.wasDeletedByTrigger)
  }

  /// The rows that give up a key which another row takes.
  package var yieldingRows: Set<RowAddress> {
    Set(blockers.values.joined().map { changes[$0.index].address })
  }

  private static func parentsFirst(_ groups: [ChangeGroup], in catalog: Catalog) throws
    -> [ChangeGroup]
  {
    var (waiting, ordered): ([ChangeGroup], [ChangeGroup]) = (groups, [])
    while !waiting.isEmpty {
      let ready = try waiting.firstIndex { group in
        try !catalog.foreignKeys(from: group.table).contains { key in
          key.parent !== group.table && waiting.contains { $0.table === key.parent }
        }
      }
      ordered.append(waiting.remove(at: ready ?? 0))
    }
    return ordered
  }

  private mutating func findBlockers(
    in pattern: KeyPattern, of group: ChangeGroup, in view: StackView
  ) throws {
    let isUpdated = group.updatedColumns.intersects(pattern.inputs)
    guard isUpdated || (group.hasInserts && group.hasDeletes) else { return }
    let own = changes.indices.filter { changes[$0].address.table == group.table.id }
    let olds = try view.keys(of: own.map { changes[$0].baseline }, in: pattern)
    let news = try view.keys(of: own.map { changes[$0].current }, in: pattern)
    var vacated: [Record: Int] = [:]
    var taken: [(index: Int, key: Record)] = []
    for (index, (old, new)) in zip(own, zip(olds, news)) where old != new {
      if let old { vacated[old] = index }
      if let new { taken.append((index, new)) }
    }
    for (index, key) in taken {
      if let blocker = vacated[key] { blockers[index, default: []].append((blocker, pattern)) }
    }
  }

  /// A depth-first walk, without recursion because a chain can be as long as the table.
  package func forEachMove(_ body: (Move) throws -> Void) rethrows {
    guard !blockers.isEmpty else { return try changes.indices.forEach { try body(.write($0)) } }
    enum State { case waiting, open, written }
    var states = [State](repeating: .waiting, count: changes.count)
    for start in changes.indices where states[start] == .waiting {
      var path = [(index: start, rest: (blockers[start] ?? [])[...])]
      states[start] = .open
      while let index = path.last?.index {
        guard let (blocker, pattern) = path[path.count - 1].rest.popFirst() else {
          try body(.write(index))
          states[index] = .written
          path.removeLast()
          continue
        }
        if states[blocker] == .open { try body(.park(blocker, pattern)) }
        guard states[blocker] == .waiting else { continue }
        states[blocker] = .open
        path.append((blocker, (blockers[blocker] ?? [])[...]))
      }
    }
  }
}
