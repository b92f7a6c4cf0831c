import StetDrafts
import StetEngine

/// One row of a recorded save.
package struct LoggedRow {
  /// The values are part of the history's format.
  package enum Source: Int64 {
    case direct = 0
    case cascade = 1
    case trigger = 2
    case bookkeeping = 3
  }

  package var before: Record?
  package var after: Record?
  package let source: Source
  /// Whether it referred to nothing even before the save.
  package let wasOrphan: Bool
  /// For a row of the draft, the further columns that triggers changed in it.
  package var triggerColumns: [Int]

  package var changedColumns: [Int] {
    before.flatMap { after?.columns(differingFrom: $0) } ?? []
  }
}

/// The rows that one save changed in one table, and their packed form.
///
/// An update keeps only its key, what identifies its record and the columns that changed, with NULL for the others. It is kept
/// whole if the key changed, or if the row has no key to be recognised by.
package struct LoggedRows {
  package let layout: Layout
  package var rows: [LoggedRow] = []

  private static let hasBefore: Int64 = 4
  private static let hasAfter: Int64 = 8
  private static let wasOrphan: Int64 = 16
  private static let hasTriggerColumns: Int64 = 32
  /// With fewer rows, there is just one chunk.
  private static let rowsWorthAThread: Int = 10_000

  /// Hands `body` a group's rows in chunks of moderate size. The next is packed while it stores one.
  static func pack(
    _ group: ChangeGroup, of written: WrittenChanges, keeping extra: [Int],
    _ body: (Record) throws -> Void
  ) throws {
    guard group.changes.count >= rowsWorthAThread else {
      return try packInTurn(group, of: written, keeping: extra, body)
    }
    try Conveyor<Record>.run { send in
      try packInTurn(group, of: written, keeping: extra) { _ = try send($0) }
    } taking: { chunk in
      try body(chunk)
      return true
    }
  }

  private static func packInTurn(
    _ group: ChangeGroup, of written: WrittenChanges, keeping extra: [Int],
    _ body: (Record) throws -> Void
  ) rethrows {
    let table = group.table
    let key = ColumnSet(table.keyColumns)
    let always = ColumnSet(table.keyColumns + extra)
    let builder = RecordBuilder()
    for change in group.changes {
      let triggered = written.triggerColumns.isEmpty ? nil : written.triggerColumns[change.address]
      var flags = source(of: change.origin).rawValue
      if change.baseline != nil { flags |= hasBefore }
      if change.current != nil { flags |= hasAfter }
      if !written.orphans.isEmpty && written.orphans.contains(change.address) { flags |= wasOrphan }
      if triggered != nil { flags |= hasTriggerColumns }
      builder.append(Cell.integer(flags))
      var kept = group.isUniform ? group.updatedColumns : change.changedColumns
      let isWhole = kept.isEmpty || kept.intersects(key) || !table.hasStableKey(change.address.id)
      kept.formUnion(always)
      change.baseline?.forEachCell { builder.append(isWhole || kept.contains($0) ? $1 : .null) }
      change.current?.forEachCell { builder.append(isWhole || kept.contains($0) ? $1 : .null) }
      if let triggered {
        builder.append(Value.blob(Record(triggered.ascending.map { .integer(Int64($0)) }).bytes))
      }
      if builder.byteCount >= Chunk.usualSize { try body(builder.finish()) }
    }
    if builder.byteCount > 0 { try body(builder.finish()) }
  }

  private static func source(of origin: Origin) -> LoggedRow.Source {
    switch origin {
    case .direct, .computed, .completion, .series, .retraction: .direct
    case .cascade: .cascade
    case .trigger: .trigger
    case .bookkeeping: .bookkeeping
    }
  }

  mutating func unpack(_ chunk: Record) throws {
    let (builder, width) = (RecordBuilder(), layout.columns.count)
    try chunk.bytes.withUnsafeBufferPointer { bytes in
      var cells = PackedCells(bytes)
      func next() throws -> Cell {
        guard let cell = cells.next() else { throw Refusal(.damagedHistory) }
        if case .unsavedKey = cell { throw Refusal(.damagedHistory) }
        return cell
      }
      func record() throws -> Record {
        for _ in 0..<width { builder.append(try next()) }
        return builder.finish()
      }
      while !cells.isAtEnd {
        guard case .integer(let flags) = try next(),
          let source = LoggedRow.Source(rawValue: flags & 3),
          flags & (Self.hasBefore | Self.hasAfter) != 0
        else { throw Refusal(.damagedHistory) }
        let before = flags & Self.hasBefore != 0 ? try record() : nil
        let after = flags & Self.hasAfter != 0 ? try record() : nil
        let triggered =
          flags & Self.hasTriggerColumns != 0 ? try Record(stored: Value(next())).values : []
        rows.append(
          LoggedRow(
            before: before, after: after, source: source, wasOrphan: flags & Self.wasOrphan != 0,
            triggerColumns: triggered.compactMap(\.integer).map(Int.init)))
      }
    }
  }

  /// The same rows in their table's present layout, or nil if there is no such table any more.
  package func converted(in view: StackView) throws -> (map: ColumnMap, rows: [LoggedRow])? {
    guard let table = try view.catalog.stored(named: layout.name), table.hasIdentity else {
      return nil
    }
    let map = try ColumnMap(from: layout, to: table, in: view)
    if map.isIdentity { return (map, rows) }
    try map.prepare(for: rows.flatMap { [$0.before, $0.after] }.compactMap(\.self))
    let converted = rows.map { row in
      var row = row
      (row.before, row.after) = (row.before.map(map.convert), row.after.map(map.convert))
      row.triggerColumns = row.triggerColumns.compactMap(map.column)
      return row
    }
    return (map, converted)
  }

  /// The same, and nil too if the table now has another key.
  package func convertedIfPossible(in view: StackView) throws -> (
    map: ColumnMap, rows: [LoggedRow]
  )? {
    try view.catalog.stored(named: layout.name).map(layout.hasKey) == true
      ? converted(in: view) : nil
  }
}
