import StetDrafts
import StetStore

/// Builds rows from cells. A cell with two readings waits for the end of the file, by when other
/// cells may have shown which way the file writes its dates and numbers.
struct RowCollector {
  private struct Doubt {
    let row: Int
    let position: Int
    let field: Int
    let text: [UInt8]
    let habits: (Habit, Habit)
  }

  var rows: ImportedRows = ImportedRows()
  private let readers: [CellReader]
  private let prefersDecimalComma: Bool
  private let builder: RecordBuilder = RecordBuilder()
  private var shapeIndices: [[Int]: Int] = [:]
  private var shape: Int = 0
  private var line: Int = 0
  private var position: Int = 0
  /// For each field, what its cells have shown.
  private var habits: [Habit]
  private var doubts: [Doubt] = []
  private var ignored: Set<Int> = []

  init(fields: [Field], prefersDecimalComma: Bool) {
    readers = fields.map(CellReader.init)
    habits = fields.map { _ in [] }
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

  mutating func endRow() {
    rows.rows.append(ImportedRows.Row(values: builder.finish(), shape: shape, line: line))
  }

  mutating func append(_ value: Value, field: Int) throws {
    guard readers[field].isWritable else { return }
    try NumberReader.stored(value, readers[field].field.affinity).withCell { try append($0) }
  }

  mutating func append(_ text: UnsafeBufferPointer<UInt8>, style: CellStyle, field: Int) throws {
    let reader = readers[field]
    guard reader.isWritable else { return }
    let reading: CellReading
    do {
      reading = try reader.read(text, style: style)
    } catch let refusal as Refusal {
      throw refusal.aboutCell(onLine: line)
    }
    switch reading {
    case .borrowed(let cell):
      if case .text(let kept) = cell, style == .bare, text.first == 32 || text.last == 32,
        kept.count < text.count
      {
        rows.alternatives.append(
          .init(row: rows.rows.count, position: position, value: .text(Array(text))))
      }
      try append(cell)
    case .value(let value, let habit):
      habits[field].formUnion(habit)
      try value.withCell { try append($0) }
    case .either(let first, let second):
      doubts.append(
        Doubt(
          row: rows.rows.count, position: position, field: field, text: Array(text.withoutPadding),
          habits: (first, second)))
      try append(.null)
    }
  }

  /// `""` from a program that quotes everything, and so has no other way to write an empty cell.
  mutating func appendQuotedBlank(field: Int) throws {
    guard readers[field].isWritable else { return }
    rows.alternatives.append(.init(row: rows.rows.count, position: position, value: .text([])))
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
          try readers[doubt.field].settle($0, shown: shown, prefersComma: prefersDecimalComma)
        }
        rows.rows[doubt.row].values = rows.rows[doubt.row].values.setting(doubt.position, to: value)
      } catch let refusal as Refusal {
        throw refusal.aboutCell(onLine: rows.rows[doubt.row].line)
      }
    }
    return rows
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
