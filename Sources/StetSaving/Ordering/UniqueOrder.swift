import StetDrafts
import StetEngine

/// Orders rows for an engine that checks UNIQUE after each: a row that takes a value comes after the
/// row that gives it up. Otherwise the given order is kept.
///
///     a: 1 → 2     waits for b
///     b: 2 → 3                       gives b, a
///
///     a: 1 → 2     waits for b
///     b: 2 → 1     waits for a       gives a temporary value for a, and then b, a
package struct UniqueOrder {
  /// One row takes a key that another holds until its own change.
  struct Wait {
    let taker: Int
    let holder: Int
    let pattern: KeyPattern
  }

  /// The places of the changes, in an order in which each is accepted.
  package private(set) var order: [Int] = []
  private(set) var waits: [Wait] = []
  /// The waits that close a circle. Their holders must first take a temporary value.
  private(set) var circularWaits: [Wait] = []

  package var needsTemporaryValues: Bool { !circularWaits.isEmpty }

  package init(_ changes: [RowChange], in view: StackView) throws {
    try self.init(IndexedRows(changes, in: view), defersWhatItCan: false)
  }

  /// With `defersWhatItCan`, keys that are only checked at the end of the save need no order.
  init(_ rows: IndexedRows, defersWhatItCan: Bool) throws {
    for group in rows.groups {
      for pattern in group.table.uniqueKeys
      where group.mayPassKeys(in: pattern) && !(defersWhatItCan && pattern.isDeferrable) {
        waits += try Self.waits(among: rows, in: pattern)
      }
    }
    if waits.isEmpty {
      order = Array(rows.changes.indices)
    } else {
      walk(count: rows.changes.count)
    }
  }

  /// The waits that the order has to keep, once the temporary values have broken the circles.
  var lastingWaits: [Wait] {
    let broken = Dictionary(grouping: circularWaits, by: \.holder)
    return waits.filter { wait in
      broken[wait.holder]?.contains { $0.pattern === wait.pattern } != true
    }
  }

  private static func waits(among rows: IndexedRows, in pattern: KeyPattern) throws -> [Wait] {
    let moves = try rows.moves(in: pattern)
    var holders: [Record: Int] = [:]
    for move in moves {
      if let key = move.old { holders[key] = move.row }
    }
    return moves.compactMap { move in
      guard let holder = move.new.flatMap({ holders[$0] }),
        rows.changes[holder].address != rows.changes[move.row].address
      else { return nil }
      return Wait(taker: move.row, holder: holder, pattern: pattern)
    }
  }

  /// Depth first, and without recursion, because a chain can be as long as the table.
  private mutating func walk(count: Int) {
    enum State { case untouched, open, placed }
    var states = [State](repeating: .untouched, count: count)
    let waitsByTaker = Dictionary(grouping: waits, by: \.taker)
    var path: [(row: Int, waits: ArraySlice<Wait>)] = []
    func open(_ row: Int) {
      states[row] = .open
      path.append((row, (waitsByTaker[row] ?? [])[...]))
    }
    for start in 0..<count where states[start] == .untouched {
      open(start)
      while let row = path.last?.row {
        guard let wait = path[path.count - 1].waits.popFirst() else {
          order.append(row)
          states[row] = .placed
          path.removeLast()
          continue
        }
        switch states[wait.holder] {
        case .untouched: open(wait.holder)
        case .open: circularWaits.append(wait)
        case .placed: break
        }
      }
    }
  }
}
