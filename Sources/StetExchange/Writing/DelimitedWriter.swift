import StetDrafts
import StetValues

/// Writes CSV or TSV, each value in the plainest spelling that imports as that same value.
struct DelimitedWriter: RowWriter {
  private let fields: [Field]
  private let trips: [RoundTrip]
  private let holdsDecimals: [Bool]
  private let separator: UInt8
  private var isRowBlank: Bool = true

  init(fields: [Field], separator: UInt8) {
    self.fields = fields
    trips = fields.map { field in RoundTrip(field) }
    holdsDecimals = fields.map { field in field.form == .native(.number) }
    self.separator = separator
  }

  func start(_ bytes: inout [UInt8]) {
    for (position, var name) in fields.map(\.name).enumerated() {
      if position > 0 { bytes.append(separator) }
      name.withUTF8 { appendUsual($0, position: position, to: &bytes) }
    }
    bytes.append(10)
  }

  mutating func append(_ cell: Cell, position: Int, to bytes: inout [UInt8]) {
    if position > 0 { bytes.append(separator) } else { isRowBlank = true }
    let start = bytes.count
    defer { isRowBlank = isRowBlank && bytes.count == start }
    let trip = trips[position]
    switch cell {
    case .text(let text): return append(text, position: position, to: &bytes)
    case .unsavedKey(let number): return bytes += UnsavedName.of(number).utf8
    case .blob(let data): HexText.appendLiteral(data, to: &bytes)
    case .integer(let number): NumberText.append(number, to: &bytes)
    // A spreadsheet would run -Inf.
    case .real(-.infinity): CellEscapes.appendExact(cell, to: &bytes)
    case .real(let number): NumberText.append(number, to: &bytes)
    // Import skips a row of empty cells.
    case .null where isRowBlank && position == trips.count - 1:
      CellEscapes.appendExact(cell, to: &bytes)
    case .null: break
    }
    if trip.isUsual(cell) || trip.holds(bytes[start...], style: .bare, for: cell) { return }
    bytes.removeSubrange(start...)
    CellEscapes.appendExact(cell, to: &bytes)
  }

  func endRow(_ bytes: inout [UInt8]) { bytes.append(10) }

  func finish(_ bytes: inout [UInt8]) {}

  private func append(_ text: UnsafeBufferPointer<UInt8>, position: Int, to bytes: inout [UInt8]) {
    let cell = Cell.text(text)
    let trip = trips[position]
    let looksLikeRows =
      separator == 9
      && TabbedText.cellsOfSwallowedRows(in: text, position: position, width: trips.count) != nil
    guard text.isValidUTF8, !text.contains(0), !looksLikeRows else {
      return CellEscapes.appendExact(cell, to: &bytes)
    }
    if trip.isUsual(cell) { return appendUsual(text, position: position, to: &bytes) }
    let marked = [UInt8(ascii: "'")] + text
    // A spreadsheet takes -12.50 for the number that it is.
    let isFormula =
      CellEscapes.looksLikeFormula(text) && !(holdsDecimals[position] && Numeral(text) != nil)
    for spelling in isFormula ? [marked[...]] : [marked[1...], marked[...]] {
      let needsQuotes = spelling.withUnsafeBufferPointer {
        self.needsQuotes($0, position: position)
      }
      for isQuoted in needsQuotes ? [true] : [false, true]
      where trip.holds(spelling, style: isQuoted ? .quoted : .bare, for: cell) {
        return spelling.withUnsafeBufferPointer {
          CellEscapes.append($0, isQuoted: isQuoted, to: &bytes)
        }
      }
    }
    CellEscapes.appendExact(cell, to: &bytes)
  }

  private func appendUsual(
    _ text: UnsafeBufferPointer<UInt8>, position: Int, to bytes: inout [UInt8]
  ) {
    CellEscapes.append(
      text, isQuoted: needsQuotes(text, position: position),
      isMarked: CellEscapes.looksLikeFormula(text), to: &bytes)
  }

  /// Beyond what CSV asks for, quotes tell `import` that a cell is not what another program has made of it.
  private func needsQuotes(_ text: UnsafeBufferPointer<UInt8>, position: Int) -> Bool {
    CellEscapes.needsQuotes(text)
      || (text.hasExponent && text.isRoundedBySpreadsheet(for: fields[position]))
      || (separator == 9 && TabbedText.backslashes(in: text) == .allEscapes)
  }
}
