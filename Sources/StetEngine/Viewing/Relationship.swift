import StetDrafts

/// A mapping's relationship to many, whose members refer to their owner, themselves or through a join table.
package struct Relationship {
  package let name: String
  package let owner: Table
  package let member: Table
  /// From a member, or from a row of the join table, to the owner.
  package let ownerKey: ForeignKey
  /// From a row of the join table to the member.
  package let memberKey: ForeignKey?
  /// Whether either end of a join row may be the owner. Its members cannot be changed.
  package let isOwnInverse: Bool

  package init(
    name: String, owner: Table, member: Table, ownerKey: ForeignKey, memberKey: ForeignKey?,
    isOwnInverse: Bool
  ) {
    (self.name, self.owner, self.member) = (name, owner, member)
    (self.ownerKey, self.memberKey, self.isOwnInverse) = (ownerKey, memberKey, isOwnInverse)
  }

  package func requireChangeable() throws {
    if isOwnInverse { throw Refusal(.ownInverse(name: "\(owner.name).\(name)")) }
  }
}

/// A member of a relationship, and the row that makes it one: its own, or one of the join table.
package struct Member {
  package let member: Row
  package let joint: Row
}

extension StackView {
  package func relationships(of record: Record, in stored: StoredTable) -> [Relationship] {
    catalog.mapping?.relationships.filter {
      $0.owner.stored === stored && $0.owner.contains(record)
    }
      ?? []
  }

  /// In the relationship's own order, or else in that of their keys.
  package func members(of owner: Record, in relationship: Relationship) throws -> [Member] {
    func members(from near: ForeignKey, to far: ForeignKey?) throws -> [Member] {
      let joints = try referrers(of: [owner], by: near)[0]
      let rows = try far.map { try parents(of: joints.map(\.record), by: $0) } ?? joints
      return zip(rows, joints).compactMap { row, joint in
        row.map { Member(member: $0, joint: joint) }
      }
    }
    var found = try members(from: relationship.ownerKey, to: relationship.memberKey)
    if relationship.isOwnInverse, let far = relationship.memberKey {
      let known = Set(found.map(\.member.id))
      found += try members(from: far, to: relationship.ownerKey).filter {
        !known.contains($0.member.id)
      }
    }
    guard relationship.ownerKey.placeColumn == nil else { return found }
    return found.map { (key: relationship.member.rowid(of: $0.member.record) ?? .max, value: $0) }
      .sorted { $0.key < $1.key }.map(\.value)
  }

  /// As `children`, but in their order if they have one, and with a one-to-one partner that only the parent names.
  package func referrers(of parents: [Record], by key: ForeignKey) throws -> [[Row]] {
    var families = try children(of: parents, by: key)
    if let inverse = key.inverse {
      for case (let place, let partner?) in try self.parents(of: parents, by: inverse).enumerated()
      where partner.record[key.childColumns[0]].isNull {
        families[place].append(partner)
      }
    }
    guard let column = key.placeColumn else { return families }
    // A row with no place yet gets the last when it is saved, in the order of the draft.
    var turns: [RowID: Int] = [:]
    if families.contains(where: { $0.count { $0.record[column].isNull } > 1 }) {
      for (turn, change) in stack.openChanges.enumerated()
      where change.address.table == key.child.id {
        turns[change.address.id] = turn
      }
    }
    return families.map { rows in
      rows.map { (rank: ($0.record[column].integer ?? .max, turns[$0.id] ?? -1), row: $0) }
        .sorted { $0.rank < $1.rank }.map(\.row)
    }
  }

  /// A row that changes its owner gives up its place, and one that comes back has its saved one again.
  package func leavingPlaces(
    _ old: Record, for new: Record, at address: RowAddress, in table: Table
  )
    -> Record
  {
    table.places.reduce(new) { record, place in
      guard old[place.ownerColumn] != new[place.ownerColumn] else { return record }
      let saved = stack.netChange(at: address)?.baseline
      let kept = saved.flatMap { $0[place.ownerColumn] == new[place.ownerColumn] ? $0 : nil }
      return record.setting(place.field.column, to: kept?[place.field.column] ?? .null)
    }
  }

  /// The key of the row whose own column pairs it with this one, in a one-to-one.
  package func partner(of record: Record, by key: ForeignKey) throws -> Value? {
    try key.inverse.flatMap { try children(of: [record], by: $0)[0].first }?.record[
      key.parentColumns[0]]
  }

  /// Rows as users see them: a one-to-one that only the other side's column records is filled in.
  package func shown(_ rows: [Row], in table: Table) throws -> [Row] {
    var rows = rows
    for key in table.oneToOnes {
      let column = key.childColumns[0]
      let places = rows.indices.filter { rows[$0].record[column].isNull }
      guard let inverse = key.inverse, !places.isEmpty else { continue }
      for (place, partners) in zip(
        places, try children(of: places.map { rows[$0].record }, by: inverse))
      {
        guard let value = partners.first?.record[key.parentColumns[0]] else { continue }
        rows[place] = Row(rows[place].id, rows[place].record.setting(column, to: value))
      }
    }
    return rows
  }
}

extension StackView {
  /// The rows that make one record a member of another.
  package func joints(of owner: Row, and member: Row, in relationship: Relationship) throws -> [Row]
  {
    let (near, join) = (relationship.ownerKey, relationship.ownerKey.child)
    let ownerValue = owner.record[near.parentColumns[0]]
    guard let far = relationship.memberKey else {
      return member.record[near.childColumns[0]] == ownerValue ? [member] : []
    }
    let memberValue = member.record[far.parentColumns[0]]
    guard Set(join.primaryKey) == Set(near.childColumns + far.childColumns) else {
      return try children(of: [owner.record], by: near)[0].filter {
        $0.record[far.childColumns[0]] == memberValue
      }
    }
    let key = join.keyColumns.map { $0 == near.childColumns[0] ? ownerValue : memberValue }
    return try row(in: join, key: key).map { [$0] } ?? []
  }
}
