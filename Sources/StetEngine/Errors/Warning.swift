import StetDrafts
import StetValues

/// What a person should know about a step or a save that went through. None of these means that anything
/// is wrong or lost: that is a `Risk`, which stops the save.
package enum Warning: CustomStringConvertible {
  case overruled(field: String)
  case cascadeMissed(table: String, example: String, count: Int)
  case refersToItself(row: String, fields: String, through: Int)
  case joinsItself(row: String, others: Int, parent: String, fields: String)
  case unknownType(name: String, DeclaredReference)
  case repeats(count: Int, table: String)
  case unconfirmed(history: String, cause: any Error)
  case alreadyReverted(save: Int, by: Int)
  case revertedWhole(save: Int, cause: String)
  case countedBefore(field: String)
  case committedUnanswered
  case unplaced(names: [String])

  package var description: String {
    switch self {
    case .unplaced(let names):
      "\(names.commaSeparated) \(names.count == 1 ? "has" : "have") no sure place in this store, so this may be incomplete; describe says why"
    case .overruled(let field): "a trigger replaces the value that was set for \(field)"
    case .cascadeMissed(let table, let example, let count):
      "the cascade in \(table) is not as the sandbox showed it: "
        + (count == 1 ? "\(example) ends" : "\(example) and \(count - 1) more end") + " otherwise"
    case .refersToItself(let row, let fields, let others):
      "\(row) now refers to itself, by \(fields)"
        + (others > 0 ? ", through \(counted(others, "other row"))" : "")
    case .joinsItself(let row, let others, let parent, let fields):
      "\(row) now joins \(parent) to itself, by \(fields)"
        + (others > 0 ? ", and so \(others == 1 ? "does" : "do") \(others) more" : "")
    case .unknownType(let name, let reference):
      "\(reference.table) has the same id under the type \(name), for which no table is named; "
        + "if that means \(reference.parent), add this rule and start again: \(Declaration.reference(reference))"
    case .repeats(let count, let table):
      "\(counted(count, "row")) of \(table) now join\(count == 1 ? "s" : "") what another does; they may be separate events, so all are kept"
    case .unconfirmed(let history, let cause):
      "the save is done, but \(history) could not confirm it: \(cause)"
    case .revertedWhole(let save, let cause):
      "#\(save) was saved in batches, but its revert takes one transaction, since \(cause)"
    case .countedBefore(let field):
      "triggers changed \(field) for the copied rows, and that was undone, so that those do not count twice"
    case .committedUnanswered:
      "the connection was lost during the commit; the server has since confirmed the save"
    case .alreadyReverted(let save, let later):
      "#\(save) was already reverted by #\(later); see diff"
    }
  }
}
