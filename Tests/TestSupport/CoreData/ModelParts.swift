/// The parts of a managed object model, as Core Data archives them.
extension Archived {
  package enum DeleteRule: Int64, Sendable {
    case noAction, nullify, cascade, deny
  }

  package static func model(_ entities: [Archived]) -> Archived {
    let table = Archived("NSKnownKeysDictionary1", ["values": array(entities)])
    let model = Archived("NSManagedObjectModel", ["NSEntities": .object(table)])
    for entity in entities { entity.members["NSManagedObjectModel"] = .object(model) }
    return model
  }

  /// An entity that lists a proxy for each of its parent's properties.
  package static func entity(_ name: String, parent: Archived? = nil, _ own: [Archived]) -> Archived
  {
    let entity = Archived("NSEntityDescription", ["NSEntityName": .text(name)])
    var properties = own.map { $0.with("NSEntity", .object(entity)) }
    if let parent, case .object(let table) = parent.members["NSProperties"],
      case .list(let inherited) = table.members["NS.objects"]
    {
      entity.members["NSSuperentity"] = .object(parent)
      properties += inherited.map {
        Archived("_NSPropertyDescriptionProxy", ["NSUnderlyingProperty": .object($0)])
      }
    }
    let table = Archived("NSMutableDictionary", ["NS.objects": .list(properties)])
    return entity.with("NSProperties", .object(table))
  }

  package static func attribute(
    _ name: String, _ type: Int64, as className: String = "NSAttributeDescription"
  ) -> Archived {
    Archived(className, ["NSPropertyName": .text(name), "NSAttributeType": .integer(type)])
  }

  package static func composite(_ name: String, _ elements: [Archived]) -> Archived {
    attribute(name, 2100, as: "NSCompositeAttributeDescription").with("NSElements", array(elements))
  }

  /// An optional relationship. `limit` is 1 for a to-one and 0 for any number.
  package static func relationship(
    _ name: String, to destination: String, inverse: String? = nil, limit: Int64,
    rule: DeleteRule = .nullify
  ) -> Archived {
    let relationship = Archived(
      "NSRelationshipDescription",
      [
        "NSPropertyName": .text(name), "_NSDestinationEntityName": .text(destination),
        "NSMaxCount": .integer(limit), "NSDeleteRule": .integer(rule.rawValue),
      ])
    relationship.members["_NSInverseRelationshipName"] = inverse.map(Member.text)
    return relationship.optional
  }

  /// Compares `SELF`, or a key path of it, with a number. Operators 0 to 3 are <, <=, > and >=.
  package static func comparison(_ keyPath: String?, _ operation: Int64, _ limit: Int64) -> Archived
  {
    var subject = Archived("NSSelfExpression", ["NSExpressionType": .integer(1)])
    if let keyPath {
      let path = Archived("NSKeyPathSpecifierExpression", ["NSKeyPath": .text(keyPath)])
      subject = Archived(
        "NSKeyPathExpression", ["NSExpressionType": .integer(3), "NSArguments": array([path])])
    }
    return Archived("NSComparisonPredicate")
      .with("NSLeftExpression", .object(subject))
      .with(
        "NSRightExpression",
        .object(Archived("NSConstantValueExpression", ["NSConstantValue": .integer(limit)]))
      )
      .with(
        "NSPredicateOperator",
        .object(Archived("NSComparisonPredicateOperator", ["NSOperatorType": .integer(operation)])))
  }

  package var optional: Archived { with("NSIsOptional", .flag(true)) }
  package var required: Archived { with("NSIsOptional", .flag(false)) }
  package var ordered: Archived { with("NSIsOrdered", .flag(true)) }

  package func defaulting(to value: Member) -> Archived { with("NSDefaultValue", value) }

  package func validated(by predicates: Archived...) -> Archived {
    with("NSValidationPredicates", Self.array(predicates))
  }
}
