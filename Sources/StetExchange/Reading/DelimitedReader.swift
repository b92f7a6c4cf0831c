import StetDrafts
import StetValues

/// Reads CSV or TSV.
struct DelimitedReader {
  private let options: ReadingOptions
  private var scanner: DelimitedScanner
  private let header: Header
  private var collector: RowCollector
  /// False in a file that quotes whether it needs to or not.
  private var quotesMeanText: Bool = true
  private var isHeaderAllQuoted: Bool = false

  static func read(
    _ input: InputWindow, separator usual: UInt8, matcher: FieldMatcher, options: ReadingOptions
  ) throws -> ImportedRows {
    var reader = try DelimitedReader(input, usual: usual, matcher: matcher, options: options)
    while try reader.scanner.advance() {
      if reader.isBlank {
        reader.collector.signs.hasClientsLayout = false
      } else {
        try reader.readRow()
      }
    }
    var rows = try reader.collector.finish()
    reader.collector.signs.settle(&rows, engineWritesCopyText: options.hasExactClient)
    return rows
  }

  // MARK: The header

  private init(_ input: InputWindow, usual: UInt8, matcher: FieldMatcher, options: ReadingOptions)
    throws
  {
    let start = Array(try input.pending())
    let (separator, line) = Self.findHeader(in: start, usual: usual, matcher: matcher)
    self.options = options
    scanner = DelimitedScanner(input, separator: separator)
    let skipped = try Self.advance(&scanner, toHeaderOnLine: line, matcher: matcher)
    let names = Self.names(in: scanner)
    header = try Header(names: names, onLine: line, matcher: matcher)

    collector = RowCollector(matcher, prefersDecimalComma: separator == UInt8(ascii: ";"))
    collector.rows.handler = options.isRaw ? .program : .spreadsheetAsText
    collector.rows.notes = Header.note(skipping: skipped)
    collector.rows.warnings = header.warnings
    collector.use(shape: header.fields.compactMap(\.self))
    collector.signs.mayBeCopyText = separator == 9 && !options.isRaw
    collector.signs.hasClientsLayout =
      options.hasExactClient && !options.isRaw
      && Self.clientsHeaders(matcher).contains(where: start.starts)

    quotesMeanText = !zip(names, scanner.cells).contains { name, cell in
      cell.isQuoted && !name.withUnsafeBufferPointer(CellEscapes.needsQuotes)
    }
    isHeaderAllQuoted = !quotesMeanText && scanner.cells.allSatisfy(\.isQuoted)
  }

  /// The line is 0 if no row names a field.
  private static func findHeader(in start: [UInt8], usual: UInt8, matcher: FieldMatcher) -> (
    separator: UInt8, line: Int
  ) {
    var best = (separator: usual, line: 0, matches: 0)
    for separator in [usual] + ",;\t|".utf8.filter({ $0 != usual }) {
      var scanner = DelimitedScanner(InputWindow(bytes: start), separator: separator)
      for _ in 0..<Header.rowsSearched where best.matches < matcher.fields.count {
        // A wrong separator makes quotes look malformed; the real pass reports true faults.
        guard (try? scanner.advance()) == true else { break }
        let matches = Header.fieldCount(among: names(in: scanner), matcher: matcher)
        if matches > best.matches { best = (separator, scanner.line, matches) }
      }
    }
    return (best.separator, best.line)
  }

  /// Returns how many rows it has skipped.
  private static func advance(
    _ scanner: inout DelimitedScanner, toHeaderOnLine line: Int, matcher: FieldMatcher
  ) throws -> Int {
    var skipped = 0
    while true {
      guard try scanner.advance() else { throw Refusal(.noHeader(names: matcher.names)) }
      guard scanner.content.withUnsafeBufferPointer({ $0.isValidUTF8 }) else {
        throw Refusal(line: scanner.line, .textNotUTF8)
      }
      if scanner.holdsOnlySpace && !scanner.cells.contains(where: \.isQuoted) { continue }
      if scanner.line >= line { break }
      if !scanner.content.starts(with: "sep=".utf8) { skipped += 1 }
    }
    guard line == 0 else { return skipped }
    let start = scanner.content.withUnsafeBufferPointer { content in
      ValueText.excerpt(content.part(scanner.cells[0].range))
    }
    throw Refusal(line: scanner.line, .headerNotFound(start: start, names: matcher.names))
  }

  private static func names(in scanner: DelimitedScanner) -> [[UInt8]] {
    scanner.content.withUnsafeBufferPointer { content in
      scanner.cells.map { cell in
        let name = content.part(cell.range)
        return Array(name.dropFirst(CellEscapes.isMadeInert(name) ? 1 : 0))
      }
    }
  }

  /// The client leaves generated fields out of a table, and has them in a query of it.
  private static func clientsHeaders(_ matcher: FieldMatcher) -> [[UInt8]] {
    [matcher.fields, matcher.fields.filter { $0.restriction == nil }].map { fields in
      var bytes: [UInt8] = []
      RawCSV.appendHeader(fields.map(\.name), separator: UInt8(ascii: ","), to: &bytes)
      return bytes
    }
  }

  // MARK: Rows

  /// A program writes a row of NULLs as empty cells, and means it.
  private var isBlank: Bool {
    if options.isRaw { return scanner.content.isEmpty && scanner.cells.count < header.fields.count }
    return scanner.holdsOnlySpace && !(quotesMeanText && scanner.cells.contains(where: \.isQuoted))
  }

  private mutating func readRow() throws {
    let line = scanner.line
    let cells = scanner.cells
    guard cells.count >= header.fields.count else { throw ragged }
    try collector.startRow(line: line)
    let isAllQuoted = isHeaderAllQuoted && !options.isRaw && cells.allSatisfy(\.isQuoted)
    try scanner.content.withUnsafeBufferPointer { content in
      for (column, span) in cells.enumerated() {
        let text = content.part(span.range)
        guard text.isValidUTF8 else { throw Refusal(line: line, .textNotUTF8) }
        guard let field = header.field(ofColumn: column) else {
          if text.withoutPadding.isEmpty { continue }
          let isPastEnd = column >= header.fields.count
          try header.passOver(
            column: column,
            nameless: isPastEnd
              ? ragged : Refusal(line: line, .unnamedColumn(name: String(column + 1))))
          continue
        }
        if isAllQuoted && text.isEmpty {
          try collector.appendQuotedBlank(field: field)
        } else {
          try collector.append(text, style: style(of: span), field: field)
        }
        if span.isQuoted, collector.signs.hasClientsLayout {
          collector.signs.hasClientsLayout = RawCSV.needsQuotes(text, separator: scanner.separator)
        }
        if scanner.separator == 9 && !options.isRaw {
          try doubtTabbed(text, isQuoted: span.isQuoted, column: column, field: field)
        }
      }
    }
    try collector.endRow()
  }

  private func style(of span: DelimitedScanner.Span) -> CellStyle {
    if options.isRaw { return span.isQuoted ? .literal : .raw }
    return !span.isQuoted ? .bare : quotesMeanText ? .quoted : .alwaysQuoted
  }

  private var ragged: Refusal {
    Refusal(line: scanner.line, .cellCount(found: scanner.cells.count, wanted: header.fields.count))
  }

  /// Notes whether the cell that has just been read would mean something else in another kind of
  /// tab-separated file.
  private mutating func doubtTabbed(
    _ text: UnsafeBufferPointer<UInt8>, isQuoted: Bool, column: Int, field: Int
  ) throws {
    if isQuoted, swallowsRows(text, column: column) {
      let asWritten = Value.text(Array(text.dropFirst(CellEscapes.isMadeInert(text) ? 1 : 0)))
      guard collector.takes(field: field) else {
        throw Refusal(.swallowedRows).about(collector.readers[field].field, onLine: scanner.line)
      }
      collector.remarkOnLastCell(.plain, asWritten: asWritten, refusal: Refusal(.swallowedRows))
      return
    }
    guard collector.signs.mayBeCopyText else { return }
    if text.isEmpty && !isQuoted && !collector.holdsText(field: field) {
      collector.signs.mayBeCopyText = false
    } else if text.elementsEqual("\\N".utf8) {
      collector.signs.hasCopyNull = collector.signs.hasCopyNull || !isQuoted
    } else if TabbedText.backslashes(in: text) == .plain {
      collector.signs.mayBeCopyText = false
    } else if isQuoted || text.contains(UInt8(ascii: "\\")), collector.takes(field: field) {
      collector.remarkOnLastCell(
        isQuoted ? .tabbedQuotes : .backslash, asWritten: Value(.text(text)))
    }
  }

  private func swallowsRows(_ text: UnsafeBufferPointer<UInt8>, column: Int) -> Bool {
    let width = scanner.cells.count
    return TabbedText.cellsOfSwallowedRows(in: text, position: column, width: width)?.allSatisfy {
      cell in
      header.field(ofColumn: cell.position).map { field in
        collector.canRead(text.part(cell.text), field: field)
      } ?? true
    } ?? false
  }
}
