import StetDrafts

/// The value of a `:name` in users' SQL. An engine binds it, and compares it as it would a literal.
package struct Parameter: Sendable {
  package let value: Value
  /// Set for digits that a person gave without quotes. They are text beside text, and else a number.
  package let isNumeral: Bool

  package init(_ value: Value, isNumeral: Bool = false) {
    (self.value, self.isNumeral) = (value, isNumeral)
  }
}
