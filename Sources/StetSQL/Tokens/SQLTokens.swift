import StetDrafts
import StetEngine
import StetValues

/// SQL cut into tokens, without spaces and comments. It finds pieces of text for an engine to judge;
/// it knows no grammar.
package struct SQLTokens: RandomAccessCollection {
  package struct Token {
    package let kind: Kind
    package let range: Range<Int>
    /// How many parentheses are open around it. A parenthesis counts as outside its own pair.
    package let depth: Int
  }

  package enum Kind {
    case word, quotedName, string, number, symbol
  }

  package let bytes: [UInt8]
  /// Each of these is one token, of the kind that its value would be.
  package let parameters: [String: Parameter]
  let lexicon: Lexicon
  private var tokens: [Token] = []
  /// What is wrong with text that a user typed: an unclosed quote, comment or parenthesis.
  package private(set) var fault: String?

  /// What opened the quote or the comment in which the text ends.
  package private(set) var unclosed: [UInt8] = []

  package var startIndex: Int { 0 }
  package var endIndex: Int { tokens.count }
  package subscript(index: Int) -> Token { tokens[index] }

  package init(bytes: [UInt8], in lexicon: Lexicon, parameters: [String: Parameter] = [:]) {
    (self.bytes, self.lexicon, self.parameters) = (bytes, lexicon, parameters)
    var scanner = Scanner(bytes: bytes, parameters: parameters, lexicon: lexicon)
    var depth = 0
    while scanner.offset < bytes.count {
      let start = scanner.offset
      guard let kind = scanner.next() else { continue }
      let mark = kind == .symbol ? Unicode.Scalar(bytes[start]) : " "
      if mark == ")" || (mark == "]" && !lexicon.quotesNamesInBrackets) { depth -= 1 }
      if depth < 0 { fault = fault ?? "a ) has no (" }
      tokens.append(Token(kind: kind, range: start..<scanner.offset, depth: depth))
      if mark == "(" || mark == "[" { depth += 1 }
    }
    unclosed = scanner.unclosed
    if let opener = unclosed.first {
      fault = fault ?? "a \(opener == UInt8(ascii: "/") ? "/* comment" : "quote") is not closed"
    }
    if depth > 0 { fault = fault ?? "a ( is not closed" }
    // An engine would stop reading there, and so could drop a WHERE clause.
    if bytes.contains(0) { fault = "the SQL holds a NUL byte" }
  }

  /// Refuses text that could reach outside the clause or the statement that it is put in.
  package init(typed text: String, in lexicon: Lexicon, parameters: [String: Parameter] = [:])
    throws
  {
    self.init(bytes: Array(text.utf8), in: lexicon, parameters: parameters)
    if let fault { throw Refusal(.badSQL(cause: fault)) }
    guard let end = indices.first(where: { has(";", at: $0) }) else { return }
    guard (end..<count).allSatisfy({ has(";", at: $0) }) else { throw Refusal(.severalStatements) }
    try self.init(typed: self.text(0..<end), in: lexicon, parameters: parameters)
  }

  /// Whether the token at `index` exists and is this keyword or symbol, given in lower case.
  package func has(_ spelling: String, at index: Int) -> Bool {
    indices.contains(index)
      && bytes[tokens[index].range].elementsEqual(spelling.utf8) { $0.asciiLowercased == $1 }
  }

  /// The first place, outside all parentheses, where these keywords follow each other.
  package func firstIndex(ofKeywords words: String...) -> Int? {
    indices.first { index in
      tokens[index].depth == 0 && words.enumerated().allSatisfy { has($1, at: index + $0) }
    }
  }

  /// The original text of some tokens.
  package func text(_ span: Range<Int>) -> String {
    guard let first = span.first, let last = span.last else { return "" }
    let range = tokens[first].range.lowerBound..<tokens[last].range.upperBound
    return String(decoding: bytes[range], as: UTF8.self)
  }

  /// Whether a colon stands between a name and its value, as in `json_object('a': 1)`.
  package func partsJSONMember(at index: Int) -> Bool {
    guard index > 0, !has("(", at: index - 1), !has(",", at: index - 1),
      let opener = (0..<index).last(where: { tokens[$0].depth < tokens[index].depth })
    else { return false }
    return has("json_object", at: opener - 1) || has("json_objectagg", at: opener - 1)
  }

  package func parameter(at index: Int) -> Parameter? {
    guard !parameters.isEmpty, indices.contains(index),
      bytes[tokens[index].range.lowerBound] == UInt8(ascii: ":")
    else { return nil }
    return parameters[text(index..<index + 1).dropFirst().lowercased()]
  }

  /// What a word, a quoted name or a string spells, without its quotes.
  package func name(at index: Int) -> String? {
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
  package var names: [String] {
    indices.compactMap { tokens[$0].kind == .string ? nil : name(at: $0) }
  }

  /// The tokens inside the parenthesis that opens at `index`.
  package func group(openingAt index: Int) -> Range<Int> {
    let end = indices.dropFirst(index + 1).first { tokens[$0].depth <= tokens[index].depth }
    return (index + 1)..<(end ?? count)
  }

  /// The items of a comma-separated list.
  package func items(in span: Range<Int>) -> [Range<Int>] {
    span.split { tokens[$0].depth == tokens[span.lowerBound].depth && has(",", at: $0) }
  }

  /// The whole text, with some tokens spelled otherwise.
  package func replacing(_ replacements: [Int: String]) -> String {
    var (result, offset): ([UInt8], Int) = ([], 0)
    for (index, replacement) in replacements.sorted(by: { $0.key < $1.key }) {
      result += bytes[offset..<tokens[index].range.lowerBound] + replacement.utf8
      offset = tokens[index].range.upperBound
    }
    return String(decoding: result + bytes[offset...], as: UTF8.self)
  }
}
