import StetDrafts
import StetValues

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// A cell's number is a double, of which spreadsheets keep 15 digits.
enum SheetNumber {
  static let digitLimit: Int = 15

  /// Whether a cell can hold the number that some text spells, to its last digit.
  static func fits(_ text: UnsafeBufferPointer<UInt8>) -> Bool {
    switch Numeral(text) {
    case nil, .outOfRange, .hugeInteger: return false
    case _ where text.count <= digitLimit && !text.contains { $0 > 57 }: return true
    case .real(let number) where !number.isNormal: return false
    case .integer: return text.count { $0 &- 48 < 10 } <= digitLimit
    default: return Digits(text).map { $0.count <= digitLimit } ?? false
    }
  }

  /// Appends the digits that a spreadsheet would show in full: `19.99` for `19.989999999999998`.
  ///
  /// A formula's result is rounded as the spreadsheet shows it, so that 0.1 + 0.2 is 0.3. A whole number
  /// that is too long for a cell gets a spreadsheet's own spelling, by which it is known to have lost digits.
  static func append(
    _ number: Double, writtenAs text: UnsafeBufferPointer<UInt8>, isResult: Bool, for field: Field,
    to bytes: inout [UInt8]
  ) {
    let size = abs(number)
    if size >= 1e15, size >= 0x1p53 || size.truncatingRemainder(dividingBy: 10) == 0,
      field.form != .real, field.form != .untyped
    {
      let parts = printed(number, as: "%.14E").split(separator: "E")
      let mantissa = String(parts[0].reversed().drop { $0 == "0" }.drop { $0 == "." }.reversed())
      return bytes += "\(mantissa)E\(parts[1])".utf8
    }
    let shown = isResult ? Double(printed(number, as: "%.14E")) ?? number : number
    if shown == shown.rounded(), size < 0x1p53, !text.contains(UInt8(ascii: ".")) || isResult {
      return NumberText.append(Int64(shown), to: &bytes)
    }
    NumberText.append(shown, to: &bytes)
  }

  private static func printed(_ number: Double, as format: String) -> String {
    String(unsafeUninitializedCapacity: 32) { buffer in
      withVaList([number]) { arguments in
        buffer.withMemoryRebound(to: CChar.self) { characters in
          Int(vsnprintf(characters.baseAddress, characters.count, format, arguments))
        }
      }
    }
  }
}
