import StetDrafts

/// Collects the changes that one command makes to a table, with affinities and defaults applied.
package final class ChangeBuilder {
  @exclusivity(unchecked) package private(set) var changes: [RowChange] = []
  /// What the changes that follow were worked out from.
  package var origin: Origin = .direct

  private let table: Table
  private let stored: StoredTable
  private let view: StackView
  @exclusivity(unchecked) private var lastUnsavedNumber: Int
  private lazy var builder: RecordBuilder = RecordBuilder()
  /// For the last insert's columns: where each stored column stands among them.
  private var insertLayout: (columns: [Int], positions: [Int?])?
  @exclusivity(unchecked) private var byteCount: Int = 0

  init(_ table: Table, in view: StackView) {
    (self.table, stored, self.view) = (table, table.stored, view)
    lastUnsavedNumber = view.stack.lastUnsavedNumber
  }

  /// Adds a row that has `values` in `columns`. A missing or NULL rowid is assigned at the save.
  package func insert(_ values: Record, into columns: [Int]) throws {
    if let reason = table.noInsertReason { throw Refusal("\(table.name) \(reason)") }
    if insertLayout?.columns != columns {
      insertLayout = (columns, stored.columns.indices.map(columns.lastIndex))
    }
    let positions = insertLayout?.positions ?? []
    guard lastUnsavedNumber < Limits.unsavedNumber else { throw Refusal.tooManyRows }
    lastUnsavedNumber += 1
    let id = RowID.unsaved(lastUnsavedNumber)
    let builder = builder
    for (column, position) in positions.enumerated() {
      if let position {
        try values.withCell(at: position) { try storing($0, in: column, of: id, builder.append) }
      } else if column == stored.rowidColumn {
        builder.append(Value.unsavedKey(lastUnsavedNumber))
      } else {
        builder.append(try table.presets[column] ?? stored.file.defaultValues(of: [column])[0])
      }
    }
    try append(id, from: nil, to: builder.finish())
  }

  /// Returns false if the row already holds `values` in `columns`.
  @discardableResult
  package func update(_ row: Row, with values: Record, in columns: [Int]) throws -> Bool {
    var record = row.record
    try values.forEachCell { position, cell in
      let column = columns[position]
      try storing(cell, in: column, of: row.id) { record = record.setting(column, to: $0) }
    }
    return try append(row.id, from: row.record, to: record)
  }

  package func update(_ row: Row, column: Int, to cell: Cell) throws {
    try storing(cell, in: column, of: row.id) {
      try append(row.id, from: row.record, to: row.record.setting(column, to: $0))
    }
  }

  package func delete(_ row: Row) throws {
    try append(row.id, from: row.record, to: nil)
  }

  @discardableResult
  private func append(_ id: RowID, from old: Record?, to new: Record?) throws -> Bool {
    guard old != new else { return false }
    guard changes.count < Limits.pendingRows else { throw Refusal.tooManyRows }
    try Interruption.check()
    byteCount += new?.bytes.count ?? 0
    try Memory.admit(byteCount)
    changes.append(RowChange(RowAddress(stored.id, id), from: old, to: new, origin: origin))
    return true
  }

  /// Hands `body` what a column would store for `cell`.
  @inline(__always)
  private func storing(_ cell: Cell, in column: Int, of id: RowID, _ body: (Cell) throws -> Void)
    throws
  {
    switch cell {
    case .null:
      if column == stored.rowidColumn, case .unsaved(let number) = id {
        return try Value.unsavedKey(number).withCell(body)
      }
    case .text(let bytes), .blob(let bytes):
      if bytes.count > Limits.fieldBytes { throw Refusal.tooLong(table.mention(columns: [column])) }
    case .integer, .real, .unsavedKey: break
    }
    let affinity = stored.columns[column].affinity
    if affinity.keeps(cell) { return try body(cell) }
    try affinity.applied(to: Value(cell)).withCell(body)
  }
}

extension Refusal {
  static func tooLong(_ name: String) -> Refusal {
    Refusal("\(name) would be past the limit of \(Limits.fieldBytes >> 20) MiB; store less")
  }
}
