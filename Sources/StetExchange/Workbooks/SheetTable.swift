import StetDrafts
import StetValues

/// Finds the header among a sheet's first rows, and reads the rows under it.
final class SheetTable {
  private let matcher: FieldMatcher
  private let places: FilePlaces
  @exclusivity(unchecked) private var cells: SheetCellReader
  private var header: Header?
  /// Those that wait for the header to be chosen.
  private var firstRows: [SheetRow] = []

  init(matcher: FieldMatcher, places: FilePlaces, countsFrom1904: Bool) {
    self.matcher = matcher
    self.places = places
    cells = SheetCellReader(matcher, countsFrom1904: countsFrom1904)
  }

  func add(_ row: SheetRow) throws {
    guard !isBlank(row) else { return }
    if let header { return try read(row, under: header) }
    firstRows.append(row)
    if firstRows.count == Header.rowsSearched { try chooseHeader() }
  }

  /// Ranges come after all the rows. The cells that one hides would pass for empty ones.
  func note(merged range: String) throws {
    if header == nil { try chooseHeader() }
    let rows = cells.collector.rows.rows
    guard let header, let (first, last) = CellAddress.corners(of: range.utf8),
      let top = rows.first?.line,
      let bottom = rows.last?.line, last.row >= top, first.row <= bottom,
      header.fields.indices.contains(where: { column in
        column >= first.column && column <= last.column
          && header.fields[column].map(cells.collector.takes) == true
      })
    else { return }
    throw Refusal(
      line: max(first.row, top), cause: WorkbookProblem.mergedCells(range: String(range.prefix(24)))
    )
  }

  func finish() throws -> ImportedRows {
    if header == nil { try chooseHeader() }
    cells.collector.rows.handler = .spreadsheetAsWorkbook
    var rows = try cells.collector.finish()
    cells.collector.signs.settle(&rows, engineWritesCopyText: false)
    return rows
  }

  /// `export` marks its text as such, also where that is empty.
  private func isBlank(_ row: SheetRow) -> Bool {
    row.content.allSatisfy { $0 == 32 }
      && row.cells.allSatisfy { $0.kind == .text && $0.format != .text }
  }

  private func chooseHeader() throws {
    guard let first = firstRows.first else { throw Refusal(.noHeader(names: matcher.names)) }
    let counts = firstRows.map { row in Header.fieldCount(among: names(in: row), matcher: matcher) }
    guard let most = counts.max(), most > 0, let index = counts.firstIndex(of: most) else {
      let start = first.content.withUnsafeBufferPointer {
        ValueText.excerpt($0.part(first.cells[0].range))
      }
      throw Refusal(line: first.number, .headerNotFound(start: start, names: matcher.names))
    }
    let row = firstRows[index]
    let header = try Header(names: names(in: row), onLine: row.number, matcher: matcher)
    self.header = header
    for case (let column, let field?) in header.fields.enumerated() {
      places.columns[matcher.fields[field].name] = column
    }
    cells.collector.rows.notes = Header.note(skipping: index)
    cells.collector.rows.warnings = header.warnings
    cells.collector.use(shape: header.fields.compactMap(\.self))
    for row in firstRows.dropFirst(index + 1) { try read(row, under: header) }
    firstRows = []
  }

  /// One for each column, up to the last that has something.
  private func names(in row: SheetRow) -> [[UInt8]] {
    var names = [[UInt8]](repeating: [], count: row.cells.last.map { $0.column + 1 } ?? 0)
    for cell in row.cells { names[cell.column] = Array(row.content[cell.range]) }
    return names
  }

  private func read(_ row: SheetRow, under header: Header) throws {
    try cells.collector.startRow(line: row.number)
    var next = 0
    func appendBlanks(upTo end: Int) throws {
      while next < min(end, header.fields.count) {
        if let field = header.fields[next] { try cells.appendBlank(field: field) }
        next += 1
      }
    }
    try row.content.withUnsafeBufferPointer { content in
      for cell in row.cells {
        try appendBlanks(upTo: cell.column)
        next = cell.column + 1
        let text = content.part(cell.range)
        if let field = header.field(ofColumn: cell.column) {
          try cells.append(text, of: cell, field: field, inRow: row.number)
        } else if !text.withoutPadding.isEmpty {
          try header.passOver(
            column: cell.column,
            nameless: Refusal(
              line: row.number, .unnamedColumn(name: FilePlaces.letters(ofColumn: cell.column))))
        }
      }
    }
    try appendBlanks(upTo: header.fields.count)
    try cells.collector.endRow()
  }
}
