import StetDrafts
import StetEngine

/// Orders rows that have no order of their own, for a server that checks UNIQUE after each row and
/// foreign keys after each statement.
struct DependencyOrder {
  struct Stage {
    let indices: [Int]
    /// Whether its rows need each other, and so must be one statement.
    var isKnot: Bool = false
  }

  /// The rows that must first take a temporary value, to break a cycle such as a swap.
  private(set) var parked: [(index: Int, pattern: KeyPattern)] = []
  /// The tables whose rows an action could reach, as a key that they refer to passes to another row.
  private(set) var endangered: Set<TableID> = []
  private let changes: [RowChange]
  private let view: StackView
  private var edges: [(earlier: Int, later: Int)] = []

  /// `hasAllKeys` is false if the server will only give some keys as it inserts their rows.
  init(_ changes: [RowChange], in view: StackView, of schema: PostgresSchema, hasAllKeys: Bool)
    throws
  {
    (self.changes, self.view) = (changes, view)
    guard changes.count > 1, case let groups = try view.catalog.groups(of: changes) else { return }
    if groups.count == 1, groups[0].updatedColumns.isEmpty,
      groups[0].hasInserts != groups[0].hasDeletes, hasAllKeys
    {
      return
    }
    guard try groups.contains(where: view.catalog.touchesKeys) else { return }
    try addUniqueKeys(of: schema)
    let places = Dictionary(grouping: changes.indices) { changes[$0].address.table }
    for group in groups {
      for key in try view.catalog.foreignKeys(to: group.table) {
        try add(key, parents: places[key.parent.id] ?? [], children: places[key.child.id] ?? [])
      }
    }
  }

  private mutating func addUniqueKeys(of schema: PostgresSchema) throws {
    let order = try WriteOrder(changes, in: view)
    let isImmediate = { [view] (pattern: KeyPattern) in
      try !schema.relation(of: view.catalog.stored(pattern.table)).deferrableKeys.contains(
        ObjectIdentifier(pattern))
    }
    var yielded: [Int: [KeyPattern]] = [:]
    try order.forEachMove { move in
      guard case .park(let index, let pattern) = move, try isImmediate(pattern) else { return }
      parked.append((index, pattern))
      yielded[index, default: []].append(pattern)
    }
    for (later, blockers) in order.blockers {
      for (earlier, pattern) in blockers
      where try isImmediate(pattern)
        && yielded[earlier]?.contains(where: { $0 === pattern }) != true
      {
        edges.append((earlier, later))
      }
    }
  }

  /// A row comes after the one that brings its parent's key, and before the one that takes its old one away.
  private mutating func add(_ key: ForeignKey, parents: [Int], children: [Int]) throws {
    func moves(_ indices: [Int], in pattern: KeyPattern) throws -> [(
      index: Int, old: Record?, new: Record?
    )] {
      try indices.map {
        (
          $0, try view.key(of: changes[$0].baseline, in: pattern),
          try view.key(of: changes[$0].current, in: pattern)
        )
      }
      .filter { $0.1 != $0.2 }
    }
    var (bringers, takers): ([Record: Int], [Record: Int]) = ([:], [:])
    for (index, old, new) in try moves(parents, in: key.parentKey) {
      if let old { takers[old] = index }
      if let new { bringers[new] = index }
    }
    var replaced: [(bringer: Int, taker: Int)] = []
    for (value, taker) in takers {
      guard let bringer = bringers[value] else { continue }
      if (changes[taker].isDelete ? key.onDelete : key.onUpdate) != .noAction {
        endangered.insert(key.child.id)
      } else if changes[taker].isDelete {
        replaced.append((bringer, taker))
      }
    }
    let childMoves = try bringers.isEmpty && takers.isEmpty ? [] : moves(children, in: key.childKey)
    if !replaced.isEmpty {
      // Children that stay need the key to be there again by the end of the statement. Without any, RESTRICT needs it gone.
      let leaving = Set(childMoves.map { changes[$0.index].address.id })
      let families = try view.children(
        of: replaced.compactMap { changes[$0.taker].baseline }, by: key)
      for (pair, rows) in zip(replaced, families)
      where rows.contains(where: { !leaving.contains($0.id) }) {
        edges.append((pair.bringer, pair.taker))
      }
    }
    for (index, old, new) in childMoves {
      if let bringer = new.flatMap({ bringers[$0] }), bringer != index {
        edges.append((bringer, index))
      }
      if let taker = old.flatMap({ takers[$0] }), taker != index { edges.append((index, taker)) }
    }
  }

  /// What waits for nothing is peeled off the front, and what nothing waits for off the back. The rest
  /// is the knot.
  var stages: [Stage] {
    guard !edges.isEmpty else { return [Stage(indices: Array(changes.indices))] }
    var isLeft = [Bool](repeating: true, count: changes.count)
    func peel(_ edges: [(Int, Int)]) -> [Stage] {
      var (waits, followers) = (
        [Int](repeating: 0, count: isLeft.count), [[Int]](repeating: [], count: isLeft.count)
      )
      for (first, second) in edges where isLeft[first] && isLeft[second] {
        waits[second] += 1
        followers[first].append(second)
      }
      var (stages, ready): ([Stage], [Int]) = (
        [], isLeft.indices.filter { isLeft[$0] && waits[$0] == 0 }
      )
      while !ready.isEmpty {
        stages.append(Stage(indices: ready.sorted()))
        for index in ready { isLeft[index] = false }
        ready = ready.flatMap { followers[$0] }.filter { follower in
          waits[follower] -= 1
          return waits[follower] == 0
        }
      }
      return stages
    }
    let front = peel(edges)
    let back = peel(edges.map { ($1, $0) })
    let knot = isLeft.indices.filter { isLeft[$0] }
    return front + (knot.isEmpty ? [] : [Stage(indices: knot, isKnot: true)]) + back.reversed()
  }
}
