import StetDrafts
import StetValues

/// How a file of rows is scanned, and its faults worded.
extension JSONScanner {
  /// A blob takes two digits a byte.
  private static let maximumTokenBytes: Int = 2 * Limits.fieldBytes + 32
  private static let maximumCellDepth: Int = 200

  enum SkippedValue {
    case listOfObjects, other
  }

  private static var rulesOfFiles: Rules {
    var rules = Rules()
    rules.forgivesSlips = true
    rules.requiresUnicode = true
    rules.tokenLimit = Self.maximumTokenBytes
    return rules
  }

  init(file input: InputWindow) {
    self.init(streaming: input.takePending, rules: Self.rulesOfFiles)
  }

  /// Some JSON without its white space, or nil if a file could not hold it as a value.
  static func compacted(_ json: UnsafeBufferPointer<UInt8>) -> [UInt8]? {
    var scanner = JSONScanner(json, rules: rulesOfFiles)
    var text: [UInt8] = []
    do {
      try scanner.readCompactValue(into: &text)
      return try scanner.peek() == nil ? text : nil
    } catch {
      return nil
    }
  }

  mutating func skipValue() throws -> SkippedValue {
    var openings: [JSONContainer?] = []
    try readValue { part, _ in
      guard openings.count < 2 else { return }
      if case .opening(let container) = part.kind {
        openings.append(container)
      } else {
        openings.append(nil)
      }
    }
    return openings == [.array, .object] ? .listOfObjects : .other
  }

  /// Reads a number, `true`, `false` or `null`, which as a cell may also be spelled `01` or `TRUE`.
  mutating func readCellWord(into text: inout [UInt8]) throws {
    try readWord(into: &text)
    try Self.requireCellWord(text, on: line)
  }

  /// Reads the next value, however nested, as JSON without white space.
  mutating func readCompactValue(into text: inout [UInt8]) throws {
    text.removeAll(keepingCapacity: true)
    try readValue { part, spelled in
      guard part.depth <= Self.maximumCellDepth else {
        throw Refusal(line: part.line, .tooDeep(limit: Self.maximumCellDepth))
      }
      switch part.kind {
      case .opening(let container): text.append(UInt8(ascii: container.opening))
      case .closing(let container): text.append(UInt8(ascii: container.closing))
      case .comma: text.append(UInt8(ascii: ","))
      case .name, .string:
        spelled.withUnsafeBufferPointer { JSONText.append(.text($0), to: &text) }
        if case .name = part.kind { text.append(UInt8(ascii: ":")) }
      case .word:
        try Self.requireCellWord(spelled, on: part.line)
        // This text is stored, and must be JSON for others to read.
        guard case .whole = JSONWord(spelled) else {
          let word = spelled.withUnsafeBufferPointer(ValueText.excerpt)
          throw Refusal(line: part.line, .notJSON(word: word, isNested: true))
        }
        text += spelled
      }
      guard text.count <= Self.maximumTokenBytes else {
        throw Refusal(line: part.line, .cellTooLong)
      }
    }
  }

  /// For the fault that it has just thrown.
  func refusal(for fault: JSONFault) -> Refusal {
    switch fault.wanted {
    case .closingQuote, .escapedControl: Refusal(line: line, .unclosedString)
    case .knownEscape, .hexDigits: Refusal(line: line, .badEscape)
    case .otherSurrogate: Refusal(line: line, .loneSurrogate)
    case .utf8: Refusal(line: line, .textNotUTF8)
    case .shorterToken: Refusal(line: line, .cellTooLong)
    case .value, .digit, .name, .colon, .end, .commaOrClosing, .lessNesting:
      unexpected(wanted: fault.wanted.description)
    }
  }

  func unexpected(wanted: String) -> Refusal {
    let restOfLine = unread.part(0..<unread.prefix { $0 != 10 }.count)
    let found = unread.isEmpty ? "the end of the file" : ValueText.excerpt(restOfLine)
    return Refusal(line: line, .unexpectedJSON(wanted: wanted, found: found))
  }

  private static func requireCellWord(_ text: [UInt8], on line: Int) throws {
    guard text.count <= Limits.fieldBytes else { throw Refusal(line: line, .cellTooLong) }
    try text.withUnsafeBufferPointer { word in
      guard
        word.isWord("null") || word.isWord("true") || word.isWord("false") || Numeral(word) != nil
      else {
        throw Refusal(line: line, .notJSON(word: ValueText.excerpt(word), isNested: false))
      }
    }
  }
}
