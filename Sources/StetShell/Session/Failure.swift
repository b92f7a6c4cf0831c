import StetDrafts
import StetEngine
import StetStore
import StetValues

/// A failed command, in the words that the user gets.
package struct Failure: Error {
  /// One line: the cause and the next step.
  package var message: String {
    places.map { "\($0.script) line \($0.line): " }.joined()
      + (passwords?.hiding(in: "\(cause)") ?? "\(cause)")
  }
  /// Those of the line that failed.
  var passwords: Passwords?
  var cause: any Error
  /// The sourced scripts that it came from, the outermost first.
  var places: [(script: String, line: Int)] = []
  /// The rules, conflicts and others' changes behind it.
  package var details: [String] = []
  /// Whether another writer is the cause, so that trying again may help.
  package var isContention: Bool = false
  /// Whether nothing more can be run.
  package var isFatal: Bool = false

  package init(_ error: any Error, in session: Session) {
    switch error {
    case let failure as Failure: self = failure
    case let stop as SaveStop: self.init(stop, in: session, isDraftKept: true)
    default:
      self.init(error)
    }
  }

  /// The same, on a line of a sourced file.
  init(_ error: any Error, in session: Session, at place: (script: String, line: Int)) {
    self.init(error, in: session)
    // A script that sources itself is named once.
    if places.first.map({ $0 == place }) != true { places.insert(place, at: 0) }
  }

  init(_ cause: any Error) {
    self.cause = cause
    isContention = (cause as? DatabaseError)?.isLocked == true
    isFatal = cause is OutputClosed
    details = ((cause as? Refusal)?.cause as? UndeclaredReferences)?.otherLines ?? []
  }

  /// For what another writer has caused.
  init(contention cause: any Cause) {
    self.cause = Refusal(cause: cause)
    isContention = true
  }

  init(_ stop: SaveStop, in session: Session, isDraftKept: Bool, limit: Int = Session.namedRows) {
    cause = stop
    isContention = stop.isContention
    var violations = session.describe(stop.violations, namingRows: true, limit: limit)
    if stop.conflicts.isEmpty, let first = stop.violations.first {
      violations.removeFirst()
      cause = Refusal(
        .invalidRow(
          violation: session.words(for: first, namingRow: true), isNested: session.store.depth > 1,
          isDraftKept: isDraftKept))
    } else if !isDraftKept && stop.conflicts.count + stop.incoming.count + stop.reworked.count > 0 {
      cause = Refusal(.changedMeanwhile)
    } else if case .risky(let risks, _) = stop.problem {
      cause = Refusal(.risky(risks, isDraftKept ? .inOpenSandbox : .inNewSandbox))
    }
    details =
      session.describe(incoming: stop.incoming) + session.describe(reworked: stop.reworked)
      + session.describe(stop.conflicts, limit: limit)
      + violations
  }
}

extension Session {
  /// Shows a failure among the output, as at a terminal.
  package func print(_ failure: Failure) throws {
    for detail in failure.details { try say(detail) }
    try say("error: " + failure.message, style: .error)
  }
}
