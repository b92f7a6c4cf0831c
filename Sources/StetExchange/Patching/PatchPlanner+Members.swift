import StetDrafts
import StetEngine
import StetStore

/// The members of an ordered relationship, as a draft has them.
struct MemberOrder {
  let relationship: Relationship
  var owner: RowID
  var members: [RowID]
  /// Those to which the draft gives a place.
  var placed: Set<RowID>

  /// One for each owner that `changes` give a member or a new order.
  static func all(after changes: [RowChange], in view: StackView) throws -> [MemberOrder] {
    try (view.catalog.mapping?.relationships ?? []).flatMap { relationship -> [MemberOrder] in
      let key = relationship.ownerKey
      guard let column = key.placeColumn, !relationship.isOwnInverse else { return [] }
      let inputs = ColumnSet(
        key.childColumns + (relationship.memberKey?.childColumns ?? []) + [column])
      let moved = changes.filter {
        $0.address.table == key.child.id && ($0.isInsert || $0.changedColumns.intersects(inputs))
      }
      let placed = Set(moved.filter { $0.current?[column].isNull == false }.map(\.address.id))
      var seen: Set<RowID> = []
      return try view.parents(of: moved.compactMap(\.current), by: key).compactMap { owner in
        guard let owner, seen.insert(owner.id).inserted else { return nil }
        let members = try view.members(of: owner.record, in: relationship)
        return MemberOrder(
          relationship: relationship, owner: owner.id, members: members.map(\.member.id),
          placed: Set(members.filter { placed.contains($0.joint.id) }.map(\.member.id)))
      }
    }
  }

  /// The fewest members that must move to get here from `present`, and by preference the draft's own.
  fileprivate func movers(from present: [RowID]) -> Set<RowID> {
    let ranks = Dictionary(zip(present, 0...)) { first, _ in first }
    // The longest run that is in order already, by patience sorting.
    var (tails, previous): ([RowID], [RowID: RowID]) = ([], [:])
    for id in members {
      var (low, high) = (0, tails.count)
      while low < high {
        let middle = (low + high) / 2
        if ranks[tails[middle], default: 0] < ranks[id, default: 0] {
          low = middle + 1
        } else {
          high = middle
        }
      }
      previous[id] = low > 0 ? tails[low - 1] : nil
      tails.replaceSubrange(low..<min(low + 1, tails.count), with: [id])
    }
    let staying = tails.last.map { Array(sequence(first: $0) { previous[$0] }) } ?? []
    let fewest = Set(members).subtracting(staying)
    let isLeft = { (id: RowID) in !placed.contains(id) }
    return placed.count == fewest.count && members.filter(isLeft) == present.filter(isLeft)
      ? placed : fewest
  }
}

/// A mapped store's join tables and places have no names, so a script reaches them by `link`, `unlink` and `move`.
extension PatchPlanner {
  /// A join row that gets another end is one that goes and one that comes.
  static func splittingJoins(_ changes: [RowChange], in view: StackView) -> [RowChange] {
    let joins = (view.catalog.mapping?.relationships ?? []).filter { $0.memberKey != nil }
    guard !joins.isEmpty else { return changes }
    var number = view.stack.lastUnsavedNumber
    return changes.flatMap { change in
      guard
        joins.contains(where: {
          $0.ownerKey.child.id == change.address.table
            && change.changedColumns.contains($0.ownerKey.childColumns[0])
        })
      else { return [change] }
      number += 1
      return [
        RowChange(change.address, from: change.baseline, to: nil),
        RowChange(
          RowAddress(change.address.table, .unsaved(number)), from: nil, to: change.current),
      ]
    }
  }

  /// As `advance`, for a row of a join table that is now `record`.
  mutating func advanceJoin(_ goal: RowChange, from record: Record?, in table: Table) throws -> Bool
  {
    guard (record == nil) != (goal.current == nil), let join = record ?? goal.current else {
      return true
    }
    guard !goal.origin.isCascade,
      let relationship = catalog.mapping?.relationships.first(where: {
        $0.ownerKey.child === table.stored
      }),
      !relationship.isOwnInverse, let memberKey = relationship.memberKey,
      let owner = try trial.parents(of: [join], by: relationship.ownerKey)[0],
      let member = try trial.parents(of: [join], by: memberKey)[0]
    else { return false }
    guard record == nil else {
      try add(.unlink, of: member, in: relationship, of: owner)
      try attempt([RowChange(goal.address, from: record, to: nil)])
      return true
    }
    guard goal.address.id == .unsaved(trial.stack.lastUnsavedNumber + 1),
      try trial.joints(of: owner, and: member, in: relationship).isEmpty
    else { return false }
    try add(.link, of: member, in: relationship, of: owner)
    let columns = relationship.ownerKey.childColumns + memberKey.childColumns
    let builder = ChangeBuilder(table, in: trial)
    try builder.insert(join.projected(onto: columns), into: columns)
    try attempt(builder.changes)
    return true
  }

  /// These come last, when every relationship has its members.
  mutating func addMoves(for orders: [MemberOrder]) throws {
    guard !orders.isEmpty else { return }
    // Members with no place yet stand in the order in which the script first changes their rows.
    let turns = Dictionary(zip(trial.stack.top.commands.joined().map(\.address), 0...)) {
      first, _ in first
    }
    for order in orders { try addMoves(for: order, turns: turns) }
  }

  private mutating func addMoves(for order: MemberOrder, turns: [RowAddress: Int]) throws {
    let relationship = order.relationship
    guard let record = try trial.record(order.owner, in: relationship.owner.stored) else { return }
    let key = relationship.ownerKey
    let rows = try trial.members(of: record, in: relationship).map { found in
      let place = key.placeColumn.flatMap { found.joint.record[$0].integer }
      let turn = turns[RowAddress(key.child.id, found.joint.id)] ?? -1
      return (rank: (place ?? .max, place == nil ? turn : -1), row: found.member)
    }.sorted { $0.rank < $1.rank }.map(\.row)
    var present = rows.map(\.id)
    guard Set(present) == Set(order.members), present.count == order.members.count else {
      throw Refusal(.inexpressiblePatch)
    }
    let movers = order.movers(from: present)
    let byID = Dictionary(zip(present, rows)) { first, _ in first }
    for (index, id) in order.members.enumerated() where movers.contains(id) {
      try Interruption.check()
      guard let member = byID[id] else { continue }
      present.removeAll { $0 == id }
      let place = index == 0 ? 0 : (present.firstIndex(of: order.members[index - 1]) ?? 0) + 1
      present.insert(id, at: place)
      try add(.move(to: place + 1), of: member, in: relationship, of: Row(order.owner, record))
    }
  }

  private mutating func add(
    _ edit: Patch.MemberEdit, of member: Row, in relationship: Relationship, of owner: Row
  ) throws {
    let visits = try (
      watch(owner, in: relationship.owner.stored), watch(member, in: relationship.member.stored)
    )
    let checked = Patch.Visit(table: visits.0.table, row: owner, isFirst: false)
    instructions.append(.members(checked, name: relationship.name, edit, member: visits.1))
  }
}
