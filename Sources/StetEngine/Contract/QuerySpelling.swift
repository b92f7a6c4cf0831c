/// The pieces from which a program's conditions and orders are put together, in an engine's own SQL.
package protocol QuerySpelling {
  /// In quotes, so that it means this very name whatever it holds.
  func quoted(name: String) -> String

  /// Every way in which a person could write the name in quotes, such as `"qty"` and `[qty]`.
  func quotedSpellings(ofName name: String) -> [String]

  /// Whether what is appended to this SQL would stand inside a quote or a comment.
  func endsInsideQuoteOrComment(_ sql: String) -> Bool

  /// An EXPR for the number that an expression's text spells.
  func number(fromText expression: String) -> String

  /// What stands in the parentheses after IN, for row values such as `(1, 'a')`. There is at least one.
  func list(ofRowValues rows: [String]) -> String

  /// What stands for `IN ()` or `NOT IN ()`, which not every engine takes. `width` is the number of
  /// values on its left: 2 for `(a, b) IN ()`.
  func emptyListTest(width: Int, isNegated: Bool) -> ListTest
}

/// It reads `comparison (contents)`, and follows the expression that it tests.
package struct ListTest {
  package let comparison: String
  package let contents: String

  package init(comparison: String, contents: String) {
    self.comparison = comparison
    self.contents = contents
  }
}
