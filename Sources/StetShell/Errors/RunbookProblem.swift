import StetDrafts
import StetValues

/// What can be wrong with parameters, and with SQL of several lines.
enum RunbookProblem: Cause {
  case badName(String)
  case valueNotUTF8(name: String)
  case noValue(name: String)
  case undeclared(name: String, nearest: String?)
  case notANumber(name: String, value: String)
  case unexpectedChanges(wanted: Int, found: Tally)
  case batchStopped(progress: String, cause: String, next: String)
  case tooManyChanges(most: Int, found: Tally)
  case unfinishedStatement
  case statementTooLong
  case scriptNamedAsSQL
  case patchNamedAsSQL
  case extensionInTranscript

  var description: String {
    switch self {
    case .badName(let name):
      "\(name) cannot name a parameter; use letters, digits and _, and start with a letter"
    case .valueNotUTF8(let name): "the value of \(name) is not UTF-8; write such bytes as \"\\xC3\""
    case .noValue(let name):
      "the parameter \(name) has no value; give one with --set \(name)=VALUE, or source PATH with \(name)=VALUE"
    case .undeclared(let name, let nearest):
      "\(name) is given a value, but no param declares it; "
        + (nearest.map { "did you mean \($0)?" }
          ?? "check the name, or add param \(name) before the first save")
    case .notANumber(let name, let value):
      "\(name) stands for a whole number here, but is \(value); give digits"
    case .unexpectedChanges(let wanted, let found):
      "expected \(counted(wanted, "row")) changed, but found \(found.total)\(found.total > 0 ? " (\(found))" : ""); look at the diff before going on"
    case .batchStopped(let progress, let cause, let next):
      "\(progress); \(next). What stopped it: \(cause)"
    case .tooManyChanges(let most, let found):
      "expected at most \(counted(most, "row")) changed, but found \(found.total) (\(found)); look at the diff before going on"
    case .unfinishedStatement:
      "the statement after sql is not ended, so it was not run; end it with ;"
    case .statementTooLong:
      "the statement is past the limit of \(Limits.lineBytes >> 20) MiB; check that its quotes are closed and that it ends with ;"
    case .scriptNamedAsSQL:
      "these are stet's commands, but a file whose name ends in .sql is read as SQL; rename it to end in .stet"
    case .patchNamedAsSQL:
      "a patch holds stet's commands, and source would read a .sql file as SQL; end the name in .stet, or see the SQL with diff all sql"
    case .extensionInTranscript:
      "a transcript cannot load code by itself; move --load to the command that replays it"
    }
  }
}

extension Refusal {
  init(_ problem: RunbookProblem) { self.init(cause: problem) }
}
