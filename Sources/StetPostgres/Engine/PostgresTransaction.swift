import StetDrafts
import StetEngine
import StetValues

/// Hands each of the contract's calls to the part that does the work. Only a save's and a snapshot's
/// are transactions on the server too.
final class PostgresTransaction: Transaction {
  /// Others may always have committed, so no two are the same.
  let version: Int
  private(set) var isOpen: Bool = true
  private let postgresSchema: PostgresSchema
  private var locks: RowLocks = RowLocks()
  private var writer: PostgresWriter?
  private var server: Server { postgresSchema.server }

  init(in schema: PostgresSchema, version: Int) {
    (postgresSchema, self.version) = (schema, version)
  }

  var schema: any Schema { postgresSchema }

  // MARK: Saved rows

  private func reader(_ table: StoredTable, isOnly: Bool = false) throws -> TableReader {
    TableReader(relation: try postgresSchema.relation(of: table), server: server, isOnly: isOnly)
  }

  func records(_ ids: [RowID], in table: StoredTable) throws -> [Record?] {
    try locks.records(ids, in: table, read: reader(table).records)
  }

  func records(withKeys keys: [Record], in pattern: KeyPattern, of table: StoredTable) throws
    -> [[Record]]
  {
    try reader(table).records(withKeys: keys, in: pattern)
  }

  func records(referringTo parents: [Record], by key: ForeignKey) throws -> [Record] {
    try reader(key.child, isOnly: key.isInSchema).records(
      referringTo: parents, by: key, comparing: postgresSchema.comparisons(of: key))
  }

  func count(referringTo parent: Record, by key: ForeignKey) throws -> Int {
    try reader(key.child, isOnly: key.isInSchema).count(
      referringTo: parent, by: key, comparing: postgresSchema.comparisons(of: key))
  }

  // MARK: The schema's own expressions

  private func expressions(_ table: StoredTable) throws -> SchemaExpressions {
    SchemaExpressions(of: try postgresSchema.relation(of: table), on: server)
  }

  func stored(_ records: [Record], in columns: [Int], of table: StoredTable) throws -> [Record] {
    try ValueCaster(relation: postgresSchema.relation(of: table), server: server).stored(
      records, in: columns)
  }

  func values(ofJSON texts: [Value], in column: Int, of table: StoredTable) throws -> [Value] {
    try ValueCaster(relation: postgresSchema.relation(of: table), server: server).values(
      ofJSON: texts, in: column)
  }

  func defaults(of columns: [Int], in table: StoredTable, count: Int) throws -> [Record] {
    try expressions(table).defaults(of: columns, count: count)
  }

  func generatingColumns(of records: [Record], in table: StoredTable) throws -> [Record] {
    try expressions(table).generatingColumns(of: records)
  }

  func terms(of records: [Record], in pattern: KeyPattern, of table: StoredTable) throws
    -> [[Value]?]
  {
    try expressions(table).terms(of: records, in: pattern)
  }

  func representatives(of values: [Value], under collation: AskedCollation) throws -> [Value] {
    let equality = try postgresSchema.equalities.meaning(of: collation)
    return try KeyComparer(equality: equality, server: server).representatives(of: values)
  }

  func brokenRowRules(in group: ChangeGroup, of catalog: Catalog) throws -> [Violation] {
    try Inheritance(in: postgresSchema).requireRecordable(group)
    return try RowRules(group: group, expressions: expressions(group.table)).violations()
  }

  func brokenExclusions(in group: ChangeGroup, through view: StackView) throws -> [Violation] {
    try sql(through: view).brokenExclusions(in: group)
  }

  func obstacle(toReverting group: ChangeGroup) -> Refusal? { nil }

  // MARK: Users' SQL

  private func sql(through view: StackView) throws -> SandboxSQL {
    try SandboxSQL(through: view, in: postgresSchema)
  }

  func rows(
    in table: Table, _ query: RowQuery, through view: StackView, _ body: (Row) throws -> Void
  ) throws -> Inputs {
    try sql(through: view).rows(in: table, query, body)
  }

  func list(
    _ table: Table, _ query: RowQuery, through view: StackView, _ body: (Cells) throws -> Void
  ) throws {
    try sql(through: view).list(table, query, body)
  }

  func count(_ table: Table, where condition: String?, through view: StackView) throws -> Int {
    try sql(through: view).count(table, where: condition)
  }

  func evaluate(
    _ expression: String, for field: Field, over rows: [Row], in table: Table,
    through view: StackView, start: (Inputs) -> Void, _ body: (Row, Cell) throws -> Void
  ) throws {
    let scope = RowScope(rows, of: table, as: table.stored.ownName ?? table.name)
    try evaluate(expression, for: field, in: scope, through: view, start: start) {
      try body(rows[$0], $1)
    }
  }

  func target(of statement: String, through view: StackView) throws -> String? {
    try sql(through: view).target(of: statement)
  }

  func query(
    _ statement: String, through view: StackView, start: ([Field]) throws -> Void,
    _ body: (Cells) throws -> Void
  ) throws {
    try sql(through: view).query(statement, start: start, body)
  }

  func edits(
    by statement: String, in table: Table, through view: StackView,
    _ body: @escaping (RowEdit) throws -> Void
  ) throws {
    try sql(through: view).edits(by: statement, in: table, body)
  }

  func evaluate(
    _ expression: String, for field: Field, in scope: RowScope, through view: StackView,
    start: (Inputs) -> Void, _ body: (Int, Cell) throws -> Void
  ) throws {
    try sql(through: view).evaluate(expression, for: field, in: scope, start: start, body)
  }

  func query(
    list: String, in scope: RowScope, through view: StackView, start: ([Field]) throws -> Void,
    _ body: (Cells) throws -> Void
  ) throws {
    try sql(through: view).query(list: list, in: scope, start: start, body)
  }

  // MARK: Sharing round trips

  func askAhead(for tasks: [() throws -> Void]) throws -> [any EarlyAnswers] {
    try server.askAhead(for: tasks)
  }

  func answering(from answers: any EarlyAnswers, _ body: () throws -> Void) rethrows {
    guard let replies = answers as? EarlyReplies else { return try body() }
    try server.answering(from: replies, body)
  }

  // MARK: Which database this is

  /// Every commit moves the snapshot's upper bound, or leaves its list of running transactions.
  func commitMark() throws -> String {
    try server.read([Request("SELECT pg_current_snapshot()")])[0].lines.map { $0[0] }.joined()
  }

  func provenance(ofWorkOn tables: [StoredTable]) -> Provenance { server.identity.provenance }

  func recognizes(_ provenance: Provenance, hasHistoryMoved: Bool) -> Bool {
    server.identity.recognizes(provenance)
  }

  // MARK: Saving

  func lock(rowsOf draft: Draft, in catalog: Catalog) throws {
    let groups = try catalog.groups(of: draft.changes)
    try Inheritance(in: postgresSchema).requireOneName(for: groups)
    if draft.changeCount > Server.rowsOfSmallSave {
      _ = try server.write([server.lettingGo(ofRows: draft.changeCount)]).get()
    }
    locks = try RowLocks(groups, in: postgresSchema)
  }

  func writer(for catalog: Catalog) -> any Writer {
    // From here on the locked rows may change.
    locks = RowLocks()
    let writer = PostgresWriter(in: postgresSchema, of: catalog)
    self.writer = writer
    return writer
  }

  func statementSpeller(for catalog: Catalog) -> any StatementSpeller {
    PostgresSpeller(in: postgresSchema, for: catalog)
  }

  func commit(_ written: WrittenChanges) throws -> [Warning] {
    try Commit(written: written, lastRequests: writer?.beforeCommit ?? [], schema: postgresSchema)
      .run()
  }

  func fate(ofSave receipt: Int64) throws -> SaveFate {
    try Commit.fate(of: receipt, on: server)
  }

  func end() {
    guard isOpen else { return }
    isOpen = false
    locks = RowLocks()
    writer = nil
    server.endTransaction()
  }
}
