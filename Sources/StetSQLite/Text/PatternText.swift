import StetDrafts
import StetValues

/// A POSIX extended pattern as the C library can be trusted with it.
struct PatternText {
  private(set) var text: String.UnicodeScalarView = String.UnicodeScalarView()
  private var rest: ArraySlice<Unicode.Scalar>

  /// The C library writes out each repeat, and recurses over the result.
  private static let sizeLimit: Int = 4000
  /// Enough for a range of all the common ideographs.
  private static let lengthLimit: Int = 50_000

  init(_ pattern: [UInt8]) throws {
    guard let typed = String(validating: pattern, as: UTF8.self), !pattern.contains(0) else {
      throw Refusal(.badPattern(cause: "it is not UTF-8, or holds a NUL byte"))
    }
    rest = Array(typed.unicodeScalars)[...]
    var (sizes, last) = ([0], 0)
    while let scalar = take() {
      var size = 1
      switch scalar {
      case "\\": try refuseEscape(take(), allowing: "wWsSbB")
      case "[": try readBracket()
      case "(": sizes.append(0)
      case ")" where sizes.count > 1: size = sizes.removeLast()
      case "+": size = last
      case "{":
        let bounds = String(String.UnicodeScalarView(rest.prefix { $0 != "}" }))
        for _ in 0...bounds.unicodeScalars.count { _ = take() }
        size =
          last
          * min(
            max(bounds.split(separator: ",").compactMap { Int($0) }.max() ?? 1, 1),
            Self.sizeLimit + 1)
      default: break
      }
      sizes[sizes.count - 1] += size
      last = "+{*?".unicodeScalars.contains(scalar) ? last + size : size
      guard sizes.count <= 100, sizes.reduce(0, +) <= Self.sizeLimit else {
        throw Refusal(.patternTooLarge(limit: Self.sizeLimit))
      }
    }
  }

  private mutating func take() -> Unicode.Scalar? {
    guard let scalar = rest.popFirst() else { return nil }
    text.append(scalar)
    return scalar
  }

  /// What other dialects mean by a backslash would silently match the letter.
  private func refuseEscape(_ letter: Unicode.Scalar?, allowing known: String) throws {
    guard let letter, letter.isASCII, Character(letter).isLetter || Character(letter).isNumber,
      !known.unicodeScalars.contains(letter)
    else { return }
    throw Refusal(.foreignEscape(letter: letter))
  }

  private mutating func readBracket() throws {
    if rest.first == "^" { _ = take() }
    var (isFirst, isInClass, spelledOut) = (true, false, 0)
    while let scalar = take(), isFirst || isInClass || scalar != "]" {
      isFirst = false
      isInClass = scalar == "[" ? rest.first == ":" : isInClass && scalar != "]"
      if scalar == "\\", let letter = rest.first, "dDwWsS".unicodeScalars.contains(letter) {
        try refuseEscape(letter, allowing: "")
      }
      guard rest.first == "-", let end = rest.dropFirst().first, !end.isASCII, scalar <= end else {
        continue
      }
      // glibc knows no order past ASCII in a locale without a language.
      rest = rest.dropFirst(2)
      if scalar.isASCII { text += "-\u{7F}".unicodeScalars }
      let values = max(scalar.value + 1, 0x80)..<end.value + 1
      spelledOut += values.count
      guard spelledOut <= Self.lengthLimit, text.count <= Self.lengthLimit else {
        throw Refusal(.patternTooLarge(limit: Self.lengthLimit))
      }
      text += values.compactMap(Unicode.Scalar.init)
    }
  }
}
