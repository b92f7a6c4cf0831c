import StetDrafts
import StetEngine
import StetValues

/// The members of a mapped store's relationships to many.
extension Store {
  package func collections(of row: Row, in table: Table) throws -> [RelatedRows] {
    try reading(table) { table in
      try relationships(of: row, in: table).map {
        RelatedRows(
          name: $0.name, table: $0.member,
          rows: try view.members(of: row.record, in: $0).map(\.member))
      }
    }
  }

  package var relationships: [Relationship] { catalog.mapping?.relationships ?? [] }

  package func relationships(of row: Row, in table: Table) -> [Relationship] {
    table.isPlain ? [] : view.relationships(of: row.record, in: table.stored)
  }

  /// Those that `clone` can follow, among which a partner counts as an only member.
  package func copyableRelationships(of row: Row, in table: Table) throws -> [Relationship] {
    try relationships(of: row, in: table)
      + table.oneToOnes.compactMap { key in
        guard let field = table.field(at: key.childColumns[0]), let back = key.inverse,
          let partner = try parent(of: field, in: table)
        else { return nil }
        return Relationship(
          name: field.name, owner: table, member: partner.table, ownerKey: back, memberKey: nil,
          isOwnInverse: false)
      }
  }

  /// One that all the selected rows have. The name of its members' entity will do where that is enough.
  package func relationship(named name: String) throws -> Relationship {
    try reading(selectedTable()) { table in
      let rows = selectedRows
      guard let first = rows.first else { throw Refusal(.selectionDeleted) }
      let all = relationships(of: first, in: table).filter { relationship in
        rows.allSatisfy { relationship.owner.contains($0.record) }
      }
      if let own = all.first(where: { $0.name.lowercased() == name.lowercased() }) { return own }
      if let field = table.field(named: name), try parent(of: field, in: table) != nil {
        throw Refusal(.relationshipToOne(name: field.name))
      }
      let leading = all.filter { $0.member.name.lowercased() == name.lowercased() }
      if leading.count == 1 { return leading[0] }
      throw try catalog.table(showing: first.record, in: table.stored).refusal(ofAbsentField: name)
        ?? Refusal(.noSuchRelationship(table: table.name, name: name, choices: all.map(\.name)))
    }
  }

  /// Makes `member` the last of each selected row, unless it is one already.
  package func link(_ member: Row, named name: String) throws -> Step {
    try changeMembers(named: name, with: member) { relationship, owners in
      guard let memberKey = relationship.memberKey else {
        guard owners.count == 1 else {
          throw Refusal(.oneOwnerOnly(member: relationship.member.mention(member.record)))
        }
        return try adopting(member, by: owners[0], in: relationship)
      }
      let ownerKey = relationship.ownerKey
      let skipped = namesJoinRows ? 0 : view.stack.lastUnnamedNumber - view.stack.lastUnsavedNumber
      let builder = ChangeBuilder(
        try catalog.table(showing: nil, in: ownerKey.child), in: view, after: skipped)
      for owner in owners where try view.joints(of: owner, and: member, in: relationship).isEmpty {
        try builder.insert(
          Record([
            owner.record[ownerKey.parentColumns[0]], member.record[memberKey.parentColumns[0]],
          ]),
          into: ownerKey.childColumns + memberKey.childColumns)
      }
      return builder.changes
    }
  }

  private func adopting(_ member: Row, by owner: Row, in relationship: Relationship) throws
    -> [RowChange]
  {
    let key = relationship.ownerKey
    let (column, value) = (key.childColumns[0], owner.record[key.parentColumns[0]])
    guard member.record[column] != value else { return [] }
    var changes: [RowChange] = []
    var record = member.record.setting(column, to: value)
    if let place = key.placeColumn {
      let (settled, last) = try view.settlingPlaces(of: owner.record, by: key)
      changes = settled
      record = record.setting(place, to: Value.integer(Places.after(last)))
    }
    return changes + [
      RowChange(RowAddress(key.child.id, member.id), from: member.record, to: record)
    ]
  }

  package func unlink(_ member: Row, named name: String) throws -> Step {
    try changeMembers(named: name, with: member) { relationship, owners in
      let key = relationship.ownerKey
      let joints = try owners.flatMap { try view.joints(of: $0, and: member, in: relationship) }
      guard !joints.isEmpty else { throw relationship.refusal(ofStranger: member) }
      let builder = ChangeBuilder(
        try catalog.table(showing: joints[0].record, in: key.child), in: view)
      for joint in joints {
        try relationship.memberKey == nil
          ? builder.update(joint, column: key.childColumns[0], to: .null) : builder.delete(joint)
      }
      return builder.changes
    }
  }

  /// Puts a member of the selected row in a place, counted from 1.
  package func move(_ member: Row, named name: String, to position: Int) throws -> Step {
    try changeMembers(named: name, with: member) { relationship, owners in
      let key = relationship.ownerKey
      guard let column = key.placeColumn else { throw Refusal(.unordered(name: relationship.name)) }
      guard owners.count == 1 else { throw Refusal(.severalOwners(count: owners.count)) }
      var members = try view.members(of: owners[0].record, in: relationship)
      guard let index = members.firstIndex(where: { $0.member.id == member.id }) else {
        throw relationship.refusal(ofStranger: member)
      }
      guard (1...members.count).contains(position) else {
        throw Refusal(.noSuchPlace(name: relationship.name, count: members.count))
      }
      guard index != position - 1 else { return [] }
      members.insert(members.remove(at: index), at: position - 1)
      let places = Places.filling(
        members.map { $0.member.id == member.id ? nil : $0.joint.record[column].integer })
      return zip(members, places).map {
        key.child.change($0.joint, setting: column, to: .integer($1))
      }
    }
  }

  private func changeMembers(
    named name: String, with member: Row, _ build: (Relationship, [Row]) throws -> [RowChange]
  ) throws -> Step {
    try requireSandbox()
    return try reading {
      let relationship = try relationship(named: name)
      try relationship.requireChangeable()
      guard relationship.member.contains(member.record) else {
        throw Refusal(.wrongEntity(name: relationship.name, wanted: relationship.member.name))
      }
      return try stage(build(relationship, selectedRows).filter(\.isChange))
    }
  }
}

/// The rows at the other end of a relationship.
package struct RelatedRows {
  package let name: String
  package let table: Table
  package let rows: [Row]
}

extension Relationship {
  fileprivate func refusal(ofStranger row: Row) -> Refusal {
    Refusal(.notLinked(row: member.mention(row.record), table: name))
  }
}

extension StackView {
  /// Gives places to the members that would otherwise go last at the save, so that others can follow them.
  func settlingPlaces(of owner: Record, by key: ForeignKey) throws -> (
    changes: [RowChange], last: Int64?
  ) {
    guard let place = key.placeColumn else { return ([], nil) }
    let rows = try referrers(of: [owner], by: key)[0]
    var last = rows.compactMap { $0.record[place].integer }.max()
    let changes = rows.filter { $0.record[place].isNull }.map { row in
      let next = Places.after(last)
      last = next
      return key.child.change(row, setting: place, to: .integer(next))
    }
    return (changes, last)
  }
}

extension StoredTable {
  fileprivate func change(_ row: Row, setting column: Int, to value: Value) -> RowChange {
    RowChange(RowAddress(id, row.id), from: row.record, to: row.record.setting(column, to: value))
  }
}
