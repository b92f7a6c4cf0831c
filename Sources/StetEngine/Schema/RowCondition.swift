import StetDrafts
import StetValues

/// The `where` of a declared reference, with the verdicts that the engine has given so far.
///
/// A verdict goes by the values that the condition reads, so a million rows of three types cost three.
package final class RowCondition {
  package let declared: DeclaredReference.Condition
  package let columns: [Int]
  var verdicts: [Record: Bool] = [:]
  /// That of the transaction which gave the verdicts.
  var version: Int?

  /// Nil if the table has lost a column that it reads.
  init?(_ declared: DeclaredReference.Condition, on table: StoredTable) {
    self.declared = declared
    columns = declared.fields.compactMap(table.column(calledInSQL:))
    guard columns.count == declared.fields.count else { return nil }
  }
}
