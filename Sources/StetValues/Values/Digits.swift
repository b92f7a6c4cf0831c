import StetDrafts

/// A decimal number exactly as it is written, however many digits it has.
package struct Digits: Hashable {
  private let isNegative: Bool
  /// Without zeros at either end, so that equal numbers are equal here.
  private var significant: [UInt8]
  /// The number is 0.`significant` times ten to this power.
  private var exponent: Int

  package var count: Int { significant.count }

  /// The same text for equal numbers, such as `0.15e1` for `1.50`.
  package var normalText: [UInt8] {
    (isNegative ? "-0." : "0.").utf8 + significant.map { $0 + 48 } + "e\(exponent)".utf8
  }

  package init?(_ text: UnsafeBufferPointer<UInt8>) {
    guard text.count <= 400, Numeral(text) != nil else { return nil }
    let parts = text.split { $0 | 0x20 == UInt8(ascii: "e") }
    guard let power = parts.count > 1 ? Int16(String(decoding: parts[1], as: UTF8.self)) : 0 else {
      return nil
    }
    let digits = parts[0].filter { $0 &- 48 < 10 }.map { $0 - 48 }
    let wholeCount = parts[0].prefix { $0 != UInt8(ascii: ".") }.count { $0 &- 48 < 10 }
    significant = Array(digits.drop { $0 == 0 })
    exponent =
      significant.isEmpty ? 0 : wholeCount - (digits.count - significant.count) + Int(power)
    isNegative = text.first == UInt8(ascii: "-") && !significant.isEmpty
    dropTrailingZeros()
  }

  /// Those of a number as it is shown, or of text that spells one.
  package init?(of value: Value) {
    var text: [UInt8] = []
    switch value {
    case .integer(let number): NumberText.append(number, to: &text)
    case .real(let number): NumberText.append(number, to: &text)
    case .text(let bytes): text = bytes
    case .null, .blob: return nil
    }
    guard let digits = text.withUnsafeBufferPointer({ Digits($0.withoutPadding) }) else {
      return nil
    }
    self = digits
  }

  package func truncated(to count: Int) -> Digits {
    var result = self
    result.significant = Array(significant.prefix(count))
    result.dropTrailingZeros()
    return result
  }

  package func rounded(to count: Int) -> Digits {
    guard significant.count > count, significant[count] >= 5 else { return truncated(to: count) }
    var result = self
    result.significant = Array(significant.prefix(count))
    while result.significant.last == 9 { result.significant.removeLast() }
    if result.significant.isEmpty { (result.significant, result.exponent) = ([0], exponent + 1) }
    result.significant[result.count - 1] += 1
    return result
  }

  private mutating func dropTrailingZeros() {
    while significant.last == 0 { significant.removeLast() }
  }
}
