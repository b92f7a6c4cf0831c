/// A rule that a pending row breaks.
public struct Violation: Equatable, Sendable {
  public let address: RowAddress
  /// The rule, worded by field: "name is required".
  public let message: String
  package let scope: Scope
  /// The name of the field that it concerns, or the names of several with commas between them.
  package let field: String?
  /// Whether it only keeps this role from saving the row, and so does not stand in the way of a proposal.
  package var concernsOnlyThisRole: Bool = false

  package enum Scope: Sendable {
    case row
    /// These two depend on other rows, so only the outermost `done` insists on them.
    case unique, reference
  }

  package init(_ address: RowAddress, _ message: String, scope: Scope = .row, field: String? = nil)
  {
    self.field = field
    self.address = address
    self.message = message
    self.scope = scope
  }
}
