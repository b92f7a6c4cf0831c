import StetDrafts
import StetEngine
import StetValues

/// What can be wrong with a second database, or with what is to be copied from it.
package enum SourceProblem: Cause {
  case sameDatabase
  case inSource(cause: any Error)
  case noSuchTable(name: String, nearest: String?)
  case noKey(table: String)
  case noSharedKey(table: String)
  case notCompared(table: String, cause: any Error)
  case unreadableKey(field: String, side: String)
  case noThread
  case appleStore
  case noMatch(table: String)
  case tableOnlyThere(table: String, row: String)
  case hiddenRows(table: String, parent: String, skip: String)
  case unquotedConnection
  case fieldOnlyThere(field: String, row: String)
  case unreadableField(field: String)
  case inexact(field: String, row: String, value: String, type: String, cause: String?, isKey: Bool)
  case unknownUnit(field: String, row: String)
  case noTrial(field: String, cause: any Error)
  case skippedKey(field: String)
  case nothingToSkip(name: String)
  case skippedRoot(table: String)

  package var description: String {
    switch self {
    case .sameDatabase:
      "the source is this very database; name another, such as a backup, or see pending changes with diff"
    case .inSource(let cause): "in the source: \(cause)"
    case .noSuchTable(let name, let nearest):
      "the source has no table \(name); "
        + (nearest.map { "did you mean \($0)?" }
          ?? "compare with SOURCE shows which tables it lacks")
    case .noKey(let table):
      "\(table) has no primary key, so its rows cannot be matched; give it one, or export both sides"
    case .noSharedKey(let table):
      "the two sides of \(table) have no key in common, so its rows cannot be matched; export both sides"
    case .notCompared(let table, let cause): "\(table) was not compared: \(cause)"
    case .unreadableKey(let field, let side):
      "\(field) cannot be read \(side); connect as a role that may read it"
    case .noThread: "the system has no thread to read the source on; try again"
    case .appleStore:
      "copy does not work on SwiftData and Core Data stores; use export there and import here"
    case .noMatch(let table): "no row of \(table) in the source matches; check the condition"
    case .tableOnlyThere(let table, let row):
      "\(row) is part of the copy, and there is no table \(table) here; to leave it out, add skip \(table)"
    case .hiddenRows(let table, let parent, let skip):
      "\(table) refers to \(parent) in the source, and this role may not see all its rows there; "
        + "connect as one that may, or leave them out with skip \(skip)"
    case .unquotedConnection: "the source is a connection string with spaces; put it in quotes"
    case .fieldOnlyThere(let field, let row):
      "only the source has \(field), and \(row) holds a value there; to leave it out, add skip \(field)"
    case .unreadableField(let field):
      "\(field) cannot be read in the source; to leave it out, add skip \(field)"
    case .inexact(let field, let row, let value, let type, let cause, let isKey):
      "\(field) of \(row) is \(value) in the source, which \(type) here would not hold exactly"
        + (cause.map { " (\($0))" } ?? "") + "; change it there"
        + (isKey ? "" : ", or leave it out with skip \(field)")
    case .unknownUnit(let field, let row):
      "\(field) of \(row) is a time in the source, and it is unknown how this side stores times there; "
        + "say so, as in declare \(field) as unix-seconds"
    case .noTrial(let field, let cause):
      "only a trial of the save can show what triggers should make of \(field), and that failed (\(cause)); "
        + "mend that, or add skip \(field) and look at that field yourself"
    case .skippedKey(let field): "\(field) is part of its table's key; a copy cannot skip it"
    case .nothingToSkip(let name):
      "the source has no field or table \(name) to skip; check its spelling"
    case .skippedRoot(let table): "\(table) is the table to copy from; skip only others"
    }
  }
}

extension Refusal {
  package init(_ problem: SourceProblem) {
    self.init(cause: problem)
  }
}

/// Runs `body`, and says of its errors that they are the second database's.
package func inSource<Result>(_ body: () throws -> Result) throws -> Result {
  do { return try body() } catch {
    let isWorded = (error as? Refusal)?.cause is SourceProblem
    guard !isWorded, (error as? DatabaseError)?.isInterrupted != true else { throw error }
    throw Refusal(.inSource(cause: error))
  }
}
