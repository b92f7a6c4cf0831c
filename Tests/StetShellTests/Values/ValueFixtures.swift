import StetDrafts
import StetValues
import TestSupport

extension Field {
  /// The field that a column so declared would be, if it held `values`.
  static func declared(
    _ name: String, _ type: String, holding values: [Value] = [], column: Int = 0
  ) -> Field {
    let affinity = Affinity(declaredType: type)
    let form = ColumnEvidence(name: name, declaredType: type, affinity: affinity, defaultSQL: nil)
      .form { Sample(values.map { Record([$0]) }) }
    return Field(name: name, column: column, typeName: type, form: form, affinity: affinity)
  }
}

/// Values that are easy to get wrong.
enum AwkwardValues {
  private static let pieces: [[UInt8]] =
    [
      "null", "NULL", "now", "true", "x'", "x'C0'", "'", "\"", "\\", "\\n", "\\x41", " ", "\t",
      "\n",
      "\r", "\r\n", ",", ";", "=", ":=", "+", "-", "@", "#", "0", "007", "12", "1.0", "1.234",
      "1e5",
      "Inf", "é", "e\u{301}", "\u{202E}", "\u{FEFF}", "\u{1B}[31m", "\u{85}", "\0", "word", "new1",
      "2026-03-01", "2026-03-01T10:00:00", "03/04/2026", "cast(1 as integer)", "{\"blob\":\"00\"}",
    ].map { Array($0.utf8) } + [[0xC3, 0x28], [0xFF]]

  static func text(using random: inout SeededGenerator) -> [UInt8] {
    (0..<Int.random(in: 0...3, using: &random)).flatMap { _ in
      pieces[Int.random(in: pieces.indices, using: &random)]
    }
  }

  static func integer(using random: inout SeededGenerator) -> Int64 {
    let edges: [Int64] = [0, 1, -1, 2, .min, .max, (1 << 53) + 1, 1_767_225_600]
    if Bool.random(using: &random) { return edges[Int.random(in: edges.indices, using: &random)] }
    return Int64(truncatingIfNeeded: random.next()) >> Int.random(in: 0..<64, using: &random)
  }

  static func real(using random: inout SeededGenerator) -> Double {
    let edges: [Double] = [
      0, 1, 0.1 + 0.2, 1.234, .infinity, -.infinity, 0x1p63, .leastNonzeroMagnitude, 1e15,
    ]
    switch Int.random(in: 0..<3, using: &random) {
    case 0: return edges[Int.random(in: edges.indices, using: &random)]
    case 1: return Double(Int.random(in: -99_999_999...99_999_999, using: &random)) / 10_000
    default:
      let number = Double(bitPattern: random.next())
      return number.isNaN ? 0.5 : number
    }
  }

  static func any(using random: inout SeededGenerator) -> Value {
    switch Int.random(in: 0..<7, using: &random) {
    case 0: .null
    case 1: .integer(integer(using: &random))
    case 2: .real(real(using: &random))
    case 3: .blob(text(using: &random))
    default: .text(text(using: &random))
    }
  }
}
