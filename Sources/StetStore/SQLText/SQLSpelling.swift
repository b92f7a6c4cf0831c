import CSQLite
import StetDrafts

extension UInt8 {
  package var asciiLowercased: UInt8 { (65...90).contains(self) ? self + 32 : self }
}

extension String {
  /// The form in which SQLite compares names: bytes, with only ASCII letters folded.
  var folded: [UInt8] { utf8.map(\.asciiLowercased) }

  /// Quoted as a name. Unlike double quotes, backticks can never be taken for text.
  var asName: String { enclosed(in: "`") }

  /// A name that nothing in a file can have or call.
  static func randomName(prefix: String) -> String {
    prefix + "_" + String(UInt64.random(in: 0...UInt64.max), radix: 36)
  }

  /// For SQL that people read: quoted only where it must be.
  package var asReadableName: String {
    let isWord = folded.allSatisfy { (97...122).contains($0) || (48...57).contains($0) || $0 == 95 }
    let isBare =
      isWord && first?.isNumber == false && sqlite3_keyword_check(self, Int32(utf8.count)) == 0
      && UnsavedName.number(in: folded) == nil
    return isBare ? self : enclosed(in: "\"")
  }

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
    case .real(let number): return unsavedNumber.map(UnsavedName.of) ?? number.sqlLiteral
    case .blob(let bytes): return hex(bytes)
    case .text(let bytes):
      guard let text = String(validating: bytes, as: UTF8.self) else {
        return "CAST(\(hex(bytes)) AS TEXT)"
      }
      let isControl = { (scalar: Unicode.Scalar) in
        scalar.properties.generalCategory == .control || scalar.properties.isBidiControl
          || [0x2028, 0x2029, 0xFEFF].contains(scalar.value)
      }
      let controls = text.unicodeScalars.filter(isControl).map { " || char(\($0.value)) || " }
      // SQLite limits how deep an expression may be.
      guard controls.count <= 200 else { return "CAST(\(hex(bytes)) AS TEXT)" }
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

extension Double {
  /// SQLite reads a few decimals one bit off. Those are given as a whole number and powers of two.
  fileprivate var sqlLiteral: String {
    guard isFinite else { return self < 0 ? "-9e999" : "9e999" }
    if self == 0 || (try? Affinity.real.applied(to: Value("\(self)"))) == .real(self) {
      return "\(self)"
    }
    let power = Int(exponent) - Double.significandBitCount
    let whole = Int64(significand * 0x1p52) * (self < 0 ? -1 : 1)
    let factors = stride(from: abs(power), to: 0, by: -62).map { Int64(1) << Swift.min($0, 62) }
    return "(\(whole) * 1.0" + factors.map { " \(power < 0 ? "/" : "*") \($0)" }.joined() + ")"
  }
}

/// "1 row", "2 rows".
package func counted(_ count: Int, _ noun: String) -> String {
  "\(count) \(noun)\(count == 1 ? "" : "s")"
}
