import StetValues

/// Text as a workbook's XML holds it. A character that XML cannot have is written `_x0001_`, and so is the
/// underscore of a text that looks like that.
enum SheetText {
  private static let escapeLength: Int = 7

  /// Appends the element `<t>`. `text` is UTF-8.
  static func appendElement(_ text: UnsafeBufferPointer<UInt8>, to bytes: inout [UInt8]) {
    let hasLooseSpace = text.contains { $0 < 32 } || text.first == 32 || text.last == 32
    bytes.append(markup: hasLooseSpace ? "<t xml:space=\"preserve\">" : "<t>")
    append(text, to: &bytes)
    bytes.append(markup: "</t>")
  }

  static func append(_ text: UnsafeBufferPointer<UInt8>, to bytes: inout [UInt8]) {
    var copied = 0
    for index in text.indices where index >= copied {
      guard let (replacement, length) = replacement(at: index, in: text) else { continue }
      bytes += text.part(copied..<index)
      bytes += replacement.utf8
      copied = index + length
    }
    bytes += text.part(copied..<text.count)
  }

  @inline(__always)
  private static func replacement(at index: Int, in text: UnsafeBufferPointer<UInt8>) -> (
    String, length: Int
  )? {
    switch text[index] {
    case UInt8(ascii: "&"): ("&amp;", 1)
    case UInt8(ascii: "<"): ("&lt;", 1)
    case UInt8(ascii: ">"): ("&gt;", 1)
    case UInt8(ascii: "\""): ("&quot;", 1)
    case 13: ("&#13;", 1)
    case 0..<9, 11, 12, 14..<32: (escape(UInt32(text[index])), 1)
    case UInt8(ascii: "_") where mayReadAsEscape(at: index, in: text): (escape(0x5F), 1)
    case 0xEF: text.scalar(at: index).flatMap { $0.value >= 0xFFFE ? (escape($0.value), 3) : nil }
    default: nil
    }
  }

  /// The underscore that would close it may be the first of the next character's own escape.
  private static func mayReadAsEscape(at index: Int, in text: UnsafeBufferPointer<UInt8>) -> Bool {
    guard index + escapeLength <= text.count, text[index + 1] == UInt8(ascii: "x"),
      case let next = text[index + 6], next == UInt8(ascii: "_") || next < 32 || next == 0xEF
    else { return false }
    return HexText.bytes(text.part(index + 2..<index + 6)) != nil
  }

  /// Replaces the escapes in `bytes` from an offset on.
  static func unescape(_ bytes: inout [UInt8], from start: Int) {
    guard bytes.count - start >= escapeLength, bytes[start...].contains(UInt8(ascii: "_")) else {
      return
    }
    var plain: [UInt8] = []
    bytes.withUnsafeBufferPointer { text in
      var index = start
      while index < text.count {
        // A character past U+FFFF takes two escapes.
        var units: [UInt16] = []
        while let unit = unit(at: index, in: text) {
          units.append(unit)
          index += escapeLength
        }
        guard units.isEmpty else {
          plain += String(decoding: units, as: UTF16.self).utf8
          continue
        }
        plain.append(text[index])
        index += 1
      }
    }
    bytes.replaceSubrange(start..., with: plain)
  }

  private static func unit(at index: Int, in text: UnsafeBufferPointer<UInt8>) -> UInt16? {
    guard index + escapeLength <= text.count, text[index] == UInt8(ascii: "_"),
      text[index + 1] == UInt8(ascii: "x"), text[index + 6] == UInt8(ascii: "_"),
      let pair = HexText.bytes(text.part(index + 2..<index + 6))
    else { return nil }
    return UInt16(pair[0]) << 8 | UInt16(pair[1])
  }

  private static func escape(_ unit: UInt32) -> String {
    let digits = String(unit, radix: 16, uppercase: true)
    return "_x" + String(repeating: "0", count: 4 - digits.count) + digits + "_"
  }
}

extension [UInt8] {
  /// A sheet is mostly tags, and going through `String` for each would cost a tenth of an export.
  @inline(__always) mutating func append(markup: StaticString) {
    markup.withUTF8Buffer { append(contentsOf: $0) }
  }
}
