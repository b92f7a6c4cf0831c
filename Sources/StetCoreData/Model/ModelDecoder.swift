import StetDrafts

extension ObjectModel {
  /// The largest archive that is read. A model of 17 entities takes 22 KB.
  static let archiveByteLimit: Int = 8 << 20
  /// How deep entities, composites and predicates may nest. A cycle ends here too.
  static let depthLimit: Int = 32

  /// Decodes the contents of `Z_MODELCACHE`. A refusal says what is wrong with "it", the model.
  init(cache: [UInt8]) throws(Refusal) {
    try self.init(archive: cache.inflated(limit: Self.archiveByteLimit))
  }

  init(archive: [UInt8]) throws(Refusal) {
    let decoded = try KeyedArchive.root(of: archive).objects("NSEntities").map(Entity.init)
    guard !decoded.isEmpty else { throw Refusal(.noEntities) }
    var byName: [String: Entity] = [:]
    for entity in decoded where byName.updateValue(entity, forKey: entity.name) != nil {
      throw Refusal(.repeatedEntity(name: entity.name))
    }
    let propertyNames = byName.mapValues {
      Set($0.attributes.map(\.name) + $0.relationships.map(\.name))
    }

    // The archive repeats inherited properties in each subentity.
    entities = []
    for var entity in decoded.sorted(by: { $0.name < $1.name }) {
      for ancestor in try Self.ancestors(of: entity, among: byName) {
        let inherited = propertyNames[ancestor, default: []]
        entity.attributes.removeAll { inherited.contains($0.name) }
        entity.relationships.removeAll { inherited.contains($0.name) }
      }
      entities.append(entity)
    }
  }

  /// The names of an entity's parent, that one's parent, and so on to the root.
  static func ancestors(of entity: Entity, among all: [String: Entity]) throws(Refusal) -> [String]
  {
    var names: [String] = []
    var next = entity.parent
    while let name = next {
      guard let parent = all[name] else { throw Refusal(.missingEntity(name: name)) }
      guard names.count < depthLimit else {
        throw Refusal(.circularInheritance(entity: entity.name))
      }
      names.append(name)
      next = parent.parent
    }
    return names
  }
}

extension ObjectModel.Entity {
  fileprivate init(_ object: KeyedArchive.Object) throws(Refusal) {
    name = try object.name("NSEntityName")
    parent = try object.object("NSSuperentity")?.name("NSEntityName")
    formerName = try object.string("NSRenamingIdentifier")
    isAbstract = try object.flag("NSIsAbstract")
    for listed in try object.objects("NSProperties") {
      let property = try listed.underlyingProperty()
      if try property.flag("NSIsTransient") { continue }
      switch try property.className() {
      case "NSFetchedPropertyDescription": continue
      case "NSRelationshipDescription": relationships.append(try .init(property))
      default: attributes += try ObjectModel.Attribute.stored(for: property)
      }
    }
    attributes.sort { $0.name < $1.name }
    relationships.sort { $0.name < $1.name }
  }
}

extension ObjectModel.Relationship {
  fileprivate init(_ object: KeyedArchive.Object) throws(Refusal) {
    name = try object.name("NSPropertyName")
    destination = try object.name("_NSDestinationEntityName")
    inverse = try object.string("_NSInverseRelationshipName")
    isOptional = try object.flag("NSIsOptional")
    isOrdered = try object.flag("NSIsOrdered")
    minimumCount = try object.integer("NSMinCount")
    let maximum = try object.integer("NSMaxCount")
    maximumCount = maximum > 0 ? maximum : nil
    guard let rule = ObjectModel.DeleteRule(rawValue: try object.integer("NSDeleteRule")) else {
      throw Refusal(.unknownDeleteRule(relationship: name))
    }
    deleteRule = rule
  }
}

extension KeyedArchive.Object {
  /// The name of an entity or a property. It ends up in SQL and in messages.
  func name(_ key: String) throws(Refusal) -> String {
    guard let name = try string(key), (1...255).contains(name.utf8.count),
      name.unicodeScalars.allSatisfy({ $0.properties.generalCategory != .control })
    else { throw Refusal(.unusableName(key: key)) }
    return name
  }

  /// The property itself, where a subentity lists only a proxy for it.
  fileprivate func underlyingProperty() throws(Refusal) -> Self {
    var property = self
    for _ in 0..<ObjectModel.depthLimit {
      guard let next = try property.object("NSUnderlyingProperty") else { return property }
      property = next
    }
    throw Refusal(.circularProperty)
  }
}
