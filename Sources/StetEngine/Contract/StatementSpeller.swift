import StetDrafts

/// Spells the writes of `diff sql` for the engine's own client. `StetSaving` chooses and orders them.
///
/// One speller serves one script, and each call gives that script's next lines. A row may hold the
/// unsaved key of a row that was inserted with `.keptFromInsert`, or whose key was drawn.
package protocol StatementSpeller: AnyObject {
  func lines(for change: RowChange, newKey: ShownKey, copying: CopiedColumns?) throws -> [String]

  /// Changes whose references can only hold once all are made. Their new keys have been drawn.
  func lines(together changes: [RowChange]) throws -> [String]

  /// Draws the key of an unsaved row ahead of its insert, and keeps it for later statements.
  func lines(drawingKey number: Int, in table: StoredTable) throws -> [String]

  /// An INSERT of just these columns, keys included, up to and with its VALUES.
  func opening(ofInsertInto table: StoredTable, columns: [Int]) throws -> String

  /// What a script that relies on foreign-key actions must begin with.
  var linesEnablingActions: [String] { get }
}

/// What an INSERT does about its row's own key.
package enum ShownKey {
  /// It names the key like any other value.
  case written
  case leftToEngine
  /// It leaves the key to the engine, and keeps it for later statements.
  case keptFromInsert
}

/// Columns that an INSERT reads from another row of its table as it runs, since triggers may have changed them.
package struct CopiedColumns {
  package let columns: ColumnSet
  package let original: Record

  package init(_ columns: ColumnSet, of original: Record) {
    self.columns = columns
    self.original = original
  }
}
