import StetDrafts
import StetEngine

/// Shows a store's entities as tables, and keeps the rules that only its model knows.
final class EntityMapping: Mapping {
  /// In the order of their numbers, as `tables` are.
  private(set) var entities: [MappedEntity] = []
  private(set) var attributes: [MappedAttribute] = []
  private(set) var toOnes: [ToOne] = []
  private(set) var toManys: [ToMany] = []
  private(set) var tables: [Table] = []
  private(set) var foreignKeys: [ForeignKey] = []
  private(set) var relationships: [Relationship] = []
  let placement: Placement
  /// `Z_PRIMARYKEY`, and its column `Z_MAX`.
  let counters: StoredTable
  let counterColumn: Int
  let saveRefusal: Refusal?
  private var tablesByNumber: [Int64: (entity: MappedEntity, table: Table)] = [:]
  /// They are not listed, but a delete shows the rows that it takes from them.
  private var joinTables: [TableID: Table] = [:]

  init(_ placement: Placement, in catalog: Catalog, isMirrored: Bool, tallied: Set<String>) throws {
    self.placement = placement
    counters = try catalog.required("Z_PRIMARYKEY")
    counterColumn = try counters.required("Z_MAX")
    guard try counters.rowidColumn == counters.required("Z_ENT") else {
      throw Refusal(.registrationsWithoutKey)
    }
    saveRefusal =
      isMirrored ? Refusal(.mirrored) : nil
    entities = try placement.entities.map { try MappedEntity($0, in: catalog) }
    try findProperties(of: placement, in: catalog, tallied: tallied)
    tables = try entities.map(makeTable)
    for (entity, table) in zip(entities, tables) {
      tablesByNumber[entity.placement.number] = (entity, table)
    }
    relationships = toManys.sorted { $0.model.name < $1.model.name }.compactMap { toMany in
      guard let owner = table(of: toMany.owner), let member = table(of: toMany.member) else {
        return nil
      }
      return Relationship(
        name: toMany.model.name, owner: owner, member: member, ownerKey: toMany.ownerKey,
        memberKey: toMany.memberKey, isOwnInverse: toMany.isOwnInverse)
    }
  }

  private func findProperties(of placement: Placement, in catalog: Catalog, tallied: Set<String>)
    throws
  {
    let byName = Dictionary(entities.map { ($0.name, $0) }) { first, _ in first }
    func entity(_ placement: Placement.Entity) throws -> MappedEntity {
      try byName[placement.name] ?? MappedEntity(placement, in: catalog)
    }
    attributes = try placement.slots.map {
      let holder = try entity($0.holder)
      return MappedAttribute(
        holder: holder, model: $0.attribute, column: try holder.stored.required($0.column),
        isTallied: !tallied.isEmpty && tallied.contains("\($0.holder.table).\($0.column)"))
    }
    toOnes = try placement.links.map {
      try ToOne($0, from: entity($0.holder), to: entity($0.target))
    }
    for link in toOnes where link.key.isOneToOne {
      link.key.inverse = toOnes.first { link.placement.isInverse($0.placement) }?.key
    }
    toManys = toOnes.compactMap(ToMany.init)
    foreignKeys = toOnes.map(\.key)
    for join in placement.joins {
      let stored = try catalog.required(join.table)
      let (owner, member) = try (entity(join.owner), entity(join.member))
      // The two directions share the table's keys.
      let keys = try [(owner, join.ownerColumn), (member, join.memberColumn)].map { end, name in
        let column = try stored.required(name)
        if let known = foreignKeys.first(where: {
          $0.child === stored && $0.childColumns == [column]
        }) {
          return known
        }
        let key = try end.reference(from: stored, column, onDelete: .cascade)
        foreignKeys.append(key)
        return key
      }
      keys[0].placeColumn = try join.orderColumn.map(stored.required)
      let toMany = ToMany(join, from: owner, by: keys[0], to: member, by: keys[1])
      toManys.append(toMany)
      joinTables[stored.id] = joinTables[stored.id] ?? Table(joining: toMany)
      joinTables[stored.id]?.places += [toMany.place].compactMap(\.self)
    }
  }

  var numbering: [Int64: String] { tablesByNumber.mapValues(\.entity.name) }

  var notice: String? {
    saveRefusal?.description
      ?? "This is a SwiftData or Core Data store: close its app before you save. "
      + "The store's own change history will not record your edits."
  }

  /// The entity of a row, unless its `Z_ENT` names none that its table holds.
  func entity(of record: Record, in stored: StoredTable) -> MappedEntity? {
    guard let number = root(of: stored).flatMap({ record[$0.entityColumn].integer }),
      let entity = tablesByNumber[number]?.entity, entity.stored === stored
    else { return nil }
    return entity
  }

  /// The entity that has all the rows of a table.
  func root(of stored: StoredTable) -> MappedEntity? {
    entities.first { $0.stored === stored && $0.placement.number == $0.placement.rootNumber }
  }

  func table(showing record: Record?, in stored: StoredTable) -> Table? {
    let shown = record.flatMap { entity(of: $0, in: stored) } ?? root(of: stored)
    return shown.flatMap(table) ?? joinTables[stored.id]
  }

  private func table(of entity: MappedEntity) -> Table? {
    tablesByNumber[entity.placement.number]?.table
  }

}
