import StetDrafts
import StetValues

/// What can stand in the way of an upsert, of RETURNING, or of editing a view.
package enum StatementProblem: Cause {
  case noArbiter(table: String, choices: [String])
  case twoConflicts(table: String)
  case upsertedTwice(key: String)
  case proposedRowInvalid(rule: String)
  case triggerBeforeConflict(trigger: String)
  case upsertReadsOwnTable(table: String)
  case upsertReadsAwaitedValue(field: String)
  case queryInReturning
  case upsertIntoView(view: String, table: String)
  case limitOnView(view: String)
  case computedInView(field: String, view: String, table: String)
  case renamedInView(field: String, table: String, source: String)

  package var description: String {
    switch self {
    case .noArbiter(let table, []):
      "ON CONFLICT needs a unique key, and \(table) has none; use UPDATE and then INSERT"
    case .noArbiter(let table, let choices):
      "ON CONFLICT names no unique key of \(table); write it as \(choices.joined(separator: " or "))"
    case .twoConflicts(let table):
      "a new row clashes with two rows of \(table), by different keys; name one key after ON CONFLICT"
    case .upsertedTwice(let key):
      "the statement would write one row twice, since two of its rows have the same \(key); give each once"
    case .proposedRowInvalid(let rule):
      "a row of the INSERT is invalid, which counts even where it would not be inserted: \(rule); correct it"
    case .triggerBeforeConflict(let trigger):
      "the trigger \(trigger) runs before a conflict is found, so a sandbox cannot tell the result; use UPDATE and then INSERT"
    case .upsertReadsOwnTable(let table):
      "DO UPDATE reads \(table) while the statement changes it; give one row at a time, or use UPDATE and then INSERT"
    case .upsertReadsAwaitedValue(let field):
      "DO UPDATE reads the new row's \(field), which only the save gives; leave that out, or give it a value"
    case .queryInReturning: "RETURNING cannot have a subquery here; run a SELECT afterwards"
    case .upsertIntoView(let view, let table):
      "\(view) is a view, and takes no ON CONFLICT; name \(table) in its place"
    case .limitOnView(let view):
      "\(view) is a view, and takes no ORDER BY or LIMIT here; choose its rows with WHERE"
    case .computedInView(let field, let view, let table):
      "\(view) works \(field) out, so it is no field of \(table); use the fields that it comes from"
    case .renamedInView(let field, let table, let source):
      "the expression is worked out on \(table), where \(field) is called \(source); write that"
    }
  }
}

extension Refusal {
  package init(_ problem: StatementProblem) { self.init(cause: problem) }
}
