import StetDrafts

/// All that a save changed in the database.
package struct WrittenChanges {
  /// The draft's rows with their keys assigned, without cascades that did not come about.
  package var staged: [RowChange] = []
  /// Every changed row from before to after, the triggers' too.
  package var all: [ChangeGroup] = []
  /// By a row of the draft, the further columns that triggers changed in it.
  package var triggerColumns: [RowAddress: ColumnSet] = [:]
  /// The rows that triggers changed.
  package var triggerEffects: [RowChange] = []
  package var warnings: [Warning] = []
  /// Unless the user accepts these, it must not be committed.
  package var risks: [Risk] = []
  /// The rows that referred to nothing even before. The store looks up these and the next.
  package var orphans: Set<RowAddress> = []
  /// Unchanged rows whose parent's key passed to another row. A revert must not cascade to them.
  package var keptChildren: [ChangeGroup] = []
  /// The rowid that was inserted last.
  package var lastRowid: Int64 = 0

  /// The changes that the engine could count, but not see.
  package var unrecorded: [UnseenChanges] = []
  /// For a revert, the tables to which its own triggers added rows that are no other row's children.
  package var appendedTables: Set<String> = []
  /// By which the engine can tell later whether the commit went through.
  package var receipt: Int64?

  package init() {}
}
