import StetDrafts

/// What an engine has seen of a save, with all that its actions and triggers did.
package struct Observation {
  /// The draft's rows, with the values that only the engine could fill in.
  package var expected: [ChangeGroup]
  /// The rows that the save touched. A row of the draft that is not among them is as it was.
  package var rows: [ObservedRow] = []
  package var unseen: [UnseenChanges] = []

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

/// Rows of one table that changed, and that the engine could not see.
package struct UnseenChanges {
  package let tableName: String
  /// The name under which the history knows the table.
  package let lastingName: String
  /// All zero if it could not even count them.
  package var tally: Tally
  package let blindness: Blindness

  package init(tableName: String, lastingName: String, tally: Tally, because blindness: Blindness) {
    self.tableName = tableName
    self.lastingName = lastingName
    self.tally = tally
    self.blindness = blindness
  }

  /// Whether rows were only added, so that nothing is lost.
  package var isAppending: Bool {
    blindness == .notSought
      || (tally.total > 0 && tally.total == tally.inserted && blindness != .truncated)
  }
}
