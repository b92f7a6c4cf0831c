/// How many terminal columns text takes up.
///
/// `wcwidth` is no use here: its answer depends on the locale, which would make transcripts differ
/// between machines, and its sum over an emoji sequence is too large.
package enum DisplayWidth {
  /// The width of valid UTF-8 that holds no control characters.
  @inline(__always)
  package static func of(_ bytes: UnsafeBufferPointer<UInt8>) -> Int {
    bytes.isPlainASCII ? bytes.count : ofNonASCII(bytes)
  }

  package static func of(_ text: String) -> Int {
    var text = text
    return text.withUTF8 { of($0) }
  }

  /// `text` if it fits in `width` columns, or else as much of it as fits before a final `…`.
  package static func shortened(_ text: String, to width: Int) -> String {
    var used = 0
    var endBeforeEllipsis = text.startIndex
    for index in text.indices {
      if used < width { endBeforeEllipsis = index }
      used += of(grapheme: text[index])
      if used > width { return width > 0 ? text[..<endBeforeEllipsis] + "…" : "" }
    }
    return text
  }

  private static func ofNonASCII(_ bytes: UnsafeBufferPointer<UInt8>) -> Int {
    // Below U+0300, whose first byte is 0xCC, every scalar is one column and joins no other.
    if bytes.allSatisfy({ $0 < 0xCC }) { return bytes.count { !UTF8.isContinuation($0) } }
    return String(decoding: bytes, as: UTF8.self).reduce(0) { $0 + of(grapheme: $1) }
  }

  private static func of(grapheme: Character) -> Int {
    var width = 0
    for scalar in grapheme.unicodeScalars {
      if scalar.value < 0x300 {
        width += 1
      } else if scalar.properties.isEmojiPresentation || asksForEmoji(scalar, in: grapheme) {
        return 2
      } else {
        width += of(scalar: scalar)
      }
    }
    return width
  }

  private static func asksForEmoji(_ scalar: Unicode.Scalar, in grapheme: Character) -> Bool {
    scalar == "\u{FE0F}" && grapheme.unicodeScalars.first?.properties.isEmoji == true
  }

  private static func of(scalar: Unicode.Scalar) -> Int {
    switch scalar.properties.generalCategory {
    case .nonspacingMark, .enclosingMark, .format: return 0
    default: break
    }
    switch scalar.value {
    case 0x1160...0x11FF, 0xD7B0...0xD7FF:  // Vowels and finals that join a Hangul syllable
      return 0
    case 0x1100...0x115F, 0xA960...0xA97F, 0xAC00...0xD7A3,  // Hangul
      0x2329...0x232A, 0x2E80...0x303E, 0x3041...0x33FF,  // Radicals, punctuation, kana
      0x3400...0x4DBF, 0x4E00...0xA4CF, 0xF900...0xFAFF, 0x20000...0x3FFFD,  // Ideographs, Yi
      0xFE10...0xFE19, 0xFE30...0xFE6F, 0xFF01...0xFF60, 0xFFE0...0xFFE6,  // Full-width forms
      0x16FE0...0x18DFF, 0x1AFF0...0x1B2FF, 0x1F200...0x1F2FF:  // Tangut, old kana, boxed signs
      return 2
    default:
      return 1
    }
  }
}
