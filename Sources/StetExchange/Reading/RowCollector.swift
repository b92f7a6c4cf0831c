import StetDrafts
import StetEngine
import StetValues

/// Builds rows from cells. A cell with two readings waits for the end of the file, by when other
/// cells may have shown which way the file writes its dates and numbers.
struct RowCollector {
  private struct Doubt {
    let row: Int
    let position: Int
    let field: Int
    let reader: CellReader
    let text: [UInt8]
    /// Its position among the remarks, if it has one.
    let remark: Int?
    let habits: (Habit, Habit)
  }

  var rows: ImportedRows = ImportedRows()
  private let readers: [CellReader]
  private let dating: (Field) throws -> Field
  private var datedReaders: [Int: CellReader] = [:]
  private let prefersDecimalComma: Bool
  private let builder: RecordBuilder = RecordBuilder()
  private var shapeIndices: [[Int]: Int] = [:]
  private var shape: Int = 0
  private var line: Int = 0
  private var position: Int = 0
  /// For each field, what its cells have shown.
  private var habits: [Habit]
  private var doubts: [Doubt] = []
  private var ignored: Set<Int>

  init(_ matcher: FieldMatcher, prefersDecimalComma: Bool) {
    readers = matcher.fields.map {
      CellReader($0, isTaken: matcher.takenColumns?.contains($0.column) ?? true)
    }
    (habits, dating) = (matcher.fields.map { _ in [] }, matcher.dating)
    ignored = matcher.takesAllFields ? [] : Set(matcher.fields.indices)
    self.prefersDecimalComma = prefersDecimalComma
  }

  /// Says which fields the rows that end from now on give.
  mutating func use(shape fields: [Int]) {
    if let known = shapeIndices[fields] {
      shape = known
      return
    }
    shape = rows.shapes.count
    shapeIndices[fields] = shape
    rows.shapes.append(fields.filter { readers[$0].isWritable }.map { readers[$0].field })
    for index in fields {
      let field = readers[index].field
      guard let reason = field.restriction, ignored.insert(index).inserted else { continue }
      rows.notes.append("ignored \(field.name), which \(reason)")
    }
  }

  mutating func startRow(line: Int) throws {
    guard rows.rows.count < Limits.pendingRows else {
      throw Refusal(line: line, .tooManyLines)
    }
    self.line = line
    position = 0
  }

  mutating func endRow() throws {
    let values = builder.finish()
    try Memory.hold(values)
    rows.rows.append(ImportedRows.Row(values: values, shape: shape, line: line))
  }

  func takes(field: Int) -> Bool { readers[field].isWritable }

  mutating func append(_ value: Value, field: Int) throws {
    guard readers[field].isWritable else { return }
    try NumberReader.stored(value, readers[field].field.affinity).withCell { try append($0) }
  }

  mutating func append(_ text: UnsafeBufferPointer<UInt8>, style: CellStyle, field: Int) throws {
    var reader = readers[field]
    guard reader.isWritable else { return }
    var reading: CellReading
    do {
      do { reading = try reader.read(text, style: style) } catch let refusal as Refusal {
        guard let dated = try datedReader(for: text, field: field) else { throw refusal }
        (reader, reading) = (dated, try dated.read(text, style: style))
      }
    } catch let refusal as Refusal {
      let mayBeDamaged = style != .jsonString && (Self.isDate(text) || Self.hasExponent(text))
      guard mayBeDamaged || Self.mayBeStray(text, in: reader.field) else {
        throw refusal.aboutCell(onLine: line)
      }
      remark(alternative: Self.asWritten(text, in: reader.field), spelling: text, refusal: refusal)
      return try append(.null)
    }
    switch reading {
    case .borrowed(let cell):
      if case .text(let kept) = cell, style == .bare {
        if kept.count < text.count, text.first == 32 || text.last == 32 {
          remark(alternative: .text(Array(text)))
        } else if CellEscapes.spellsNull(kept) {
          remark(alternative: .null)
        }
      } else if case .null = cell, case .json = reader.field.form, text.isWord("null") {
        remark(alternative: .text(Array(text)))
      }
      try append(cell)
    case .value(let value, let habit):
      habits[field].formUnion(habit)
      noteSpelling(text, style: style, of: value, by: reader)
      try value.withCell { try append($0) }
    case .either(let first, let second):
      let isDate = first == .dayFirst && style != .jsonString
      if isDate { remark(spelling: text) }
      doubts.append(
        Doubt(
          row: rows.rows.count, position: position, field: field, reader: reader,
          text: Array(text.withoutPadding), remark: isDate ? rows.remarks.count - 1 : nil,
          habits: (first, second)))
      try append(.null)
    }
  }

  /// `""` from a program that quotes everything, and so has no other way to write an empty cell.
  mutating func appendQuotedBlank(field: Int) throws {
    guard readers[field].isWritable else { return }
    remark(alternative: .text([]))
    try append(UnsafeBufferPointer(start: nil, count: 0), style: .bare, field: field)
  }

  mutating func finish() throws -> ImportedRows {
    let fileHabits = habits.reduce(Habit()) { $0.union($1) }
    for doubt in doubts {
      let both = doubt.habits.0.union(doubt.habits.1)
      let inColumn = habits[doubt.field].intersection(both)
      let shown = inColumn.isEmpty ? fileHabits.intersection(both) : inColumn
      do {
        let value = try doubt.text.withUnsafeBufferPointer {
          try doubt.reader.settle($0, shown: shown, prefersComma: prefersDecimalComma)
        }
        rows.rows[doubt.row].values = rows.rows[doubt.row].values.setting(doubt.position, to: value)
      } catch let refusal as Refusal {
        guard let remark = doubt.remark else {
          throw refusal.aboutCell(onLine: rows.rows[doubt.row].line)
        }
        rows.remarks[remark].refusal = refusal
      }
    }
    return rows
  }

  /// Keeps the text of a cell where its value has lost what tells a copy from an edit.
  @inline(__always)
  private mutating func noteSpelling(
    _ text: UnsafeBufferPointer<UInt8>, style: CellStyle, of value: Value, by reader: CellReader
  ) {
    // Most cells are plain numbers, and those need no look at the field.
    switch value {
    case .integer, .real: if reader.holdsPlainNumbers && !Self.hasExponent(text) { return }
    default: break
    }
    let field = reader.field
    guard case .text(let kept) = value else {
      if field.form.boolean != nil, let number = Numeral.canonical(text), number != value {
        return remark(alternative: number)
      }
      // Text has been turned into JSONB or the bytes of a UUID.
      if case .blob = value, field.mayHoldMisfits,
        HexText.digits(ofLiteral: text.withoutPadding) == nil
      {
        return remark(alternative: Self.asWritten(text, in: field))
      }
      let isSpelled = Self.hasExponent(text) || (field.form.date != nil && Numeral(text) == nil)
      if isSpelled && style != .jsonString && !value.isNull { remark(spelling: text) }
      return
    }
    if style == .bare, CellEscapes.spellsNull(text.withoutPadding) {
      return remark(alternative: .null)
    }
    guard !kept.elementsEqual(text) else {
      if field.form == .native(.number) && Self.hasExponent(text) { remark(spelling: text) }
      return
    }
    remark(
      alternative: field.mayHoldMisfits ? Self.asWritten(text, in: field) : nil, spelling: text)
  }

  /// What the field would hold if the cell were put in with no regard for its form.
  private static func asWritten(_ text: UnsafeBufferPointer<UInt8>, in field: Field) -> Value {
    (field.affinity.isNumeric ? Numeral.canonical(text) : nil) ?? .text(Array(text))
  }

  /// Whether a row could hold it, though the field's form refuses it as a new value.
  private static func mayBeStray(_ text: UnsafeBufferPointer<UInt8>, in field: Field) -> Bool {
    if case .json = field.form { return true }
    return field.form.date != nil && Numeral(text) != nil
  }

  private mutating func remark(
    alternative: Value? = nil, spelling: UnsafeBufferPointer<UInt8>? = nil, refusal: Refusal? = nil
  ) {
    rows.remarks.append(
      ImportedRows.Remark(
        row: rows.rows.count, position: position, alternative: alternative,
        spelling: spelling.map { Array($0.withoutPadding) }, refusal: refusal))
  }

  /// A date among numbers is evidence that they are dates.
  private mutating func datedReader(for text: UnsafeBufferPointer<UInt8>, field: Int) throws
    -> CellReader?
  {
    guard readers[field].field.form.date == nil, Self.isDate(text) else { return nil }
    let reader = try datedReaders[field] ?? CellReader(dating(readers[field].field))
    datedReaders[field] = reader
    return reader.field.form.date == nil ? nil : reader
  }

  private static func isDate(_ text: UnsafeBufferPointer<UInt8>) -> Bool {
    WrittenDate(text.withoutPadding) != nil || SpelledDate(text.withoutPadding) != nil
  }

  /// As a spreadsheet writes one: `4.00638E+12`.
  @inline(__always) private static func hasExponent(_ text: UnsafeBufferPointer<UInt8>) -> Bool {
    text.count > 4 && text.count < 30 && text.dropLast(3).suffix(2).contains { $0 | 0x20 == 101 }
      && (text[0] &- 48 < 10 || text[0] == 45)
  }

  private mutating func append(_ cell: Cell) throws {
    switch cell {
    case .text(let bytes), .blob(let bytes):
      guard bytes.count <= Limits.fieldBytes else { throw Refusal(line: line, .cellTooLong) }
    default: break
    }
    builder.append(cell)
    position += 1
  }
}
