import StetDrafts

extension Placement {
  /// Lays `model` out as Core Data does, and refuses unless that gives exactly the file's columns.
  init(_ model: ObjectModel, on schema: PhysicalSchema) throws(Refusal) {
    var planner = try PlacementPlanner(model, on: schema)
    try planner.placeProperties()
    try planner.checkColumns()
    self = planner.placement
  }
}

private struct PlacementPlanner {
  /// Core Data numbers its own entities, for history and CloudKit, from here.
  private static let firstPrivateNumber: Int64 = 16000

  private let schema: PhysicalSchema
  private let described: [String: ObjectModel.Entity]
  private var placed: [String: Placement.Entity] = [:]
  private var names: [String: ColumnNames] = [:]
  private(set) var placement: Placement = Placement()

  init(_ model: ObjectModel, on schema: PhysicalSchema) throws(Refusal) {
    self.schema = schema
    described = Dictionary(model.entities.map { ($0.name, $0) }) { first, _ in first }
    let registrations = schema.registrations.filter { $0.number < Self.firstPrivateNumber }
      .sorted { $0.number < $1.number }
    let numbers = Dictionary(registrations.map { ($0.name, $0.number) }) { first, _ in first }
    guard Set(numbers.values).count == registrations.count else {
      throw Refusal(.repeatedRegistration)
    }
    if let missing = model.entities.first(where: { numbers[$0.name] == nil }) {
      throw Refusal(.unregistered(entity: missing.name))
    }

    var descendants: [String: [Int64]] = [:]
    for row in registrations {
      guard let entity = described[row.name],
        row.parentNumber == entity.parent.flatMap({ numbers[$0] }) ?? 0
      else { throw Refusal(.registrationDiffers(entity: row.name)) }
      let ancestors = try ObjectModel.ancestors(of: entity, among: described)
      for ancestor in ancestors { descendants[ancestor, default: []].append(row.number) }
      let root = ancestors.last ?? row.name
      placement.entities.append(
        Placement.Entity(
          name: row.name, number: row.number, rootNumber: numbers[root] ?? row.number,
          table: "Z" + root.uppercased(), isAbstract: entity.isAbstract, family: [row.number]))
    }
    for (index, entity) in placement.entities.enumerated() {
      placement.entities[index].family += descendants[entity.name, default: []]
      placed[entity.name] = placement.entities[index]
    }
  }

  /// Goes in the order of `Z_ENT`, which is the order in which colliding columns are numbered.
  mutating func placeProperties() throws(Refusal) {
    for entity in placement.entities {
      guard let description = described[entity.name] else { continue }
      placeAttributes(description.attributes, of: entity)
      for relationship in description.relationships { try place(relationship, of: entity) }
    }
  }

  private mutating func placeAttributes(
    _ attributes: [ObjectModel.Attribute], of entity: Placement.Entity
  ) {
    let rivals = Dictionary(grouping: attributes, by: \.columnName)
    for var attribute in attributes {
      let tied = rivals[attribute.columnName, default: []]
      let column = claim(attribute.columnName, in: entity)
      if tied.count > 1 {
        // Two composites with a like-named element: nothing says which column is whose.
        attribute = ObjectModel.Attribute(
          name: column,
          type: tied.allSatisfy { $0.type == attribute.type } ? attribute.type : .transformable,
          isOptional: tied.allSatisfy(\.isOptional),
          restriction:
            "may hold \(tied[0].name) or \(tied[1].name), and the store does not say which")
      }
      placement.slots.append(Placement.Slot(holder: entity, attribute: attribute, column: column))
    }
  }

  private mutating func place(
    _ relationship: ObjectModel.Relationship, of entity: Placement.Entity
  ) throws(Refusal) {
    let path = "\(entity.name).\(relationship.name)"
    guard let destination = placed[relationship.destination] else {
      throw Refusal(.unknownDestination(relationship: path, entity: relationship.destination))
    }
    // An inverse that is transient has been dropped, and stores nothing.
    let inverse = described[destination.name]?.relationships.first {
      $0.name == relationship.inverse
    }
    if let inverse, inverse.inverse != relationship.name || inverse.destination != entity.name {
      throw Refusal(.mismatchedInverse(relationship: path))
    }
    let stem = relationship.name.uppercased()
    if relationship.isToOne {
      guard
        described[entity.name]?.attributes.contains(where: { $0.columnName == "Z" + stem }) != true
      else { throw Refusal(.columnSharedWithAttribute(relationship: path)) }
      link(entity, to: destination, stem: stem, forward: relationship, backward: inverse)
    } else if let inverse {
      if !inverse.isToOne { try join(entity, to: destination, by: relationship, inverse: inverse) }
    } else {
      link(
        destination, to: entity, stem: "\(entity.number)\(stem)", forward: nil,
        backward: relationship)
    }
  }

  private mutating func link(
    _ holder: Placement.Entity, to target: Placement.Entity, stem: String,
    forward: ObjectModel.Relationship?, backward: ObjectModel.Relationship?
  ) {
    let isOrdered = backward.map { $0.isOrdered && !$0.isToOne } ?? false
    let link = Placement.Link(
      holder: holder, target: target, forward: forward, backward: backward,
      column: claim("Z" + stem, in: holder),
      entityColumn: target.family.count > 1 ? claim("Z\(target.number)_\(stem)", in: holder) : nil,
      orderColumn: isOrdered ? claim("Z_FOK_" + stem, in: holder) : nil)
    placement.links.append(link)
  }

  /// The table is named after either direction, and each column after the direction that leads to it.
  private mutating func join(
    _ owner: Placement.Entity, to member: Placement.Entity,
    by relationship: ObjectModel.Relationship, inverse: ObjectModel.Relationship
  ) throws(Refusal) {
    let (there, back) = (relationship.name.uppercased(), inverse.name.uppercased())
    let ownerColumn = "Z_\(owner.number)\(back)"
    let isOwnInverse = owner == member && relationship == inverse
    let memberColumn = isOwnInverse ? "REFLEXIVE" : "Z_\(member.number)\(there)"
    let orderColumn = relationship.isOrdered ? "Z_FOK_\(member.number)\(there)" : nil
    let needed = Set([ownerColumn, memberColumn, orderColumn].compactMap { $0 })
    let tables = Set(["Z_\(owner.number)\(there)", "Z_\(member.number)\(back)"])
      .filter { needed.isSubset(of: schema.columns[$0, default: []]) }
    guard let table = tables.first, tables.count == 1 else {
      throw Refusal(.noJoinTable(entity: owner.name, relationship: relationship.name))
    }
    placement.joins.append(
      Placement.Join(
        owner: owner, member: member, relationship: relationship, table: table,
        ownerColumn: ownerColumn, memberColumn: memberColumn, orderColumn: orderColumn))
  }

  private mutating func claim(_ name: String, in entity: Placement.Entity) -> String {
    names[entity.table, default: ColumnNames()].claim(name)
  }

  func checkColumns() throws(Refusal) {
    var tables: Set<String> = []
    for entity in placement.entities where entity.number == entity.rootNumber {
      guard let actual = schema.columns[entity.table], tables.insert(entity.table).inserted else {
        throw Refusal(.noOwnTable(entity: entity.name, table: entity.table))
      }
      try names[entity.table, default: ColumnNames()].check(against: actual, of: entity.table)
    }
  }
}

/// The columns that the model calls for in one table.
private struct ColumnNames {
  private var claimed: [String] = ["Z_PK", "Z_ENT", "Z_OPT"]
  private var uses: [String: Int] = [:]

  /// `ZVALUE` the first time, then `ZVALUE1`, `ZVALUE2`.
  mutating func claim(_ name: String) -> String {
    let earlier = uses[name, default: 0]
    uses[name] = earlier + 1
    let column = earlier == 0 ? name : "\(name)\(earlier)"
    claimed.append(column)
    return column
  }

  func check(against actual: [String], of table: String) throws(Refusal) {
    var unexplained = Set(actual)
    for column in claimed where unexplained.remove(column) == nil {
      throw Refusal(
        actual.contains(column)
          ? .ambiguousColumn(table: table, column: column)
          : .missingColumn(table: table, column: column))
    }
    if let column = unexplained.min() {
      throw Refusal(.unexplainedColumn(table: table, column: column))
    }
  }
}

extension ObjectModel.Attribute {
  /// An element of a composite goes by its own name alone.
  fileprivate var columnName: String {
    "Z" + (name.split(separator: ".").last ?? "").uppercased()
  }
}
