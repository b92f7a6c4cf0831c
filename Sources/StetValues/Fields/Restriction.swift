/// Why a table or a field cannot be changed. The words follow its name.
package struct Restriction: Sendable, CustomStringConvertible {
  /// Such as "is a view".
  package let cause: String
  package let advice: String

  package init(_ cause: String, advice: String) {
    (self.cause, self.advice) = (cause, advice)
  }

  package static func generated(from expression: String) -> Restriction {
    Restriction("is generated from \(expression.flattened)", advice: "set the fields that it uses")
  }

  package var description: String { "\(cause); \(advice)" }
}
