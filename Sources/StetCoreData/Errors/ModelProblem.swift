import StetDrafts

/// What is wrong with a store or with "it", its model.
enum ModelProblem: Cause {
  case noCopy
  case repeatedRegistration
  case unregistered(entity: String)
  case registrationDiffers(entity: String)
  case unknownDestination(relationship: String, entity: String)
  case mismatchedInverse(relationship: String)
  case columnSharedWithAttribute(relationship: String)
  case noJoinTable(entity: String, relationship: String)
  case noOwnTable(entity: String, table: String)
  case unexplainedColumn(table: String, column: String)
  case lostRegistration(entity: String)
  case registrationsWithoutKey
  case entityWithoutKey(table: String)
  case missingTable(name: String)
  case missingColumn(table: String, column: String)
  case circularComposite(name: String)

  case circularValidation
  case damagedPropertyList
  case notPropertyList
  case tooRepetitive
  case noZlib
  case cutShort
  case notDeflated
  case notArchive
  case archiveWithoutRoot
  case missingObject
  case noEntities
  case repeatedEntity(name: String)
  case missingEntity(name: String)
  case circularInheritance(entity: String)
  case unknownDeleteRule(relationship: String)
  case unusableName(key: String)
  case circularProperty
  case tooLarge(bytes: Int)
  case ambiguousColumn(table: String, column: String)
  case mirrored

  var description: String {
    switch self {
    case .noCopy: "the store keeps no copy of it"
    case .repeatedRegistration: "Z_PRIMARYKEY repeats an entity"
    case .unregistered(let entity): "Z_PRIMARYKEY lacks the entity \(entity)"
    case .registrationDiffers(let entity): "Z_PRIMARYKEY and the model disagree about \(entity)"
    case .unknownDestination(let relationship, let entity):
      "\(relationship) leads to the unknown entity \(entity)"
    case .mismatchedInverse(let relationship):
      "\(relationship) and its inverse do not lead to each other"
    case .columnSharedWithAttribute(let relationship):
      "\(relationship) shares its column's name with an attribute"
    case .noJoinTable(let entity, let relationship):
      "no table fits the many-to-many \(entity).\(relationship)"
    case .noOwnTable(let entity, let table): "\(entity) has no table \(table) of its own"
    case .unexplainedColumn(let table, let column): "no property explains \(table).\(column)"
    case .lostRegistration(let entity): "Z_PRIMARYKEY has lost \(entity); start stet again"
    case .registrationsWithoutKey: "Z_ENT is not the integer key of Z_PRIMARYKEY"
    case .entityWithoutKey(let table): "Z_PK is not the integer key of \(table)"
    case .missingTable(let name): "there is no table \(name)"
    case .missingColumn(let table, let column): "\(table) lacks the column \(column)"
    case .circularComposite(let name): "the composite \(name) contains itself or nests too deeply"

    case .circularValidation: "a validation rule contains itself"
    case .damagedPropertyList: "its property list is damaged or cut short"
    case .notPropertyList: "it is not a binary property list"
    case .tooRepetitive: "it repeats its parts too often"
    case .noZlib: "zlib could not be started"
    case .cutShort: "it is cut short"
    case .notDeflated: "it is not compressed with DEFLATE"
    case .notArchive: "it is not a keyed archive"
    case .archiveWithoutRoot: "its archive has no root object"
    case .missingObject: "its archive points to a missing object"
    case .noEntities: "it has no entities"
    case .repeatedEntity(let name): "it has two entities named \(name)"
    case .missingEntity(let name): "it lacks the entity \(name)"
    case .circularInheritance(let entity): "\(entity) inherits from itself or too deeply"
    case .unknownDeleteRule(let relationship):
      "\(relationship) has a delete rule that stet does not know"
    case .unusableName(let key): "it has no usable \(key)"
    case .circularProperty: "an inherited property stands for itself"
    case .tooLarge(let bytes): "it is larger than \(bytes >> 20) MiB"
    case .ambiguousColumn(let table, let column): "two properties could be \(table).\(column)"
    case .mirrored:
      "this store is mirrored to CloudKit, which would not learn of a save; edit it in its app"
    }
  }
}

extension Refusal {
  init(_ problem: ModelProblem) {
    self.init(cause: problem)
  }
}
