import StetDrafts
import StetValues

/// Writes CSV or TSV, each value in the plainest spelling that imports as that same value.
struct DelimitedWriter: RowWriter {
  private let names: [String]
  private let trips: [RoundTrip]
  private let separator: UInt8
  private var isRowBlank: Bool = true

  init(fields: [Field], separator: UInt8) {
    names = fields.map(\.name)
    trips = fields.map(RoundTrip.init)
    self.separator = separator
  }

  func start(_ bytes: inout [UInt8]) {
    for (position, var name) in names.enumerated() {
      if position > 0 { bytes.append(separator) }
      name.withUTF8 { appendUsual($0, to: &bytes) }
    }
    bytes.append(10)
  }

  mutating func append(_ cell: Cell, position: Int, to bytes: inout [UInt8]) {
    if position > 0 { bytes.append(separator) } else { isRowBlank = true }
    let start = bytes.count
    defer { isRowBlank = isRowBlank && bytes.count == start }
    let trip = trips[position]
    switch cell {
    case .text(let text): return append(text, checkedBy: trip, to: &bytes)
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

  private func append(
    _ text: UnsafeBufferPointer<UInt8>, checkedBy trip: RoundTrip, to bytes: inout [UInt8]
  ) {
    let cell = Cell.text(text)
    guard text.isValidUTF8, !text.contains(0) else {
      return CellEscapes.appendExact(cell, to: &bytes)
    }
    if trip.isUsual(cell) { return appendUsual(text, to: &bytes) }
    let marked = [UInt8(ascii: "'")] + text
    for spelling in CellEscapes.looksLikeFormula(text)
      ? [marked[...]] : [marked[1...], marked[...]]
    {
      let needsQuotes = spelling.withUnsafeBufferPointer(CellEscapes.needsQuotes)
      for isQuoted in needsQuotes ? [true] : [false, true]
      where trip.holds(spelling, style: isQuoted ? .quoted : .bare, for: cell) {
        return spelling.withUnsafeBufferPointer {
          append($0, isQuoted: isQuoted, isMarked: false, to: &bytes)
        }
      }
    }
    CellEscapes.appendExact(cell, to: &bytes)
  }

  private func appendUsual(_ text: UnsafeBufferPointer<UInt8>, to bytes: inout [UInt8]) {
    append(
      text, isQuoted: CellEscapes.needsQuotes(text), isMarked: CellEscapes.looksLikeFormula(text),
      to: &bytes)
  }

  private func append(
    _ text: UnsafeBufferPointer<UInt8>, isQuoted: Bool, isMarked: Bool, to bytes: inout [UInt8]
  ) {
    let quote = UInt8(ascii: "\"")
    if isQuoted { bytes.append(quote) }
    if isMarked { bytes.append(UInt8(ascii: "'")) }
    guard isQuoted else { return bytes.append(contentsOf: text) }
    for byte in text {
      if byte == quote { bytes.append(quote) }
      bytes.append(byte)
    }
    bytes.append(quote)
  }
}
