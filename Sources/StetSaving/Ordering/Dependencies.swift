/// Which rows must be written before which. Rows are numbers here, and nothing else is known of them.
struct Dependencies {
  /// Rows that are written together: one row, or several that wait for each other in a circle.
  struct Unit: Equatable {
    var rows: [Int]
    /// The first round in which it can be written. Units of one round do not wait for each other.
    var round: Int
  }

  private struct Edge {
    let earlier: Int
    let allowsSameRound: Bool
  }

  /// For each row, what it waits for.
  private var edges: [[Edge]]
  private(set) var isEmpty: Bool = true

  init(rowCount: Int) {
    edges = [[Edge]](repeating: [], count: rowCount)
  }

  mutating func require(_ earlier: Int, before later: Int, orInSameRound: Bool = false) {
    guard earlier != later else { return }
    edges[later].append(Edge(earlier: earlier, allowsSameRound: orInSameRound))
    isEmpty = false
  }

  /// All rows, each unit after those that it waits for, and otherwise as `order` has them.
  ///
  /// If 0 waits for 2, and 1 and 3 wait for each other, the units are [2], [0], [1, 3], and their
  /// rounds are 0, 1 and 0.
  func units(keeping order: [Int]) -> [Unit] {
    var places = order
    for (place, row) in order.enumerated() { places[row] = place }
    var rounds = [Int?](repeating: nil, count: edges.count)
    return circles(startingFrom: order).map { rows in
      var round = 0
      for edge in rows.lazy.flatMap({ edges[$0] }) {
        // A row of this same unit has no round yet.
        guard let earlier = rounds[edge.earlier] else { continue }
        round = max(round, edge.allowsSameRound ? earlier : earlier + 1)
      }
      for row in rows { rounds[row] = round }
      return Unit(rows: rows.sorted { places[$0] < places[$1] }, round: round)
    }
  }

  /// The strongly connected components, by Tarjan's algorithm, which finds each after all that it waits
  /// for. It keeps a path of its own, because a chain can be as long as a table.
  private func circles(startingFrom order: [Int]) -> [[Int]] {
    /// When each row was reached, and the earliest such time that it leads back to.
    var reached = [Int?](repeating: nil, count: edges.count)
    var earliest = [Int](repeating: 0, count: edges.count)
    var isUnassigned = [Bool](repeating: false, count: edges.count)
    var unassigned: [Int] = []
    var path: [(row: Int, edges: ArraySlice<Edge>)] = []
    var circles: [[Int]] = []
    var time = 0

    func enter(_ row: Int) {
      reached[row] = time
      earliest[row] = time
      time += 1
      isUnassigned[row] = true
      unassigned.append(row)
      path.append((row, edges[row][...]))
    }

    func leave(_ row: Int) {
      path.removeLast()
      if let waiter = path.last?.row { earliest[waiter] = min(earliest[waiter], earliest[row]) }
      guard earliest[row] == reached[row], let start = unassigned.lastIndex(of: row) else { return }
      circles.append(Array(unassigned[start...]))
      for member in unassigned[start...] { isUnassigned[member] = false }
      unassigned.removeSubrange(start...)
    }

    for start in order where reached[start] == nil {
      enter(start)
      while let row = path.last?.row {
        guard let next = path[path.count - 1].edges.popFirst()?.earlier else {
          leave(row)
          continue
        }
        if let time = reached[next] {
          if isUnassigned[next] { earliest[row] = min(earliest[row], time) }
        } else {
          enter(next)
        }
      }
    }
    return circles
  }
}
