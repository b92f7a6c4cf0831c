/// The rows that a sandbox was opened on. A class, because every command passes it around.
package final class Selection: Sendable {
  /// The table as users know it, which need not be the stored one.
  package let tableName: String
  package let table: TableID
  package let ids: [RowID]
  /// What the condition that chose them read.
  package let inputs: Inputs?

  package init(tableName: String, table: TableID, ids: [RowID], inputs: Inputs? = nil) {
    self.inputs = inputs
    self.tableName = tableName
    self.table = table
    self.ids = ids
  }
}
