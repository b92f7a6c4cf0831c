import StetDrafts
import StetValues

/// What can be wrong with the way a line is written, in the shell or in a file of rules.
package enum LineProblem: Cause {
  case misfit(cause: String, usage: String)
  case openQuote
  case lineNotUTF8
  case carriageReturns
  case noSuchForm(name: String)
  case notADeclaration(name: String)

  package var description: String {
    switch self {
    case .misfit(let cause, let usage): "\(cause); the form is \(usage)"
    case .openQuote: "a quote is not closed; add the missing \""
    case .lineNotUTF8: "the line is not UTF-8; save it as UTF-8, or write such bytes as \"\\xC3\""
    case .carriageReturns:
      "the lines end in carriage returns (CR) alone, so they read as one; save the file with LF or CRLF line ends"
    case .noSuchForm(let name):
      "there is no form \(name); give one of \(FormName.all.map(\.description).commaSeparated)"
    case .notADeclaration(let name):
      "a file of rules holds only declare lines; move \(name) to a script"
    }
  }
}

extension Refusal {
  package init(_ problem: LineProblem) {
    self.init(cause: problem)
  }
}
