/// What went wrong, as data. Each module words its causes in one place, and a terminal and a pipe
/// get the same words.
package protocol Cause: Sendable, CustomStringConvertible {}

/// Why a request was turned down. Nothing was changed.
public struct Refusal: Error, Equatable, CustomStringConvertible {
  package let cause: any Cause

  package init(cause: any Cause) {
    self.cause = cause
  }

  /// One line that names the cause and, after a semicolon, the next step.
  public var description: String { cause.description }

  public static func == (left: Refusal, right: Refusal) -> Bool {
    left.description == right.description
  }
}
