import StetDrafts
import StetValues

/// What can be wrong with SQL that a user typed, on any engine.
package enum SQLProblem: Cause {
  case unfinishedClause(keywords: String)
  case badLimit(text: String)
  case notAFilter(text: String)
  case badSQL(cause: String)
  case severalStatements
  case emptySQL
  case doubleQuotedText(name: String, literal: String)
  case comparisonWithNull
  case parameter(text: String)
  case aggregate
  case readfileArguments
  case noSuchColumn(name: String, nearest: String?, literal: String)
  case bareDate(text: String, padded: String)
  case returning
  case upsert
  case transactionControl
  case otherStatement(verb: String)
  case malformed(wanted: String)
  case partOfField(name: String)
  case valueCount(given: Int, wanted: Int)

  package var description: String {
    switch self {
    case .unfinishedClause(let keywords):
      "nothing follows \(keywords); finish the clause or leave it out"
    case .badLimit(let text):
      "limit \(text) is not a number of rows; end the line with limit 10, say"
    case .notAFilter(let text): "cannot read \(text); a filter starts with where"
    case .badSQL(let cause): "\(cause); correct the SQL"
    case .severalStatements: "only one statement fits on a line; put the rest on the next"
    case .emptySQL: "the SQL is empty; type a statement"
    case .doubleQuotedText(let name, let literal):
      "in SQL \"\(name)\" names a field, and there is none; " + "for text, write \(literal)"
    case .comparisonWithNull:
      "in SQL nothing equals null or differs from it; write is null, or is not null"
    case .parameter(let text):
      "\(text) marks a parameter, which has no value; "
        + "write the value, with text and times in single quotes"
    case .aggregate: "an aggregate gives one value for all rows; put it in a subquery"
    case .readfileArguments: "readfile takes one path in single quotes"
    case .noSuchColumn(let name, let nearest, let literal):
      "there is no field \(name); "
        + (nearest.map { "did you mean \($0)?" } ?? "for text, write \(literal)")
    case .bareDate(let text, let padded):
      "\(text) is a subtraction in SQL; for the date, write '\(padded)'"
    case .returning: "RETURNING cannot be staged in this statement; leave it out, and see diff"
    case .upsert:
      "this form of ON CONFLICT cannot be staged; use UPDATE and then INSERT, or import"
    case .otherStatement(let verb):
      "\(verb.uppercased()) cannot be staged, as only INSERT, UPDATE and DELETE can; use psql for that"
    case .malformed(let wanted): "the statement needs \(wanted); correct the SQL"
    case .partOfField(let name):
      "a part of \(name) cannot be set alone; give the whole value, as with jsonb_set() or array_replace()"
    case .valueCount(let given, let wanted):
      "there \(given == 1 ? "is" : "are") \(counted(given, "value")) for \(counted(wanted, "field")); correct the SQL"
    case .transactionControl: "sandboxes stand in for transactions; use edit, done and cancel"
    }
  }
}

extension Refusal {
  package init(_ problem: SQLProblem) {
    self.init(cause: problem)
  }
}
