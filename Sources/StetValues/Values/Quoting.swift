/// Quotes and backslash escapes, in both directions.
@usableFromInline package enum Quoting {
  private static var backslash: UInt8 { UInt8(ascii: "\\") }
  private static var doubleQuote: UInt8 { UInt8(ascii: "\"") }

  /// Whether a terminal would act on the character, or reorder or break the line at it.
  package static func isControl(_ scalar: Unicode.Scalar) -> Bool {
    switch scalar.value {
    case 0..<0x20, 0x7F...0x9F, 0x61C, 0x200E, 0x200F, 0x2028...0x202E, 0x2066...0x2069, 0xFEFF:
      true
    default: false
    }
  }

  /// Whether `text` is UTF-8 and free of control characters.
  @inlinable @inline(__always)
  package static func isPrintable(_ text: UnsafeBufferPointer<UInt8>) -> Bool {
    text.isPlainASCII || isPrintable(beyondASCII: text)
  }

  @usableFromInline static func isPrintable(beyondASCII text: UnsafeBufferPointer<UInt8>) -> Bool {
    var index = 0
    while index < text.count {
      if text[index] &- 0x20 < 0x5F {
        index &+= 1
      } else {
        guard let scalar = text.scalar(at: index), !isControl(scalar) else { return false }
        index += UTF8.width(scalar)
      }
    }
    return true
  }

  package static func appendQuoted(_ text: UnsafeBufferPointer<UInt8>, to bytes: inout [UInt8]) {
    bytes.append(doubleQuote)
    appendEscaped(text, inQuotes: true, to: &bytes)
    bytes.append(doubleQuote)
  }

  package static func appendEscaped(
    _ text: UnsafeBufferPointer<UInt8>, inQuotes: Bool, to bytes: inout [UInt8]
  ) {
    var index = 0
    while index < text.count {
      let byte = text[index]
      var width = 1
      switch byte {
      case 10: bytes += "\\n".utf8
      case 9: bytes += "\\t".utf8
      case 13: bytes += "\\r".utf8
      case 0x20..<0x7F:
        if inQuotes && (byte == backslash || byte == doubleQuote) { bytes.append(backslash) }
        bytes.append(byte)
      default:
        if let scalar = text.scalar(at: index), !isControl(scalar) {
          width = UTF8.width(scalar)
          bytes += text.part(index..<index + width)
        } else {
          bytes += "\\x".utf8
          HexText.append(byte, to: &bytes)
        }
      }
      index += width
    }
  }

  /// The content, if `text` starts with a quote that closes at its very end.
  package static func content(of text: UnsafeBufferPointer<UInt8>) -> [UInt8]? {
    guard text.count >= 2, text[0] == text[text.count - 1] else { return nil }
    let inner = text.part(1..<text.count - 1)
    if text[0] == UInt8(ascii: "'") { return inner.contains(text[0]) ? nil : Array(inner) }
    return text[0] == doubleQuote ? unescaped(inner) : nil
  }

  private static func unescaped(_ text: UnsafeBufferPointer<UInt8>) -> [UInt8]? {
    var bytes: [UInt8] = []
    bytes.reserveCapacity(text.count)
    var index = 0
    while index < text.count {
      var byte = text[index]
      index += 1
      if byte == doubleQuote { return nil }
      if byte == backslash {
        guard index < text.count else { return nil }
        if let (meaning, width) = escape(text.part(index..<text.count)) {
          byte = meaning
          index += width
        }
      }
      bytes.append(byte)
    }
    return bytes
  }

  /// The meaning and the length of what follows a backslash, or nil if it is no escape.
  private static func escape(_ text: UnsafeBufferPointer<UInt8>) -> (UInt8, Int)? {
    switch text[0] {
    case UInt8(ascii: "n"): return (10, 1)
    case UInt8(ascii: "t"): return (9, 1)
    case UInt8(ascii: "r"): return (13, 1)
    case backslash, doubleQuote: return (text[0], 1)
    case UInt8(ascii: "x") where text.count >= 3:
      guard let high = text[1].hexValue, let low = text[2].hexValue else {
        return nil
      }
      return (high << 4 | low, 3)
    default: return nil
    }
  }
}
