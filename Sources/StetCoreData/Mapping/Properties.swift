import StetDrafts
import StetEngine
import StetValues

/// An entity, and where the table that it shares with its relatives keeps its bookkeeping.
final class MappedEntity {
  let placement: Placement.Entity
  let stored: StoredTable
  let keyColumn: Int
  let entityColumn: Int
  let versionColumn: Int

  init(_ placement: Placement.Entity, in catalog: Catalog) throws {
    self.placement = placement
    stored = try catalog.required(placement.table)
    keyColumn = try stored.required("Z_PK")
    entityColumn = try stored.required("Z_ENT")
    versionColumn = try stored.required("Z_OPT")
    guard stored.rowidColumn == keyColumn else {
      throw Refusal(.entityWithoutKey(table: stored.name))
    }
  }

  var name: String { placement.name }

  /// Whether a row of its table is of this entity or of a subentity.
  func includes(_ record: Record) -> Bool {
    record[entityColumn].integer.map(placement.family.contains) ?? false
  }

  /// Whether `other` is this entity or inherits its properties.
  func includes(_ other: MappedEntity) -> Bool {
    placement.family.contains(other.placement.number)
  }

  /// "Person 3", for a message.
  func mention(_ record: Record) -> String {
    "\(name) \(record[keyColumn].mention)"
  }
}

struct MappedAttribute {
  let holder: MappedEntity
  let model: ObjectModel.Attribute
  let column: Int
  /// Whether triggers count in it, so that a new row must start from the default.
  let isTallied: Bool

  var isDerived: Bool { model.isDerived || isTallied }
}

/// A column that holds another record's key.
struct ToOne {
  let placement: Placement.Link
  let holder: MappedEntity
  let target: MappedEntity
  let column: Int
  let key: ForeignKey
  /// Holds the target's `Z_ENT`.
  let entityColumn: Int?

  init(_ placement: Placement.Link, from holder: MappedEntity, to target: MappedEntity) throws {
    self.placement = placement
    self.holder = holder
    self.target = target
    column = try holder.stored.required(placement.column)
    entityColumn = try placement.entityColumn.map(holder.stored.required)

    // Where Core Data would leave a key that leads nowhere, the delete is refused as by Deny.
    let action: ForeignKey.Action =
      switch placement.backward?.deleteRule {
      case .nullify: .setNull
      case .cascade: .cascade
      case .deny, .noAction, nil: .noAction
      }
    key = try target.reference(from: holder.stored, column, onDelete: action)
    key.isRequired = isRequired
    key.isOneToOne = placement.backward?.isToOne == true
    key.deniesDeletes = placement.backward?.deleteRule == .deny
    key.placeColumn = try placement.orderColumn.map(holder.stored.required)
  }

  /// The target's column that leads back, in a one-to-one.
  var inverseColumn: Int? { key.inverse?.childColumns[0] }

  /// The row that `record` leads to, if no column of that row leads anywhere in return, so that no foreign key
  /// applies this side's delete rule.
  func silentTarget(of record: Record, in view: StackView) throws -> Row? {
    try view.parent(of: record, by: key).flatMap { row in
      inverseColumn.map { row.record[$0].isNull } ?? true ? row : nil
    }
  }

  var name: String { placement.name }
  var isRequired: Bool { placement.forward?.isOptional == false }
}

/// A relationship whose members refer to their owner, themselves or through a join table. The side of a
/// one-to-one that has no column is one too.
struct ToMany {
  let model: ObjectModel.Relationship
  let owner: MappedEntity
  let member: MappedEntity
  /// From a member, or from a row of the join table, to the owner.
  let ownerKey: ForeignKey
  /// From a row of the join table to the member.
  let memberKey: ForeignKey?
  let isOwnInverse: Bool

  init?(inverseOf link: ToOne) {
    guard let model = link.placement.backward, link.key.inverse == nil else { return nil }
    self.model = model
    (owner, member) = (link.target, link.holder)
    (ownerKey, memberKey, isOwnInverse) = (link.key, nil, false)
  }

  init(
    _ join: Placement.Join, from owner: MappedEntity, by ownerKey: ForeignKey,
    to member: MappedEntity, by memberKey: ForeignKey
  ) {
    (model, isOwnInverse) = (join.relationship, join.isOwnInverse)
    (self.owner, self.member) = (owner, member)
    (self.ownerKey, self.memberKey) = (ownerKey, memberKey)
  }

  var place: Table.Place? {
    ownerKey.placeColumn.map {
      Table.Place(
        ownerColumn: ownerKey.childColumns[0],
        field: Field(
          name: "place in \(model.name)", column: $0, typeName: "", form: .integer,
          affinity: .integer))
    }
  }
}

extension ForeignKey {
  /// The parents to which a change gives a child, from which it takes one, or whose children it reorders.
  /// A join row that gets another member at one of its `ends` changes the owner at the other too.
  func parentKeys(touchedBy change: RowChange, ends: [ForeignKey]) -> [Value] {
    let keys = [change.baseline, change.current].map { $0?[childColumns[0]] ?? .null }
    return keys[0] != keys[1] || placeColumn.map(change.sets) == true
      || ends.contains { change.sets($0.childColumns[0]) }
      ? keys.filter { !$0.isNull } : []
  }
}

extension MappedEntity {
  func reference(
    from table: StoredTable, _ column: Int, onDelete action: ForeignKey.Action
  ) throws -> ForeignKey {
    guard let key = ForeignKey(from: table, [column], to: stored, [keyColumn], onDelete: action)
    else { throw Refusal(.entityWithoutKey(table: stored.name)) }
    return key
  }

  /// The row that has a key, which may be one such as `new1`.
  func row(withKey key: Value, in view: StackView) throws -> Row? {
    key.isNull ? nil : try view.row(in: stored, key: [key])
  }
}

extension RowChange {
  /// Whether it gives a column a value other than the one it had, which for a new row is NULL.
  func sets(_ column: Int) -> Bool {
    current.map { $0[column] != baseline?[column] ?? .null } ?? false
  }

  /// Whether a revert empties a column, or puts back a row in which it was empty.
  func restoresNull(in column: Int) -> Bool {
    origin.retraction != nil && current?[column].isNull == true && baseline?[column].isNull != true
  }
}

extension Catalog {
  func required(_ name: String) throws -> StoredTable {
    guard let table = try stored(named: name) else { throw Refusal(.missingTable(name: name)) }
    return table
  }
}

extension StoredTable {
  func required(_ name: String) throws -> Int {
    guard let column = column(named: name) else {
      throw Refusal(.missingColumn(table: self.name, column: name))
    }
    return column
  }
}

extension StackView {
  /// A store is always a SQLite file, where a call for each row is free.
  func parent(of child: Record, by key: ForeignKey) throws -> Row? {
    try parents(of: [child], by: key)[0]
  }
}
