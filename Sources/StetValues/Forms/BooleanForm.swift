import StetDrafts

/// How a column spells true and false.
package struct BooleanForm: Equatable, Sendable, CustomStringConvertible {
  private let spelling: UInt8
  /// Whether its type or a declaration says so, and it therefore takes nothing else.
  package let isCertain: Bool
  /// Whether it holds only 1 and 0 as far as is known, which SQL reads by itself.
  package private(set) var isNative: Bool

  package static let numbers: BooleanForm = BooleanForm(spelling: 0, isCertain: true)

  package static let letters: BooleanForm = BooleanForm(spelling: 3, isCertain: true)

  private static let spellings: [(truth: Value, falsehood: Value)] =
    [(.integer(1), .integer(0)), (.integer(-1), .integer(0))]
    + [
      ("1", "0"), ("t", "f"), ("T", "F"), ("true", "false"), ("True", "False"), ("TRUE", "FALSE"),
      ("y", "n"), ("Y", "N"), ("yes", "no"), ("Yes", "No"), ("YES", "NO"), ("on", "off"),
      ("On", "Off"), ("ON", "OFF"),
    ].map { (Value($0), Value($1)) }

  private init(spelling: Int, isCertain: Bool) {
    (self.spelling, self.isCertain, isNative) = (UInt8(spelling), isCertain, spelling == 0)
  }

  /// The spelling that most of `values` have, if at least half of them have one.
  init?(spelling values: [Value], isCertain: Bool) {
    let counts = Self.spellings.map { pair in
      values.count { $0 == pair.truth || $0 == pair.falsehood }
    }
    guard let most = counts.max(), most > 0, most * 2 >= values.count,
      let spelling = counts.firstIndex(of: most)
    else { return nil }
    self.init(spelling: spelling, isCertain: isCertain)
    isNative = isNative && !values.contains { $0.integer == nil && $0.withCell(truth) != nil }
  }

  package var description: String { "\(value(for: true).mention) and \(value(for: false).mention)" }
  package var holdsNumbers: Bool { spelling < 2 }

  package func value(for truth: Bool) -> Value {
    truth ? Self.spellings[Int(spelling)].truth : Self.spellings[Int(spelling)].falsehood
  }

  /// What a value means, in this spelling or in any other.
  package func truth(of cell: Cell) -> Bool? {
    switch cell {
    case .integer(let number):
      return number == 0 ? false : number == 1 || (number == -1 && spelling == 1) ? true : nil
    case .text(let text): return Self.truth(ofWord: text)
    default: return nil
    }
  }

  static func truth(ofWord text: UnsafeBufferPointer<UInt8>) -> Bool? {
    guard text.count <= 5 else { return nil }
    switch String(decoding: text, as: UTF8.self).lowercased() {
    case "1", "t", "true", "y", "yes", "on": return true
    case "0", "f", "false", "n", "no", "off": return false
    default: return nil
    }
  }
}
