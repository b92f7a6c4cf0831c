import StetDrafts
import StetEngine

/// Finds the order that foreign keys ask for. A row comes after the one that brings its new parent's
/// key, and before the one that takes its old parent's key away.
///
///     insert order 5              first, since it brings key 5
///     update line 1: 4 → 5        between the two
///     delete order 4              last, since it takes key 4 away
///
/// If `order` 4 becomes 5 by one update instead, that update and the line's wait for each other.
struct ReferenceOrder {
  /// The tables whose rows an action could reach, as a key that they refer to passes to another row.
  private(set) var endangeredTables: Set<TableID> = []
  private(set) var dependencies: Dependencies
  private let rows: IndexedRows
  private let saved: StackView
  private let rules: Schedule.Rules

  init(
    _ rows: IndexedRows, adding dependencies: Dependencies, by rules: Schedule.Rules,
    in saved: StackView
  )
    throws
  {
    self.rows = rows
    self.dependencies = dependencies
    self.rules = rules
    self.saved = saved
    for key in try rows.keysToChangedParents() where key.isInSchema || !rules.isForPeople {
      try follow(key)
    }
  }

  private mutating func follow(_ key: ForeignKey) throws {
    var bringers: [Record: Int] = [:]
    var takers: [Record: Int] = [:]
    let parentMoves = try rows.moves(in: key.parentKey)
    guard !parentMoves.isEmpty else { return }
    for move in parentMoves {
      if let old = move.old { takers[old] = move.row }
      if let new = move.new { bringers[new] = move.row }
    }

    let childMoves = try rows.moves(in: key.childKey)
    for move in childMoves {
      if let bringer = move.new.flatMap({ bringers[$0] }) {
        dependencies.require(bringer, before: move.row)
      }
      if let taker = move.old.flatMap({ takers[$0] }) {
        dependencies.require(
          move.row, before: taker, orInSameRound: canShareStatement(move.row, taker))
      }
    }

    let passings = parentMoves.compactMap { move in
      move.old.flatMap { bringers[$0] }.map { (taker: move.row, bringer: $0) }
    }
    try followPassings(passings, of: key, leaving: childMoves)
  }

  /// One DELETE can take rows that refer to each other, since references are checked at its end.
  private func canShareStatement(_ first: Int, _ second: Int) -> Bool {
    !rules.isForPeople && rows.changes[first].isDelete && rows.changes[second].isDelete
      && rows.changes[first].address.table == rows.changes[second].address.table
  }

  /// Where a key passes from one row to another, children that stay need it to be there again by the
  /// end of the statement that takes it away. Without any, RESTRICT needs it to be gone by then.
  private mutating func followPassings(
    _ passings: [(taker: Int, bringer: Int)], of key: ForeignKey, leaving childMoves: [KeyMove]
  ) throws {
    var replacements: [(taker: Int, bringer: Int)] = []
    for passing in passings {
      let isDelete = rows.changes[passing.taker].isDelete
      if (isDelete ? key.onDelete : key.onUpdate) != .noAction {
        endangeredTables.insert(key.child.id)
      } else if isDelete || rules.isForPeople {
        replacements.append(passing)
      }
    }
    guard !replacements.isEmpty else { return }
    let leaving = Set(childMoves.map { rows.changes[$0.row].address.id })
    let parents = replacements.compactMap { rows.changes[$0.taker].baseline }
    for (passing, children) in zip(replacements, try saved.children(of: parents, by: key))
    where children.contains(where: { !leaving.contains($0.id) }) {
      dependencies.require(passing.bringer, before: passing.taker)
    }
  }
}
