import StetDrafts

/// Finds where each token of some SQL ends.
struct Scanner {
  let bytes: [UInt8]
  let parameters: [String: Parameter]
  let lexicon: Lexicon
  var offset: Int = 0
  /// What opened the quote or the comments in which the text ends.
  var unclosed: [UInt8] = []

  /// Moves past one token, or past space or a comment, for which it returns nil.
  mutating func next() -> SQLTokens.Kind? {
    let first = bytes[offset]
    let second = offset + 1 < bytes.count ? bytes[offset + 1] : 0
    offset += 1
    switch Unicode.Scalar(first) {
    case " ", "\t", "\n", "\r", "\u{C}": return nil
    case "-" where second == first:
      skip { [lexicon] in $0 != 10 && ($0 != 13 || !lexicon.endsCommentsAtCarriageReturn) }
      return nil
    case "/" where second == UInt8(ascii: "*"):
      skipComment()
      return nil
    case "'", "\"",
      "`" where lexicon.quotesNamesInBackticks, "[" where lexicon.quotesNamesInBrackets:
      skipQuoted(openedBy: [first], closer: first == UInt8(ascii: "[") ? UInt8(ascii: "]") : first)
      return first == UInt8(ascii: "'") ? .string : .quotedName
    case "e" where lexicon.hasEscapeStrings && second == UInt8(ascii: "'"),
      "E" where lexicon.hasEscapeStrings && second == UInt8(ascii: "'"):
      offset += 1
      skipQuoted(openedBy: [first, second], closer: second)
      return .string
    case "0"..."9":
      skip { Self.isInWord($0) || $0 == UInt8(ascii: ".") }
      return .number
    case ":" where lexicon.hasDoubleColonCasts && second == first:
      offset += 1
      return .symbol
    case ":" where !parameters.isEmpty:
      let name = bytes[offset...].prefix(while: Self.isInWord)
      guard let parameter = parameters[String(decoding: name, as: UTF8.self).lowercased()] else {
        return .symbol
      }
      offset += name.count
      return parameter.value.string == nil ? .number : .string
    case _ where Self.isInWord(first):
      if first == UInt8(ascii: "$") && lexicon.hasDollarQuotes && skipDollarQuoted() {
        return .string
      }
      skip(while: Self.isInWord)
      return .word
    default: return .symbol
    }
  }

  @inline(__always) private mutating func skip(while isInside: (UInt8) -> Bool) {
    while offset < bytes.count, isInside(bytes[offset]) { offset += 1 }
  }

  private mutating func skipComment() {
    var depth = 1
    offset += 1
    while depth > 0 && offset < bytes.count {
      let opens = lexicon.nestsComments && bytes[offset...].starts(with: "/*".utf8)
      let closes = bytes[offset...].starts(with: "*/".utf8)
      depth += opens ? 1 : closes ? -1 : 0
      offset += opens || closes ? 2 : 1
    }
    unclosed = Array(repeatElement("/* ".utf8, count: depth).joined())
  }

  private mutating func skipQuoted(openedBy opener: [UInt8], closer: UInt8) {
    let hasEscapes = opener.count > 1
    while offset < bytes.count {
      let byte = bytes[offset]
      offset += hasEscapes && byte == UInt8(ascii: "\\") ? 2 : 1
      guard byte == closer else { continue }
      guard closer != UInt8(ascii: "]"), offset < bytes.count, bytes[offset] == closer else {
        return
      }
      offset += 1
    }
    (offset, unclosed) = (bytes.count, opener)
  }

  /// `$tag$ … $tag$`. False if this dollar opens no such text.
  private mutating func skipDollarQuoted() -> Bool {
    let dollar = UInt8(ascii: "$")
    let end = bytes[offset...].prefix { $0 != dollar && Self.isInWord($0) }.endIndex
    guard end < bytes.count, bytes[end] == dollar, bytes[offset] &- 48 >= 10 else { return false }
    let tag = bytes[offset - 1...end]
    let closer = bytes[(end + 1)...].indices.first { bytes[$0...].starts(with: tag) }
    if closer == nil { unclosed = Array(tag) }
    offset = closer.map { $0 + tag.count } ?? bytes.count
    return true
  }

  private static func isInWord(_ byte: UInt8) -> Bool {
    switch Unicode.Scalar(byte) {
    case "a"..."z", "A"..."Z", "0"..."9", "_", "$": true
    default: byte >= 0x80
    }
  }
}
