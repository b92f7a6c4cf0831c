import StetDrafts

/// Writes numbers so that they read back exactly.
package enum NumberText {
  package static func append(_ number: Int64, to bytes: inout [UInt8]) {
    if number < 0 { bytes.append(UInt8(ascii: "-")) }
    append(number.magnitude, decimals: 0, to: &bytes)
  }

  /// The shortest form, which always has a point or an exponent, or `Inf` or `-Inf`.
  package static func append(_ number: Double, to bytes: inout [UInt8]) {
    let size = abs(number)
    let scaled = (size * 10_000 + 0.5).rounded(.towardZero)
    guard size < 1e10, scaled / 10_000 == size else {
      bytes += (number.isInfinite ? (number < 0 ? "-Inf" : "Inf") : number.description).utf8
      return
    }
    // No two decimals of 15 digits share a double, so this one is the shortest.
    var digits = UInt64(scaled)
    var decimals = 4
    while decimals > 1 && digits % 10 == 0 {
      digits /= 10
      decimals -= 1
    }
    if number.sign == .minus { bytes.append(UInt8(ascii: "-")) }
    append(digits, decimals: decimals, to: &bytes)
  }

  @inline(__always)
  private static func append(_ digits: UInt64, decimals: Int, to bytes: inout [UInt8]) {
    withUnsafeTemporaryAllocation(of: UInt8.self, capacity: 24) { buffer in
      var rest = digits
      var start = buffer.count
      var written = 0
      repeat {
        start &-= 1
        buffer[start] = UInt8(truncatingIfNeeded: 48 &+ rest % 10)
        rest /= 10
        written &+= 1
        if written == decimals {
          start &-= 1
          buffer[start] = UInt8(ascii: ".")
        }
      } while rest > 0 || written <= decimals
      bytes.append(contentsOf: UnsafeBufferPointer(rebasing: buffer[start...]))
    }
  }
}

/// A decimal number, in the syntax that SQLite's numeric affinity converts.
package enum Numeral {
  case integer(Int64)
  /// A whole number written with a point, such as `2.0`.
  case wholeDecimal(Int64)
  /// Digits alone, past the range of Int64.
  case hugeInteger
  case real(Double)
  /// Too large or too small for a real.
  case outOfRange

  package init?(_ text: UnsafeBufferPointer<UInt8>) {
    guard let first = text.first else { return nil }
    let isNegative = first == UInt8(ascii: "-")
    var index = isNegative || first == UInt8(ascii: "+") ? 1 : 0
    var digits: UInt64 = 0
    var overflows = false
    func readDigits() -> Int {
      let start = index
      while index < text.count, text[index] &- 48 < 10 {
        overflows = overflows || digits >= 1_000_000_000_000_000_000
        digits = digits &* 10 &+ UInt64(text[index] &- 48)
        index &+= 1
      }
      return index - start
    }
    let wholeCount = readDigits()
    let fits = !overflows && digits <= UInt64(Int64.max) + (isNegative ? 1 : 0)
    let whole = Int64(truncatingIfNeeded: isNegative ? 0 &- digits : digits)
    if index == text.count {
      guard wholeCount > 0 else { return nil }
      self = fits ? .integer(whole) : .hugeInteger
      return
    }
    var decimals = 0
    if text[index] == UInt8(ascii: ".") {
      index += 1
      decimals = readDigits()
    }
    guard wholeCount + decimals > 0 else { return nil }
    let isZero = digits == 0 && !overflows
    if index == text.count {
      if fits && text[(index - decimals)...].allSatisfy({ $0 == 48 }) {
        self = .wholeDecimal(whole)
        return
      }
      if wholeCount + decimals <= 15 {
        // Both operands are exact, so the quotient is correctly rounded.
        let scale = (0..<decimals).reduce(1.0) { scale, _ in scale * 10 }
        self = .real(Double(digits) / (isNegative ? -scale : scale))
        return
      }
    } else {
      guard text[index] | 0x20 == UInt8(ascii: "e") else { return nil }
      index += 1
      if index < text.count, text[index] == UInt8(ascii: "-") || text[index] == UInt8(ascii: "+") {
        index += 1
      }
      guard readDigits() > 0, index == text.count else { return nil }
    }
    guard let number = Double(String(decoding: text, as: UTF8.self)) else { return nil }
    self = number.isInfinite || (number == 0 && !isZero) ? .outOfRange : .real(number)
  }

  /// The number that is printed exactly as `text`, if there is one.
  package static func canonical(_ text: UnsafeBufferPointer<UInt8>) -> Value? {
    guard let first = text.first, text.count <= 24,
      first &- 48 < 10 || first == UInt8(ascii: "-") || first == UInt8(ascii: "I")
    else { return nil }
    let real: Double
    switch Numeral(text) {
    case .integer(let number):
      let lead = text[first == UInt8(ascii: "-") ? 1 : 0]
      return lead != 48 || text.count == 1 ? .integer(number) : nil
    case .wholeDecimal(let number):
      real = number == 0 && first == UInt8(ascii: "-") ? -0.0 : Double(number)
    case .real(let number): real = number
    case .hugeInteger, .outOfRange: return nil
    case nil:
      guard let infinity = infinity(text) else { return nil }
      real = infinity
    }
    var printed: [UInt8] = []
    NumberText.append(real, to: &printed)
    return printed.elementsEqual(text) ? .real(real) : nil
  }

  package static func infinity(_ text: UnsafeBufferPointer<UInt8>) -> Double? {
    if text.isWord("inf") || text.isWord("+inf") || text.isWord("infinity") { return .infinity }
    return text.isWord("-inf") || text.isWord("-infinity") ? -.infinity : nil
  }
}
