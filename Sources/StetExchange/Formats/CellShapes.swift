import StetDrafts
import StetValues

/// What the text of a cell looks like to a spreadsheet.
extension UnsafeBufferPointer<UInt8> {
  /// As a spreadsheet writes one: `4.00638E+12`.
  @inline(__always) var hasExponent: Bool {
    count > 4 && count < 30 && (self[0] &- 48 < 10 || self[0] == UInt8(ascii: "-"))
      && dropLast(3).suffix(2).contains { $0 | 0x20 == UInt8(ascii: "e") }
  }

  /// `0042`, which a spreadsheet makes 42 unless its column is one of text.
  var hasLeadingZero: Bool {
    count > 1 && self[0] == 48 && allSatisfy { $0 &- 48 < 10 }
  }

  /// Whether it is what a spreadsheet makes of a long whole number, in a field where every digit counts.
  ///
  /// Spreadsheets switch to `4.00638E+12` from twelve digits on. `1.2E3` and `1.5e+12` are as somebody
  /// chose to write them, and so is `1.5E+12` for an amount.
  func isRoundedBySpreadsheet(for field: Field) -> Bool {
    guard hasExponent, suffix(4).starts(with: "E+".utf8),
      let power = Int(String(decoding: suffix(2), as: UTF8.self)), power >= 11
    else { return false }
    let mantissa = dropLast(4)
    let digits = mantissa.count { $0 &- 48 < 10 }
    guard digits <= power, mantissa.allSatisfy({ $0 &- 48 < 10 || "-.,".utf8.contains($0) }) else {
      return false
    }
    switch field.form {
    case .integer: return true
    case .real: return false
    case .numeric, .native(.number): return digits >= 5 && power <= 20
    default: return digits > 1
    }
  }
}
