import StetDrafts
import StetValues

/// Reads an array of objects, or objects one after another as in JSON Lines.
struct JSONReader {
  private let matcher: FieldMatcher
  private var scanner: JSONScanner
  private var collector: RowCollector
  private var extras: ExtraColumns
  private var token: [UInt8] = []
  /// The last row's names and their fields. Most rows repeat them.
  private var names: [[UInt8]] = []
  private var shape: [Int] = []

  static func read(_ input: InputWindow, matcher: FieldMatcher) throws -> ImportedRows {
    var reader = JSONReader(
      matcher: matcher, scanner: JSONScanner(file: input),
      collector: RowCollector(matcher, prefersDecimalComma: false), extras: ExtraColumns(matcher))
    do { try reader.readRows() } catch let fault as JSONFault {
      throw reader.scanner.refusal(for: fault)
    }
    reader.collector.rows.warnings = reader.extras.warnings
    return try reader.collector.finish()
  }

  private mutating func readRows() throws {
    while try scanner.peek() != nil {
      guard try scanner.opens(.array) else {
        try readRow()
        continue
      }
      var isFirst = true
      while try scanner.hasMember(in: .array, isFirst: isFirst) {
        isFirst = false
        try readRow()
      }
    }
  }

  private mutating func readRow() throws {
    guard try scanner.opens(.object) else {
      throw scanner.unexpected(wanted: "an object for each row")
    }
    try collector.startRow(line: scanner.line)
    var count = 0
    var isNewShape = shape.isEmpty
    var isFirst = true
    var misspelling: Refusal?
    while try scanner.hasMember(in: .object, isFirst: isFirst) {
      isFirst = false
      try scanner.readName(into: &token)
      if count == names.count || names[count] != token {
        guard let field = matcher.index(of: token) else {
          let refusal = try skipMember()
          misspelling = misspelling ?? refusal
          continue
        }
        isNewShape = true
        forgetNames(after: count)
        guard !shape.contains(field) else { throw matcher.repeated(field, line: scanner.line) }
        names.append(token)
        shape.append(field)
      }
      try readValue(field: shape[count])
      count += 1
    }
    if isNewShape || count < shape.count {
      forgetNames(after: count)
      collector.use(shape: shape)
    }
    if let misspelling, !extras.areHarmless(beside: shape) { throw misspelling }
    try collector.endRow()
  }

  /// Returns what to say if it was meant for a field, unless it is empty.
  private mutating func skipMember() throws -> Refusal? {
    let name = token
    let line = scanner.line
    extras.skip(name)
    try scanner.readCompactValue(into: &token)
    let isEmpty = token.elementsEqual("null".utf8) || token.elementsEqual("\"\"".utf8)
    return isEmpty ? nil : matcher.unknown(name, line: line)
  }

  private mutating func forgetNames(after count: Int) {
    names.removeSubrange(count...)
    shape.removeSubrange(count...)
  }

  private mutating func readValue(field index: Int) throws {
    switch try scanner.peek() {
    case UInt8(ascii: "\""): try scanner.readString(into: &token)
    case UInt8(ascii: "{"), UInt8(ascii: "["):
      try scanner.readCompactValue(into: &token)
      if let value = taggedValue() { return try collector.append(value, field: index) }
    default:
      try scanner.readCellWord(into: &token)
      if let value = try token.withUnsafeBufferPointer({ try value(ofWord: $0, field: index) }) {
        return try collector.append(value, field: index)
      }
    }
    let text = token
    try text.withUnsafeBufferPointer { try collector.append($0, style: .jsonString, field: index) }
  }

  /// Nil where the word is to be read as a string would be.
  private func value(ofWord word: UnsafeBufferPointer<UInt8>, field index: Int) throws -> Value? {
    if word.isWord("null") { return .null }
    let field = matcher.fields[index]
    guard collector.takes(field: index) else { return .null }
    do {
      switch field.form.base {
      case .integer, .real, .numeric: return try NumberReader.value(of: word, for: field)
      case .untyped, .blob:
        if word.isWord("true") || word.isWord("false") { return .integer(word.count == 4 ? 1 : 0) }
        if case .wholeDecimal = Numeral(word) {
          return Double(String(decoding: word, as: UTF8.self)).map(Value.real)
        }
        return try NumberReader.value(of: word, for: field)
      default: return nil
      }
    } catch let refusal as Refusal {
      throw refusal.aboutCell(onLine: scanner.line)
    }
  }

  /// The value of an object such as `{"blob":"C0C1"}`, or nil if `token` is other JSON.
  private func taggedValue() -> Value? {
    guard token.first == UInt8(ascii: "{"), let colon = token.firstIndex(of: UInt8(ascii: ":")),
      token[colon + 1] == UInt8(ascii: "\""), token.count >= colon + 4
    else { return nil }
    return token.withUnsafeBufferPointer { object in
      let tag = object.part(1..<colon)
      let content = object.part(colon + 2..<object.count - 2)
      if tag.isWord("\"blob\"") { return HexText.bytes(content).map(Value.blob) }
      if tag.isWord("\"textbytes\"") { return HexText.bytes(content).map(Value.text) }
      guard let number = Numeral.canonical(content) else { return nil }
      return tag.isWord(number.integer == nil ? "\"real\"" : "\"integer\"") ? number : nil
    }
  }
}
