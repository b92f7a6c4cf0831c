import StetDrafts
import StetValues

/// An error that the database reported.
public struct DatabaseError: Error, CustomStringConvertible {
  /// What the engine's own code means to the rest of stet.
  package enum Kind: Sendable, Equatable {
    case locked, interrupted, constraint
    /// The fault lies in the SQL or its values, and not in the file or the machine.
    case statement
    /// The SQL needs a function or a collation that only the application has.
    case missingCode(Refusal)
    /// The file holds something that cannot be read.
    case damage
    /// The answer to a commit did not arrive, and the database cannot say whether it went through.
    case unanswered
    case other
  }

  /// SQLite's extended result code, or 0 for PostgreSQL.
  public let code: Int32
  public let message: String
  /// PostgreSQL's code of five characters, such as `23505`.
  public package(set) var sqlState: String?
  /// The SQL that failed, if any did.
  public let statement: String?
  package let kind: Kind
  /// The engine's words for it, where `message` names no next step.
  package let explanation: (any Cause)?
  /// Whether cascades or triggers ran deeper than the engine allows.
  package var isTooDeep: Bool = false

  package init(
    _ kind: Kind, code: Int32, message: String, statement: String? = nil,
    explanation: (any Cause)? = nil
  ) {
    (self.kind, self.code, self.message) = (kind, code, message)
    (self.statement, self.explanation) = (statement, explanation)
  }

  /// Ctrl-C has SQLite's code for it, whatever it stopped.
  package static let interrupted: DatabaseError = DatabaseError(
    .interrupted, code: 9, message: "interrupted")

  /// Whether another connection's lock outlasted the timeout.
  public var isLocked: Bool { kind == .locked }
  package var isInterrupted: Bool { kind == .interrupted }
  package var isConstraint: Bool { kind == .constraint }
  package var isAboutSQL: Bool { kind == .statement || missingCode != nil }

  package var missingCode: Refusal? {
    if case .missingCode(let refusal) = kind { refusal } else { nil }
  }

  public var description: String {
    explanation?.description ?? (isLocked ? "\(Problem.locked)" : message)
  }
}
