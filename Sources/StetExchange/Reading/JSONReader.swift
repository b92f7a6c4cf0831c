import StetDrafts
import StetValues

/// Reads an array of objects, or objects one after another as in JSON Lines.
struct JSONReader {
  private let matcher: FieldMatcher
  private var scanner: JSONScanner
  private var collector: RowCollector
  private var extras: ExtraColumns
  private var columnsOfJSON: JSONColumns = JSONColumns()
  private var token: [UInt8] = []
  /// The last row's names and their fields. Most rows repeat them.
  private var names: [[UInt8]] = []
  private var shape: [Int] = []
  /// All the names that have meant a field.
  private var usedNames: Set<[UInt8]> = []

  static func read(_ input: InputWindow, matcher: FieldMatcher, tableName: String) throws
    -> ImportedRows
  {
    let wrapper = JSONWrapper(startingWith: try input.pending(), matcher: matcher, table: tableName)
    var reader = JSONReader(
      matcher: matcher, scanner: JSONScanner(file: input),
      collector: RowCollector(matcher, prefersDecimalComma: false), extras: ExtraColumns(matcher))
    do {
      if let wrapper { try reader.readRows(in: wrapper) } else { try reader.readRows() }
    } catch let fault as JSONFault {
      throw reader.scanner.refusal(for: fault)
    }
    var rows = try reader.collector.finish()
    if !rows.rows.isEmpty {
      try matcher.requireMappedColumns(among: Array(reader.usedNames), line: rows.rows[0].line)
    }
    rows.warnings = reader.extras.warnings
    rows.nestsJSON = true
    reader.columnsOfJSON.settle(&rows)
    return rows
  }

  // MARK: Rows

  private mutating func readRows() throws {
    while try scanner.peek() != nil {
      if try scanner.opens(.array) { try readRestOfArray() } else { try readRow() }
    }
  }

  private mutating func readRows(in wrapper: JSONWrapper) throws {
    _ = try scanner.opens(.object)
    var isFirst = true
    while try scanner.hasMember(in: .object, isFirst: isFirst) {
      isFirst = false
      try scanner.readName(into: &token)
      if token == wrapper.member, try scanner.opens(.array) {
        try readRestOfArray()
      } else if try scanner.skipValue() == .listOfObjects, !wrapper.isNamedForTable {
        throw Refusal(line: scanner.line, .severalLists(table: wrapper.table))
      }
    }
    guard try scanner.peek() == nil else { throw scanner.unexpected(wanted: "the end of the file") }
  }

  private mutating func readRestOfArray() throws {
    var isFirst = true
    while try scanner.hasMember(in: .array, isFirst: isFirst) {
      isFirst = false
      try readRow()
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
        usedNames.insert(token)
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

  // MARK: Values

  private mutating func readValue(field index: Int) throws {
    let reader = collector.readers[index]
    // Where a row has no spaces of its own, those inside a value belong to the value.
    let keepsLayout = try reader.takesOnlyJSON && !scanner.isAtWhiteSpace
    switch try scanner.peek() {
    case UInt8(ascii: "\"") where reader.takesOnlyJSON && reader.isWritable:
      let written = try scanner.recording { scanner in try scanner.readString(into: &token) }
      try columnsOfJSON.append(string: token, writtenAs: written, field: index, to: &collector)
    case UInt8(ascii: "\""):
      try scanner.readString(into: &token)
      try appendToken(field: index)
    case UInt8(ascii: "{"), UInt8(ascii: "["):
      try readNestedValue(field: index, keepsLayout: keepsLayout)
    default:
      try scanner.readCellWord(into: &token)
      try appendWord(field: index)
    }
  }

  private mutating func readNestedValue(field index: Int, keepsLayout: Bool) throws {
    let reader = collector.readers[index]
    var written: [UInt8] = []
    if keepsLayout {
      written = try scanner.recording { scanner in try scanner.readCompactValue(into: &token) }
    } else {
      try scanner.readCompactValue(into: &token)
    }
    switch JSONTag(token, in: reader.field) {
    case .value(let value): return try collector.append(value, field: index)
    case .jsonText(let text): token = text
    case nil:
      if written.withUnsafeBufferPointer(JSONParser.accepts) { token = written }
      if reader.takesOnlyJSON { columnsOfJSON.noteNestedValue(in: reader.column) }
    }
    try appendToken(field: index)
    if reader.field.form == .native(.other) && reader.isWritable {
      collector.remarkOnLastCell(.structure)
    }
  }

  private mutating func appendWord(field index: Int) throws {
    let reader = collector.readers[index]
    let isNull = token.withUnsafeBufferPointer { $0.isWord("null") }
    if isNull && reader.takesOnlyJSON && reader.isWritable {
      // A program that reads both nulls alike writes them alike, so either may be meant.
      let mustBeJSON = reader.field.isRequired && !reader.field.acceptsOtherTypes
      try collector.append(mustBeJSON ? Value("null") : .null, field: index)
      return collector.remarkOnLastCell(.plain, asWritten: Value("null"))
    }
    if isNull || !reader.isWritable { return try collector.append(.null, field: index) }
    if reader.takesOnlyJSON && !reader.field.acceptsOtherTypes {
      columnsOfJSON.noteNestedValue(in: reader.column)
    }
    guard let value = try token.withUnsafeBufferPointer({ try value(ofWord: $0, in: reader.field) })
    else { return try appendToken(field: index) }
    try collector.append(value, field: index)
  }

  private mutating func appendToken(field: Int) throws {
    let text = token
    try text.withUnsafeBufferPointer { try collector.append($0, style: .literal, field: field) }
  }

  /// Nil where the word is to be read as a string would be.
  private func value(ofWord word: UnsafeBufferPointer<UInt8>, in field: Field) throws -> Value? {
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
      throw refusal.about(field, onLine: scanner.line)
    }
  }
}
