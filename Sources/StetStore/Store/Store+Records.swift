import StetDrafts
import StetEngine
import StetValues

/// For a program that takes rows away as values of its own, and brings them back changed.
extension Store {
  /// Lets the calls in `body` see the database at one moment.
  package func inOneReading<Result>(_ body: () throws -> Result) throws -> Result {
    try reading(body)
  }

  /// Streams one cell for each of a table's fields, which may be NULL outside the columns that are needed.
  /// Unlike a listing's, an unsaved key stays one.
  package func forEachCells(
    in table: Table, _ query: RowQuery, needing columns: Set<Int>, _ body: (Cells) throws -> Void
  ) throws {
    try reading(table) { table in
      if view.stack.holdsRows(of: table.id) || query.candidates != nil {
        _ = try view.transaction.rows(in: table, query, through: view) { row in
          let row = table.oneToOnes.isEmpty ? row : try view.shown([row], in: table)[0]
          try table.withCells(of: row.record, body)
        }
        return
      }
      let places = table.fields.indices.filter { columns.contains(table.fields[$0].column) }
      guard !places.isEmpty, places.count < table.fields.count else {
        return try view.transaction.list(table, query, through: view, body)
      }
      var (query, cells) = (query, [Cell](repeating: .null, count: table.fields.count))
      query.fields = places.map { table.fields[$0] }
      try view.transaction.list(table, query, through: view) { listed in
        for (place, cell) in zip(places, listed) { cells[place] = cell }
        try cells.withUnsafeBufferPointer(body)
      }
    }
  }

  /// Refuses a table whose records in the drafts have an older layout.
  package func requireCurrent(_ table: Table) throws {
    try reading(table) { _ in }
  }

  package func row(in table: Table, id: RowID) throws -> Row? {
    try reading(table) { table in
      try view.record(id, in: table.stored).flatMap { table.contains($0) ? Row(id, $0) : nil }
    }
  }

  /// Whether a field can hold the keys of a table: it does, or the schema does not say that it holds
  /// anything else.
  package func field(_ field: Field, in table: Table, mayHoldKeysOf target: Table) throws -> Bool {
    let keyColumns = target.stored.keyColumns
    guard keyColumns.count == 1 else { return keyColumns.isEmpty }
    return try reading(table) { table in
      let sources = try catalog.sources(of: field.column, in: table.stored)
      return sources.count == 1 || sources.contains { $0.id == target.id && $1 == keyColumns[0] }
    }
  }

  /// Whether a field holds one table's keys, or is the key of its own, and the keys of `other` have another origin.
  package func field(_ field: Field, in table: Table, holdsOtherKeysThan other: Table) throws
    -> Bool
  {
    guard let key = other.stored.keyColumns.first else { return false }
    return try reading(table) { table in
      let own = try catalog.sources(of: field.column, in: table.stored)
      guard own.count > 1 || table.stored.keyColumns == [field.column] else { return false }
      return try !catalog.sources(of: key, in: other.stored).contains { source in
        own.contains { $0.table.id == source.table.id && $0.column == source.column }
      }
    }
  }

  /// Has the innermost sandbox keep a row as it is now, as one that is opened on the row does.
  package func hold(_ row: Row, in table: Table) {
    view.apply(.stage([RowChange(RowAddress(table.id, row.id), from: row.record, to: row.record)]))
  }

  /// Stages a change that was made without knowing what others had done to its row, as a conflict if it has one.
  package func stage(_ change: RowChange, against conflict: Conflict?) throws -> Step {
    try reading {
      let step = try stage([change])
      if let conflict { mark(change, as: conflict) }
      return step
    }
  }

  /// Raises a conflict, or widens the one that the row has. The row need not have changed here.
  package func mark(_ change: RowChange, as conflict: Conflict) {
    if view.stack.top[change.address] == nil { view.apply(.stage([change])) }
    var marked = view.stack.top.conflicts[change.address] ?? conflict
    if case (.fields(let known), .fields(let added)) = (marked.kind, conflict.kind) {
      marked.kind = .fields(Set(known + added).sorted())
    }
    view.apply(.mark(change.address, marked))
  }

  /// The columns in which a change may mean that another record has taken over a row's key.
  package func identifyingColumns(of table: Table) throws -> ColumnSet {
    try reading(table) { try catalog.identifyingColumns(of: $0.stored) }
  }
}

extension Table {
  /// Calls `body` with one cell for each field.
  package func withCells<Result>(of record: Record, _ body: (Cells) throws -> Result) rethrows
    -> Result
  {
    try record.withCells { cells in
      try fields.indices.map { cells[fields[$0].column] }.withUnsafeBufferPointer(body)
    }
  }
}
