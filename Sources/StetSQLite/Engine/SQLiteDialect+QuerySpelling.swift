import StetEngine
import StetSQL
import StetValues

extension SQLiteDialect: QuerySpelling {
  func quoted(name: String) -> String { name.enclosed(in: "\"") }

  func quotedSpellings(ofName name: String) -> [String] {
    [quoted(name: name), name.enclosed(in: "`"), "[\(name)]"]
  }

  func endsInsideQuoteOrComment(_ sql: String) -> Bool {
    Lexicon.sqlite.endsInsideQuoteOrComment(sql)
  }

  func number(fromText expression: String) -> String { "CAST(\(expression) AS NUMERIC)" }

  func list(ofRowValues rows: [String]) -> String { "VALUES " + rows.commaSeparated }

  func emptyListTest(width: Int, isNegated: Bool) -> ListTest {
    let nulls = repeatElement("NULL", count: width).commaSeparated
    return ListTest(
      comparison: isNegated ? "NOT IN" : "IN", contents: "SELECT \(nulls) WHERE FALSE")
  }
}
