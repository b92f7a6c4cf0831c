import StetDrafts
import StetValues

/// Reads the tokens of JSON. Numbers stay text, so that no digit is lost.
struct JSONScanner {
  /// A blob takes two digits a byte.
  private static let maximumTokenBytes: Int = 2 * Limits.fieldBytes + 32
  private static let maximumDepth: Int = 200

  private let input: InputWindow
  private(set) var line: Int = 1

  init(_ input: InputWindow) {
    self.input = input
  }

  /// The next byte that is not white space.
  mutating func peek() throws -> UInt8? {
    while let byte = try input.peek() {
      guard byte == 32 || byte == 9 || byte == 10 || byte == 13 else { return byte }
      input.skip()
      if try byte == 10 || (byte == 13 && input.peek() != 10) { line += 1 }
    }
    return nil
  }

  mutating func take(_ mark: Unicode.Scalar) throws -> Bool {
    guard try peek() == UInt8(ascii: mark) else { return false }
    input.skip()
    return true
  }

  /// Whether another member follows in the object or array that `closer` ends.
  mutating func continues(until closer: Unicode.Scalar, isFirst: Bool) throws -> Bool {
    if try take(closer) { return false }
    if isFirst { return true }
    guard try take(",") else { throw try unexpected(wanted: "a comma or \(closer)") }
    return try !take(closer)
  }

  mutating func readName(into bytes: inout [UInt8]) throws {
    guard try peek() == UInt8(ascii: "\"") else {
      throw try unexpected(wanted: "a name in double quotes")
    }
    try readString(into: &bytes)
    guard try take(":") else { throw try unexpected(wanted: "a colon") }
  }

  /// Reads the string that `peek` found.
  mutating func readString(into bytes: inout [UInt8]) throws {
    bytes.removeAll(keepingCapacity: true)
    input.skip()
    while true {
      let stop = try input.copy(to: &bytes, limit: Self.maximumTokenBytes) {
        $0 == UInt8(ascii: "\"") || $0 == UInt8(ascii: "\\") || $0 == 10
      }
      guard let stop, stop != 10 else {
        if bytes.count > Self.maximumTokenBytes { throw Refusal(line: line, .cellTooLong) }
        throw Refusal(line: line, .unclosedString)
      }
      input.skip()
      if stop == UInt8(ascii: "\"") { break }
      bytes += try readEscape().utf8
    }
    guard bytes.withUnsafeBufferPointer({ $0.isValidUTF8 }) else {
      throw Refusal(line: line, .textNotUTF8)
    }
  }

  /// Reads a number, `true`, `false` or `null`.
  mutating func readWord(into bytes: inout [UInt8]) throws {
    bytes.removeAll(keepingCapacity: true)
    _ = try input.copy(to: &bytes, limit: Limits.fieldBytes) {
      !(($0 | 0x20) &- 97 < 26 || $0 &- 48 < 10 || $0 == 43 || $0 == 45 || $0 == 46)
    }
    guard bytes.count <= Limits.fieldBytes else { throw Refusal(line: line, .cellTooLong) }
    guard !bytes.isEmpty else { throw try unexpected(wanted: "a value") }
    try bytes.withUnsafeBufferPointer { word in
      guard
        word.isWord("null") || word.isWord("true") || word.isWord("false") || Numeral(word) != nil
      else {
        throw Refusal(line: line, .notJSON(word: ValueText.excerpt(word), isNested: false))
      }
    }
  }

  /// Appends the next value, however nested, without its white space.
  mutating func appendCompact(to text: inout [UInt8], depth: Int = 0) throws {
    guard depth <= Self.maximumDepth else {
      throw Refusal(line: line, .tooDeep(limit: Self.maximumDepth))
    }
    var token: [UInt8] = []
    let isObject = try take("{")
    if try isObject || take("[") {
      let closer: Unicode.Scalar = isObject ? "}" : "]"
      text.append(UInt8(ascii: isObject ? "{" : "["))
      var isFirst = true
      while try continues(until: closer, isFirst: isFirst) {
        if !isFirst { text.append(UInt8(ascii: ",")) }
        isFirst = false
        if isObject {
          try readName(into: &token)
          token.withUnsafeBufferPointer { JSONText.append(.text($0), to: &text) }
          text.append(UInt8(ascii: ":"))
        }
        try appendCompact(to: &text, depth: depth + 1)
      }
      text.append(UInt8(ascii: closer))
    } else if try peek() == UInt8(ascii: "\"") {
      try readString(into: &token)
      token.withUnsafeBufferPointer { JSONText.append(.text($0), to: &text) }
    } else {
      try readWord(into: &token)
      // A cell may be `01` or `TRUE`, but this text is stored, and must be JSON for others to read.
      try token.withUnsafeBufferPointer { word in
        guard !JSONParser.accepts(word) else { return }
        throw Refusal(line: line, .notJSON(word: ValueText.excerpt(word), isNested: true))
      }
      text += token
    }
    guard text.count <= Self.maximumTokenBytes else { throw Refusal(line: line, .cellTooLong) }
  }

  func unexpected(wanted: String) throws -> Refusal {
    let rest = try input.pending()
    let found =
      rest.isEmpty
      ? "the end of the file" : ValueText.excerpt(rest.part(0..<rest.prefix { $0 != 10 }.count))
    return Refusal(line: line, .unexpectedJSON(wanted: wanted, found: found))
  }

  private func readEscape() throws -> Unicode.Scalar {
    let malformed = Refusal(line: line, .badEscape)
    guard let letter = try input.peek() else { throw malformed }
    input.skip()
    switch Unicode.Scalar(letter) {
    case "\"", "\\", "/": return Unicode.Scalar(letter)
    case "n": return "\n"
    case "t": return "\t"
    case "r": return "\r"
    case "b": return "\u{8}"
    case "f": return "\u{C}"
    case "u":
      guard var code = try readCodeUnit() else { throw malformed }
      if (0xD800..<0xDC00).contains(code), try input.take("\\"), try input.take("u"),
        let low = try readCodeUnit(), (0xDC00..<0xE000).contains(low)
      {
        code = 0x10000 + (code - 0xD800) << 10 + (low - 0xDC00)
      }
      guard let scalar = Unicode.Scalar(code) else {
        throw Refusal(line: line, .loneSurrogate)
      }
      return scalar
    default: throw malformed
    }
  }

  private func readCodeUnit() throws -> UInt32? {
    var code: UInt32 = 0
    for _ in 0..<4 {
      guard let nibble = try input.peek().flatMap(\.hexValue) else { return nil }
      input.skip()
      code = code << 4 | UInt32(nibble)
    }
    return code
  }
}
