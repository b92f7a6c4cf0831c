import StetDrafts
import StetValues

/// What can be wrong with a command or an option.
enum CommandProblem: Cause {
  // Sandboxes
  case nothingToUndoAtTop
  case nothingToUndo
  case nothingToRedo
  case spoiled
  case referredTo(row: String, referrers: String)
  case runChangesNothing
  case patchOfConflict
  case nothingToPatch
  case patchLineTooLong
  case scriptHasNoSandbox
  case noSuchDraft(number: Int?)
  case invalidRow(violation: String, isNested: Bool, isDraftKept: Bool)
  case changedMeanwhile
  case notProposed(cause: any Error)

  // Agents
  case notForAgents(what: String)
  case toolNeedsArgument(tool: String, name: String)
  case onLineOfCall(number: Int, cause: any Error, isLast: Bool)
  case agentWithoutDatabase
  case agentWithCommands

  // The editor
  case editorInTranscript
  case nothingStaged
  case textKept(cause: any Error, path: String)

  // Scripts
  case expectOnDeletedRows
  case unexpectedValue(field: String, wanted: String, table: String, key: String, found: String)
  case tooManyScripts
  case unfinishedScript
  case notTranscript
  case inTranscript(path: String, cause: any Error)
  case transcriptWithoutShell
  case transcriptOutsideCopy
  case unexpectedMatches(wanted: Int, table: String, condition: String, found: Int)
  case unexpectedSelection(wanted: Int, found: Int)
  case unfinishedInput
  case badHistory
  case cannotOpen(name: String, cause: any Error)
  case cannotOpenSource(name: String, cause: any Error)

  // Lines
  case semicolon
  case lineTooLong
  case commit(hasSandbox: Bool)
  case strayWhere
  case valuesNotLogged(wanted: Int, found: Int)
  case valueHiddenInLog(text: String)
  case showTables
  case textEndsInTable(cause: any Error)
  case repeatedField(name: String)
  case noSuchCommand(name: String, equivalent: String?, nearest: String?)

  // Tables and keys
  case noCurrentTable
  case noSuchKey(table: String, key: String)
  case noSuchKeyInSource(table: String, key: String)
  case tableAsKey(name: String, spelled: String)
  case noRowid(table: String)
  case incompleteKey(table: String, fields: String)
  case keyless(cause: any Error)

  case oddSpace(code: UInt32, cause: any Error)
  case slip(Slip, field: String)
  case otherEpoch(field: String)

  // Options
  case noSuchManual(name: String, choices: String)
  case flagValue(flag: String, wanted: String)
  case noTranscript
  case severalFiles(names: String)
  case createWithoutFile
  case createWithoutWriting
  case schemaWithFile
  case badTime
  case badTimeout
  case noSuchFlag(name: String, nearest: String?)

  enum Slip {
    case openQuote, expression, statement, oddSpace
  }

  var description: String {
    switch self {
    case .slip(.openQuote, let field):
      "the quote in the value for \(field) is not closed; close it, or put the whole text in single quotes"
    case .slip(.expression, let field):
      "that looks like an expression; use set \(field) := …, or put it in quotes to store it as text"
    case .slip(.statement, let field):
      "set takes one field, and no where or semicolon; choose the rows with edit, or put the value in quotes "
        + "to store all of it in \(field)"
    case .slip(.oddSpace, let field):
      "it would be part of \(field), for which the value needs quotes"
    case .otherEpoch(let field):
      "\(field) counts seconds from 2001, and not from 1970; use datetime('now'), or subtract 978307200"
    case .nothingToUndoAtTop: "no sandbox is open; revert takes back a save"
    case .nothingToUndo: "there is nothing to undo in this sandbox; cancel closes it"
    case .nothingToRedo: "there is nothing to redo; redo follows undo"
    case .spoiled: "not saved: an earlier command failed; correct it and run the script again"
    case .referredTo(let row, let referrers):
      "\(row) is referred to by \(referrers); to review what follows, use edit \(row) and then delete"
    case .runChangesNothing:
      "this run changes nothing; start stet without --read-only and --dry-run"
    case .patchOfConflict:
      "a patch cannot hold a conflict; choose with resolve mine or resolve theirs"
    case .nothingToPatch: "no changes are pending; make some in a sandbox first"
    case .patchLineTooLong:
      "a value is too long for a line of \(Limits.lineBytes >> 20) MiB; hand it over with export"
    case .scriptHasNoSandbox: "this script has opened no sandbox; open one with edit or new"
    case .noSuchDraft(let number):
      "there is no draft \(number.map(String.init) ?? "to resume"); drafts lists them"
    case .invalidRow(let violation, let isNested, let isDraftKept):
      "not \(isNested ? "done" : "saved"): \(violation); correct that, or "
        + (isDraftKept ? "cancel" : "work in a sandbox")
    case .notProposed(let cause): "not proposed: " + Self.withoutVerdict("\(cause)")
    case .notForAgents(let what):
      "\(what) is not available under --mcp, which reaches only the database's own tables; ask a person"
    case .toolNeedsArgument(let tool, let name):
      "the tool \(tool) takes \(name), a string that is not empty; call it again with that"
    case .onLineOfCall(let number, let cause, let isLast):
      "line \(number): \(cause)" + (isLast ? "" : " (the lines after it were not run)")
    case .agentWithoutDatabase: "--mcp needs a database; give a FILE, a URI or a @NAME"
    case .agentWithCommands:
      "under --mcp the commands come from the client, and nothing is written; leave out -c and --create"
    case .changedMeanwhile:
      "not saved: others have changed the rows meanwhile; look again, and repeat the command"
    case .editorInTranscript: "a transcript cannot start an editor; use set"
    case .nothingStaged: "nothing was staged"
    case .textKept(let cause, let path): "\(cause); your text is kept in \(path)"
    case .expectOnDeletedRows: "the selected rows are deleted; expect 0 rows says that"
    case .unexpectedValue(let field, let wanted, let table, let key, let found):
      "expected \(field) \(wanted), but \(table) \(key) has \(found); "
        + "look at the row before going on"
    case .tooManyScripts:
      "that is past the limit of \(Limits.nestedScripts) nested scripts; check if one sources itself"
    case .unfinishedScript:
      "the script ends with pending changes, which are dropped; end it with done"
    case .inTranscript(let path, let cause): "\(path): \(cause)"
    case .notTranscript: "this is not a transcript; its first line must start with $ stet"
    case .transcriptOutsideCopy:
      "a transcript is replayed on a copy of a file, and so takes no server and no --history; compare piped output instead"
    case .transcriptWithoutShell: "its first line must start a shell; leave out that option"
    case .unexpectedMatches(let wanted, let table, let condition, let found):
      "expected \(counted(wanted, "row")) in \(table) where \(condition), but found \(found); look at them before going on"
    case .unexpectedSelection(let wanted, let found):
      "expected \(counted(wanted, "row")), but found \(found); check the selection"
    case .badHistory:
      "the history must be a path or a postgres:// URI; for a file whose name starts with @, write ./@name"
    case .unfinishedInput:
      "the input ended with pending changes, which are not saved; end it with done"
    case .cannotOpen(let name, let cause): "cannot open \(name): \(cause)"
    case .cannotOpenSource(let name, let cause):
      "cannot open \(name) as the source: \((cause as? Refusal)?.gist ?? "\(cause)"); "
        + "give the @name, path or URI of a database that you may read"
    case .semicolon: "a command does not end in a semicolon; leave it out"
    case .lineTooLong:
      "the line is past the limit of \(Limits.lineBytes >> 20) MiB; check that this is a stet script"
    case .commit(hasSandbox: true):
      "COMMIT saves nothing here; review the changes with diff, and type done to save them"
    case .commit(hasSandbox: false):
      "COMMIT saves nothing here, and nothing is pending; in a sandbox, review with diff and type done"
    case .strayWhere:
      "a line cannot start with where; if a statement has just run without it, undo, and give it again with a ; at its end"
    case .valuesNotLogged(let wanted, let found):
      "the statement takes \(counted(wanted, "value")), and the log gives \(found) that stet can read; write the values in place of $1 or ?"
    case .valueHiddenInLog(let text):
      "the log has \(text) in place of a value; write the real one there"
    case .textEndsInTable(let cause):
      "\(cause) (if all of that is the text to find, put it in quotes)"
    case .showTables: "show takes a key; in stet it is just tables"
    case .repeatedField(let name): "\(name) is given twice; give it once"
    case .noSuchCommand(let name, let equivalent, let nearest):
      "there is no command \(name); "
        + (equivalent.map { "in stet it is \($0)" } ?? nearest.map { "did you mean \($0)?" }
          ?? "help lists them")
    case .noCurrentTable: "no table is current; name one, or pick one with use TABLE"
    case .noSuchKey(let table, let key): "there is no \(table) \(key); list shows the keys"
    case .noSuchKeyInSource(let table, let key):
      "there is no \(table) \(key); compare with SOURCE \(table) shows the rows that only it has"
    case .tableAsKey(let name, let spelled):
      "\(name) is a table, not a key; add a key or where, or switch with use \(spelled)"
    case .noRowid(let table): "\(table) has no rowid; give its key"
    case .incompleteKey(let table, let fields):
      "the key of \(table) is \(fields); give each part, with commas between"
    case .keyless(let cause): "\(cause), or see its rows with list"
    case .oddSpace(let code, let cause):
      "the line has \([0xA0, 0x202F].contains(code) ? "a no-break space" : "an unusual space") "
        + "(U+\([UInt8(code >> 8), UInt8(code & 255)].hexDigits)), which parts no words; "
        + "retype it as a plain space (as it stands: \(cause))"
    case .noSuchManual(let name, let choices): "--generate cannot make \(name); give \(choices)"
    case .flagValue(let flag, let wanted): "\(flag) takes \(wanted); see stet --help"
    case .noTranscript: "no transcript is given; name one or more"
    case .severalFiles(let names):
      "there is more than one FILE (\(names)); to run a command, use -c"
    case .createWithoutFile: "--create needs a FILE; name one"
    case .createWithoutWriting:
      "--create writes a file, which --read-only and --dry-run forbid; leave one out"
    case .schemaWithFile: "--schema builds a new store; add --create, or leave out the FILE"
    case .badTime: "--now cannot read that time; write it as 2026-03-01T14:30:00Z"
    case .badTimeout: "--timeout takes a number of seconds; write it as --timeout 30"
    case .noSuchFlag(let name, let nearest):
      "there is no option \(name); " + (nearest.map { "did you mean \($0)?" } ?? "see stet --help")
    }
  }

  /// For a cause that was worded for `done`.
  private static func withoutVerdict(_ words: String) -> Substring {
    words.dropFirst(["not saved: ", "not done: "].first(where: words.hasPrefix)?.count ?? 0)
  }
}

extension Refusal {
  init(_ problem: CommandProblem) {
    self.init(cause: problem)
  }
}
