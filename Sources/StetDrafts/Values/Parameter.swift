/// The value of a `:name` in users' SQL. An engine binds it, and compares it as it would a literal.
package struct Parameter: Sendable {
  /// The names are part of the history's format.
  package enum Kind: String, Sendable {
    case exact
    /// Digits that a person gave without quotes. They are text beside text, and else a number.
    case numeral
    /// 1 or 0, which stand for whatever a column has for true and false.
    case truth
  }

  package let value: Value
  package let kind: Kind

  package init(_ value: Value, as kind: Kind = .exact) {
    (self.value, self.kind) = (value, kind)
  }
}
