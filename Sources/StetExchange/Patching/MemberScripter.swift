import StetDrafts
import StetEngine
import StetStore

/// A mapped store's join tables and places have no names, so a script reaches them by `link`, `unlink`
/// and `move`.
struct MemberScripter {
  private let rehearsal: Rehearsal
  private var view: StackView { rehearsal.view }

  init(_ rehearsal: Rehearsal) {
    self.rehearsal = rehearsal
  }

  // MARK: Join rows

  /// A join row that gets another end is one that goes and one that comes.
  static func splittingJoins(_ changes: [RowChange], in view: StackView) -> [RowChange] {
    let joins = (view.catalog.mapping?.relationships ?? []).filter { $0.memberKey != nil }
    guard !joins.isEmpty else { return changes }
    var lastNumber = view.stack.lastUnsavedNumber
    return changes.flatMap { change in
      let getsAnotherEnd = joins.contains { join in
        join.ownerKey.child.id == change.address.table
          && change.changedColumns.contains(join.ownerKey.childColumns[0])
      }
      guard getsAnotherEnd else { return [change] }
      lastNumber += 1
      let newAddress = RowAddress(change.address.table, .unsaved(lastNumber))
      return [
        RowChange(change.address, from: change.baseline, to: nil),
        RowChange(newAddress, from: nil, to: change.current),
      ]
    }
  }

  /// Links or unlinks for a row of a join table, which is now `record`.
  func advanceJoin(to goal: RowChange, from record: Record?, in table: Table) throws -> Progress {
    // A row that is there and stays can only differ in its place, and the moves see to that.
    guard (record == nil) != (goal.current == nil), let join = record ?? goal.current else {
      return .made
    }
    let relationships = rehearsal.catalog.mapping?.relationships ?? []
    guard !goal.origin.isCascade,
      let relationship = relationships.first(where: { $0.ownerKey.child === table.stored }),
      !relationship.isOwnInverse, let memberKey = relationship.memberKey,
      let owner = try view.parents(of: [join], by: relationship.ownerKey)[0],
      let member = try view.parents(of: [join], by: memberKey)[0]
    else { return .waiting }

    if goal.current == nil {
      try add(.unlink, of: member, in: relationship, of: owner)
      try rehearsal.stage([RowChange(goal.address, from: record, to: nil)])
      return .made
    }
    guard rehearsal.isNextUnsavedRow(goal.address.id),
      try view.joints(of: owner, and: member, in: relationship).isEmpty
    else { return .waiting }
    try add(.link, of: member, in: relationship, of: owner)
    let columns = relationship.ownerKey.childColumns + memberKey.childColumns
    let builder = ChangeBuilder(table, in: view)
    try builder.insert(join.projected(onto: columns), into: columns)
    try rehearsal.stage(builder.changes)
    return .made
  }

  // MARK: Places

  /// These come last, when every relationship has its members.
  func addMoves(for orders: [MemberOrder]) throws {
    guard !orders.isEmpty else { return }
    let changedRows = view.stack.top.commands.joined().map(\.address)
    let turns = Dictionary(zip(changedRows, 0...)) { first, _ in first }
    for order in orders { try addMoves(for: order, turns: turns) }
  }

  /// Puts each member that must move straight after the one that is to stand before it.
  private func addMoves(for order: MemberOrder, turns: [RowAddress: Int]) throws {
    let relationship = order.relationship
    guard let record = try view.record(order.owner, in: relationship.owner.stored) else { return }
    let owner = Row(order.owner, record)
    let rows = try presentMembers(of: owner, in: relationship, turns: turns)
    var present = rows.map(\.id)
    guard Set(present) == Set(order.members), present.count == order.members.count else {
      throw Refusal(.inexpressiblePatch)
    }
    let movers = order.movers(from: present)
    let rowsByID = Dictionary(zip(present, rows)) { first, _ in first }
    for (index, id) in order.members.enumerated() where movers.contains(id) {
      try Interruption.check()
      guard let member = rowsByID[id] else { continue }
      present.removeAll { $0 == id }
      let place = index == 0 ? 0 : (present.firstIndex(of: order.members[index - 1]) ?? 0) + 1
      present.insert(id, at: place)
      try add(.move(to: place + 1), of: member, in: relationship, of: owner)
    }
  }

  /// Members with no place yet stand last, by their `turns`: when the script first changes their rows.
  private func presentMembers(
    of owner: Row, in relationship: Relationship, turns: [RowAddress: Int]
  )
    throws -> [Row]
  {
    let key = relationship.ownerKey
    let ranked = try view.members(of: owner.record, in: relationship).map { found in
      let place = key.placeColumn.flatMap { column in found.joint.record[column].integer }
      let turn = place == nil ? turns[RowAddress(key.child.id, found.joint.id)] : nil
      return (place: place ?? .max, turn: turn ?? -1, row: found.member)
    }
    return ranked.sorted { left, right in (left.place, left.turn) < (right.place, right.turn) }
      .map(\.row)
  }

  private func add(
    _ edit: Patch.MemberEdit, of member: Row, in relationship: Relationship, of owner: Row
  ) throws {
    var ownerVisit = try rehearsal.watch(owner, in: relationship.owner.stored)
    // Watching it has put its old values among the checks.
    ownerVisit.isFirst = false
    let memberVisit = try rehearsal.watch(member, in: relationship.member.stored)
    rehearsal.instructions.append(
      .members(ownerVisit, name: relationship.name, edit, member: memberVisit))
  }
}
