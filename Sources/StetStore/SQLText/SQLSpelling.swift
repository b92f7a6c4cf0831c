import StetDrafts

extension UInt8 {
  package var asciiLowercased: UInt8 { (65...90).contains(self) ? self + 32 : self }
}

extension String {
  /// The form in which SQLite compares names: bytes, with only ASCII letters folded.
  var folded: [UInt8] { utf8.map(\.asciiLowercased) }

  /// Quoted as a name. Unlike double quotes, backticks can never be taken for text.
  var asName: String { enclosed(in: "`") }

  func enclosed(in quote: Unicode.Scalar) -> String {
    var scalars = String.UnicodeScalarView([quote])
    for scalar in unicodeScalars {
      scalars.append(scalar)
      if scalar == quote { scalars.append(quote) }
    }
    scalars.append(quote)
    return String(scalars)
  }

  /// On one line, for a message.
  var flattened: String { split(whereSeparator: \.isWhitespace).joined(separator: " ") }
}

extension Sequence<String> {
  package var commaSeparated: String { joined(separator: ", ") }
}

extension Value {
  /// SQL on one line that gives exactly this value.
  package var sqlLiteral: String {
    func hex(_ bytes: [UInt8]) -> String {
      "x'" + bytes.map { ($0 < 16 ? "0" : "") + String($0, radix: 16, uppercase: true) }.joined()
        + "'"
    }
    switch self {
    case .null: return "NULL"
    case .integer(let number): return String(number)
    case .real(let number): return number.isFinite ? "\(number)" : number < 0 ? "-9e999" : "9e999"
    case .blob(let bytes): return hex(bytes)
    case .text(let bytes):
      guard let text = String(validating: bytes, as: UTF8.self) else {
        return "CAST(\(hex(bytes)) AS TEXT)"
      }
      let isControl = { (scalar: Unicode.Scalar) in
        scalar.properties.generalCategory == .control || scalar.properties.isBidiControl
      }
      let controls = text.unicodeScalars.filter(isControl).map { " || char(\($0.value)) || " }
      let runs = text.unicodeScalars.split(omittingEmptySubsequences: false) { isControl($0) }
      return zip(runs, controls + [""]).map { String($0).enclosed(in: "'") + $1 }.joined()
    }
  }

  /// Short and plain, for a message.
  var mention: String {
    let text = string.map { $0.isEmpty ? "\"\"" : $0 } ?? (isNull ? "null" : sqlLiteral)
    return text.count > 40 ? text.prefix(39) + "…" : text
  }
}

/// "1 row", "2 rows".
package func counted(_ count: Int, _ noun: String) -> String {
  "\(count) \(noun)\(count == 1 ? "" : "s")"
}
