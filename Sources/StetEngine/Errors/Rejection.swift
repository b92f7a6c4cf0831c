import StetDrafts

/// The engine did not take one write. That need not end the save: a draft may have been invalid at
/// that point and mended since.
package enum Rejection: Error, Cause {
  case brokenRule(row: String, message: String)
  case dropped(row: String)
  case wouldReplace(row: String)
  case unusableForeignKeys(row: String, message: String)

  package var refusal: Refusal { Refusal(.rejected(self)) }

  /// For when another order of the changes would do, but triggers could tell.
  package var refusalOfOtherOrder: Refusal {
    if case .unusableForeignKeys = self { refusal } else { Refusal(.orderForced(self)) }
  }

  package var description: String {
    switch self {
    case .brokenRule(let row, let message): "\(row): \(message)"
    case .dropped(let row): "a trigger or a conflict clause dropped the change to \(row)"
    case .wouldReplace(let row): "ON CONFLICT REPLACE would delete \(row)"
    case .unusableForeignKeys(let row, let message):
      "the database cannot run the foreign keys of \(row): \(message)"
    }
  }

  var advice: String {
    switch self {
    case .brokenRule: "correct that, or cancel"
    case .dropped: "take that change back"
    case .wouldReplace: "choose another value"
    case .unusableForeignKeys: "correct the schema"
    }
  }
}
