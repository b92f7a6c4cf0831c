import StetDrafts

extension Placement {
  /// Core Data numbers its own entities, for history and CloudKit, from here.
  private static let firstPrivateNumber: Int64 = 16000

  /// Finds each entity's number and table.
  mutating func place(_ described: [String: ObjectModel.Entity], on schema: PhysicalSchema)
    throws(Refusal)
  {
    let registrations = schema.registrations.filter { $0.number < Self.firstPrivateNumber }
    let byName = Dictionary(registrations.map { ($0.name, $0) }) { first, _ in first }
    guard Set(byName.values.map(\.number)).count == registrations.count else {
      throw Refusal(.repeatedRegistration)
    }
    let renamings = Dictionary(grouping: described.values, by: \.formerName)
    func registration(of entity: ObjectModel.Entity) -> PhysicalSchema.Registration? {
      byName[entity.name]
        ?? entity.formerName.flatMap {
          described[$0] == nil && renamings[$0]?.count == 1 ? byName[$0] : nil
        }
    }

    var lineages: [(entity: ObjectModel.Entity, ancestors: [String])] = []
    for entity in described.values {
      lineages.append((entity, try ObjectModel.ancestors(of: entity, among: described)))
    }
    lineages.sort { ($0.ancestors.count, $0.entity.name) < ($1.ancestors.count, $1.entity.name) }
    var placed: [String: Entity] = [:]
    var tables: Set<String> = []
    for (entity, ancestors) in lineages {
      let parent = entity.parent.flatMap { placed[$0] }
      guard let row = registration(of: entity) else {
        absentEntities[entity.name] = .unregistered(entity: entity.name)
        continue
      }
      guard row.parentNumber == parent?.number ?? 0, (parent == nil) == ancestors.isEmpty else {
        absentEntities[entity.name] =
          entity.parent.flatMap { absentEntities[$0] } ?? .registrationDiffers(entity: entity.name)
        continue
      }
      let names = [entity.name, row.name].map { "Z" + $0.uppercased() }
      let own = names.first { name in
        Set(["Z_PK", "Z_ENT", "Z_OPT"]).isSubset(of: schema.columns[name, default: []])
      }
      guard let table = parent?.table ?? own, parent != nil || tables.insert(table).inserted else {
        absentEntities[entity.name] = .noOwnTable(entity: entity.name, table: names[0])
        continue
      }
      for ancestor in ancestors { placed[ancestor]?.family.append(row.number) }
      placed[entity.name] = Entity(
        name: entity.name, number: row.number, rootNumber: parent?.rootNumber ?? row.number,
        table: table, isAbstract: entity.isAbstract, family: [row.number])
    }
    entities = placed.values.sorted { $0.number < $1.number }
    for index in entities.indices { entities[index].family[1...].sort() }
    if entities.isEmpty, let first = absentEntities.min(by: { $0.key < $1.key }) {
      throw Refusal(first.value)
    }
  }
}
