import StetDrafts

/// Orders a draft's rows so that SQLite, which checks UNIQUE row by row, accepts each in turn.
struct WriteOrder {
  enum Move {
    case write(Int)
    /// Gives a row a temporary key, to break a cycle such as a swap.
    case park(Int, KeyPattern)
  }

  let changes: [RowChange]
  /// For each row, those that must first give up a key that it takes.
  private var blockers: [Int: [(index: Int, pattern: KeyPattern)]] = [:]

  /// Keeps the given order as far as it can.
  init(_ changes: [RowChange], in catalog: Catalog) throws {
    try self.init(changes, groups: catalog.groups(of: changes))
  }

  /// For rows that have no order of their own.
  init(byKind groups: [ChangeGroup], in catalog: Catalog) throws {
    try self.init(Self.sortedByKind(groups, in: catalog), groups: groups)
  }

  private init(_ changes: [RowChange], groups: [ChangeGroup]) throws {
    self.changes = changes
    for group in groups {
      for pattern in group.table.uniqueKeys { try findBlockers(in: pattern, of: group) }
    }
  }

  /// Inserts, with parents first; updates; deletes; and last the rows that triggers once deleted.
  static func sortedByKind(_ groups: [ChangeGroup], in catalog: Catalog) throws -> [RowChange] {
    if groups.count == 1 && groups[0].isUniform { return groups[0].changes }
    let inserts = try parentsFirst(groups.filter(\.hasInserts), in: catalog)
      .flatMap { $0.changes.filter { $0.baseline == nil } }
    let others = groups.flatMap { $0.changes.filter { $0.baseline != nil } }
    return inserts.filter { !$0.wasDeletedByTrigger } + others.filter { $0.current != nil }
      + others.filter { $0.current == nil } + inserts.filter(\.wasDeletedByTrigger)
  }

  /// The rows that give up a key which another row takes.
  var yieldingRows: Set<RowAddress> {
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

  private mutating func findBlockers(in pattern: KeyPattern, of group: ChangeGroup) throws {
    let isUpdated = group.updatedColumns.intersects(pattern.inputs)
    guard isUpdated || (group.hasInserts && group.hasDeletes) else { return }
    let file = group.table.file
    var vacated: [Record: Int] = [:]
    var taken: [(index: Int, key: Record)] = []
    for (index, change) in changes.enumerated() where change.address.table == group.table.id {
      let old = try change.baseline.flatMap { try file.key(of: $0, in: pattern) }
      let new = try change.current.flatMap { try file.key(of: $0, in: pattern) }
      guard old != new else { continue }
      if let old { vacated[old] = index }
      if let new { taken.append((index, new)) }
    }
    for (index, key) in taken {
      if let blocker = vacated[key] { blockers[index, default: []].append((blocker, pattern)) }
    }
  }

  /// A depth-first walk, without recursion because a chain can be as long as the table.
  func forEachMove(_ body: (Move) throws -> Void) rethrows {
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

extension RowChange {
  var wasDeletedByTrigger: Bool { origin.retraction?.contains(.deletedByTrigger) == true }
}
