import StetDrafts
import StetValues

/// Each is one line: the cause and, after a semicolon, the next step.
extension Problem {
  package var description: String {
    switch self {
    case .unreadableTable(let name, let cause):
      "\(name) cannot be read here: \(cause); use its own application"
    case .redefinedTable(let name): "the definition of \(name) has changed; look the table up again"
    case .schemaChanged: "the schema has changed meanwhile; run the command again"
    case .keyChanged(let table):
      "the key of \(table) is no longer the same; make the changes again by hand"
    case .columnGone(let column, let table):
      "the changes set \(column), which \(table) no longer has; "
        + "bring that column back, or do without them"
    case .draftsTableGone(let name):
      "the table \(name) no longer exists; see the changes with diff, and cancel"
    case .restricted(let name, let by): "\(name) \(by)"
    case .noSuchTable(let name, let nearest):
      "there is no table \(name); " + (nearest.map { "did you mean \($0)?" } ?? "tables lists them")
    case .noSuchField(let table, let name, let nearest):
      "\(table) has no field \(name); "
        + (nearest.map { "did you mean \($0)?" } ?? "describe lists its fields")
    case .outdatedTable(let name):
      "the definition of \(name) has changed meanwhile; refresh takes the new one into the draft"
    case .noSuchRow(let table, let key): "there is no \(table) \(key); check the key"
    case .noMatch(let table): "no row of \(table) matches; try the condition with list"
    case .ambiguousKey(let table): "several rows of \(table) have that key; name one as rowid=N"
    case .defaultOnlyForNewRows(let field):
      "\(field) gets its default only as a row is inserted, so give it a value here"
    case .savedAfterAll:
      "the save whose answer was lost went through; cancel this sandbox, and make any later changes again"
    case .saveUnderWay:
      "the server has yet to finish the save whose answer was lost; try again in a moment"
    case .selectionDeleted: "the selected rows are deleted; undo brings them back"
    case .noSandbox: "no sandbox is open; open one with edit or new"
    case .noSelection: "this sandbox has no rows selected; select some with edit KEY or edit where"
    case .sandboxOpen: "a sandbox is open; close it with done or cancel first"
    case .cannotGenerate(let column, let cause):
      "\(column) cannot be generated: \(cause); correct the value"
    case .noConflict(let field):
      "there is no conflict\(field.map { " in \($0)" } ?? ""); status shows what is pending"
    case .foreignRow(let table): "that row is not one of \(table)'s in this store; read it again"
    case .noSuchUnsavedRow(let name):
      "there is no unsaved row \(name); diff all shows those that exist"
    case .unsavedRowOfOtherTable(let name, let table, let field, let wanted):
      "\(name) is in \(table), but \(field) refers to \(wanted); check the number"
    case .unsavedKeyIsComposite(let name): "\(name) has a key of several fields; give their values"
    case .unsavedKeyIsNull(let name, let field): "\(name) has no \(field) yet; set that first"
    case .keyNotAssigned(let number): "new\(number) has no key yet; save it first"
    case .workedOutFromKey(let subject, let number):
      "\(subject) would be worked out from the key of new\(number), which only the save assigns; "
        + "use that key as it is, or save the row first"
    case .unsavedRowGone(let number): "a row refers to new\(number), which has gone; set it again"
    case .noSuchParameter(let name):
      ":\(name) is not a parameter here; declare it with param \(name), or put it in quotes if it is text"
    case .valueTooLong(let field):
      "\(field) would be past the limit of \(Limits.fieldBytes >> 20) MiB; store less"
    case .tooManySandboxes:
      "that is past the limit of \(Limits.nestedSandboxes) nested sandboxes; close one with done or cancel"
    case .tooManyRows:
      "that is past the limit of \(Limits.pendingRows) pending rows; do it in parts"
    case .tooMuchMemory: "those rows would take more than a quarter of the memory; do it in parts"
    case .locked:
      "the database is locked by another process; try again, or wait longer with --timeout"
    case .readOnlyRun:
      "not saved: stet was started with --read-only; keep the changes with patch, or cancel"
    case .databaseReplaced:
      "the file has been replaced or removed; keep the changes with patch, and start stet again"
    case .historyUnwritable(let name, let cause):
      "not saved: the history cannot be written to \(name) (\(Self.words(for: cause))); mend that, or start stet with --no-history"
    case .notSaved(let cause): "not saved: \(cause)"
    case .writeFailed(let error) where error.isTooDeep:
      "not saved: \(error); cascades or triggers run deeper than SQLite allows, so check the table's triggers, or delete a long chain in parts from its far end"
    case .writeFailed(let error):
      "not saved: \(error)" + (error.isAboutSQL ? "; check the table's triggers" : "")
    case .rejected(let rejection): "not saved: \(rejection); \(rejection.advice)"
    case .rulesBroken(let count):
      "not done: \(counted(count, "rule")) broken; correct that, or cancel"
    case .conflicts(let count):
      "not saved: \(counted(count, "conflict")); choose with resolve mine or resolve theirs"
    case .othersChanged(let rows, let isTakenIn):
      "not saved: others have changed \(counted(rows, "row")) meanwhile; "
        + (isTakenIn
          ? "the sandbox now has their changes too, so type done again to save"
          : "refresh takes that in")
    case .lockOutlasted(let seconds):
      "not saved: another process has kept the database locked for \(Self.words(forSeconds: seconds)) s; "
        + "try again, or wait longer with --timeout"
    case .checkReadsOtherRows:
      "a check is about one row, so it takes no subquery; for a reference, declare TABLE.FIELD references PARENT"
    case .referenceInModel:
      "this store's relationships are its model's; declare a check, or open it with --plain"
    case .noSingleKey(let table, let field):
      (field.map { "\(table).\($0) is not unique" } ?? "\(table) has no key of one field")
        + ", so a value would not name one row; refer to a unique field, as \(table).FIELD"
    case .patchRestsOnTriggers:
      "a value was worked out from rows that an earlier change's triggers may alter, which no "
        + "script can repeat; make a patch for each part"
    case .patchOfRevertUnderTriggers:
      "done would undo what this revert's own triggers change, which no script can repeat; hand over the revert command itself"
    case .risky(let risks, let wayPast):
      "not saved: \(risks.prefix(3).map(\.description).joined(separator: ", and "))"
        + (risks.count > 3 ? ", and \(risks.count - 3) more such" : "")
        + "; \(wayPast)"
    case .staleInputs(let isTakenIn):
      "not saved: others have changed the data that these changes were worked out from; "
        + (isTakenIn
          ? "they have been worked out again, so look at diff, and type done again to save"
          : "refresh works them out again")
    case .blindToSandbox(let name, let table):
      "\(name) would not see the pending changes to \(table); read \(table) itself, or save first"
    case .revertedTwice(let save, let table):
      "#\(save) has been reverted already, and \(table) has no key that would keep its rows from coming back twice; log shows that revert"
    case .savesAreElsewhere(let number, let place):
      "nothing has been saved here, and the last save, #\(number), was made on \(place); to take it back here all the same, say revert \(number)"
    case .unfitOldValue(let column, let table, let cause):
      "the type of \(table).\(column) has changed, and an earlier value does not fit it (\(cause)); bring the old type back, or make the changes by hand"
    case .renumbered:
      "a migration has numbered the store's entities afresh since these rows were read; make the changes again by hand"
    case .patchOfRestrictedField(let name, let restriction):
      "no script can set \(name), which \(restriction.cause); save this here, or hand over the commands themselves"
    case .inexpressiblePatch:
      "these changes cannot be written as a patch; refresh and try again, or hand over the output of diff all sql"
    case .noSuchSave(let number): "there is no save #\(number); log lists them"
    case .nothingSaved: "nothing has been saved yet; there is nothing to revert"
    case .revertedTableGone(let name):
      "the table \(name) no longer exists; log N shows what it held"
    case .resumedTableGone(let name):
      "the draft changes \(name), which no longer exists; bring it back, or drop the draft"
    case .resumeAfterDryRun: "a dry run has changed rows; resume first"
    case .damagedHistory: "the history file is damaged; move it away to start a new one"
    case .damagedHistoryFile(let name): "\(name) is damaged; move it away to start a new history"
    case .historyIsDatabase:
      "the history cannot be the database itself; give --history another path"
    case .noStateFolder:
      "neither XDG_STATE_HOME nor HOME says where to keep the history; set one, or give --history PATH"
    case .foreignHistory(let name): "\(name) is not a history of stet's; move it away"
    case .newerHistory(let name, let format):
      "\(name) has format \(format), which is newer than this stet knows; use a newer stet"
    case .lastSaveIsAnothers(let number, let user):
      "the last save, #\(number), was made by \(user); to take it back all the same, say revert \(number)"
    case .lastSaveIsRevert(let number):
      "the last save, #\(number), is itself a revert; to take it back all the same, say revert \(number)"
    case .forgottenSave(let number):
      "the values of #\(number) are forgotten, so it cannot be reverted; make the changes by hand"
    case .patchInSandbox:
      "an open sandbox already holds this patch's changes; review them with diff all"
    case .patchApplied(let save, false):
      "this patch has already been applied, as save #\(save); "
        + "to apply it again, revert that save or remove the patch's lines that start with guard once"
    case .patchApplied(let save, true):
      "not saved: these changes are in a patch that has already been applied, as save #\(save); look at log \(save), and cancel"
    case .widerHistory(let name, let error):
      "\(name) can be read by people who cannot read its database, and only its owner can change that: \(error)"
    case .forgetInSandbox:
      "forget acts at once, and no cancel would take it back; close the sandbox with done or cancel first"
    case .historyOffLimits:
      "this run leaves the history alone; start stet without --read-only and --no-history"
    case .draftInUse(let number):
      "nothing is forgotten: draft \(number), which a running shell has open, holds such values; finish it there, and try again"
    case .unreadableDraft(let number, let cause):
      "nothing is forgotten: draft \(number) may hold such values, and cannot be read (\(cause)); say drafts drop \(number), and try again"
    case .notScrubbed(let history, let cause):
      "the values are no longer listed, but their bytes may still be in \(history) (\(cause.map(Self.words) ?? "another process is using it")); run the same forget again"
    case .draftUnprotected(let history, let cause):
      "the draft would not survive a crash: \(history) cannot be written (\(Self.words(for: cause))); keep it with patch"
    }
  }

  private static func words(for cause: any Error) -> String {
    (cause as? DatabaseError)?.message ?? "\(cause)"
  }

  private static func words(forSeconds seconds: Double) -> String {
    seconds == seconds.rounded() && seconds < 1e9 ? "\(Int(seconds))" : "\(seconds)"
  }
}
