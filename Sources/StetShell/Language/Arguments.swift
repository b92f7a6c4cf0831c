import StetDrafts
import StetStore
import StetValues

/// One word of a command line.
struct Word {
  /// As typed, with its quotes.
  let typed: [UInt8]

  var isQuoted: Bool { ValueReader.unquoted(typed) != nil }
  /// What it spells as a name or a path.
  var text: String { String(decoding: ValueReader.unquoted(typed) ?? typed, as: UTF8.self) }

  /// Whether it is this keyword, in any letter case and without quotes.
  func isKeyword(_ keyword: StaticString) -> Bool {
    typed.withUnsafeBufferPointer { $0.isWord(keyword) }
  }
}

/// What is left of a command line, taken from the front piece by piece.
struct Arguments {
  /// The whole line.
  let line: [UInt8]
  private var offset: Int = 0
  /// Shown when the line does not fit.
  var usage: String = ""

  private static let comma: UInt8 = UInt8(ascii: ",")
  private static let equals: UInt8 = UInt8(ascii: "=")

  init(_ line: [UInt8]) {
    self.line = line
    skipSpaces()
  }

  var isEmpty: Bool { offset == line.count }
  var rest: [UInt8] { Array(line[offset...]) }
  var restText: String { String(decoding: line[offset...], as: UTF8.self) }

  /// The next word, which stays in place.
  var next: Word? {
    var copy = self
    return try? copy.word()
  }

  /// Up to the next space outside quotes. Quotes may also open after a comma, as in a key.
  mutating func word() throws -> Word? {
    try take { _ in false }
  }

  /// Whether a keyword follows the next word.
  func isSecond(keyword: StaticString) throws -> Bool {
    var ahead = self
    _ = try ahead.pass { _ in false }
    return ahead.take(keyword: keyword)
  }

  /// A field's name, which `=` and `:=` end too.
  mutating func fieldName() throws -> Word? {
    try take { [line] in
      line[$0] == Self.equals
        || (line[$0] == UInt8(ascii: ":") && line[$0...].starts(with: ":=".utf8))
    }
  }

  /// A value that follows its `=` directly, and so may be empty.
  mutating func adjacentValue() throws -> Word {
    let isAdjacent = offset > 0 && !TypedLine.isSpace(line[offset - 1])
    return try (isAdjacent ? word() : nil) ?? Word(typed: [])
  }

  /// One part of a composite key.
  mutating func keyPart() throws -> Word? {
    try take { [line] in line[$0] == Self.comma }
  }

  /// One part of a name with dots, in a list of such names.
  mutating func listedNamePart() throws -> Word? {
    try take { [line] in ".,".utf8.contains(line[$0]) }
  }

  /// One name or number in the path of a JSON member.
  mutating func pathPart() throws -> Word? {
    try take { [line] in ".[]=".utf8.contains(line[$0]) || line[$0...].starts(with: ":=".utf8) }
  }

  /// Whether more follows with no space before it.
  var touchesNext: Bool { !isEmpty && offset > 0 && !TypedLine.isSpace(line[offset - 1]) }

  func rest(startsWithAnyOf symbols: String) -> Bool {
    !isEmpty && symbols.utf8.contains(line[offset])
  }

  var startsClause: Bool {
    var ahead = self
    return ahead.take(keyword: "where") || ahead.take(keyword: "limit")
      || (ahead.take(keyword: "order") && ahead.take(keyword: "by"))
  }

  /// A table's name that `(` may end too.
  mutating func nameBeforeList() throws -> Word? {
    try take { [line] in line[$0] == UInt8(ascii: "(") }
  }

  /// Reads `(FIELD, …)`, if that comes next.
  mutating func fieldList() throws -> [Word]? {
    var (ahead, names): (Arguments, [Word]) = (self, [])
    guard ahead.take(symbol: "(") else { return nil }
    repeat {
      guard let name = try ahead.take(until: { [line] in ",)".utf8.contains(line[$0]) }) else {
        return nil
      }
      names.append(name)
    } while ahead.take(symbol: ",")
    guard ahead.take(symbol: ")"), !ahead.touchesNext else { return nil }
    self = ahead
    return names
  }

  mutating func require(_ what: String) throws -> Word {
    guard let word = try word() else { throw misfit("\(what) is missing") }
    return word
  }

  mutating func take(keyword: StaticString) -> Bool {
    let end = offset + keyword.utf8CodeUnitCount
    guard end <= line.count, end == line.count || TypedLine.isSpace(line[end]),
      line.withUnsafeBufferPointer({ $0.part(offset..<end).isWord(keyword) })
    else { return false }
    offset = end
    skipSpaces()
    return true
  }

  mutating func take(symbol: StaticString) -> Bool {
    let end = offset + symbol.utf8CodeUnitCount
    guard end <= line.count, line.withUnsafeBufferPointer({ $0.part(offset..<end).isWord(symbol) })
    else { return false }
    offset = end
    skipSpaces()
    return true
  }

  /// A number such as `3` or `#3`, if the next word is one.
  mutating func number() -> Int? {
    var copy = self
    _ = copy.take(symbol: "#")
    guard let word = try? copy.word(), !word.isQuoted, let number = Int(word.text) else {
      return nil
    }
    self = copy
    return number
  }

  /// The rest of the line as one text, without the quotes that may enclose it.
  mutating func restAsText() -> String? {
    defer { offset = line.count }
    return isEmpty ? nil : Word(typed: rest).text
  }

  /// The EXPR after `where`, if that word comes next.
  mutating func condition() throws -> String? {
    guard take(keyword: "where") else { return nil }
    guard !isEmpty else { throw misfit("nothing follows where") }
    defer { offset = line.count }
    return restText
  }

  func end() throws {
    guard !isEmpty else { return }
    throw misfit("cannot read \(rest.withUnsafeBufferPointer(ValueText.excerpt))")
  }

  func endAfterPath() throws {
    guard isEmpty else { throw misfit("too many words (a path with spaces goes in quotes)") }
  }

  func misfit(_ cause: String) -> Refusal {
    Refusal(.misfit(cause: cause, usage: usage))
  }

  private mutating func take(until stops: (Int) -> Bool) throws -> Word? {
    let range = try pass(until: stops)
    return range.isEmpty ? nil : Word(typed: Array(line[range]))
  }

  /// Moves past a word, and says where it stands.
  private mutating func pass(until stops: (Int) -> Bool) throws -> Range<Int> {
    let start = offset
    offset = try TypedLine.endOfWord(at: start, in: line, stoppingAt: stops)
    defer { skipSpaces() }
    return start..<offset
  }

  private mutating func skipSpaces() {
    while offset < line.count && TypedLine.isSpace(line[offset]) { offset += 1 }
  }
}
