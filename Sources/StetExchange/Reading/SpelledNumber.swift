/// A number as spreadsheets format it: `1.234,5`, `1 234`, `(12.50)`, `$3`, `7-`.
struct SpelledNumber {
  static let currencies: [Unicode.Scalar] = ["$", "€", "£", "¥", "₹"]
  private static let point: UInt8 = UInt8(ascii: ".")
  private static let comma: UInt8 = UInt8(ascii: ",")

  private let isNegative: Bool
  /// Digits, points, commas, and a space for any other mark between thousands.
  private let body: [UInt8]
  private let exponent: [UInt8]

  init?(_ text: UnsafeBufferPointer<UInt8>) {
    guard text.count <= 80 else { return nil }
    var rest = Array(String(decoding: text, as: UTF8.self).unicodeScalars)[...]
    var signs = 0
    if rest.first == "(" && rest.last == ")" {
      rest = rest.dropFirst().dropLast()
      signs += 1
    }
    func strips(_ scalar: Unicode.Scalar) -> Bool {
      if scalar == "-" || scalar == "\u{2212}" {
        signs += 1
        return true
      }
      return scalar.properties.isWhitespace || Self.currencies.contains(scalar)
    }
    while let first = rest.first, first == "+" || strips(first) { rest.removeFirst() }
    while let last = rest.last, strips(last) { rest.removeLast() }
    let mantissa = rest.prefix { $0 != "e" && $0 != "E" }
    var body: [UInt8] = []
    for scalar in mantissa {
      switch scalar {
      case "0"..."9", ".", ",": body.append(UInt8(ascii: scalar))
      case " ", "\u{A0}", "\u{202F}", "\u{2009}", "'", "\u{2019}": body.append(32)
      default: return nil
      }
    }
    guard signs <= 1, body.contains(where: { $0 >= 48 }) else { return nil }
    isNegative = signs == 1
    self.body = body
    exponent = rest.dropFirst(mantissa.count).flatMap(\.utf8)
  }

  /// Whether a plain number has the shape of `1.234`, which some countries read as 1234.
  @inline(__always) static func mayGroupThousands(_ text: UnsafeBufferPointer<UInt8>) -> Bool {
    guard (5...8).contains(text.count), text[text.count - 4] == point else { return false }
    return SpelledNumber(text).map { $0.evidentMark == nil } ?? false
  }

  /// The decimal mark that it must have, none if it has no mark, or nil if either would do.
  var evidentMark: Habit? {
    guard body.contains(Self.point) || body.contains(Self.comma) else { return [] }
    guard plain(mark: .decimalPoint) != nil else { return .decimalComma }
    return plain(mark: .decimalComma) == nil ? .decimalPoint : nil
  }

  /// The decimal mark of `1.234` or `1,234` where nothing else in the file shows it, or none.
  /// Files with semicolons come from places with a decimal comma.
  func likelyMark(isWhole: Bool, prefersComma: Bool) -> Habit {
    let hasComma = body.contains(Self.comma)
    let asThousands: Habit = hasComma ? .decimalPoint : .decimalComma
    let asDecimals: Habit = hasComma ? .decimalComma : .decimalPoint
    if hasComma != prefersComma { return isWhole ? asThousands : [] }
    return isWhole && hasComma ? [] : asDecimals
  }

  /// The number with a decimal point and no other mark, or nil if it cannot have this `mark`.
  func plain(mark: Habit) -> [UInt8]? {
    let decimal = mark == .decimalComma ? Self.comma : Self.point
    let parts = body.split(separator: decimal, omittingEmptySubsequences: false)
    guard parts.count <= 2, parts.dropFirst().joined().allSatisfy({ $0 >= 48 }) else { return nil }
    let groups = parts[0].split(omittingEmptySubsequences: false) { $0 < 48 }
    if groups.count > 1 {
      guard exponent.isEmpty, (1...3).contains(groups[0].count), groups[0].first != 48,
        groups.dropFirst().allSatisfy({ $0.count == 3 })
      else { return nil }
    }
    var bytes: [UInt8] = isNegative ? [UInt8(ascii: "-")] : []
    bytes += groups.joined()
    if parts.count == 2 { bytes += [Self.point] + parts[1] }
    return bytes + exponent
  }
}
