import StetDrafts
import StetValues

/// Why a draft cannot be saved in parts.
package enum BatchProblem: Cause {
  case nestedSandbox
  case appleStore
  case proposal
  case cascade(row: String)
  case reference(row: String, parent: String)
  case passingValue(row: String, fields: String)
  case unsavedKey(row: String)
  case readsChangedRows(table: String)
  case triggersWrite(table: String)
  case copy
  case revertOfTriggersWork
  case revertOfKeylessRows(table: String)
  case changedBetweenParts(table: String)

  package var description: String {
    switch self {
    case .nestedSandbox: "batch is for the outermost sandbox; say done or cancel here first"
    case .changedBetweenParts:
      "this save cannot be reverted exactly: \(cause); log shows its rows, to change back by hand"
    default:
      "this cannot be saved in batches: \(cause); save it whole, or each kind of change by itself"
    }
  }

  package var cause: String {
    switch self {
    case .nestedSandbox: "it is inside another sandbox"
    case .appleStore: "the records of an Apple store share counters"
    case .proposal: "a proposal is approved as a whole"
    case .cascade(let row): "\(row) changes by a cascade"
    case .reference(let row, let parent):
      "\(row) refers to a row of \(parent) that comes or goes with it"
    case .passingValue(let row, let fields): "\(row) takes its \(fields) from another changed row"
    case .unsavedKey(let row): "\(row) holds the key of another new row"
    case .readsChangedRows(let table):
      "its SQL reads other rows of \(table), in fields that it changes"
    case .triggersWrite(let table):
      "its triggers write to other rows of \(table), which it changes too"
    case .changedBetweenParts(let table):
      "a row of \(table) was changed in several of its parts, and in other ways in between"
    case .copy: "a copy's rows belong together"
    case .revertOfTriggersWork: "it also takes back what triggers did to other rows"
    case .revertOfKeylessRows(let table): "it puts back rows of \(table), which have no key"
    }
  }
}

extension Refusal {
  package init(_ problem: BatchProblem) { self.init(cause: problem) }
}
