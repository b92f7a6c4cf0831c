import StetDrafts
import StetEngine

/// SQL cut into tokens, without spaces and comments. It finds pieces of text for SQLite to judge;
/// it knows no grammar.
struct SQLTokens: RandomAccessCollection {
  struct Token {
    let kind: Kind
    let range: Range<Int>
    /// How many parentheses are open around it. A parenthesis counts as outside its own pair.
    let depth: Int
  }

  enum Kind {
    case word, quotedName, string, number, symbol
  }

  let bytes: [UInt8]
  /// Each of these is one token, of the kind that its value would be.
  let parameters: [String: Parameter]
  private var tokens: [Token] = []
  /// What is wrong with text that a user typed: an unclosed quote, comment or parenthesis.
  private(set) var fault: String?

  /// What opened the quote or the comment in which the text ends.
  private(set) var unclosed: [UInt8] = []

  var startIndex: Int { 0 }
  var endIndex: Int { tokens.count }
  subscript(index: Int) -> Token { tokens[index] }

  init(_ sql: String, parameters: [String: Parameter] = [:]) {
    self.init(bytes: Array(sql.utf8), parameters: parameters)
  }

  init(bytes: [UInt8], parameters: [String: Parameter] = [:]) {
    (self.bytes, self.parameters) = (bytes, parameters)
    var (offset, depth) = (0, 0)
    while offset < bytes.count {
      let start = offset
      guard let kind = scan(from: &offset) else { continue }
      if bytes[start] == UInt8(ascii: ")") { depth -= 1 }
      if depth < 0 { fault = fault ?? "a ) has no (" }
      tokens.append(Token(kind: kind, range: start..<offset, depth: depth))
      if bytes[start] == UInt8(ascii: "(") { depth += 1 }
    }
    if depth > 0 { fault = fault ?? "a ( is not closed" }
    // SQLite would stop reading there, and so could drop a WHERE clause.
    if bytes.contains(0) { fault = "the SQL holds a NUL byte" }
  }

  /// Moves past one token, or past space or a comment, for which it returns nil.
  private mutating func scan(from offset: inout Int) -> Kind? {
    let first = bytes[offset]
    let second = offset + 1 < bytes.count ? bytes[offset + 1] : 0
    offset += 1
    switch Unicode.Scalar(first) {
    case " ", "\t", "\n", "\r", "\u{C}": return nil
    case "-" where second == first:
      offset = bytes[offset...].firstIndex(of: UInt8(ascii: "\n")) ?? bytes.count
      return nil
    case "/" where second == UInt8(ascii: "*"):
      let end = bytes.indices.dropFirst(offset + 1).first { bytes[$0...].starts(with: "*/".utf8) }
      if end == nil {
        (fault, unclosed) = (fault ?? "a /* comment is not closed", Array("/* ".utf8))
      }
      offset = end.map { $0 + 2 } ?? bytes.count
      return nil
    case "'", "\"", "`", "[":
      skipQuoted(from: &offset, closer: first == UInt8(ascii: "[") ? UInt8(ascii: "]") : first)
      return first == UInt8(ascii: "'") ? .string : .quotedName
    case "0"..."9":
      while offset < bytes.count, Self.isInWord(bytes[offset]) || bytes[offset] == UInt8(ascii: ".")
      {
        offset += 1
      }
      return .number
    case ":" where !parameters.isEmpty:
      let name = bytes[offset...].prefix(while: Self.isInWord)
      guard let parameter = parameters[String(decoding: name, as: UTF8.self).lowercased()] else {
        return .symbol
      }
      offset += name.count
      return parameter.value.string == nil ? .number : .string
    case _ where Self.isInWord(first):
      while offset < bytes.count, Self.isInWord(bytes[offset]) { offset += 1 }
      return .word
    default: return .symbol
    }
  }

  private mutating func skipQuoted(from offset: inout Int, closer: UInt8) {
    let opener = bytes[offset - 1]
    while let end = bytes[offset...].firstIndex(of: closer) {
      offset = end + 1
      guard closer != UInt8(ascii: "]"), offset < bytes.count, bytes[offset] == closer else {
        return
      }
      offset += 1
    }
    (fault, unclosed) = (fault ?? "a quote is not closed", [opener])
    offset = bytes.count
  }

  private static func isInWord(_ byte: UInt8) -> Bool {
    switch Unicode.Scalar(byte) {
    case "a"..."z", "A"..."Z", "0"..."9", "_", "$": true
    default: byte >= 0x80
    }
  }

  /// Whether the token at `index` exists and is this keyword or symbol, given in lower case.
  func has(_ spelling: String, at index: Int) -> Bool {
    indices.contains(index)
      && bytes[tokens[index].range].elementsEqual(spelling.utf8) { $0.asciiLowercased == $1 }
  }

  /// The first place, outside all parentheses, where these keywords follow each other.
  func firstIndex(ofKeywords words: String...) -> Int? {
    indices.first { index in
      tokens[index].depth == 0 && words.enumerated().allSatisfy { has($1, at: index + $0) }
    }
  }

  /// The original text of some tokens.
  func text(_ span: Range<Int>) -> String {
    guard let first = span.first, let last = span.last else { return "" }
    let range = tokens[first].range.lowerBound..<tokens[last].range.upperBound
    return String(decoding: bytes[range], as: UTF8.self)
  }

  func parameter(at index: Int) -> Parameter? {
    guard !parameters.isEmpty, indices.contains(index),
      bytes[tokens[index].range.lowerBound] == UInt8(ascii: ":")
    else { return nil }
    return parameters[text(index..<index + 1).dropFirst().lowercased()]
  }

  /// What a word, a quoted name or a string spells, without its quotes.
  func name(at index: Int) -> String? {
    guard indices.contains(index) else { return nil }
    if let parameter = parameter(at: index) { return parameter.value.string }
    let spelling = bytes[tokens[index].range]
    switch tokens[index].kind {
    case .word: return String(decoding: spelling, as: UTF8.self)
    case .number, .symbol: return nil
    case .quotedName, .string:
      var content: [UInt8] = []
      var rest = spelling.dropFirst().dropLast()
      while let byte = rest.popFirst() {
        content.append(byte)
        if byte == spelling.last { rest = rest.dropFirst() }
      }
      return String(decoding: content, as: UTF8.self)
    }
  }

  /// The words and quoted names, which include every table and column that the SQL uses.
  var names: [String] {
    indices.compactMap { tokens[$0].kind == .string ? nil : name(at: $0) }
  }

  /// The tokens inside the parenthesis that opens at `index`.
  func group(openingAt index: Int) -> Range<Int> {
    let end = indices.dropFirst(index + 1).first { tokens[$0].depth <= tokens[index].depth }
    return (index + 1)..<(end ?? count)
  }

  /// The items of a comma-separated list.
  func items(in span: Range<Int>) -> [Range<Int>] {
    span.split { tokens[$0].depth == tokens[span.lowerBound].depth && has(",", at: $0) }
  }

  /// The whole text, with some tokens spelled otherwise.
  func replacing(_ replacements: [Int: String]) -> String {
    var (result, offset): ([UInt8], Int) = ([], 0)
    for (index, replacement) in replacements.sorted(by: { $0.key < $1.key }) {
      result += bytes[offset..<tokens[index].range.lowerBound] + replacement.utf8
      offset = tokens[index].range.upperBound
    }
    return String(decoding: result + bytes[offset...], as: UTF8.self)
  }
}
