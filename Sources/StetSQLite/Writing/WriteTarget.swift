import StetDrafts
import StetEngine
import StetValues

/// The file that a save writes to, with the transaction open on it.
struct WriteTarget {
  /// It has no drafts.
  let saved: StackView
  let tables: OpenTables
  var catalog: Catalog { saved.catalog }
  var connection: Connection { tables.connection }

  func reader(_ table: StoredTable) -> TableReader { tables[table].reader }
  func writer(_ table: StoredTable) -> TableWriter { tables[table].writer }

  /// Runs `body`, which writes one change and returns whether SQLite changed its row.
  func writing(_ change: RowChange, _ body: () throws -> Bool) throws {
    try Interruption.check()
    do {
      guard try !body() else { return }
    } catch let error as DatabaseError where error.isConstraint {
      let rejection = Rejection.brokenRule(row: try catalog.mention(change), message: error.message)
      throw error.isRaisedByTrigger ? rejection.refusal : rejection
    }
    throw Rejection.dropped(row: try catalog.mention(change))
  }
}
