import StetDrafts
import StetValues

/// What can stand in the way of a request on any engine. `Problem+Words` has what people read.
package enum Problem: Cause {
  // Tables and fields
  case unreadableTable(name: String, cause: String)
  case redefinedTable(name: String)
  case schemaChanged
  case keyChanged(table: String)
  case columnGone(column: String, table: String)
  case draftsTableGone(name: String)
  case restricted(name: String, by: Restriction)
  case noSuchTable(name: String, nearest: String?)
  case noSuchField(table: String, name: String, nearest: String?)
  case outdatedTable(name: String)

  // Rows and sandboxes
  case noSuchRow(table: String, key: String)
  case noMatch(table: String)
  case ambiguousKey(table: String)
  case selectionDeleted
  case savedAfterAll
  case saveUnderWay
  case defaultOnlyForNewRows(field: String)
  case noSandbox
  case noSelection
  case sandboxOpen
  case cannotGenerate(column: String, cause: String)
  case noConflict(field: String?)
  case foreignRow(table: String)

  // Unsaved keys
  case noSuchUnsavedRow(name: String)
  case unsavedRowOfOtherTable(name: String, table: String, field: String, wanted: String)
  case unsavedKeyIsComposite(name: String)
  case unsavedKeyIsNull(name: String, field: String)
  case keyNotAssigned(number: Int)
  case workedOutFromKey(subject: String, number: Int)
  case unsavedRowGone(number: Int)

  // Parameters
  case noSuchParameter(name: String)

  // Limits
  case valueTooLong(field: String)
  case tooManySandboxes
  case tooManyRows
  case tooMuchMemory

  // Saves
  case readOnlyRun
  case locked
  case databaseReplaced
  case historyUnwritable(name: String, cause: any Error)
  case notSaved(any Cause)
  case writeFailed(DatabaseError)
  case rejected(Rejection)
  case rulesBroken(count: Int)
  case conflicts(count: Int)
  case othersChanged(rows: Int, isTakenIn: Bool)
  case lockOutlasted(seconds: Double)

  // Declarations
  case checkReadsOtherRows
  case referenceInModel
  case noSingleKey(table: String, field: String?)

  // Patches
  case patchRestsOnTriggers
  case patchOfRevertUnderTriggers
  case risky([Risk], WayPast)
  case staleInputs(isTakenIn: Bool)
  case blindToSandbox(name: String, table: String)
  case revertedTwice(save: Int, table: String)
  case savesAreElsewhere(number: Int, place: String)
  case unfitOldValue(column: String, table: String, cause: String)
  case renumbered
  case patchOfRestrictedField(name: String, Restriction)
  case inexpressiblePatch

  // The history
  case noSuchSave(number: Int)
  case nothingSaved
  case revertedTableGone(name: String)
  case resumedTableGone(name: String)
  case resumeAfterDryRun
  case damagedHistory
  case damagedHistoryFile(name: String)
  case foreignHistory(name: String)
  case historyIsDatabase
  case noStateFolder
  case newerHistory(name: String, format: Int64)
  case lastSaveIsAnothers(number: Int, user: String)
  case lastSaveIsRevert(number: Int)
  case forgottenSave(number: Int)
  case forgetInSandbox
  case patchInSandbox
  case patchApplied(save: Int, isInDraft: Bool)
  case widerHistory(name: String, error: String)
  case historyOffLimits
  case draftInUse(number: Int)
  case unreadableDraft(number: Int, cause: any Error)
  /// With no cause, another process was using the file.
  case notScrubbed(history: String, cause: (any Error)?)
  case draftUnprotected(history: String, cause: any Error)
}

extension Refusal {
  package init(_ problem: Problem) {
    self.init(cause: problem)
  }
}
