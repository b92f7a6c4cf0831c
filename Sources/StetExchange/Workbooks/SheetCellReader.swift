import StetDrafts
import StetValues

/// Turns a sheet's typed cells into the values of their fields.
struct SheetCellReader {
  var collector: RowCollector
  private let calendar: SheetCalendar
  private var spelling: [UInt8] = []

  init(_ matcher: FieldMatcher, countsFrom1904: Bool) {
    collector = RowCollector(matcher, prefersDecimalComma: false)
    calendar = SheetCalendar(countsFrom1904: countsFrom1904)
  }

  mutating func appendBlank(field: Int) throws {
    try collector.append(UnsafeBufferPointer(start: nil, count: 0), style: .bare, field: field)
  }

  mutating func append(
    _ text: UnsafeBufferPointer<UInt8>, of cell: SheetRow.Cell, field index: Int, inRow row: Int
  ) throws {
    let reader = collector.readers[index]
    guard reader.isWritable else { return }
    func refusal(_ problem: WorkbookProblem) -> Refusal {
      Refusal(problem).about(reader.field, onLine: row)
    }
    switch cell.kind {
    case .text: return try append(text: text, isMarkedAsText: cell.format == .text, field: index)
    case .error:
      throw refusal(.errorInCell(field: reader.field.name, text: ValueText.excerpt(text)))
    case .total: throw refusal(.total(field: reader.field.name))
    case .missingResult: throw refusal(.formulaWithoutResult(field: reader.field.name))
    case .truth: spelling = Array(Self.spelling(ofTruth: text.first != 48, for: reader.field).utf8)
    case .isoDate: spelling = Array(text)
    case .number where cell.format == .number && text.count <= 15 && !text.contains { $0 > 57 }:
      // Most numbers are spelled as the field wants them.
      try collector.append(text, style: .raw, field: index)
      if reader.takesAnyText { noteRetyping(as: text, by: reader) }
      return
    case .number:
      guard spell(number: text, of: cell, for: reader.field) else {
        throw refusal(.impossibleDate(field: reader.field.name, number: ValueText.excerpt(text)))
      }
    }
    let spelled = spelling
    try spelled.withUnsafeBufferPointer { text in
      try collector.append(text, style: .raw, field: index)
      if reader.takesAnyText { noteRetyping(as: text, by: reader) }
    }
  }

  // MARK: Text

  /// The value of a text that `export` has written in place of one that no cell can hold. `x'C0'` is only
  /// a blob in a column for those, so that elsewhere such text stays text.
  static func escapedValue(_ text: UnsafeBufferPointer<UInt8>, in field: Field) -> Value? {
    let cast = text.last == UInt8(ascii: ")") ? CellEscapes.castValue(text) : nil
    return cast ?? (field.affinity == .blob ? CellEscapes.exactValue(text) : nil)
  }

  private mutating func append(text: UnsafeBufferPointer<UInt8>, isMarkedAsText: Bool, field: Int)
    throws
  {
    let mayBeEscape = text.last == UInt8(ascii: ")") || text.last == UInt8(ascii: "'")
    if mayBeEscape, let value = Self.escapedValue(text, in: collector.readers[field].field) {
      return try collector.append(value, field: field)
    }
    // The format for text does what quotes do in CSV.
    guard !isMarkedAsText else { return try collector.append(text, style: .literal, field: field) }
    // Other text may have come from CSV, with that format's ways of writing.
    let hasApostrophe = text.first == UInt8(ascii: "'")
    let reader = collector.readers[field]
    if text.isEmpty || CellEscapes.spellsNull(text) || (hasApostrophe && !reader.takesAnyText) {
      return try collector.append(text, style: .bare, field: field)
    }
    try collector.append(text, style: .literal, field: field)
    if hasApostrophe, CellEscapes.isMadeInert(text) {
      collector.remarkOnLastCell(
        .apostropheKept, asWritten: Value(.text(text.part(1..<text.count))))
    }
  }

  /// A number, a date or a truth in a field of text may be what a spreadsheet has made of a text.
  private mutating func noteRetyping(as text: UnsafeBufferPointer<UInt8>, by reader: CellReader) {
    guard !collector.hasRemarkOnLastCell else { return }
    let isRounded = text.isRoundedBySpreadsheet(for: reader.field)
    collector.remarkOnLastCell(isRounded ? .rounded : .plain, spelling: text)
  }

  // MARK: Other cells

  private static func spelling(ofTruth truth: Bool, for field: Field) -> String {
    guard field.form.base == .text || field.form.boolean != nil else { return truth ? "1" : "0" }
    if case .json = field.form { return truth ? "true" : "false" }
    return truth ? "TRUE" : "FALSE"
  }

  /// Returns false for a date that is none.
  private mutating func spell(
    number text: UnsafeBufferPointer<UInt8>, of cell: SheetRow.Cell, for field: Field
  ) -> Bool {
    spelling.removeAll(keepingCapacity: true)
    guard
      let number = Numeral(text.withoutPadding)?.approximation
        ?? Double(String(decoding: text, as: UTF8.self)),
      abs(number) < .greatestFiniteMagnitude / 100
    else {
      spelling += text
      return true
    }
    switch cell.format {
    case .percentage where field.form == .text:
      SheetNumber.append(number * 100, writtenAs: text, isResult: true, for: field, to: &spelling)
      spelling.append(UInt8(ascii: "%"))
    case .number, .text, .percentage:
      SheetNumber.append(
        number, writtenAs: text, isResult: cell.isFormula, for: field, to: &spelling)
    case .digits(let width):
      SheetNumber.append(
        number, writtenAs: text, isResult: cell.isFormula, for: field, to: &spelling)
      if field.form == .text, spelling.count < width, spelling.allSatisfy({ $0 &- 48 < 10 }) {
        spelling.insert(contentsOf: repeatElement(48, count: width - spelling.count), at: 0)
      }
    default:
      return calendar.append(number, as: cell.format, isForText: field.form == .text, to: &spelling)
    }
    return true
  }
}

extension Numeral {
  fileprivate var approximation: Double? {
    switch self {
    case .integer(let number), .wholeDecimal(let number): Double(number)
    case .real(let number): number
    case .hugeInteger, .outOfRange: nil
    }
  }
}
