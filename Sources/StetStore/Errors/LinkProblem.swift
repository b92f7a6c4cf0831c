import StetDrafts
import StetValues

/// Why two records cannot be linked by their tables alone.
enum LinkProblem: Cause {
  case noWay(from: String, to: String, name: String?, choices: [String])
  case severalWays(from: String, to: String, choices: [String])
  case required(row: String, field: String)

  var description: String {
    switch self {
    case .noWay(let table, let other, let name?, let choices) where !choices.isEmpty:
      "\(name) does not lead from \(table) to \(other); give \(choices.joined(separator: " or "))"
    case .noWay(let table, let other, _, _):
      "no foreign key, junction table or relationship joins \(table) to \(other); check the two models"
    case .required(let row, let field):
      "\(row) cannot be without its \(field); link it to another, or delete it"
    case .severalWays(let table, let other, let choices):
      "\(table) is joined to \(other) in several ways; give \(choices.joined(separator: " or ")) as through:"
    }
  }
}
