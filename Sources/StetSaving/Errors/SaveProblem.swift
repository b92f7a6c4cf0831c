import StetDrafts
import StetEngine

/// Why a save stops while it is being written. Nothing is saved, and the draft is kept.
package enum SaveProblem: Cause {
  // New keys
  case referenceToGoneRow(column: String, number: Int)
  case keysExhausted(table: String)
  case keyOutOfReach(number: Int)

  // Order
  case orderForced(Rejection)
  case strayCascade(table: String)

  // What triggers did
  case staleTable(name: String, row: String)
  case staleFields(names: String, row: String)
  case rowRemoved(row: String)
  case rowMoved(row: String)
  case rowsMissed(table: String)
  case trialHasOutsideEffects(trigger: String)

  package var description: String { "not saved: " + words }

  private var words: String {
    switch self {
    case .referenceToGoneRow(let column, let number):
      "\(column) refers to new\(number), which has gone; set it again"
    case .keysExhausted(let table):
      "\(table) has used the highest key there is; give the new row one"
    case .keyOutOfReach(let number):
      "the key of new\(number) is needed before that row can be inserted, and this role may not draw it from its sequence; save it in two steps"
    case .orderForced(let rejection):
      "one step breaks a rule (\(rejection)), and the steps cannot be reordered, because triggers "
        + "would notice another order; undo, and use an order in which each step is valid"
    case .strayCascade(let table):
      "a key passes from one row to another, and its cascade would reach rows of \(table) that are to stay; save it in two steps"
    case .staleTable(let name, let row):
      "a trigger of this save changes \(name), from which the change to \(row) was worked out; \(Self.saveInTwo)"
    case .staleFields(let names, let row):
      "\(Self.interference) changes \(names) of \(row) after its change was worked out from that; \(Self.saveInTwo)"
    case .rowRemoved(let row):
      "\(Self.interference) deletes \(row) before its own change is written; \(Self.saveInTwo)"
    case .rowMoved(let row):
      "\(Self.interference) gives another key to \(row) before its own change is written; \(Self.saveInTwo)"
    case .rowsMissed(let table):
      "a trigger of this save changes \(table), so that a later command would reach rows which the sandbox did not show; \(Self.saveInTwo)"
    case .trialHasOutsideEffects(let trigger):
      "a trial would run the trigger \(trigger), which calls dblink, and no rollback takes that back; review the changes with diff instead"
    }
  }

  private static let interference: String = "a trigger or a foreign-key action of this save"
  private static let saveInTwo: String = "save the earlier changes first, and then make this one"
}

extension Refusal {
  init(_ problem: SaveProblem) {
    self.init(cause: problem)
  }
}

extension Rejection {
  /// For when another order of the changes would do, but triggers could tell.
  var refusalOfOtherOrder: Refusal {
    switch self {
    case .brokenRule, .dropped, .wouldReplace: Refusal(.orderForced(self))
    case .unusableForeignKeys, .cascadeTooDeep, .temporaryValueUnfit, .temporaryValueSeen,
      .unmendable:
      refusal
    }
  }
}
