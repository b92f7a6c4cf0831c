import StetDrafts
import StetEngine

/// Finds where a draft that is valid as a whole was invalid on the way, from its own rows alone.
///
///     0    add line, of order 9      refers to nothing      ┐
///     1    add note                                         │ one stretch
///     2    add order 9               whole again            ┘
///     3    add note
struct InvalidStretches {
  /// The runs of commands at whose end, but not before, all references are whole again.
  private(set) var brokenReferences: [Range<Int>] = []
  /// Whether two rows share a unique value after some command.
  private(set) var breaksUniqueKey: Bool = false

  /// For each edit, the place of its command.
  private let commandOfRow: [Int]
  private let rows: IndexedRows

  init(in commands: [PlannedCommand], over saved: StackView) throws {
    let edits = commands.map { $0.edits.map(\.change) }
    commandOfRow = edits.indices.flatMap { repeatElement($0, count: edits[$0].count) }
    rows = try IndexedRows(Array(edits.joined()), in: saved)
    guard commands.count > 1 else { return }

    for group in rows.groups {
      for pattern in group.table.uniqueKeys where group.mayPassKeys(in: pattern) {
        breaksUniqueKey = try breaksUniqueKey || isShared(pattern)
      }
    }
    // By command, how many more references are broken after it than before.
    var rises = [Int](repeating: 0, count: commands.count)
    for key in try rows.keysToChangedParents() where key.isInSchema {
      try count(breaksOf: key, over: saved, in: &rises)
    }
    var broken = 0
    var start = 0
    for (command, rise) in rises.enumerated() {
      broken += rise
      guard broken == 0 else { continue }
      if command > start { brokenReferences.append(start..<command + 1) }
      start = command + 1
    }
  }

  /// How many of the draft's rows have each key before the save. A row's first move tells.
  private func initialCounts(of moves: [KeyMove]) -> [Record: Int] {
    var counts: [Record: Int] = [:]
    var seen: Set<RowAddress> = []
    for move in moves where seen.insert(rows.changes[move.row].address).inserted {
      if let key = move.old { counts[key, default: 0] += 1 }
    }
    return counts
  }

  private func isShared(_ pattern: KeyPattern) throws -> Bool {
    let moves = try rows.moves(in: pattern)
    var holders = initialCounts(of: moves)
    for (_, moves) in byCommand(moves).sorted(by: { $0.key < $1.key }) {
      holders.apply(moves)
      if moves.compactMap(\.new).contains(where: { holders[$0, default: 0] > 1 }) { return true }
    }
    return false
  }

  private func count(breaksOf key: ForeignKey, over saved: StackView, in rises: inout [Int]) throws
  {
    let parentMoves = try rows.moves(in: key.parentKey)
    let childMoves = try rows.moves(in: key.childKey)
    // A key that no row of the draft brings or takes away is there throughout.
    let moving = Set(parentMoves.flatMap { [$0.old, $0.new] }.compactMap(\.self))
    var holders = initialCounts(of: parentMoves)
    // Rows that were orphans before the save hinder nothing.
    var referrers = initialCounts(of: childMoves).filter { holders[$0.key] != nil }
    let staying = try keysOfStayingChildren(of: parentMoves, besides: childMoves, by: key, saved)
    let isBroken = { (value: Record) in
      holders[value, default: 0] <= 0
        && (referrers[value, default: 0] > 0 || staying.contains(value))
    }

    let parents = byCommand(parentMoves)
    let children = byCommand(childMoves)
    for command in Set(parents.keys).union(children.keys).sorted() {
      let moves = (parents[command] ?? []) + (children[command] ?? [])
      let touched = moving.intersection(moves.flatMap { [$0.old, $0.new] }.compactMap(\.self))
      rises[command] -= touched.count(where: isBroken)
      holders.apply(parents[command] ?? [])
      referrers.apply(children[command] ?? [])
      rises[command] += touched.count(where: isBroken)
    }
  }

  /// Saved rows that the draft leaves alone can only refer to a key that it takes away and brings back.
  private func keysOfStayingChildren(
    of parentMoves: [KeyMove], besides childMoves: [KeyMove], by key: ForeignKey, _ saved: StackView
  ) throws -> Set<Record> {
    let brought = Set(parentMoves.map(\.new))
    let returning = parentMoves.filter { $0.old != nil && brought.contains($0.old) }
    guard !returning.isEmpty else { return [] }
    let leaving = Set(childMoves.map { rows.changes[$0.row].address.id })
    let parents = returning.compactMap { rows.changes[$0.row].baseline }
    return Set(
      zip(returning, try saved.children(of: parents, by: key)).compactMap { move, children in
        children.contains { !leaving.contains($0.id) } ? move.old : nil
      })
  }

  private func byCommand(_ moves: [KeyMove]) -> [Int: [KeyMove]] {
    Dictionary(grouping: moves) { move in commandOfRow[move.row] }
  }
}

extension [Record: Int] {
  /// Keeps count of the rows that have each key.
  fileprivate mutating func apply(_ moves: [KeyMove]) {
    for move in moves {
      if let old = move.old { self[old] = Swift.max(self[old, default: 0] - 1, 0) }
      if let new = move.new { self[new, default: 0] += 1 }
    }
  }
}

extension [PlannedCommand] {
  /// Makes one command of each of these runs.
  func joining(_ stretches: [Range<Int>]) -> [PlannedCommand] {
    let followers = Set(stretches.lazy.flatMap { $0.dropFirst() })
    var joined: [PlannedCommand] = []
    for (place, command) in enumerated() {
      if followers.contains(place) {
        joined[joined.count - 1].absorb(command)
      } else {
        joined.append(command)
      }
    }
    return joined
  }
}
