import StetDrafts
import StetValues

/// Writes CSV or TSV for programs: each value in the engine's own spelling, with nothing added for a
/// spreadsheet's sake.
struct RawWriter: RowWriter {
  private let fields: [Field]
  private let trips: [RoundTrip]
  private let separator: UInt8

  init(fields: [Field], separator: UInt8) {
    self.fields = fields
    trips = fields.map { field in RoundTrip(field, alsoIntoEmptyTable: false) }
    self.separator = separator
  }

  func start(_ bytes: inout [UInt8]) {
    RawCSV.appendHeader(fields.map(\.name), separator: separator, to: &bytes)
  }

  func append(_ cell: Cell, position: Int, to bytes: inout [UInt8]) {
    if position > 0 { bytes.append(separator) }
    let start = bytes.count
    switch cell {
    case .null: return
    case .text(let text): return append(text, position: position, to: &bytes)
    case .unsavedKey(let number): return bytes += UnsavedName.of(number).utf8
    case .blob(let data) where fields[position].form == .native(.bytes):
      bytes += "\\x".utf8
      HexText.append(data, to: &bytes)
      for index in start..<bytes.count { bytes[index] = bytes[index].asciiLowercased }
      return
    case .blob(let data): return HexText.appendLiteral(data, to: &bytes)
    case .integer(let number): NumberText.append(number, to: &bytes)
    case .real(let number): NumberText.append(number, to: &bytes)
    }
    let trip = trips[position]
    guard fields[position].takesEscapesInRawCells, !trip.isUsual(cell),
      !trip.holds(bytes[start...], style: .raw, for: cell)
    else { return }
    bytes.removeSubrange(start...)
    CellEscapes.appendExact(cell, to: &bytes)
  }

  func endRow(_ bytes: inout [UInt8]) { bytes.append(10) }

  func finish(_ bytes: inout [UInt8]) {}

  private func append(_ text: UnsafeBufferPointer<UInt8>, position: Int, to bytes: inout [UInt8]) {
    let needsQuotes = RawCSV.needsQuotes(text, separator: separator)
    guard fields[position].takesEscapesInRawCells else {
      return CellEscapes.append(text, isQuoted: needsQuotes, to: &bytes)
    }
    for isQuoted in !text.isValidUTF8 ? [] : needsQuotes ? [true] : [false, true]
    where trips[position].holds(
      ArraySlice(text), style: isQuoted ? .literal : .raw, for: .text(text))
    {
      return CellEscapes.append(text, isQuoted: isQuoted, to: &bytes)
    }
    CellEscapes.appendExact(.text(text), to: &bytes)
  }
}
