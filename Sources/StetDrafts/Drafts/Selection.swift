/// The rows that a sandbox was opened on.
package struct Selection: Sendable {
  /// The table as users know it, which need not be the stored one.
  package let tableName: String
  package let table: TableID
  package let ids: [RowID]

  package init(tableName: String, table: TableID, ids: [RowID]) {
    self.tableName = tableName
    self.table = table
    self.ids = ids
  }
}
