/// Where a text stops being JSON.
package struct JSONFault: Error, Sendable {
  package enum Wanted: Sendable, CustomStringConvertible {
    case value, digit, name, colon, end
    case commaOrClosing(JSONContainer)
    case closingQuote, escapedControl, knownEscape, hexDigits
    case otherSurrogate, utf8
    case lessNesting, shorterToken

    package var description: String {
      switch self {
      case .value: "a value"
      case .digit: "a digit"
      case .name: "a name in double quotes"
      case .colon: "a colon"
      case .end: "nothing more"
      case .commaOrClosing(let container): "a comma or \(container.closing)"
      case .closingQuote: "a closing quote"
      case .escapedControl: "an escape such as \\n"
      case .knownEscape: "an escape such as \\\\"
      case .hexDigits: "four hexadecimal digits"
      case .otherSurrogate: "the other half of a surrogate pair"
      case .utf8: "UTF-8"
      case .lessNesting: "fewer levels of nesting"
      case .shorterToken: "a shorter value"
      }
    }
  }

  /// In bytes from the start of the text.
  package let offset: Int
  package let wanted: Wanted
}

package enum JSONContainer: Sendable {
  case array, object

  package var opening: Unicode.Scalar { self == .object ? "{" : "[" }
  package var closing: Unicode.Scalar { self == .object ? "}" : "]" }
}
