import StetDrafts

/// Stored values as JSON. What JSON has no form for becomes an object of one member:
/// `{"blob":"C0C1"}`, `{"real":"Inf"}`, or `{"textBytes":"C328"}` for text that is not UTF-8.
package enum JSONText {
  package static func append(_ cell: Cell, to bytes: inout [UInt8]) {
    switch cell {
    case .null: bytes += "null".utf8
    case .integer(let number): NumberText.append(number, to: &bytes)
    case .real(let number) where number.isFinite: NumberText.append(number, to: &bytes)
    case .text(let text) where text.isValidUTF8: append(utf8: text, to: &bytes)
    case .unsavedKey(let number): append(string: UnsavedName.of(number), to: &bytes)
    case .real, .text, .blob: appendTagged(cell, to: &bytes)
    }
  }

  /// The object form, which names the value's storage class.
  package static func appendTagged(_ cell: Cell, to bytes: inout [UInt8]) {
    switch cell {
    case .null: bytes += "null".utf8
    case .unsavedKey: append(cell, to: &bytes)
    case .integer(let number):
      appendObject("integer", to: &bytes) { NumberText.append(number, to: &$0) }
    case .real(let number): appendObject("real", to: &bytes) { NumberText.append(number, to: &$0) }
    case .text(let text): appendObject("textBytes", to: &bytes) { HexText.append(text, to: &$0) }
    case .blob(let data): appendObject("blob", to: &bytes) { HexText.append(data, to: &$0) }
    }
  }

  package static func append(string: String, to bytes: inout [UInt8]) {
    var string = string
    string.withUTF8 { append(utf8: $0, to: &bytes) }
  }

  private static func appendObject(
    _ name: String, to bytes: inout [UInt8], content: (inout [UInt8]) -> Void
  ) {
    bytes += "{\"\(name)\":\"".utf8
    content(&bytes)
    bytes += "\"}".utf8
  }

  /// Escapes more than JSON requires, since the output may go to a terminal.
  private static func append(utf8 text: UnsafeBufferPointer<UInt8>, to bytes: inout [UInt8]) {
    let quote = UInt8(ascii: "\"")
    bytes.append(quote)
    var copied = 0
    var index = 0
    while index < text.count {
      let byte = text[index]
      if byte &- 0x20 < 0x5F && byte != quote && byte != UInt8(ascii: "\\") {
        index &+= 1
        continue
      }
      let scalar = text.scalar(at: index) ?? "\0"
      let next = index + UTF8.width(scalar)
      if scalar.isASCII || Quoting.isControl(scalar) {
        bytes += text.part(copied..<index)
        appendEscape(scalar, to: &bytes)
        copied = next
      }
      index = next
    }
    bytes += text.part(copied..<text.count)
    bytes.append(quote)
  }

  private static func appendEscape(_ scalar: Unicode.Scalar, to bytes: inout [UInt8]) {
    bytes.append(UInt8(ascii: "\\"))
    switch scalar {
    case "\"", "\\": bytes.append(UInt8(ascii: scalar))
    case "\n": bytes.append(UInt8(ascii: "n"))
    case "\r": bytes.append(UInt8(ascii: "r"))
    case "\t": bytes.append(UInt8(ascii: "t"))
    default:
      bytes.append(UInt8(ascii: "u"))
      HexText.append(UInt8(truncatingIfNeeded: scalar.value >> 8), to: &bytes)
      HexText.append(UInt8(truncatingIfNeeded: scalar.value), to: &bytes)
    }
  }
}
