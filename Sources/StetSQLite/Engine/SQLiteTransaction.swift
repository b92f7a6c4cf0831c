import StetDrafts
import StetEngine
import StetValues

/// Hands each of the contract's calls to the part that does the work.
final class SQLiteTransaction: Transaction {
  let version: Int
  private let engine: SQLiteEngine
  private let sqliteSchema: SQLiteSchema
  private var hasEnded: Bool = false
  private var writtenRowCount: Int = 0
  private lazy var marks: FileMarks? = engine.file.map { FileMarks(of: $0, on: connection) }
  private var hasLargeCache: Bool { writtenRowCount > 100 }
  private var tables: OpenTables { engine.tables }
  private var connection: Connection { engine.connection }

  init(of engine: SQLiteEngine, schema: SQLiteSchema) {
    (self.engine, sqliteSchema, version) = (engine, schema, engine.watch.version)
  }

  var schema: any Schema { sqliteSchema }
  var isOpen: Bool { !hasEnded && connection.isInTransaction }

  // MARK: Saved rows

  func records(_ ids: [RowID], in table: StoredTable) throws -> [Record?] {
    try tables[table].reader.records(ids)
  }

  func records(withKeys keys: [Record], in pattern: KeyPattern, of table: StoredTable) throws
    -> [[Record]]
  {
    let reader = tables[table].reader
    return try keys.map {
      try Interruption.check()
      return try reader.records(withKey: $0, in: pattern)
    }
  }

  func records(referringTo parents: [Record], by key: ForeignKey) throws -> [Record] {
    try tables[key.child].children.records(
      referringTo: parents, by: key, with: tables[key.parent].batch)
  }

  func count(referringTo parent: Record, by key: ForeignKey) throws -> Int {
    try tables[key.child].children.count(
      referringTo: parent, by: key, with: tables[key.parent].batch)
  }

  // MARK: The schema's own expressions

  /// No table is typed.
  func stored(_ records: [Record], in columns: [Int], of table: StoredTable) -> [Record] { records }

  func values(ofJSON texts: [Value], in column: Int, of table: StoredTable) -> [Value] { texts }

  func defaults(of columns: [Int], in table: StoredTable, count: Int) throws -> [Record] {
    try tables[table].expressions.defaults(of: columns, count: count)
  }

  func generatingColumns(of records: [Record], in table: StoredTable) throws -> [Record] {
    try tables[table].expressions.generatingColumns(of: records)
  }

  func terms(of records: [Record], in pattern: KeyPattern, of table: StoredTable) throws
    -> [[Value]?]
  {
    try tables[table].expressions.terms(of: records, in: pattern)
  }

  /// No column has such a collation here.
  func representatives(of values: [Value], under collation: AskedCollation) -> [Value] { values }

  func brokenRowRules(in group: ChangeGroup, of catalog: Catalog) throws -> [Violation] {
    try RowRules(group, in: tables[group.table], of: catalog).violations()
  }

  /// No table has any.
  func brokenExclusions(in group: ChangeGroup, through view: StackView) -> [Violation] { [] }

  /// An INSERT may need one of the application's functions that a DELETE does not, and the other way round.
  func obstacle(toReverting group: ChangeGroup) throws -> Refusal? {
    let name = group.table.qualifiedName
    var statements = group.hasDeletes ? ["INSERT INTO \(name) DEFAULT VALUES"] : []
    if group.hasInserts && group.table.hasTriggers { statements.append("DELETE FROM \(name)") }
    for sql in statements {
      do { _ = try Statement(sql, on: connection) } catch let error as DatabaseError
        where error.isAboutSQL
      {
        if let obstacle = error.missingCode { return obstacle }
      }
    }
    return nil
  }

  // MARK: Users' SQL

  private func running<Result>(through view: StackView, _ body: (SandboxSQL) throws -> Result)
    rethrows -> Result
  {
    let outer = engine.functions.caller
    engine.functions.caller = view
    defer { engine.functions.caller = outer }
    return try body(
      SandboxSQL(
        overlays: engine.overlays(of: view), listing: sqliteSchema.listing,
        functions: engine.functions.forms, feed: engine.functions.feed))
  }

  func rows(
    in table: Table, _ query: RowQuery, through view: StackView, _ body: (Row) throws -> Void
  ) throws -> Inputs {
    try running(through: view) { try $0.rows(in: table, query, body) }
  }

  func list(
    _ table: Table, _ query: RowQuery, through view: StackView, _ body: (Cells) throws -> Void
  )
    throws
  {
    try running(through: view) { try $0.list(table, query, body) }
  }

  func count(_ table: Table, where condition: String?, through view: StackView) throws -> Int {
    try running(through: view) { try $0.count(table, where: condition) }
  }

  func evaluate(
    _ expression: String, for field: Field, over rows: [Row], in table: Table,
    through view: StackView, start: (Inputs) -> Void, _ body: (Row, Cell) throws -> Void
  ) throws {
    try running(through: view) {
      try $0.evaluate(expression, for: field, over: rows, in: table, start: start, body)
    }
  }

  func target(of statement: String, through view: StackView) throws -> String? {
    try running(through: view) { try $0.target(of: statement) }
  }

  func query(
    _ statement: String, through view: StackView, start: ([Field]) throws -> Void,
    _ body: (Cells) throws -> Void
  ) throws {
    try running(through: view) { try $0.query(statement, start: start, body) }
  }

  func edits(
    by statement: String, in table: Table, through view: StackView,
    _ body: @escaping (RowEdit) throws -> Void
  ) throws {
    try running(through: view) { try $0.edits(by: statement, in: table, body) }
  }

  func evaluate(
    _ expression: String, for field: Field, in scope: RowScope, through view: StackView,
    start: (Inputs) -> Void, _ body: (Int, Cell) throws -> Void
  ) throws {
    try running(through: view) {
      try $0.evaluate(expression, for: field, in: scope, start: start, body)
    }
  }

  func query(
    list: String, in scope: RowScope, through view: StackView, start: ([Field]) throws -> Void,
    _ body: (Cells) throws -> Void
  ) throws {
    try running(through: view) { try $0.query(list: list, in: scope, start: start, body) }
  }

  // MARK: Sharing round trips, of which a file has none

  func askAhead(for tasks: [() throws -> Void]) -> [any EarlyAnswers] { [] }

  func answering(from answers: any EarlyAnswers, _ body: () throws -> Void) rethrows { try body() }

  // MARK: Which database this is

  func commitMark() -> String { String(engine.watch.othersCommitCount) }

  func provenance(ofWorkOn tables: [StoredTable]) throws -> Provenance {
    try marks?.provenance(ofWorkOn: tables)
      ?? Provenance(place: "memory", role: nil, marks: Record([]))
  }

  func recognizes(_ provenance: Provenance, hasHistoryMoved: Bool) throws -> Bool {
    try marks?.recognizes(provenance, hasHistoryMoved: hasHistoryMoved) ?? true
  }

  // MARK: Saving

  /// The transaction has the whole file locked.
  func lock(rowsOf draft: Draft, in catalog: Catalog) {}

  func writer(for catalog: Catalog) -> any Writer {
    SQLiteWriter(to: tables, of: catalog) { [unowned self] rowCount in
      // Changed pages cannot leave the cache, and once they fill it every row rereads its path.
      writtenRowCount += rowCount
      if hasLargeCache {
        try connection.execute("PRAGMA cache_size = \(500 + 2 * writtenRowCount)")
      }
    }
  }

  func statementSpeller(for catalog: Catalog) -> any StatementSpeller {
    SQLiteSpeller(for: catalog)
  }

  func commit(_ written: WrittenChanges) throws -> [Warning] {
    try engine.watch.commit()
    return []
  }

  func fate(ofSave receipt: Int64) -> SaveFate { .unknown }

  func end() {
    guard !hasEnded else { return }
    hasEnded = true
    // Only a save may keep a write. Otherwise COMMIT is the cheaper: it keeps the parsed schema.
    if connection.isInTransaction && !connection.holdsWriteLock {
      // The rollback below covers a failure.
      Interruption.deferring { try? connection.run("COMMIT") }
    }
    connection.rollBack()
    if hasLargeCache { connection.tidyUp("PRAGMA cache_size = -2000") }
  }
}
