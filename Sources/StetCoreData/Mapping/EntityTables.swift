import StetDrafts
import StetEngine
import StetSQLite
import StetValues

extension EntityMapping {
  /// An entity's key, attributes and to-one relationships, those that it inherits first.
  func makeTable(for entity: MappedEntity) throws -> Table {
    let own = attributes.filter { $0.holder.includes(entity) }
    var presets: [Int: Value] = [
      entity.entityColumn: .integer(entity.placement.number), entity.versionColumn: .integer(1),
    ]
    for attribute in own where !attribute.model.defaultValue.isNull {
      let affinity = entity.stored.columns[attribute.column].affinity
      presets[attribute.column] = try affinity.applied(to: attribute.model.defaultValue)
    }
    var key = Field(keyNamed: "Z_PK", typeName: "Int64", column: entity.keyColumn)
    key.restriction = .assignedKey
    let links = toOnes.filter { $0.holder.includes(entity) }.map { link in
      var field = Field(keyNamed: link.name, typeName: link.target.name, column: link.column)
      field.isRequired = link.isRequired
      return field
    }
    let table = Table(
      name: entity.name, fields: [key] + own.map { Field($0, preset: presets[$0.column]) } + links,
      stored: entity.stored,
      membership: Table.Membership(column: entity.entityColumn, values: entity.placement.family),
      presets: presets)
    table.insertRestriction = insertRestriction(for: entity, with: own)
    table.copyRestriction = doubts(about: entity).first(where: \.hasColumn)?.restriction(
      onBeing: "copied")
    let references = toOnes.filter { $0.holder.includes(entity) }
    table.oneToOnes = references.map(\.key).filter { $0.inverse != nil }
    table.places = toManys.filter { $0.memberKey == nil && $0.member.includes(entity) }.compactMap(
      \.place)
    table.impliedColumns = ColumnSet(
      references.flatMap { [$0.entityColumn, $0.key.placeColumn] }.compactMap(\.self))
    table.absentFields = absentFields(of: entity, with: own)
    table.unplacedNames = doubts(about: entity).map { "\(entity.name).\($0.property)" }
    table.unplacedReference = deleteDoubt(about: entity).map { "\($0.entity).\($0.property)" }
    table.ruleLines =
      own.flatMap { $0.model.bounds.map($0.model.rule) } + relationshipLines(of: entity)
      + doubts(about: entity).map { "\($0.property) \(Restriction.unplaced($0.cause))" }
    for case let restriction? in [
      table.insertRestriction, deleteDoubt(about: entity)?.restriction(onBeing: "deleted"),
    ] {
      table.ruleLines.append("\(entity.name) \(restriction)")
    }
    return table
  }

  private func relationshipLines(of entity: MappedEntity) -> [String] {
    let models =
      toOnes.filter { $0.holder.includes(entity) }.compactMap(\.placement.forward)
      + toManys.filter { $0.owner.includes(entity) }.map(\.model)
    let subentities = entities.filter { $0 !== entity && entity.includes($0) }.map(\.name)
    return models.sorted { $0.name < $1.name }.map(\.summary)
      + (subentities.isEmpty ? [] : ["subentities: \(subentities.commaSeparated)"])
  }

  private func insertRestriction(for entity: MappedEntity, with attributes: [MappedAttribute])
    -> Restriction?
  {
    if entity.placement.isAbstract {
      let concrete = entities.filter { entity.includes($0) && !$0.placement.isAbstract }.map(\.name)
      return .abstract(subentities: concrete)
    }
    for model in attributes.map(\.model) where !model.isOptional {
      guard let reason = model.restriction else { continue }
      return .requires(model.name, which: reason)
    }
    return doubts(about: entity).first(where: \.isRequired).map {
      .requires($0.property, which: Restriction.unplaced($0.cause).cause)
    }
  }

  /// The names that a person may expect to set, each with the reason why it is not a field.
  private func absentFields(of entity: MappedEntity, with own: [MappedAttribute]) -> [String:
    Restriction]
  {
    var reasons: [String: Restriction] = ["Z_ENT": .bookkeeping, "Z_OPT": .bookkeeping]
    let declared =
      attributes.map { ($0.model.name, $0.holder) } + toOnes.map { ($0.name, $0.holder) }
    let below = declared.filter { $0.1 !== entity && entity.includes($0.1) }
    for (name, holders) in Dictionary(grouping: below, by: \.0) {
      reasons[name] = .ofSubentities(holders.map(\.1.name))
    }
    for name in own.map(\.model.name) {
      guard let dot = name.firstIndex(of: ".") else { continue }
      reasons[String(name[..<dot])] = .composite(example: name)
    }
    for link in toOnes where link.holder.includes(entity) {
      guard let column = link.placement.orderColumn else { continue }
      reasons[column] = .order
    }
    for toMany in toManys where toMany.owner.includes(entity) {
      let model = toMany.model
      reasons[model.name] =
        model.isToOne
        ? .keptBy(model.inverse ?? "", of: toMany.member.name)
        : .toMany(
          inverse: toOnes.first { $0.key === toMany.ownerKey }?.name, of: toMany.member.name,
          isOrdered: model.isOrdered)
    }
    for doubt in doubts(about: entity) { reasons[doubt.property] = .unplaced(doubt.cause) }
    return reasons
  }
}

extension ObjectModel.Relationship {
  /// "pets: to many Animal, ordered, inverse keeper, on delete nullify".
  fileprivate var summary: String {
    var parts = ["\(name): to \(isToOne ? "one" : "many") \(destination)"]
    if !isToOne {
      if isOrdered { parts.append("ordered") }
      if minimumCount > 0 { parts.append("at least \(minimumCount)") }
      if let maximumCount { parts.append("at most \(maximumCount)") }
    }
    if let inverse { parts.append("inverse \(inverse)") }
    parts.append("on delete " + (deleteRule == .noAction ? "no action" : "\(deleteRule)"))
    return parts.commaSeparated
  }
}

extension Table {
  /// A join table, under the name of one direction of its relationship.
  convenience init(joining toMany: ToMany) {
    let ends = [
      (toMany.owner.name, toMany.owner, toMany.ownerKey),
      (toMany.model.name, toMany.member, toMany.memberKey ?? toMany.ownerKey),
    ]
    self.init(
      name: "\(toMany.owner.name).\(toMany.model.name)",
      fields: ends.map { Field(keyNamed: $0, typeName: $1.name, column: $2.childColumns[0]) },
      stored: toMany.ownerKey.child)
  }
}

extension Field {
  fileprivate init(keyNamed name: String, typeName: String, column: Int) {
    self.init(name: name, column: column, typeName: typeName, form: .integer, affinity: .integer)
    takesUnsavedKey = true
  }

  fileprivate init(_ attribute: MappedAttribute, preset: Value?) {
    let model = attribute.model
    self.init(
      name: model.name, column: attribute.column, typeName: model.type.name, form: model.type.form,
      affinity: attribute.holder.stored.columns[attribute.column].affinity)
    isRequired = !model.isOptional
    defaultText = preset.map(model.type.spelling)
    copying =
      attribute.isDerived
      ? .nothing : model.allowsExternalStorage ? .valueStarting(with: 1) : .value
    if model.name == "id" && model.restriction == nil { copying = .newUUID }
    restriction = (attribute.isTallied ? "is derived from other properties" : model.restriction).map
    {
      Restriction($0, advice: "leave it to the app")
    }
  }
}
