import StetDrafts

extension Placement {
  /// Lays `model` out as Core Data does. What the file does not bear out becomes a doubt.
  init(_ model: ObjectModel, on schema: PhysicalSchema) throws(Refusal) {
    var planner = try PlacementPlanner(model, on: schema)
    planner.placeProperties()
    planner.keepWhatTheFileHas()
    self = planner.placement
  }
}

private struct PlacementPlanner {
  private typealias Relationship = ObjectModel.Relationship

  private let schema: PhysicalSchema
  private let described: [String: ObjectModel.Entity]
  /// Each entity's name, and those of its ancestors.
  private var lineages: [String: [String]] = [:]
  private let parents: Set<String>
  private let placed: [String: Placement.Entity]
  private var names: [String: ColumnNames] = [:]
  private(set) var placement: Placement = Placement()

  init(_ model: ObjectModel, on schema: PhysicalSchema) throws(Refusal) {
    self.schema = schema
    described = Dictionary(model.entities.map { ($0.name, $0) }) { first, _ in first }
    parents = Set(model.entities.compactMap(\.parent))
    for entity in model.entities {
      lineages[entity.name] =
        [entity.name] + (try ObjectModel.ancestors(of: entity, among: described))
    }
    try placement.place(described, on: schema)
    placed = Dictionary(placement.entities.map { ($0.name, $0) }) { first, _ in first }
  }

  /// Goes in the order of `Z_ENT`, which is the order in which colliding columns are numbered.
  mutating func placeProperties() {
    for entity in placement.entities {
      guard let description = described[entity.name] else { continue }
      placeAttributes(description.attributes, of: entity)
      for relationship in description.relationships {
        guard let cause = place(relationship, of: entity) else { continue }
        doubt(relationship, of: entity.name, cause)
      }
    }
    for (name, cause) in placement.absentEntities.sorted(by: { $0.key < $1.key }) {
      for relationship in described[name]?.relationships ?? [] {
        doubt(relationship, of: name, cause)
      }
    }
  }

  /// They come in the order of their full names, which is how `author.id`, `id` and `prep.id` are numbered.
  private mutating func placeAttributes(
    _ attributes: [ObjectModel.Attribute], of entity: Placement.Entity
  ) {
    for attribute in attributes {
      let column = claim(attribute.columnName, in: entity)
      placement.slots.append(Placement.Slot(holder: entity, attribute: attribute, column: column))
    }
  }

  // MARK: Relationships

  /// Returns why it has no place, if so.
  private mutating func place(_ relationship: Relationship, of entity: Placement.Entity)
    -> ModelProblem?
  {
    let path = "\(entity.name).\(relationship.name)"
    guard let destination = placed[relationship.destination] else {
      return placement.absentEntities[relationship.destination]
        ?? .unknownDestination(relationship: path, entity: relationship.destination)
    }
    let stem = relationship.name.uppercased()
    let attributes = described[entity.name]?.attributes ?? []
    if relationship.isToOne && attributes.contains(where: { $0.columnName == "Z" + stem }) {
      return .columnSharedWithAttribute(relationship: path)
    }
    // An inverse that is transient has been dropped, and stores nothing.
    guard let (holder, inverse) = inverse(of: relationship) else {
      if relationship.isToOne {
        link(entity, to: destination, stem: stem, forward: relationship, backward: nil)
      } else {
        link(
          destination, to: entity, stem: "\(entity.number)\(stem)", forward: nil,
          backward: relationship)
      }
      return nil
    }
    guard inverse.inverse == relationship.name, areInLine(inverse.destination, entity.name),
      let holder = placed[holder], let back = placed[inverse.destination]
    else { return .mismatchedInverse(relationship: path) }
    if relationship.isToOne {
      link(entity, to: destination, stem: stem, forward: relationship, backward: inverse)
    } else if !inverse.isToOne {
      let there = Direction(relationship, from: entity, to: destination)
      guard let join = join(there, back: Direction(inverse, from: holder, to: back)) else {
        return .noJoinTable(entity: entity.name, relationship: relationship.name)
      }
      placement.joins.append(join)
    }
    return nil
  }

  /// The destination may inherit it, or leave it to one subentity.
  private func inverse(of relationship: Relationship) -> (holder: String, Relationship)? {
    guard let name = relationship.inverse else { return nil }
    func holders(among entities: [String]) -> [(holder: String, Relationship)] {
      entities.compactMap { entity in
        described[entity]?.relationships.first { $0.name == name }.map { (entity, $0) }
      }
    }
    if let own = holders(among: lineages[relationship.destination, default: []]).first {
      return own
    }
    let below = lineages.filter { $0.value.contains(relationship.destination) }.keys.sorted()
    return holders(among: below).first { $1.inverse == relationship.name }
  }

  private func areInLine(_ one: String, _ other: String) -> Bool {
    lineages[one]?.contains(other) == true || lineages[other]?.contains(one) == true
  }

  private mutating func link(
    _ holder: Placement.Entity, to target: Placement.Entity, stem: String,
    forward: Relationship?, backward: Relationship?
  ) {
    let isOrdered = backward.map { $0.isOrdered && !$0.isToOne } ?? false
    let link = Placement.Link(
      holder: holder, target: target, forward: forward, backward: backward,
      column: claim("Z" + stem, in: holder),
      entityColumn: parents.contains(target.name)
        ? claim("Z\(target.number)_\(stem)", in: holder) : nil,
      orderColumn: isOrdered ? claim("Z_FOK_" + stem, in: holder) : nil)
    placement.links.append(link)
  }

  private struct Direction {
    let relationship: Relationship
    let owner: Placement.Entity
    let member: Placement.Entity

    init(_ relationship: Relationship, from owner: Placement.Entity, to member: Placement.Entity) {
      (self.relationship, self.owner, self.member) = (relationship, owner, member)
    }

    var table: String { "Z_\(owner.number)\(relationship.name.uppercased())" }
    var column: String { "Z_\(member.number)\(relationship.name.uppercased())" }
    var orderColumn: String? { relationship.isOrdered ? "Z_FOK" + column.dropFirst() : nil }
  }

  /// The table is named after either direction, and each column after the direction that leads to it.
  /// A column whose name another join table has too may have a number.
  private mutating func join(_ there: Direction, back: Direction) -> Placement.Join? {
    let isOwnInverse = there.owner == back.owner && there.relationship == back.relationship
    let wanted = [
      back.column, isOwnInverse ? "REFLEXIVE" : there.column, there.orderColumn, back.orderColumn,
    ]
    let fits = Set([there.table, back.table]).compactMap { table -> (String, [String?])? in
      let actual = schema.columns[table, default: []]
      let found = wanted.map { name in
        name.flatMap { name -> String? in
          let numbered = actual.filter { $0.isNumbered(name) && !wanted.contains($0) }
          return actual.contains(name) ? name : numbered.count == 1 ? numbered[0] : nil
        }
      }
      return zip(wanted, found).allSatisfy { ($0 == nil) == ($1 == nil) } ? (table, found) : nil
    }
    guard fits.count == 1, case let (table, found) = fits[0], let ownerColumn = found[0],
      let memberColumn = found[1], ownerColumn != memberColumn
    else { return nil }
    return Placement.Join(
      owner: there.owner, member: there.member, relationship: there.relationship, table: table,
      ownerColumn: ownerColumn, memberColumn: memberColumn, orderColumn: found[2],
      isOwnInverse: isOwnInverse)
  }

  private mutating func claim(_ name: String, in entity: Placement.Entity) -> String {
    names[entity.table, default: ColumnNames()].claim(name)
  }

  // MARK: Doubts

  private mutating func doubt(
    _ relationship: Relationship, of entity: String, _ cause: ModelProblem
  ) {
    placement.doubts.append(
      Placement.Doubt(
        entity: entity, property: relationship.name, cause: cause,
        destination: relationship.destination, hasColumn: relationship.isToOne,
        isRequired: !relationship.isOptional
          && (relationship.isToOne || relationship.minimumCount > 0)))
  }

  mutating func keepWhatTheFileHas() {
    let problems = Dictionary(
      uniqueKeysWithValues: names.map { table, names in
        (table, names.problems(among: schema.columns[table, default: []], of: table))
      })
    let (slots, links) = (placement.slots, placement.links)
    (placement.slots, placement.links) = ([], [])
    for slot in slots {
      guard let cause = problems[slot.holder.table]?[slot.column] else {
        placement.slots.append(slot)
        continue
      }
      placement.doubts.append(
        Placement.Doubt(
          entity: slot.holder.name, property: slot.attribute.name, cause: cause, destination: nil,
          hasColumn: true, isRequired: !slot.attribute.isOptional))
    }

    func problem(of link: Placement.Link) -> ModelProblem? {
      link.columns.lazy.compactMap { problems[link.holder.table]?[$0] }.first
    }
    let isAbsent = { [names, schema] (link: Placement.Link) in
      names[link.holder.table]?.isPlainlyAbsent(
        link.column, from: schema.columns[link.holder.table, default: []]) == true
    }
    for link in links {
      // One column will do for a one-to-one, but a doubt about either side is one about both.
      let other = links.first(where: link.isInverse)
      if isAbsent(link), let other, problem(of: other) == nil { continue }
      if let cause = problem(of: link)
        ?? other.flatMap({ isAbsent($0) ? nil : problem(of: $0) })
      {
        if let forward = link.forward { doubt(forward, of: link.holder.name, cause) }
        if let backward = link.backward, other == nil {
          doubt(backward, of: link.target.name, cause)
        }
      } else {
        placement.links.append(link)
      }
    }
    findLooseColumns()
  }

  private mutating func findLooseColumns() {
    var explained: [String: Set<String>] = [:]
    for slot in placement.slots { explained[slot.holder.table, default: []].insert(slot.column) }
    for link in placement.links {
      explained[link.holder.table, default: []].formUnion(link.columns)
    }
    for join in placement.joins {
      explained[join.table, default: []].formUnion(
        [join.ownerColumn, join.memberColumn, join.orderColumn].compactMap(\.self))
    }
    for (table, columns) in schema.columns
    where !["Z_PRIMARYKEY", "Z_METADATA", "Z_MODELCACHE"].contains(table) {
      let loose = columns.filter {
        !["Z_PK", "Z_ENT", "Z_OPT"].contains($0) && explained[table]?.contains($0) != true
      }
      if !loose.isEmpty { placement.looseColumns[table] = loose }
    }
  }
}

extension ObjectModel.Attribute {
  /// An element of a composite goes by its own name alone.
  fileprivate var columnName: String { "Z" + (name.split(separator: ".").last ?? "").uppercased() }
}
