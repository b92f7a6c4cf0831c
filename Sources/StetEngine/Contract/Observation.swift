import StetDrafts

/// What an engine has seen of a save, with all that its actions and triggers did.
package struct Observation {
  /// The draft's rows, with the values that only the engine could fill in.
  package var expected: [ChangeGroup]
  /// The rows that the save touched. A row of the draft that is not among them is as it was.
  package var rows: [ObservedRow] = []
  package var unseen: [UnseenChanges] = []
  /// False if there may be changes that the engine could not even count.
  package var isComplete: Bool = true

  package init(expected: [ChangeGroup]) {
    self.expected = expected
  }
}

/// One row before and after, as the engine found it.
package struct ObservedRow {
  package let table: StoredTable
  /// As a draft knows the row. Nil if a trigger inserted it.
  package let address: RowAddress?
  package let before: Record?
  package let after: Record?

  package init(in table: StoredTable, at address: RowAddress?, before: Record?, after: Record?) {
    self.table = table
    self.address = address
    self.before = before
    self.after = after
  }
}

/// Rows of one table that the engine could count, but not see.
package struct UnseenChanges {
  package let tableName: String
  /// Nil for a table that is not in the schema which stet is shown.
  package let table: StoredTable?
  package let tally: Tally
  /// Whether some of the table's rows or columns are kept from the user.
  package let isPartlyHidden: Bool

  package init(tableName: String, table: StoredTable?, tally: Tally, isPartlyHidden: Bool) {
    self.tableName = tableName
    self.table = table
    self.tally = tally
    self.isPartlyHidden = isPartlyHidden
  }
}
