import StetDrafts
import StetEngine

/// Lets SQLite evaluate expressions over records that are in no table.
final class RowBatch: VirtualTable {
  enum Label: Hashable {
    case check(Int), generator(Int), text(String)
  }

  let virtualColumns: VirtualColumns
  private let columns: [Int]
  private var records: ArraySlice<Record> = []
  /// The record that SQLite is working on, and so the one to blame for an error.
  private(set) var position: Int = 0
  private var spellsKeys: Bool = false
  private var statements: [Label: Statement] = [:]

  private static let keptStatementLimit: Int = 64

  init(_ virtualColumns: VirtualColumns, on connection: Connection) {
    (self.virtualColumns, columns) = (virtualColumns, virtualColumns.slots.map(\.column))
    super.init(
      name: .randomName(prefix: "stet_rows"), declaration: virtualColumns.declaration,
      on: connection)
  }

  /// For a FROM clause, under the name of the table that the records belong to.
  var source: String { "\(name) AS \(virtualColumns.name.asName)" }

  /// SQL whose first column is the position of a record, and the others its `values`.
  func query(values: String?, where condition: String? = nil) -> String {
    "SELECT \(virtualColumns.handle)\(values.map { ", " + $0 } ?? "") FROM \(source)"
      + (condition.map { " WHERE \($0)" } ?? "")
  }

  /// The statement for `sql`, kept under `label` so that it need not be spelled or prepared again.
  func statement(labelled label: Label, isFromSchema: Bool = false, _ sql: () -> String) throws
    -> Statement
  {

    if let statement = statements[label] { return statement }
    if statements.count >= Self.keptStatementLimit { statements = [:] }
    let statement =
      try isFromSchema ? connection.statement(fromSchema: sql()) : Statement(sql(), on: connection)
    statements[label] = statement
    return statement
  }

  /// Runs a statement that reads `source`, while it holds `records`. `spellingKeys` gives it unsaved
  /// keys as text, for results that are only shown.
  func run(
    _ statement: Statement, over records: ArraySlice<Record>, spellingKeys: Bool = false,
    _ body: (Statement) throws -> Void
  ) throws {
    (self.records, spellsKeys) = (records, spellingKeys)
    defer { self.records = [] }
    try statement.forEachRow([], body)
  }

  override func makeCursor() -> VirtualCursor { Cursor(self) }

  private final class Cursor: VirtualCursor {
    private let batch: RowBatch
    // Copies, because `give` runs for every cell.
    private let columns: [Int]
    private let table: StoredTable
    private let standIns: StandIns
    private let records: ArraySlice<Record>
    private let spellsKeys: Bool

    init(_ batch: RowBatch) {
      self.batch = batch
      columns = batch.columns
      table = batch.virtualColumns.stored
      standIns = batch.connection.standIns
      records = batch.records
      spellsKeys = batch.spellsKeys
    }

    override func start(plan: Int, arguments: Arguments) {
      batch.position = records.startIndex
      isAtEnd = records.isEmpty
    }

    override func rowid() -> Int64 { Int64(batch.position) }

    override func advance() {
      batch.position += 1
      isAtEnd = batch.position >= records.endIndex
    }

    override func give(column: Int, to context: OpaquePointer?) {
      let position = batch.position
      guard column < columns.count else { return Cell.integer(Int64(position)).give(to: context) }
      guard spellsKeys else {
        return standIns.give(columns[column], of: records[position], in: table, to: context)
      }
      records[position].withCell(at: columns[column]) { cell in
        cell.withSpelling { $0.give(to: context) }
      }
    }
  }
}
