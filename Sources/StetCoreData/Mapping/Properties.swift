import StetDrafts
import StetEngine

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
  /// Holds the holder's place among the target's members.
  let orderColumn: Int?
  /// The target's column that leads back, in a one-to-one.
  var inverseColumn: Int?

  init(_ placement: Placement.Link, from holder: MappedEntity, to target: MappedEntity) throws {
    self.placement = placement
    self.holder = holder
    self.target = target
    column = try holder.stored.required(placement.column)
    entityColumn = try placement.entityColumn.map(holder.stored.required)
    orderColumn = try placement.orderColumn.map(holder.stored.required)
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
  }

  var name: String { placement.name }
  var isRequired: Bool { placement.forward?.isOptional == false }
}

/// A relationship whose members refer to their owner, themselves or through a join table.
struct ToMany {
  let model: ObjectModel.Relationship
  let owner: MappedEntity
  let member: MappedEntity
  /// From a member, or from a row of the join table, to the owner.
  let ownerKey: ForeignKey
  /// From a row of the join table to the member.
  let memberKey: ForeignKey?
  let orderColumn: Int?
  /// The members' field that names their owner. A many-to-many has none.
  let inverseName: String?

  init?(inverseOf link: ToOne) {
    guard let model = link.placement.backward, !model.isToOne else { return nil }
    self.model = model
    (owner, member) = (link.target, link.holder)
    (ownerKey, memberKey) = (link.key, nil)
    orderColumn = link.orderColumn
    inverseName = link.name
  }

  init(
    _ join: Placement.Join, from owner: MappedEntity, to member: MappedEntity, in table: StoredTable
  )
    throws
  {
    model = join.relationship
    (self.owner, self.member) = (owner, member)
    let (ownerColumn, memberColumn) = try (
      table.required(join.ownerColumn), table.required(join.memberColumn)
    )
    ownerKey = try owner.reference(from: table, ownerColumn, onDelete: .cascade)
    memberKey = try member.reference(from: table, memberColumn, onDelete: .cascade)
    orderColumn = try join.orderColumn.map(table.required)
    inverseName = nil
  }

  /// The owners that `changes` to the referring table give a member or take one from.
  func ownerKeys(touchedBy change: RowChange) -> [Value] {
    let keys = [change.baseline, change.current].map { $0?[ownerKey.childColumns[0]] ?? .null }
    return keys[0] == keys[1] ? [] : keys.filter { !$0.isNull }
  }

  /// In the relationship's own order, or else in that of their keys.
  func members(of owner: Record, in view: StackView) throws -> [Row] {
    let rows = try view.children(of: [owner], by: ownerKey).joined()
    let placed: [(place: Int64, row: Row)] = try rows.compactMap { row in
      var found: Row? = row
      if let memberKey { found = try view.parent(of: row.record, by: memberKey) }
      guard let found else { return nil }
      guard let orderColumn else { return (found.record[member.keyColumn].integer ?? .max, found) }
      // A row that has just joined gets its place, the last, when it is saved.
      let pending = view.stack.netChange(at: RowAddress(ownerKey.child.id, row.id))
      let hasJoined = pending.map { !ownerKeys(touchedBy: $0).isEmpty && !$0.sets(orderColumn) }
      return (hasJoined == true ? .max : row.record[orderColumn].integer ?? .max, found)
    }
    return placed.sorted { $0.place < $1.place }.map(\.row)
  }
}

extension MappedEntity {
  fileprivate func reference(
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
