import StetDrafts
import StetValues

/// What can stand in the way of following references, or of changing a whole record.
package enum RelationProblem: Cause {
  case unrelated(table: String, parent: String, between: [String])
  case noSuchRelationship(table: String, name: String, choices: [String])
  case mergeIntoItself(row: String)
  case nothingToReferTo(row: String, field: String, table: String)
  case notAChild(table: String, parent: String, between: String?)
  case keptInFile(row: String, field: String)
  case unreadableOriginal(field: String)
  case dependantsWouldMix(row: String, other: String, table: String)
  case ownInverse(name: String)
  case relationshipToOne(name: String)
  case wrongEntity(name: String, wanted: String)
  case oneOwnerOnly(member: String)
  case severalOwners(count: Int)
  case unordered(name: String)
  case noSuchPlace(name: String, count: Int)
  case twoPartners(row: String, other: String, table: String)
  case noJunction(table: String, name: String, choices: [String])
  case severalJunctions(name: String, choices: [String])
  case notLinked(row: String, table: String)
  case requiredFieldSetToNull(field: String)
  case conditionalJunction(table: String)

  package var description: String {
    switch self {
    case .unrelated(let table, let parent, []):
      "\(table) does not refer to \(parent); links shows what does, and declare adds a reference"
    case .unrelated(let table, let parent, let between):
      "\(table) and \(parent) are joined by \(between.joined(separator: " and by ")); list one of those"
    case .noSuchRelationship(let table, let name, []):
      "\(table) has no relationship \(name) to many, nor any other; describe shows what it has"
    case .noSuchRelationship(let table, let name, let choices):
      "\(table) has no relationship \(name) to many; give one of \(choices.commaSeparated)"
    case .mergeIntoItself(let row): "both keys are those of \(row); give two records"
    case .nothingToReferTo(let row, let field, let table):
      "\(row) has no \(field) by which \(table) could refer to it; set that first"
    case .notAChild(let table, let parent, let between):
      "\(table) does not refer to \(parent), or to a table that is copied with it; "
        + (between.map { "name \($0), which joins them" } ?? "links shows what does")
    case .unreadableOriginal(let field):
      "this role may not read \(field), so a copy would lack it; connect as one that may, or use add"
    case .keptInFile(let row, let field):
      "\(field) of \(row) is kept in a file outside the store, which a copy would share; copy it in its app"
    case .dependantsWouldMix(let row, let other, let table):
      "\(row) would get the key of \(other), and nothing would tell their rows of \(table) apart; merge, erase or renumber one of those two first"
    case .ownInverse(let name):
      "\(name) is its own inverse, and it is not known how the app writes such a pair; use the app for that"
    case .relationshipToOne(let name): "\(name) is a relationship to one; use set"
    case .wrongEntity(let name, let wanted):
      "\(name) takes only records of \(wanted); give one of those"
    case .oneOwnerOnly(let member): "\(member) can belong to only one record here; select just one"
    case .severalOwners(let count):
      "move works on one record, and \(count) are selected; select just one"
    case .unordered(let name):
      "\(name) is no ordered relationship of a SwiftData or Core Data store; describe shows those"
    case .noSuchPlace(let name, let count):
      "\(name) has \(counted(count, "member")); give a place from 1 to \(count)"
    case .twoPartners(let row, let other, let table):
      "\(row) and \(other) each have their own \(table), one to one; delete one of those or set it to null first"
    case .noJunction(let table, let name, []):
      "no junction table joins \(table) to \(name); set the field that refers, or add a row"
    case .noJunction(let table, let name, let choices):
      "no junction table joins \(table) to \(name); give one of \(choices.commaSeparated), or set the field that refers"
    case .severalJunctions(let name, let choices):
      "there is more than one way to \(name); in its place, say \(choices.joined(separator: " or "))"
    case .requiredFieldSetToNull(let field):
      "\(field) cannot be null; say on delete cascade, or leave the action out"
    case .conditionalJunction(let table):
      "a row of \(table) also needs a type, which link cannot work out; use add \(table) FIELD=VALUE …"
    case .notLinked(let row, let table):
      "\(row) is not linked to the selection; list \(table) of TABLE KEY shows what is"
    }
  }
}

extension Refusal {
  package init(_ problem: RelationProblem) { self.init(cause: problem) }
}
