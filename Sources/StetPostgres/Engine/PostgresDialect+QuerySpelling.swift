import StetEngine
import StetSQL
import StetValues

extension PostgresDialect: QuerySpelling {
  /// The server turns a plain list of row values into nested ORs, and some thousands overflow its stack.
  private static let longestPlainList: Int = 2000

  func quoted(name: String) -> String { name.asName }

  func quotedSpellings(ofName name: String) -> [String] { [quoted(name: name)] }

  func endsInsideQuoteOrComment(_ sql: String) -> Bool {
    Lexicon.postgres.endsInsideQuoteOrComment(sql)
  }

  func number(fromText expression: String) -> String { "CAST(\(expression) AS NUMERIC)" }

  /// In a plain list each value takes the type of what it is compared with. After VALUES a UUID or a
  /// date is taken for text and refused, so that is only for a list that is too long to be plain.
  func list(ofRowValues rows: [String]) -> String {
    (rows.count > Self.longestPlainList ? "VALUES " : "") + rows.commaSeparated
  }

  /// An empty array takes the type of the left side, where a subquery's NULL would be text.
  func emptyListTest(width: Int, isNegated: Bool) -> ListTest {
    ListTest(comparison: isNegated ? "<> ALL" : "= ANY", contents: "'{}'")
  }
}
