import StetDrafts

/// Reads numbers for a field, refusing those that it would round.
package enum NumberReader {
  /// Nil if `text` is no number.
  package static func value(of text: UnsafeBufferPointer<UInt8>, for field: Field) throws -> Value?
  {
    func refusal(_ loss: ValueProblem.Loss) -> Refusal {
      Refusal(.inexact(field: field.name, text: ValueText.excerpt(text), loss: loss))
    }
    if field.form == .native(.number) {
      let digits = text.withoutPadding
      let isNumber =
        Numeral(digits) != nil || Numeral.infinity(digits) != nil || digits.isWord("nan")
      return isNumber ? .text(Array(digits)) : nil
    }
    let real: Double
    switch Numeral(text.withoutPadding) {
    case .integer(let number), .wholeDecimal(let number):
      guard field.form == .real || field.affinity == .real else { return .integer(number) }
      guard let exact = Double(exactly: number) else {
        throw refusal(.rounding)
      }
      return stored(.real(exact), field.affinity)
    case .hugeInteger:
      throw refusal(
        field.form == .integer
          ? .integerRange
          : .rounding)
    case .outOfRange: throw refusal(.range)
    case .real(let number):
      real = number
      // A real field is approximate by its nature, and an exponent says that this number is.
      let isExact =
        field.form == .numeric
        || (field.form == .integer && number == number.rounded() && abs(number) < 0x1p53)
      if isExact, text.count > 15, !text.contains(where: { $0 | 0x20 == UInt8(ascii: "e") }),
        Digits(text.withoutPadding) != Digits(of: .real(number))
      {
        throw refusal(
          field.form == .integer
            ? .fraction(canBeStored: field.acceptsOtherTypes) : .decimals(kept: "\(number)"))
      }
    case nil:
      guard let infinity = Numeral.infinity(text) else { return nil }
      real = infinity
    }
    guard field.form == .integer else { return stored(.real(real), field.affinity) }
    guard abs(real) < 0x1p53 else { throw refusal(.digits) }
    guard let whole = Int64(exactly: real) else {
      throw refusal(.fraction(canBeStored: field.acceptsOtherTypes))
    }
    return .integer(whole)
  }

  /// A number in the storage class that a column of this affinity would keep.
  package static func stored(_ number: Value, _ affinity: Affinity) -> Value {
    switch (number, affinity) {
    case (.integer(let whole), .real): .real(Double(whole))
    case (.real(let real), .real) where real == 0: .real(0)
    case (.real(let real), .integer), (.real(let real), .numeric):
      Int64(exactly: real).flatMap { $0 == .min ? nil : .integer($0) } ?? number
    default: number
    }
  }
}
