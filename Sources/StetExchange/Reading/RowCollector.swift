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
  var signs: FileSigns = FileSigns()
  let readers: [CellReader]
  private let dating: (Field) throws -> Field
  private var datedReaders: [Int: CellReader] = [:]
  private let prefersDecimalComma: Bool
  private let builder: RecordBuilder = RecordBuilder()
  private var shapeIndices: [[Int]: Int] = [:]
  private var shape: Int = 0
  private var line: Int = 0
  /// That of the next cell in its row.
  private(set) var position: Int = 0
  /// For each field, what its cells have shown.
  private var habits: [Habit]
  private var doubts: [Doubt] = []
  private var ignored: Set<Int>

  init(_ matcher: FieldMatcher, prefersDecimalComma: Bool) {
    readers = matcher.fields.map { field in
      CellReader(field, isTaken: matcher.takenColumns?.contains(field.column) ?? true)
    }
    habits = matcher.fields.map { _ in [] }
    dating = matcher.dating
    ignored = matcher.takesAllFields ? [] : Set(matcher.fields.indices)
    self.prefersDecimalComma = prefersDecimalComma
  }

  func takes(field: Int) -> Bool { readers[field].isWritable }

  func holdsText(field: Int) -> Bool { readers[field].takesAnyText }

  func canRead(_ text: UnsafeBufferPointer<UInt8>, field: Int) -> Bool {
    (try? readers[field].read(text, style: .bare)) != nil
  }

  // MARK: Rows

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
      rows.namedColumns.insert(field.column)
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
          throw refusal.about(doubt.reader.field, onLine: rows.rows[doubt.row].line)
        }
        rows.remarks[remark].refusal = refusal
      }
    }
    defer { rows = ImportedRows() }
    return rows
  }

  // MARK: Cells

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
        reader = dated
        reading = try dated.read(text, style: style)
      }
    } catch let refusal as Refusal {
      guard remarkOnUnreadCell(text, style: style, in: reader.field, because: refusal) else {
        throw refusal.about(reader.field, onLine: line)
      }
      return try append(.null)
    }
    switch reading {
    case .borrowed(let cell):
      try append(cell)
      examine(text, style: style, readAs: cell, by: reader)
    case .value(let value, let habit):
      habits[field].formUnion(habit)
      try value.withCell { cell in
        try append(cell)
        examine(text, style: style, convertedTo: cell, by: reader)
      }
    case .either(let first, let second):
      let isDate = first == .dayFirst && style != .literal
      let cellPosition = position
      try append(.null)
      if isDate { remarkOnLastCell(.plain, spelling: text) }
      doubts.append(
        Doubt(
          row: rows.rows.count, position: cellPosition, field: field, reader: reader,
          text: Array(text.withoutPadding), remark: isDate ? rows.remarks.count - 1 : nil,
          habits: (first, second)))
    }
  }

  /// `""` from a program that quotes everything, and so has no other way to write an empty cell.
  mutating func appendQuotedBlank(field: Int) throws {
    guard readers[field].isWritable else { return }
    try append(UnsafeBufferPointer(start: nil, count: 0), style: .bare, field: field)
    remarkOnLastCell(readers[field].defaultsWhenBlank ? .blank : .plain, asWritten: .text([]))
  }

  /// A date among numbers is evidence that they are dates.
  private mutating func datedReader(for text: UnsafeBufferPointer<UInt8>, field: Int) throws
    -> CellReader?
  {
    guard readers[field].field.form.date == nil, text.spellsDate else { return nil }
    let reader = try datedReaders[field] ?? CellReader(dating(readers[field].field))
    datedReaders[field] = reader
    return reader.field.form.date == nil ? nil : reader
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
