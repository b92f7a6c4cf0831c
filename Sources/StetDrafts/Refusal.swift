/// Why a request was turned down. Nothing was changed.
public struct Refusal: Error, Equatable, CustomStringConvertible {
  /// One line that names the cause and, after a semicolon, the next step.
  public let description: String

  package init(_ description: String) {
    self.description = description
  }
}
