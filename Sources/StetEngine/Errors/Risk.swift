import StetDrafts
import StetValues

/// Why a save that the database would take stops before its commit. `done!` accepts these, and the
/// history keeps their words.
package enum Risk: Cause, Equatable {
  // What could not be recorded or put back
  case unrecorded(table: String, Blindness)
  case irreversible(table: String, cause: String)
  case unshownCascade(table: String)

  // What would be left wrong beside the rows
  case staleIndex(name: String, table: String)
  case aheadOfSequence(field: String, statement: String)
  case pastCounter(table: String)

  // A revert that is not exact
  case notRecorded(save: Int, table: String?)
  case changedSince(field: String, row: String)
  case undoneByTrigger(field: String?, row: String)
  case workedOutAfresh(field: String, row: String)
  case alteredRevert(table: String)
  case rowsStay(table: String)
  case rowsAdded(table: String)
  case unmendable(cause: String)

  // A copy that is not exact
  case changedInCopy(field: String?, row: String)
  case unmendableCopy(cause: String)

  // The wrong database
  case madeElsewhere(save: Int?, place: String, isReplaced: Bool)
  case storeInUse

  package var description: String {
    switch self {
    case .unrecorded(let table, let blindness):
      "triggers or cascades change \(table), and revert could not put that back, since \(blindness)"
    case .irreversible(let table, let cause):
      "revert could not take back the change to \(table): \(cause)"
    case .unshownCascade(let table): "the cascade in \(table) is not as diff showed it"
    case .staleIndex(let name, let table):
      "the full-text index \(name) has no triggers on \(table), and must be rebuilt after this save"
    case .aheadOfSequence(let field, let statement):
      "\(field) gets a key that its sequence is yet to hand out, and this role may not run \(statement)"
    case .pastCounter(let table):
      "a key of \(table) is past Z_MAX in Z_PRIMARYKEY, so the app's next insert would fail"
    case .notRecorded(let save, let table):
      "save #\(save) has no record of what its triggers did\(table.map { " to \($0)" } ?? ""), so this revert may not be exact"
    case .changedSince(let field, let row):
      "triggers changed \(field) of \(row) in the reverted save, and that change cannot be separated from later ones"
    case .undoneByTrigger(let field, let row):
      "triggers do not let \(field.map { "\($0) of " } ?? "")\(row) go back to what it was"
    case .workedOutAfresh(let field, let row):
      "triggers work out \(field) of \(row) afresh, and get another value than stet would put back, as they do after later work (their value would stay)"
    case .alteredRevert(let table):
      "this revert is no longer the exact inverse of the save, so stet cannot tell which of the triggers' changes to \(table) should stay"
    case .rowsStay(let table):
      "the rows that triggers added to \(table) would stay (if they should, declare \(table) as log)"
    case .rowsAdded(let table):
      "this revert's triggers add rows to \(table) that would stay (if they should, declare \(table) as log)"
    case .unmendable(let cause): "what this revert's triggers change cannot be undone (\(cause))"
    case .changedInCopy(let field, let row):
      "triggers do not let \(field.map { "\($0) of " } ?? "")\(row) be as this copy should leave it"
    case .unmendableCopy(let cause): "what this copy's triggers change cannot be undone (\(cause))"
    case .madeElsewhere(let save, let place, let isReplaced):
      (save.map { "save #\($0)" } ?? "this draft") + " was made on "
        + (isReplaced ? "another database that was at \(place)" : "\(place), and not here")
    case .storeInUse: "another process has this store open, and would not notice the edit"
    }
  }
}

/// Why an engine could not see some rows that changed.
package enum Blindness: Equatable, Sendable, CustomStringConvertible {
  /// They were only added, to a table that may be a log, so it has not looked hard.
  case notSought
  case hiddenFromRole
  case noKey
  case truncated
  case outsideDatabase
  case largeObjects
  case outOfTime
  case noSecondConnection(cause: String)

  package var description: String {
    switch self {
    case .notSought: "it was taken for a log"
    case .hiddenFromRole: "this role cannot see all those rows"
    case .noKey: "it has no key"
    case .truncated: "it is truncated"
    case .outsideDatabase: "its rows are on another server"
    case .largeObjects: "the history does not hold those"
    case .outOfTime: "finding those rows takes longer than --timeout"
    case .noSecondConnection(let cause):
      "the second connection that reads their old values failed (\(cause))"
    }
  }
}

extension Refusal {
  /// Its cause alone, for a message that has a next step of its own.
  package var gist: String {
    let words = description.prefix { $0 != ";" }
    return String(words.hasPrefix("not saved: ") ? words.dropFirst("not saved: ".count) : words)
  }
}

/// How someone who has met a risk can accept it.
package enum WayPast: Sendable, CustomStringConvertible {
  case inOpenSandbox, inNewSandbox, fromProgram

  package var description: String {
    switch self {
    case .inOpenSandbox: "cancel, or save it all the same with done!"
    case .inNewSandbox:
      "to save it all the same, make the change in a sandbox and finish with done!"
    case .fromProgram: "to save it all the same, finish a sandbox with done(acceptingRisks: true)"
    }
  }
}
