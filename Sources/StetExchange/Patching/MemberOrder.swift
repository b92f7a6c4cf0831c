import StetDrafts
import StetEngine

/// The members that one owner has in an ordered relationship, as a draft has them.
struct MemberOrder {
  let relationship: Relationship
  let owner: RowID
  let members: [RowID]
  /// Those to which the draft gives a place.
  let placed: Set<RowID>

  /// One for each owner that `changes` give a member or a new order.
  static func all(after changes: [RowChange], in view: StackView) throws -> [MemberOrder] {
    let relationships = view.catalog.mapping?.relationships ?? []
    return try relationships.flatMap { try all(of: $0, after: changes, in: view) }
  }

  private static func all(
    of relationship: Relationship, after changes: [RowChange], in view: StackView
  )
    throws -> [MemberOrder]
  {
    let key = relationship.ownerKey
    guard let placeColumn = key.placeColumn, !relationship.isOwnInverse else { return [] }
    let memberColumns = relationship.memberKey?.childColumns ?? []
    let inputs = ColumnSet(key.childColumns + memberColumns + [placeColumn])
    let moved = changes.filter { change in
      change.address.table == key.child.id
        && (change.isInsert || change.changedColumns.intersects(inputs))
    }
    let placed = Set(moved.filter { $0.current?[placeColumn].isNull == false }.map(\.address.id))
    var seenOwners: Set<RowID> = []
    return try view.parents(of: moved.compactMap(\.current), by: key).compactMap { owner in
      guard let owner, seenOwners.insert(owner.id).inserted else { return nil }
      let members = try view.members(of: owner.record, in: relationship)
      return MemberOrder(
        relationship: relationship, owner: owner.id, members: members.map(\.member.id),
        placed: Set(members.filter { placed.contains($0.joint.id) }.map(\.member.id)))
    }
  }

  func renumbered(by numbering: ScriptNumbering) -> MemberOrder {
    MemberOrder(
      relationship: relationship, owner: numbering.id(for: owner),
      members: members.map(numbering.id), placed: Set(placed.map(numbering.id)))
  }

  /// The fewest members that must move to get here from `present`, and by preference the draft's own.
  func movers(from present: [RowID]) -> Set<RowID> {
    let fewest = Set(members).subtracting(longestRun(inOrderOf: present))
    func unplaced(_ ids: [RowID]) -> [RowID] { ids.filter { !placed.contains($0) } }
    let placedWillDo = placed.count == fewest.count && unplaced(members) == unplaced(present)
    return placedWillDo ? placed : fewest
  }

  /// The most members that are in order already, found by patience sorting.
  ///
  /// With `a b c d` present and `c a b d` wanted, the members' present ranks are 2 0 1 3. `tails` has
  /// the lowest last rank of a rising run of each length, and is [2], [0], [0 1], [0 1 3] in turn. So
  /// `a b d` stay, and only `c` moves.
  private func longestRun(inOrderOf present: [RowID]) -> [RowID] {
    let ranks = Dictionary(zip(present, 0...)) { first, _ in first }
    var tails: [RowID] = []
    var predecessors: [RowID: RowID] = [:]
    for member in members {
      // How long a run it can continue, by binary search.
      var length = 0
      var limit = tails.count
      while length < limit {
        let middle = (length + limit) / 2
        if ranks[tails[middle], default: 0] < ranks[member, default: 0] {
          length = middle + 1
        } else {
          limit = middle
        }
      }
      if length > 0 { predecessors[member] = tails[length - 1] }
      if length == tails.count { tails.append(member) } else { tails[length] = member }
    }
    guard let last = tails.last else { return [] }
    return Array(sequence(first: last) { member in predecessors[member] })
  }
}
