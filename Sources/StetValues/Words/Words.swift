import StetDrafts

extension UInt8 {
  @inlinable package var asciiLowercased: UInt8 { (65...90).contains(self) ? self + 32 : self }

  /// What it stands for as a hexadecimal digit.
  package var hexValue: UInt8? {
    self &- 48 < 10 ? self - 48 : (self | 0x20) &- 97 < 6 ? (self | 0x20) - 87 : nil
  }
}

extension String {
  /// The form in which names are compared: bytes, with only ASCII letters folded.
  package var folded: [UInt8] { utf8.map(\.asciiLowercased) }

  /// On one line, for a message.
  package var flattened: String { split(whereSeparator: \.isWhitespace).joined(separator: " ") }

  /// Between quotes as SQL has them, where one inside is doubled.
  package func enclosed(in quote: Unicode.Scalar) -> String {
    var scalars = String.UnicodeScalarView([quote])
    for scalar in unicodeScalars {
      scalars.append(scalar)
      if scalar == quote { scalars.append(quote) }
    }
    scalars.append(quote)
    return String(scalars)
  }

  /// Whether `part` occurs in this text, byte for byte.
  package func holds(_ part: String) -> Bool {
    utf8.indices.contains { utf8[$0...].starts(with: part.utf8) }
  }
}

extension Sequence<String> {
  package var commaSeparated: String { joined(separator: ", ") }
}

extension Sequence<UInt8> {
  package var hexDigits: String {
    map { ($0 < 16 ? "0" : "") + String($0, radix: 16, uppercase: true) }.joined()
  }
}

extension Value {
  /// Short and plain, for a message.
  package var mention: String {
    let text =
      switch spelled {
      case .null: "null"
      case .integer(let number): String(number)
      case .real(let number): number.isFinite ? "\(number)" : number < 0 ? "-9e999" : "9e999"
      case .text(let bytes): bytes.isEmpty ? "\"\"" : String(decoding: bytes, as: UTF8.self)
      case .blob(let bytes): "x'\(bytes.prefix(40).hexDigits)'"
      }
    return text.count > 40 ? text.prefix(39) + "…" : text
  }
}

/// "1 row", "2 rows".
package func counted(_ count: Int, _ noun: String) -> String {
  "\(count) \(noun)\(count == 1 ? "" : "s")"
}
