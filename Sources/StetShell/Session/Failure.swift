import StetDrafts
import StetStore

/// A failed command, in the words that the user gets.
package struct Failure: Error {
  /// One line: the cause and the next step.
  package var message: String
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
      self.init(message: "\(error)")
      isContention = (error as? DatabaseError)?.isLocked == true
      isFatal = error is OutputClosed
    }
  }

  init(message: String) {
    self.message = message
  }

  init(_ stop: SaveStop, in session: Session, isDraftKept: Bool, limit: Int = Session.namedRows) {
    message = stop.description
    isContention = stop.isContention
    var violations = session.describe(stop.violations, namingRows: true, limit: limit)
    if stop.conflicts.isEmpty && !violations.isEmpty {
      let advice = isDraftKept ? "correct that, or cancel" : "correct that, or work in a sandbox"
      let cause = violations.removeFirst().drop { $0 != " " }
      message = "not \(session.store.depth > 1 ? "done" : "saved"):\(cause); \(advice)"
    } else if !isDraftKept && stop.conflicts.count + stop.incoming.count > 0 {
      message =
        "not saved: others have changed the rows meanwhile; look again, and repeat the command"
    }
    details =
      session.describe(incoming: stop.incoming) + session.describe(stop.conflicts, limit: limit)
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
