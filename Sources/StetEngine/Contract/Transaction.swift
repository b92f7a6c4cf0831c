import StetDrafts
import StetValues

/// All that stet asks of a database. Each call takes a batch and answers in the same order, so that it
/// can be one round trip. Only its `writer` changes anything.
package protocol Transaction: AnyObject {
  /// The same object for as long as no definition has changed.
  var schema: any Schema { get }

  /// The same as an earlier transaction's only if nothing has been committed since, by anyone.
  var version: Int { get }

  /// False once it has ended, as it may by itself after an error.
  var isOpen: Bool { get }

  // MARK: Saved rows

  /// No id is an unsaved one.
  func records(_ ids: [RowID], in table: StoredTable) throws -> [Record?]

  /// For each key, the rows that have it. Here NULL matches NULL, and no key is an unsaved one.
  func records(withKeys keys: [Record], in pattern: KeyPattern, of table: StoredTable) throws
    -> [[Record]]

  /// The rows that refer to any of `parents`, in any order.
  func records(referringTo parents: [Record], by key: ForeignKey) throws -> [Record]

  func count(referringTo parent: Record, by key: ForeignKey) throws -> Int

  // MARK: The schema's own expressions

  /// What some columns of a typed table store for the values in each record. Throws `UnfitValue`.
  func stored(_ records: [Record], in columns: [Int], of table: StoredTable) throws -> [Record]

  /// What a column stores for some JSON arrays or objects, in the way that the engine itself writes that
  /// column as JSON. Any but an array or a composite takes the text as it is. Throws `UnfitValue`.
  func values(ofJSON texts: [Value], in column: Int, of table: StoredTable) throws -> [Value]

  /// The defaults of some columns, evaluated afresh for each of `count` rows.
  func defaults(of columns: [Int], in table: StoredTable, count: Int) throws -> [Record]

  /// The same records, with their generated columns up to date.
  func generatingColumns(of records: [Record], in table: StoredTable) throws -> [Record]

  /// The terms of an index on expressions, or nil for a record that a partial index leaves out.
  func terms(of records: [Record], in pattern: KeyPattern, of table: StoredTable) throws
    -> [[Value]?]

  /// For each value, one that stands for all those that are equal to it. That stays the same for as long
  /// as the engine is open, and `records(withKeys:)` takes it.
  func representatives(of values: [Value], under collation: AskedCollation) throws -> [Value]

  /// The rules that one row can break by itself, in the columns that its change writes.
  func brokenRowRules(in group: ChangeGroup, of catalog: Catalog) throws -> [Violation]

  /// The table's `exclusions` that these rows break, with any other that the view has.
  func brokenExclusions(in group: ChangeGroup, through view: StackView) throws -> [Violation]

  /// Why the engine would refuse to take these changes back, if that is known beforehand.
  func obstacle(toReverting group: ChangeGroup) throws -> Refusal?

  // MARK: Users' SQL, which sees the view's pending rows and changes nothing

  /// Without an order, in that of their keys. Returns what the condition read.
  func rows(
    in table: Table, _ query: RowQuery, through view: StackView, _ body: (Row) throws -> Void
  ) throws -> Inputs

  /// The same as cells, one for each listed field. There are no candidates, and no draft holds a row of this table.
  /// `body` asks the transaction nothing.
  func list(
    _ table: Table, _ query: RowQuery, through view: StackView, _ body: (Cells) throws -> Void)
    throws

  func count(_ table: Table, where condition: String?, through view: StackView) throws -> Int

  /// Calls `start` with what an expression reads, and then `body` with each row and its value there.
  func evaluate(
    _ expression: String, for field: Field, over rows: [Row], in table: Table,
    through view: StackView, start: (Inputs) -> Void, _ body: (Row, Cell) throws -> Void
  ) throws

  /// The table that an INSERT, UPDATE or DELETE changes, and nil for a query. All else is refused.
  func target(of statement: String, through view: StackView) throws -> String?

  /// `start` gets the query's columns, and then `body` each row, with unsaved keys spelled out.
  func query(
    _ statement: String, through view: StackView, start: ([Field]) throws -> Void,
    _ body: (Cells) throws -> Void
  ) throws

  /// Hands `body` what an INSERT, UPDATE or DELETE would do to each row of its target.
  func edits(
    by statement: String, in table: Table, through view: StackView,
    _ body: @escaping (RowEdit) throws -> Void
  ) throws

  /// The same as `evaluate` for the rows that a statement has met. `body` gets each one's position.
  func evaluate(
    _ expression: String, for field: Field, in scope: RowScope, through view: StackView,
    start: (Inputs) -> Void, _ body: (Int, Cell) throws -> Void
  ) throws

  /// The same as `query` for a list such as RETURNING has, with a result for each row in its order.
  func query(
    list: String, in scope: RowScope, through view: StackView, start: ([Field]) throws -> Void,
    _ body: (Cells) throws -> Void
  ) throws

  // MARK: Sharing round trips

  /// Runs some tasks that only read, each as often as it takes, so that their reads share round trips.
  /// Returns for each what it was answered. Only for an engine that `answersOverNetwork`.
  func askAhead(for tasks: [() throws -> Void]) throws -> [any EarlyAnswers]

  /// Lets `body` have those answers where it asks just the same.
  func answering(from answers: any EarlyAnswers, _ body: () throws -> Void) rethrows

  // MARK: Which database this is

  /// It differs from an earlier transaction's if anyone else has committed in between, and is quick to get.
  func commitMark() throws -> String

  /// For work on these tables. In a transaction that has written, it is that of the commit to come.
  func provenance(ofWorkOn tables: [StoredTable]) throws -> Provenance

  /// Whether work was made on this database, and not on a copy or another of the same name.
  /// `hasHistoryMoved` says that the history is no longer in the file in which it was recorded.
  func recognizes(_ provenance: Provenance, hasHistoryMoved: Bool) throws -> Bool

  // MARK: Saving

  /// Keeps other writers from the rows that a draft changes, until the transaction ends.
  func lock(rowsOf draft: Draft, in catalog: Catalog) throws

  /// Only in a transaction that was begun for writing may it be used for an attempt or to draw keys.
  func writer(for catalog: Catalog) -> any Writer

  func statementSpeller(for catalog: Catalog) -> any StatementSpeller

  /// Once this returns, the save survives a power cut.
  func commit(_ written: WrittenChanges) throws -> [Warning]
  /// What became of the save that had this `WrittenChanges.receipt`.
  func fate(ofSave receipt: Int64) throws -> SaveFate

  /// Takes back what was not committed, and lets go of every lock.
  func end()
}

/// Only the engine that gave them can use them.
package protocol EarlyAnswers: AnyObject {}

/// Some rows of a table, as the clauses at the end of a statement know them.
package struct RowScope {
  package let table: Table
  package let alias: String
  /// Those that the SQL can name, which a view may have renamed.
  package var fields: [Field]
  package let rows: [Row]
  /// In an upsert, for each row the one that was to be inserted. SQL knows it as `excluded`.
  package var excluded: [Record]?

  package init(_ rows: [Row], of table: Table, as alias: String) {
    self.table = table
    self.alias = alias
    self.rows = rows
    fields = table.fields
  }
}

package enum SaveFate {
  case committed, aborted, underWay, unknown
}

/// The values of one row, valid only inside the closure that receives them.
package typealias Cells = UnsafeBufferPointer<Cell>

/// What a statement does to one row. An insert has no row, and a delete no values.
package struct RowEdit {
  package let row: Row?
  package let values: Record?
  /// Where the values go.
  package let columns: [Int]
  package let inputs: Inputs

  package init(row: Row?, values: Record?, columns: [Int], inputs: Inputs) {
    (self.row, self.values, self.columns, self.inputs) = (row, values, columns, inputs)
  }
}

extension Array {
  /// Parts that are large enough to make a round trip cheap, and small enough to hold twice.
  @inlinable package var batches: [ArraySlice<Element>] {
    stride(from: 0, to: count, by: 4096).map { self[$0..<Swift.min($0 + 4096, count)] }
  }
}
