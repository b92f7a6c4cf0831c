import StetDrafts
import StetEngine
import StetValues

/// What a property that has no sure place takes away, and no more.
extension EntityMapping {
  /// Those about the entity's own properties, and the ones that it inherits.
  func doubts(about entity: MappedEntity) -> [Placement.Doubt] {
    placement.doubts.filter { inherits(entity, from: $0.entity) }
  }

  private func inherits(_ entity: MappedEntity, from name: String) -> Bool {
    entities.contains { $0.name == name && $0.includes(entity) }
  }

  /// No delete rule can be followed along such a relationship, in either direction.
  func deleteDoubt(about entity: MappedEntity) -> Placement.Doubt? {
    let relationships = placement.doubts.filter { $0.destination != nil }
    return relationships.first { inherits(entity, from: $0.entity) }
      ?? relationships.first { inherits(entity, from: $0.destination ?? "") }
  }

  /// Nothing can refer to a record that was never saved. One that a revert takes back may go too,
  /// unless a column that nothing explains holds its key.
  func requireDeletable(_ group: ChangeGroup, in view: StackView) throws {
    guard group.hasDeletes, !placement.doubts.isEmpty else { return }
    let deletes = group.changes.filter { $0.isDelete && !$0.address.id.isUnsaved }
    let byEntity = Dictionary(grouping: deletes) { change in
      change.baseline.flatMap { entity(of: $0, in: group.table)?.name }
    }
    for entity in entities {
      guard let changes = byEntity[entity.name], let doubt = deleteDoubt(about: entity) else {
        continue
      }
      if try changes.contains(where: { $0.origin.retraction == nil })
        || mayBeReferredTo(changes.compactMap(\.baseline), of: entity, in: view)
      {
        throw Refusal(.restricted(name: entity.name, by: doubt.restriction(onBeing: "deleted")))
      }
    }
  }

  private func mayBeReferredTo(_ records: [Record], of entity: MappedEntity, in view: StackView)
    throws -> Bool
  {
    try placement.looseColumns.contains { name, columns in
      let table = try view.catalog.required(name)
      return try columns.contains { name in
        let column = try table.required(name)
        return try table.columns[column].affinity == .integer
          && !view.transaction.records(
            referringTo: records, by: entity.reference(from: table, column, onDelete: .noAction)
          ).isEmpty
      }
    }
  }

  func refusal(ofAbsentTable name: String, in catalog: Catalog) -> Refusal? {
    let absent = placement.absentEntities.first { $0.key.lowercased() == name.lowercased() }
    if let (entity, cause) = absent {
      return Refusal(.restricted(name: entity, by: .unplaced(cause)))
    }
    guard let raw = catalog.schema.entry(named: name), raw.kind == .table else { return nil }
    let entity = entities.first { $0.stored.name == raw.name }.flatMap { root(of: $0.stored) }
    return Refusal(.restricted(name: raw.name, by: .rawTable(of: entity?.name)))
  }
}

extension Placement.Doubt {
  func restriction(onBeing verb: String) -> Restriction {
    .cannotBe(verb, for: "\(entity).\(property)", cause)
  }
}
