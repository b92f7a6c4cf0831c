import StetDrafts
import StetValues

extension Value {
  /// SQL on one line that gives exactly this value.
  package var sqlLiteral: String {
    func hex(_ bytes: [UInt8]) -> String { "x'\(bytes.hexDigits)'" }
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
