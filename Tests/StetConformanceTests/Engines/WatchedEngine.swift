import StetDrafts
import StetEngine
import StetValues
import Testing

/// Stands between the store and an engine, so that the store has nothing but the contract. It counts the
/// calls that would be round trips, and holds the store to its own side of the contract.
final class WatchedEngine: Engine {
  fileprivate(set) var callCount: Int = 0
  private let engine: any Engine
  private weak var latest: WatchedTransaction?

  init(_ engine: any Engine) {
    self.engine = engine
  }

  var isInTransaction: Bool { latest?.isOpen == true }
  var dialect: any Dialect { engine.dialect }
  var isInMemory: Bool { engine.isInMemory }
  var isReplaced: Bool { engine.isReplaced }

  var waitsForLocks: Bool {
    get { engine.waitsForLocks }
    set { engine.waitsForLocks = newValue }
  }

  func begin(_ purpose: Purpose) throws -> any Transaction {
    #expect(!isInTransaction, "a second transaction was begun")
    let transaction = WatchedTransaction(try engine.begin(purpose)) { [weak self] in
      self?.callCount += 1
    }
    latest = transaction
    return transaction
  }

  func idle() { engine.idle() }
  func ownsFile(at path: String) -> Bool { engine.ownsFile(at: path) }
}

private final class WatchedTransaction: Transaction {
  private let transaction: any Transaction
  private let count: () -> Void

  init(_ transaction: any Transaction, count: @escaping () -> Void) {
    (self.transaction, self.count) = (transaction, count)
  }

  private func asking() -> any Transaction {
    #expect(isOpen, "a transaction was used after its end")
    count()
    return transaction
  }

  var schema: any Schema { transaction.schema }
  var version: Int { transaction.version }
  var isOpen: Bool { transaction.isOpen }

  func records(_ ids: [RowID], in table: StoredTable) throws -> [Record?] {
    try asking().records(ids, in: table)
  }

  func records(withKeys keys: [Record], in pattern: KeyPattern, of table: StoredTable) throws
    -> [[Record]]
  {
    try asking().records(withKeys: keys, in: pattern, of: table)
  }

  func records(referringTo parents: [Record], by key: ForeignKey) throws -> [Record] {
    try asking().records(referringTo: parents, by: key)
  }

  func count(referringTo parent: Record, by key: ForeignKey) throws -> Int {
    try asking().count(referringTo: parent, by: key)
  }

  func values(ofJSON texts: [Value], in column: Int, of table: StoredTable) throws -> [Value] {
    try asking().values(ofJSON: texts, in: column, of: table)
  }

  func defaults(of columns: [Int], in table: StoredTable, count: Int) throws -> [Record] {
    try asking().defaults(of: columns, in: table, count: count)
  }

  func generatingColumns(of records: [Record], in table: StoredTable) throws -> [Record] {
    try asking().generatingColumns(of: records, in: table)
  }

  func terms(of records: [Record], in pattern: KeyPattern, of table: StoredTable) throws
    -> [[Value]?]
  {
    try asking().terms(of: records, in: pattern, of: table)
  }

  func representatives(of values: [Value], under collation: AskedCollation) throws -> [Value] {
    try asking().representatives(of: values, under: collation)
  }

  func brokenRowRules(in group: ChangeGroup, of catalog: Catalog) throws -> [Violation] {
    try asking().brokenRowRules(in: group, of: catalog)
  }

  func obstacle(toReverting group: ChangeGroup) throws -> Refusal? {
    try transaction.obstacle(toReverting: group)
  }

  func commitMark() throws -> String { try transaction.commitMark() }

  func provenance(ofWorkOn tables: [StoredTable]) throws -> Provenance {
    try transaction.provenance(ofWorkOn: tables)
  }

  func recognizes(_ provenance: Provenance, hasHistoryMoved: Bool) throws -> Bool {
    try transaction.recognizes(provenance, hasHistoryMoved: hasHistoryMoved)
  }

  func rows(
    in table: Table, _ query: RowQuery, through view: StackView, _ body: (Row) throws -> Void
  ) throws -> Inputs {
    try asking().rows(in: table, query, through: view, body)
  }

  func list(
    _ table: Table, _ query: RowQuery, through view: StackView, _ body: (Cells) throws -> Void
  ) throws {
    try asking().list(table, query, through: view, body)
  }

  func count(_ table: Table, where condition: String?, through view: StackView) throws -> Int {
    try asking().count(table, where: condition, through: view)
  }

  func evaluate(
    _ expression: String, for field: Field, over rows: [Row], in table: Table,
    through view: StackView, start: (Inputs) -> Void, _ body: (Row, Cell) throws -> Void
  ) throws {
    try asking().evaluate(
      expression, for: field, over: rows, in: table, through: view, start: start, body)
  }

  func target(of statement: String, through view: StackView) throws -> String? {
    try asking().target(of: statement, through: view)
  }

  func query(
    _ statement: String, through view: StackView, start: ([Field]) throws -> Void,
    _ body: (Cells) throws -> Void
  ) throws {
    try asking().query(statement, through: view, start: start, body)
  }

  func edits(
    by statement: String, in table: Table, through view: StackView,
    _ body: @escaping (RowEdit) throws -> Void
  ) throws {
    try asking().edits(by: statement, in: table, through: view, body)
  }

  func evaluate(
    _ expression: String, for field: Field, in scope: RowScope, through view: StackView,
    start: (Inputs) -> Void, _ body: (Int, Cell) throws -> Void
  ) throws {
    try asking().evaluate(expression, for: field, in: scope, through: view, start: start, body)
  }

  func query(
    list: String, in scope: RowScope, through view: StackView, start: ([Field]) throws -> Void,
    _ body: (Cells) throws -> Void
  ) throws {
    try asking().query(list: list, in: scope, through: view, start: start, body)
  }

  func askAhead(for tasks: [() throws -> Void]) throws -> [any EarlyAnswers] {
    try asking().askAhead(for: tasks)
  }

  func answering(from answers: any EarlyAnswers, _ body: () throws -> Void) rethrows {
    try transaction.answering(from: answers, body)
  }

  func writer(for catalog: Catalog) -> any Writer { asking().writer(for: catalog) }

  func statementSpeller(for catalog: Catalog) -> any StatementSpeller {
    asking().statementSpeller(for: catalog)
  }

  func stored(_ records: [Record], in columns: [Int], of table: StoredTable) throws -> [Record] {
    try asking().stored(records, in: columns, of: table)
  }

  func brokenExclusions(in group: ChangeGroup, through view: StackView) throws -> [Violation] {
    try asking().brokenExclusions(in: group, through: view)
  }

  func lock(rowsOf draft: Draft, in catalog: Catalog) throws {
    try asking().lock(rowsOf: draft, in: catalog)
  }
  func fate(ofSave receipt: Int64) throws -> SaveFate { try asking().fate(ofSave: receipt) }
  func commit(_ written: WrittenChanges) throws -> [Warning] { try asking().commit(written) }

  func end() { transaction.end() }
}
