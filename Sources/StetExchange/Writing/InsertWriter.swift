import StetDrafts
import StetEngine
import StetStore
import StetValues

/// Writes INSERT statements for the engine's own client, in one transaction.
struct InsertWriter: RowWriter {
  private let dialect: any Dialect
  /// Up to and including VALUES.
  private let opening: String
  /// Whether each field is written. An INSERT cannot give a generated one.
  private let isWritten: [Bool]
  /// Rows that refer to each other go in one statement, at whose end their references are checked.
  private let isOneStatement: Bool
  private var hasRows: Bool = false
  private var hasValues: Bool = false

  init(fields: [Field], of table: Table, in store: Store) throws {
    guard table.isPlain else { throw Refusal(.entityAsSQL(table: table.name)) }
    let stored = table.stored
    let hasUnsavedKeys = store.stack.openChanges.contains { change in
      change.address.table == table.id && change.current?.holdsUnsavedKey == true
    }
    guard !hasUnsavedKeys else { throw Refusal(.unsavedKeysAsSQL(table: table.name)) }
    let isWritten = fields.map { field in
      stored.columns[field.column].generator == nil
        && !(stored.hasHiddenRowid && field.column == stored.rowidColumn)
    }
    let columns = zip(fields, isWritten).filter(\.1).map(\.0.column)
    guard !columns.isEmpty else { throw Refusal(.nothingToInsert) }
    self.isWritten = isWritten
    dialect = store.dialect
    opening = try store.withView { view in
      try view.transaction.statementSpeller(for: view.catalog).opening(
        ofInsertInto: stored, columns: columns)
    }
    isOneStatement = try store.withView { view in
      try view.catalog.foreignKeys(from: stored).contains { $0.parent.id == stored.id }
    }
  }

  func start(_ bytes: inout [UInt8]) { bytes += "BEGIN;\n".utf8 }

  mutating func append(_ cell: Cell, position: Int, to bytes: inout [UInt8]) {
    if position == 0 {
      bytes += (isOneStatement ? (hasRows ? "," : opening) + "\n  (" : opening + " (").utf8
      hasValues = false
    }
    guard isWritten[position] else { return }
    if hasValues { bytes += ", ".utf8 }
    bytes += dialect.literal(Value(cell)).utf8
    hasValues = true
  }

  mutating func endRow(_ bytes: inout [UInt8]) {
    bytes += (isOneStatement ? ")" : ");\n").utf8
    hasRows = true
  }

  func finish(_ bytes: inout [UInt8]) {
    if isOneStatement && hasRows { bytes += ";\n".utf8 }
    bytes += "COMMIT;\n".utf8
  }
}
