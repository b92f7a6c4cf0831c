/// A rule that a pending row breaks.
public struct Violation: Equatable, Sendable {
  public let address: RowAddress
  /// The rule, worded by field: "name is required".
  public let message: String
  package let scope: Scope

  package enum Scope: Sendable {
    case row
    /// These two depend on other rows, so only the outermost `done` insists on them.
    case unique, reference
  }

  package init(_ address: RowAddress, _ message: String, scope: Scope = .row) {
    self.address = address
    self.message = message
    self.scope = scope
  }
}
