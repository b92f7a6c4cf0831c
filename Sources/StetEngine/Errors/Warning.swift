import StetDrafts
import StetValues

/// What a person should know about a step or a save that went through.
package enum Warning: CustomStringConvertible {
  case lastingDelete(table: String, cause: Refusal)
  case staleIndex(name: String, table: String)
  case overruled(field: String)
  case cascadeMissed(table: String, example: String, count: Int)
  case cascadeUnforeseen(table: String, tally: Tally)
  case refersToItself(row: String, fields: String, through: Int)
  case repeats(count: Int, table: String)
  case unconfirmed(history: String, cause: any Error)
  case alreadyReverted(save: Int, by: Int)
  case unrecorded(tables: [String])
  case uncounted
  case aheadOfSequence(field: String, key: Int64)
  case committedUnanswered
  case pastCounter(table: String)
  case unplaced(names: [String])
  case leftovers(count: Int, table: String, save: Int, fields: String?)

  package var description: String {
    switch self {
    case .lastingDelete(let table, let cause):
      "once this is saved, revert cannot put rows back into \(table): \(cause)"
    case .staleIndex(let name, let table):
      "the full-text index \(name) has no triggers on \(table), so it goes stale; rebuild it after saving"
    case .pastCounter(let table):
      "--plain does not advance Z_MAX in Z_PRIMARYKEY, and a key of \(table) past that makes the app's next insert fail; raise it too, or leave out --plain"
    case .unplaced(let names):
      "\(names.commaSeparated) \(names.count == 1 ? "has" : "have") no sure place in this store, so this may be incomplete; describe says why"
    case .overruled(let field): "a trigger replaces the value that was set for \(field)"
    case .cascadeMissed(let table, let example, let count):
      "the cascade in \(table) is not as the sandbox showed it: "
        + (count == 1 ? "\(example) ends" : "\(example) and \(count - 1) more end") + " otherwise"
    case .cascadeUnforeseen(let table, let tally):
      "the cascade in \(table) reaches rows that the sandbox did not show: \(tally)"
    case .refersToItself(let row, let fields, let others):
      "\(row) now refers to itself, by \(fields)"
        + (others > 0 ? ", through \(counted(others, "other row"))" : "")
    case .repeats(let count, let table):
      "\(counted(count, "row")) of \(table) now join\(count == 1 ? "s" : "") what another does; they may be separate events, so all are kept"
    case .unconfirmed(let history, let cause):
      "the save is done, but \(history) could not confirm it: \(cause)"
    case .unrecorded(let tables):
      "triggers or cascades change rows of \(tables.commaSeparated) that stet cannot record, so revert will not restore those"
    case .uncounted:
      "triggers may change rows that stet cannot record, and with track_counts off the server does not say where"
    case .aheadOfSequence(let field, let key):
      "\(field) has \(key), which its sequence is yet to hand out; move that on with setval, or a later insert will clash"
    case .committedUnanswered:
      "the connection was lost during the commit; the server has since confirmed the save"
    case .alreadyReverted(let save, let later):
      "#\(save) was already reverted by #\(later); see diff"
    case .leftovers(let count, let table, let save, let fields):
      "triggers leave \(counted(count, "row")) of \(table) different from before #\(save)"
        + (fields.map { ", in \($0)" } ?? "")
    }
  }
}
