import StetDrafts

/// What a field held before something changed it, and after.
package struct Shift {
  package let before: Value
  package let after: Value

  package init(from before: Value, to after: Value) {
    self.before = before
    self.after = after
  }
}

extension [Shift] {
  /// Whether these are changes of a number that add up to nothing, as 100 → 150 and 170 → 120 do.
  var cancelOut: Bool {
    let terms = flatMap { [(value: $0.after, sign: 1), (value: $0.before, sign: -1)] }
    let hasReals = terms.contains { if case .real = $0.value { true } else { false } }
    let numerals = terms.map { $0.value.isNull ? "0" : $0.value.numeral }
    guard !hasReals, case let decimals = numerals.compactMap(Decimal.init),
      decimals.count == terms.count
    else {
      let reals = zip(numerals, terms).compactMap { numeral, term in
        Double(numeral).map { $0 * Double(term.sign) }
      }
      let largest = reals.map(abs).max() ?? 0
      return reals.count == terms.count && abs(reals.reduce(0, +)) <= largest * 1e-12
    }
    let sums = zip(decimals, terms).reduce(into: (whole: Int128(0), fraction: Int128(0))) {
      sums, term in
      sums.whole += term.0.whole * Int128(term.1.sign)
      sums.fraction += term.0.fraction * Int128(term.1.sign)
    }
    return sums.fraction % Decimal.one == 0 && sums.whole + sums.fraction / Decimal.one == 0
  }
}

/// A number in plain digits, held exactly.
private struct Decimal {
  let whole: Int128
  /// In units of which `one` make a whole.
  let fraction: Int128

  private static let digits: Int = 24
  static let one: Int128 = 1_000_000_000_000_000_000_000_000

  init?(_ text: String) {
    let sign: Int128 = text.hasPrefix("-") ? -1 : 1
    let parts = text.dropFirst(sign < 0 ? 1 : 0).split(separator: ".")
    guard (1...2).contains(parts.count), parts.allSatisfy({ $0.count <= Self.digits }),
      parts.joined().allSatisfy(\.isNumber), text.last != ".", !text.hasPrefix("."),
      let whole = Int128(parts[0])
    else { return nil }
    let decimals = parts.dropFirst().joined()
    guard
      let fraction = Int128(decimals + String(repeating: "0", count: Self.digits - decimals.count))
    else { return nil }
    self.whole = sign * whole
    self.fraction = sign * fraction
  }
}

extension Value {
  /// Without the marks that a server puts in an amount of money.
  fileprivate var numeral: String {
    switch self {
    case .integer(let number): return String(number)
    case .real(let number): return String(number)
    case .null, .blob, .text:
      let text = string ?? ""
      return text.contains("$") ? text.filter { $0 != "$" && $0 != "," } : text
    }
  }
}
