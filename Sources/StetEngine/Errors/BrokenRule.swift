import StetDrafts
import StetValues

/// A rule of the schema that a pending row breaks. Fields and rows are named as users know them.
package enum BrokenRule {
  case required(field: String)
  case wrongType(field: String, wanted: Affinity)
  case notUnicode(field: String)
  /// The row is deleted, and the history could not hold all of it.
  case unreadable(field: String)
  /// `failure` says why the expression could not be evaluated at all.
  case check(fields: String?, expression: String, name: String?, failure: String?)
  case duplicate(fields: String, other: String)
  case exclusion(fields: String, other: String, name: String)
  case missingParent(fields: String, parent: String, key: [Value])
  case remainingChildren(count: Int, table: String, fields: String)

  fileprivate var scope: Violation.Scope {
    switch self {
    case .required, .wrongType, .notUnicode, .unreadable, .check: .row
    case .duplicate, .exclusion: .unique
    case .missingParent, .remainingChildren: .reference
    }
  }

  fileprivate var field: String? {
    switch self {
    case .required(let name), .wrongType(let name, _), .notUnicode(let name): name
    case .duplicate(let names, _), .missingParent(let names, _, _), .exclusion(let names, _, _):
      names
    case .check(let names, _, _, _): names
    case .remainingChildren, .unreadable: nil
    }
  }

  fileprivate var message: String {
    switch self {
    case .required(let field): "\(field) is required"
    case .wrongType(let field, .integer): "\(field) must be an integer"
    case .wrongType(let field, .real), .wrongType(let field, .numeric): "\(field) must be a number"
    case .wrongType(let field, .text): "\(field) must be text"
    case .wrongType(let field, .blob): "\(field) must be a blob"
    case .notUnicode(let field): "\(field) must be valid Unicode in a UTF-16 database"
    case .unreadable(let field):
      "it must stay, since this role may not read \(field) and so no revert could restore it"
    case .check(let fields, let expression, let name, let failure):
      "\(fields ?? "the row") must satisfy \(expression.flattened)"
        + [name, failure].compactMap { $0.map { " (\($0))" } }.joined()
    case .duplicate(let fields, let other): "\(fields) must be unique, and \(other) has the same"
    case .exclusion(let fields, let other, let name):
      "\(fields) must not clash with \(other) (\(name))"
    case .missingParent(let fields, let parent, let key):
      "\(fields) refers to \(parent) \(key.map(\.mention).joined(separator: ",")), which does not exist"
    case .remainingChildren(let count, let table, let fields):
      "\(counted(count, "row")) of \(table) still refer\(count == 1 ? "s" : "") to it by \(fields)"
    }
  }
}

extension Violation {
  package init(_ address: RowAddress, breaking rule: BrokenRule) {
    self.init(address, rule.message, scope: rule.scope, field: rule.field)
    if case .unreadable = rule { concernsOnlyThisRole = true }
  }
}
