import StetDrafts

/// The engine did not take one write. That need not end the save: a draft may have been invalid at
/// that point and mended since.
package enum Rejection: Error, Cause {
  case brokenRule(row: String, message: String)
  case dropped(row: String)
  case wouldReplace(row: String)
  case unusableForeignKeys(row: String, message: String)
  /// A chain of cascades is longer than the engine will follow.
  case cascadeTooDeep(message: String)
  /// Rows exchange unique values, for which one of them needs a temporary value.
  case temporaryValueUnfit(table: String)
  case temporaryValueSeen(table: String)
  /// It did not take a write that was to undo the work of a revert's own triggers.
  case unmendable(cause: String)

  package var refusal: Refusal { Refusal(.rejected(self)) }

  package var description: String {
    switch self {
    case .brokenRule(let row, let message): "\(row): \(message)"
    case .dropped(let row): "a trigger or a conflict clause dropped the change to \(row)"
    case .wouldReplace(let row): "ON CONFLICT REPLACE would delete \(row)"
    case .unusableForeignKeys(let row, let message):
      "the database cannot run the foreign keys of \(row): \(message)"
    case .cascadeTooDeep(let message), .unmendable(let message): message
    case .temporaryValueUnfit(let table):
      "rows of \(table) exchange unique values, and no temporary value fits"
    case .temporaryValueSeen(let table):
      "rows of \(table) exchange unique values, and an UPDATE trigger would see the temporary value that this needs"
    }
  }

  var advice: String {
    switch self {
    case .brokenRule, .unmendable: "correct that, or cancel"
    case .dropped: "take that change back"
    case .wouldReplace: "choose another value"
    case .unusableForeignKeys: "correct the schema"
    case .cascadeTooDeep: "delete a long chain in parts from its far end"
    case .temporaryValueUnfit, .temporaryValueSeen: "save it in two steps"
    }
  }
}
