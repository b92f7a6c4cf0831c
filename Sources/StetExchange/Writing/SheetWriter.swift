import StetDrafts
import StetValues

/// Writes a sheet's XML. A value gets a number, a date or a truth cell if that imports as just that value,
/// and otherwise a cell of text.
struct SheetWriter: RowWriter {
  private final class Column {
    let field: Field
    let trip: RoundTrip
    let holdsDecimals: Bool
    let truths: BooleanForm?
    let dates: DateForm?
    /// A spelling of dates that has been found to read back.
    var provenStyle: DateStyle?

    init(_ field: Field) {
      self.field = field
      trip = RoundTrip(field)
      holdsDecimals = field.form == .native(.number)
      truths = field.form.boolean.flatMap { $0.isCertain ? $0 : nil }
      dates = field.form.date.flatMap { $0.style == nil ? nil : $0 }
    }

    /// For its empty cells and those under its rows, so that what is typed there keeps its meaning.
    var style: SheetStyle {
      guard let dates else {
        return field.form.base == .text || field.form == .native(.other) ? .text : .general
      }
      return dates.style?.precision == .day ? .day : dates.tellsZone ? .secondInUTC : .second
    }
  }

  private let columns: [Column]
  private var rowNumber: Int = 1
  private var isRowBlank: Bool = true
  private var spelling: [UInt8] = []

  init(fields: [Field]) {
    columns = fields.map(Column.init)
  }

  func start(_ bytes: inout [UInt8]) throws {
    guard columns.count <= WorkbookLimits.columns else { throw Refusal(.tooManyColumns) }
    let widths = columns.enumerated().map { position, column in
      let width = min(max(column.style.width, column.field.name.count + 2), 100)
      return """
        <col min="\(position + 1)" max="\(position + 1)" width="\(width)" customWidth="1" \
        style="\(column.style.rawValue)"/>
        """
    }
    bytes +=
      """
      \(WorkbookPacker.declaration)<worksheet xmlns="\(WorkbookPacker.namespace)"><sheetViews>\
      <sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" \
      state="frozen"/></sheetView></sheetViews><cols>\(widths.joined())</cols><sheetData><row r="1">
      """.utf8
    for column in columns {
      Array(column.field.name.utf8).withUnsafeBufferPointer {
        append(text: $0, style: .heading, to: &bytes)
      }
    }
    bytes.append(markup: "</row>")
  }

  mutating func append(_ cell: Cell, position: Int, to bytes: inout [UInt8]) throws {
    if position == 0 { try startRow(&bytes) }
    let column = columns[position]
    // Import skips a row of empty cells.
    let mayBeEmpty = !(isRowBlank && position == columns.count - 1)
    if cell.isNull, mayBeEmpty, column.trip.isUsual(cell) {
      appendOpening(style: column.style, to: &bytes)
      return bytes.append(markup: "/>")
    }
    isRowBlank = false
    if appendTyped(cell, in: column, to: &bytes) { return }
    spelling.removeAll(keepingCapacity: true)
    if case .text(let text) = cell, readsBack(text, as: cell, in: column) {
      return try append(checking: text, in: column, to: &bytes)
    }
    spell(cell, in: column)
    try spelling.withUnsafeBufferPointer { try append(checking: $0, in: column, to: &bytes) }
  }

  func endRow(_ bytes: inout [UInt8]) { bytes.append(markup: "</row>") }

  func finish(_ bytes: inout [UInt8]) { bytes.append(markup: "</sheetData></worksheet>") }

  private mutating func startRow(_ bytes: inout [UInt8]) throws {
    rowNumber += 1
    guard rowNumber <= WorkbookLimits.rows else { throw Refusal(.sheetTooLong) }
    isRowBlank = true
    bytes.append(markup: "<row r=\"")
    NumberText.append(Int64(rowNumber), to: &bytes)
    bytes.append(markup: "\">")
  }

  // MARK: Numbers, dates and truths

  /// Returns false if no such cell would do.
  private mutating func appendTyped(_ cell: Cell, in column: Column, to bytes: inout [UInt8])
    -> Bool
  {
    spelling.removeAll(keepingCapacity: true)
    if let truth = column.truths?.truth(of: cell) {
      spelling += (truth ? "TRUE" : "FALSE").utf8
      if column.trip.holds(spelling[...], style: .raw, for: cell) {
        bytes.append(markup: truth ? "<c t=\"b\"><v>1</v></c>" : "<c t=\"b\"><v>0</v></c>")
        return true
      }
      spelling.removeAll(keepingCapacity: true)
    }
    switch cell {
    case .integer(let number): NumberText.append(number, to: &spelling)
    case .real(let number): NumberText.append(number, to: &spelling)
    case .text(let text) where column.holdsDecimals: spelling += text
    case .text(let text) where column.dates != nil: return appendDate(text, in: column, to: &bytes)
    default: return false
    }
    // A longer one is spelled anew when it is read, and would lose the zeros that end it.
    guard
      spelling.count <= SheetNumber.digitLimit || (spelling.last != 48 && !column.holdsDecimals),
      spelling.withUnsafeBufferPointer({ SheetNumber.fits($0) && !$0.contains { $0 > 57 } }),
      column.trip.isUsual(cell) || column.trip.holds(spelling[...], style: .raw, for: cell)
    else { return false }
    appendNumber(style: .general, to: &bytes)
    return true
  }

  private mutating func appendDate(
    _ text: UnsafeBufferPointer<UInt8>, in column: Column, to bytes: inout [UInt8]
  ) -> Bool {
    guard let written = WrittenDate(text), let number = SheetCalendar.number(for: written.moment)
    else {
      return false
    }
    let isInUTC = !written.style.suffix.isEmpty
    let hasFraction = written.moment.remainder(Moment.second) != 0
    let isDay = written.style.precision == .day
    if written.style != column.provenStyle {
      let format: CellFormat = isDay ? .day : .dayAndTime(isInUTC: isInUTC)
      guard
        SheetCalendar(countsFrom1904: false).append(
          number, as: format, isForText: false, to: &spelling),
        column.trip.holds(spelling[...], style: .raw, for: .text(text))
      else { return false }
      // Whether a fraction reads back also depends on its digits.
      if isDay || written.style.precision == .second { column.provenStyle = written.style }
    }
    spelling.removeAll(keepingCapacity: true)
    Self.append(days: number, to: &spelling)
    let time: SheetStyle =
      isInUTC
      ? (hasFraction ? .millisecondInUTC : .secondInUTC) : hasFraction ? .millisecond : .second
    appendNumber(style: isDay ? .day : time, to: &bytes)
    return true
  }

  private static func append(days: Double, to bytes: inout [UInt8]) {
    guard days == days.rounded() else { return NumberText.append(days, to: &bytes) }
    NumberText.append(Int64(days), to: &bytes)
  }

  private func appendNumber(style: SheetStyle, to bytes: inout [UInt8]) {
    appendOpening(style: style, to: &bytes)
    bytes.append(markup: "><v>")
    bytes += spelling
    bytes.append(markup: "</v></c>")
  }

  // MARK: Text

  private func readsBack(_ text: UnsafeBufferPointer<UInt8>, as cell: Cell, in column: Column)
    -> Bool
  {
    guard text.isValidUTF8, !text.contains(0) else { return false }
    if text.last == UInt8(ascii: ")") || text.last == UInt8(ascii: "'"),
      let escaped = SheetCellReader.escapedValue(text, in: column.field)
    {
      return escaped == Value(cell)
    }
    if case .text = cell, column.trip.isUsual(cell) { return true }
    return column.trip.holds(ArraySlice(text), style: .literal, for: cell)
  }

  /// For a value that is not simply its own text.
  private mutating func spell(_ cell: Cell, in column: Column) {
    switch cell {
    case .unsavedKey(let number): return spelling += UnsavedName.of(number).utf8
    case .integer(let number): NumberText.append(number, to: &spelling)
    case .real(let number): NumberText.append(number, to: &spelling)
    case .blob(let data): HexText.appendLiteral(data, to: &spelling)
    case .null, .text: return CellEscapes.appendExact(cell, to: &spelling)
    }
    if spelling.withUnsafeBufferPointer({ readsBack($0, as: cell, in: column) }) { return }
    guard case .blob = cell else {
      spelling.removeAll(keepingCapacity: true)
      return CellEscapes.appendExact(cell, to: &spelling)
    }
    spelling = "cast(".utf8 + spelling + " as blob)".utf8
  }

  private func append(
    checking text: UnsafeBufferPointer<UInt8>, in column: Column, to bytes: inout [UInt8]
  ) throws {
    let limit = WorkbookLimits.cellCharacters
    guard text.count <= limit || String(decoding: text, as: UTF8.self).utf16.count <= limit else {
      throw Refusal(.textTooLong(field: column.field.name, row: rowNumber))
    }
    append(text: text, style: .text, to: &bytes)
  }

  private func append(text: UnsafeBufferPointer<UInt8>, style: SheetStyle, to bytes: inout [UInt8])
  {
    appendOpening(style: style, to: &bytes)
    bytes.append(markup: " t=\"inlineStr\"><is>")
    SheetText.appendElement(text, to: &bytes)
    bytes.append(markup: "</is></c>")
  }

  private func appendOpening(style: SheetStyle, to bytes: inout [UInt8]) {
    guard style != .general else { return bytes.append(markup: "<c") }
    bytes.append(markup: "<c s=\"")
    NumberText.append(Int64(style.rawValue), to: &bytes)
    bytes.append(UInt8(ascii: "\""))
  }
}
