import StetDrafts
import StetValues

/// Reads CSV or TSV. The header is the row, near the top, that names the most fields.
struct DelimitedReader {
  private static let rowsSearchedForHeader: Int = 30

  private let matcher: FieldMatcher
  private var scanner: DelimitedScanner
  /// For each cell of a row, its field, or nil under an empty header.
  private var columns: [Int?] = []
  /// What to say if a column that names no field holds something. Nil where that does no harm.
  private var extras: [Int: Refusal?] = [:]
  /// False in a file that quotes whether it needs to or not.
  private var quotesMeanText: Bool = true
  private var isHeaderAllQuoted: Bool = false

  static func read(_ input: InputWindow, separator usual: UInt8, matcher: FieldMatcher) throws
    -> ImportedRows
  {
    let header = findHeader(in: Array(try input.pending()), usual: usual, matcher: matcher)
    var reader = DelimitedReader(
      matcher: matcher, scanner: DelimitedScanner(input, separator: header.separator))
    var collector = RowCollector(
      matcher, prefersDecimalComma: header.separator == 59)
    collector.rows.isDelimited = true
    try reader.readHeader(onLine: header.line, into: &collector.rows)
    let named = reader.columns.compactMap(\.self)
    collector.use(shape: named)
    while try reader.scanner.advance() {
      if !reader.isBlank { try reader.readRow(into: &collector) }
    }
    return try collector.finish()
  }

  private static func findHeader(in start: [UInt8], usual: UInt8, matcher: FieldMatcher) -> (
    separator: UInt8, line: Int
  ) {
    var best = (separator: usual, line: 0, matches: 0)
    for separator in [usual] + ",;\t|".utf8.filter({ $0 != usual }) {
      var scanner = DelimitedScanner(InputWindow(bytes: start), separator: separator)
      for _ in 0..<rowsSearchedForHeader where best.matches < matcher.fields.count {
        // A wrong separator makes quotes look malformed; the real pass reports true faults.
        guard (try? scanner.advance()) == true else { break }
        let matches = Set(names(in: scanner).compactMap(matcher.index)).count
        if matches > best.matches { best = (separator, scanner.line, matches) }
      }
    }
    return (best.separator, best.line)
  }

  private static func names(in scanner: DelimitedScanner) -> [[UInt8]] {
    scanner.content.withUnsafeBufferPointer { content in
      scanner.cells.map { cell in
        let name = content.part(cell.range)
        return Array(name.dropFirst(CellEscapes.isMadeInert(name) ? 1 : 0))
      }
    }
  }

  private var isBlank: Bool {
    scanner.content.allSatisfy { $0 == 32 || $0 == 9 }
      && !(quotesMeanText && scanner.cells.contains(where: \.isQuoted))
  }

  /// `line` is 0 if no row names a field.
  private mutating func readHeader(onLine line: Int, into rows: inout ImportedRows) throws {
    var skipped = 0
    while true {
      guard try scanner.advance() else {
        throw Refusal(.noHeader(names: matcher.names))
      }
      guard scanner.content.withUnsafeBufferPointer({ $0.isValidUTF8 }) else {
        throw Refusal(line: scanner.line, .textNotUTF8)
      }
      if isBlank { continue }
      if scanner.line >= line { break }
      if !scanner.content.starts(with: "sep=".utf8) { skipped += 1 }
    }
    guard line > 0 else {
      let start = scanner.content.withUnsafeBufferPointer {
        ValueText.excerpt($0.part(scanner.cells[0].range))
      }
      throw Refusal(line: scanner.line, .headerNotFound(start: start, names: matcher.names))
    }
    if skipped > 0 {
      rows.notes.append("skipped \(skipped == 1 ? "1 row" : "\(skipped) rows") above the header")
    }
    let names = Self.names(in: scanner)
    var unknown = ExtraColumns(matcher)
    let isHarmless = unknown.areHarmless(beside: names.compactMap(matcher.index))
    for (name, cell) in zip(names, scanner.cells) {
      let index = matcher.index(of: name)
      let isPlain = name.withUnsafeBufferPointer { !CellEscapes.needsQuotes($0) }
      if cell.isQuoted && isPlain { quotesMeanText = false }
      if let index, columns.contains(index) { throw matcher.repeated(index, line: line) }
      if index == nil && !name.allSatisfy({ $0 == 32 }) {
        unknown.skip(name)
        extras[columns.count] = .some(isHarmless ? nil : matcher.unknown(name, line: line))
      } else if index == nil && !matcher.takesAllFields {
        extras[columns.count] = .some(nil)
      }
      columns.append(index)
    }
    rows.warnings = unknown.warnings
    isHeaderAllQuoted = !quotesMeanText && scanner.cells.allSatisfy(\.isQuoted)
    while let last = columns.last, last == nil { columns.removeLast() }
  }

  private func readRow(into collector: inout RowCollector) throws {
    let line = scanner.line
    try collector.startRow(line: line)
    let isAllQuoted = isHeaderAllQuoted && scanner.cells.allSatisfy(\.isQuoted)
    try scanner.content.withUnsafeBufferPointer { content in
      guard scanner.cells.count >= columns.count else { throw ragged }
      for (position, span) in scanner.cells.enumerated() {
        let text = content.part(span.range)
        guard text.isValidUTF8 else { throw Refusal(line: line, .textNotUTF8) }
        guard position < columns.count, let field = columns[position] else {
          if text.withoutPadding.isEmpty { continue }
          if let extra = extras[position] {
            guard let refusal = extra else { continue }
            throw refusal
          }
          if position >= columns.count { throw ragged }
          throw Refusal(line: line, .unnamedColumn(number: position + 1))
        }
        if isAllQuoted && text.isEmpty {
          try collector.appendQuotedBlank(field: field)
          continue
        }
        let style: CellStyle = !span.isQuoted ? .bare : quotesMeanText ? .quoted : .alwaysQuoted
        try collector.append(text, style: style, field: field)
      }
    }
    try collector.endRow()
  }

  private var ragged: Refusal {
    let count = scanner.cells.count
    return Refusal(line: scanner.line, .cellCount(found: count, wanted: columns.count))
  }
}
