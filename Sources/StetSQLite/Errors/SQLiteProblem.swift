import StetDrafts
import StetValues

/// What can stand in the way only on SQLite. `SQLiteProblem+Words` has what people read.
package enum SQLiteProblem: Cause {
  // The file and the library
  case notRegularFile
  case diskFull
  case inputOutput(message: String)
  case notPermitted(message: String)
  case tooBig(message: String)
  case notDatabase
  case unreadableSchema(version: String, message: String)
  case corrupt(message: String)
  case schemaHoldsNUL
  case schemaFailed(cause: String)
  case usedWithoutLocks
  case overwritten
  case replaced
  case replacedAndInUse
  case internalTable(name: String)
  case noRoomForRowid(table: String)
  case noRoomForRowidName(table: String, name: String)
  case system(error: String)
  case unusablePath(error: String, isMissing: Bool)
  case uncreatablePath(error: String, exists: Bool)
  case libraryTooOld(oldest: String, version: String)
  case libraryLacks(builds: [String], version: String)
  case unsafeSchema(cause: String)
  case cannotLoadExtensions
  case extensionFailed(path: String, cause: String)

  // Reading SQL
  case bareClock(name: String, form: String)
  case blobAmongUUIDs(operand: String)
  case notADate(operand: String, value: String)
  case shownValueInRow(field: String)
  case numberBesideText(field: String)
  case joinOfForms(field: String, tables: [String])
  case compoundOfForms(fields: [String])
  case badPattern(cause: String)
  case foreignEscape(letter: Unicode.Scalar)
  case patternTooLarge(limit: Int)
  case pendingChangesUncounted(function: String)
  case unquotedDot(quoted: String)
  case missingCode(name: String)
  case dateComparison(field: String, form: DateForm, advice: DateAdvice)

  // Staging SQL
  case notStageable
  case conflictClause
  case savedTable(name: String)
  case lastRowidOfManyRows
  case unwritable(name: String)
  case functionWithEffects(name: String)
  case foreignKeysPragma
  case writingPragma(name: String)
  case attach
  case schemaChange

  // Saving
  case indexNeedsCollation(name: String)
  case lostTrack(table: String)

  /// What to write in place of a value that a date column cannot be compared with.
  package enum DateAdvice: Sendable {
    case present(sql: String)
    case quotedDate
  }
}

extension Refusal {
  package init(_ problem: SQLiteProblem) {
    self.init(cause: problem)
  }
}
