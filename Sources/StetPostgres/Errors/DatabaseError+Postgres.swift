import StetEngine

/// The only place that turns the server's codes into kinds.
extension DatabaseError {
  init(sqlState: String, message: String, statement: String?) {
    var (kind, explanation): (Kind, PostgresProblem?) = (.other, nil)
    switch (sqlState, sqlState.prefix(2)) {
    case ("55P03", _): (kind, explanation) = (.locked, .lockHeld)
    case ("40001", _): kind = .locked
    case ("40P01", _): (kind, explanation) = (.locked, .deadlock)
    case ("42501", _): explanation = .denied(message: message)
    case ("25006", _): explanation = .readOnly(message: message)
    case (_, "23"): kind = .constraint
    case (_, "0A"), (_, "21"), (_, "22"), (_, "27"), (_, "2F"), (_, "38"), (_, "39"), (_, "3F"),
      (_, "42"), (_, "54"), (_, "P0"):
      kind = .statement
    default: explanation = .reported(message: message)
    }
    self.init(kind, code: 0, message: message, statement: statement, explanation: explanation)
    self.sqlState = sqlState
  }

  init(_ problem: PostgresProblem, as kind: Kind = .other) {
    self.init(kind, code: 0, message: problem.description, explanation: problem)
  }

  /// A value or an expression is at fault, and not the connection or a lock.
  var isAboutValues: Bool { isAboutSQL || isConstraint }
  /// A value is not one of its type's.
  var isAboutData: Bool { sqlState?.hasPrefix("22") == true }
  var isAboutWriting: Bool { sqlState == "25006" }
  package var isAboutPrivileges: Bool { sqlState == "42501" }
  var isAboutTimeLimit: Bool { sqlState == "57014" }
  var isAboutGrouping: Bool { sqlState == "42803" }
  var isAboutOperandTypes: Bool { sqlState == "42883" || sqlState == "42804" }
}
