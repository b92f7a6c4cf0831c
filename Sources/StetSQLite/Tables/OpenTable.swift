import StetDrafts
import StetEngine

/// The prepared statements that serve one table.
final class OpenTable {
  let stored: StoredTable
  let connection: Connection
  private(set) lazy var batch: RowBatch = RowBatch(
    VirtualColumns(stored, on: connection), on: connection)
  private(set) lazy var reader: TableReader = TableReader(stored, on: connection)
  private(set) lazy var writer: TableWriter = TableWriter(stored, on: connection)
  private(set) lazy var expressions: SchemaExpressions = SchemaExpressions(self)
  private(set) lazy var children: ChildFinder = ChildFinder(self)

  /// The columns that refuse NULL, or values of another type.
  private(set) lazy var ruledColumns: ColumnSet = ColumnSet(
    stored.columns.indices.filter {
      stored.columns[$0].isReadable
        && (stored.columns[$0].isNotNull || stored.isStrict || $0 == stored.rowidColumn
          || stored.primaryKey.contains($0))
    })

  init(_ stored: StoredTable, on connection: Connection) {
    (self.stored, self.connection) = (stored, connection)
  }
}

/// A connection's tables, each opened when first needed.
final class OpenTables {
  let connection: Connection
  private var tables: [OpenTable?] = []

  init(on connection: Connection) {
    self.connection = connection
  }

  subscript(stored: StoredTable) -> OpenTable {
    while tables.count <= stored.id.index { tables.append(nil) }
    if let table = tables[stored.id.index], table.stored === stored { return table }
    let table = OpenTable(stored, on: connection)
    tables[stored.id.index] = table
    return table
  }
}
