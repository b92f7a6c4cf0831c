import StetDrafts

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
    case .returning: "a staged statement returns no rows; leave that out, and see diff"
    case .upsert: "ON CONFLICT cannot be staged; use UPDATE and then INSERT, or import"
    case .transactionControl: "sandboxes stand in for transactions; use edit, done and cancel"
    }
  }
}

extension Refusal {
  package init(_ problem: SQLProblem) {
    self.init(cause: problem)
  }
}
