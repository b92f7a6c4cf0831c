import StetDrafts
import StetValues

/// The ways in which a CSV or TSV cell says more than its plain text.
enum CellEscapes {
  /// Whether a spreadsheet would run `text`, or it is such text with apostrophes in front. Export
  /// adds one apostrophe to these and import takes one off, so both kinds survive.
  static func looksLikeFormula(_ text: UnsafeBufferPointer<UInt8>) -> Bool {
    guard let first = text.first(where: { $0 != UInt8(ascii: "'") && $0 != 32 }) else {
      return false
    }
    switch Unicode.Scalar(first) {
    case "=", "+", "-", "@", "\t", "\r", "\n": return true
    default: return false
    }
  }

  static func isMadeInert(_ text: UnsafeBufferPointer<UInt8>) -> Bool {
    text.first == UInt8(ascii: "'") && looksLikeFormula(text)
  }

  /// Whether other programs write NULL so.
  @inline(__always) static func spellsNull(_ text: UnsafeBufferPointer<UInt8>) -> Bool {
    text.isWord("null") || (text.count == 2 && text[0] == 92 && text[1] == 78)
  }

  /// Every separator counts, since a spreadsheet may split at another one than was meant, and so
  /// start a cell with a formula.
  static func needsQuotes(_ text: UnsafeBufferPointer<UInt8>) -> Bool {
    text.isEmpty || text.first == 32 || text.last == 32 || text.first == 0xEF
      || text.contains { $0 < 32 || $0 == 34 || $0 == 44 || $0 == 59 }
      || exactValue(text) != nil || spellsNull(text)
  }

  /// `isMarked` puts an apostrophe before the text.
  static func append(
    _ text: UnsafeBufferPointer<UInt8>, isQuoted: Bool, isMarked: Bool = false,
    to bytes: inout [UInt8]
  ) {
    let quote = UInt8(ascii: "\"")
    if isQuoted { bytes.append(quote) }
    if isMarked { bytes.append(UInt8(ascii: "'")) }
    guard isQuoted else { return bytes.append(contentsOf: text) }
    for byte in text {
      if byte == quote { bytes.append(quote) }
      bytes.append(byte)
    }
    bytes.append(quote)
  }

  /// Appends a form that stands for exactly this value in any column.
  static func appendExact(_ cell: Cell, to bytes: inout [UInt8]) {
    if case .blob(let data) = cell { return HexText.appendLiteral(data, to: &bytes) }
    bytes += "cast(".utf8
    switch cell {
    case .integer(let number):
      NumberText.append(number, to: &bytes)
      bytes += " as integer)".utf8
    case .real(let number):
      NumberText.append(number, to: &bytes)
      bytes += " as real)".utf8
    case .text(let text):
      HexText.appendLiteral(text, to: &bytes)
      bytes += " as text)".utf8
    case .null, .blob, .unsavedKey: bytes += "null as text)".utf8
    }
  }

  /// The value of what `appendExact` wrote, or nil for any other text.
  @inline(__always) static func exactValue(_ text: UnsafeBufferPointer<UInt8>) -> Value? {
    if let digits = HexText.digits(ofLiteral: text) { return HexText.bytes(digits).map(Value.blob) }
    guard text.last == UInt8(ascii: ")"), let value = castValue(text) else { return nil }
    if case .blob = value { return nil }
    return value
  }

  /// The same for the forms that start with `cast(`, and for `cast(x'C0' as blob)`.
  static func castValue(_ text: UnsafeBufferPointer<UInt8>) -> Value? {
    guard text.starts(with: "cast(".utf8), let space = text.firstIndex(of: 32) else { return nil }
    let literal = text.part(5..<space)
    let type = text.part(space..<text.count)
    if type.isWord(" as text)") {
      if literal.isWord("null") { return .null }
      return HexText.digits(ofLiteral: literal).flatMap(HexText.bytes).map(Value.text)
    }
    if type.isWord(" as blob)") {
      return HexText.digits(ofLiteral: literal).flatMap(HexText.bytes).map(Value.blob)
    }
    guard let number = Numeral.canonical(literal) else { return nil }
    return type.isWord(number.integer == nil ? " as real)" : " as integer)") ? number : nil
  }
}
