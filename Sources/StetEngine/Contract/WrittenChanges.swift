import StetDrafts

/// All that a save changed in the database.
package struct WrittenChanges {
  /// The draft's rows with their keys assigned, without cascades that did not come about.
  package var staged: [RowChange] = []
  /// Every changed row from before to after, the triggers' too.
  package var all: [ChangeGroup] = []
  /// What triggers changed in a row, and a revert is to leave alone.
  package var triggerColumns: [RowAddress: ColumnSet] = [:]
  /// The rows that triggers updated, and that a revert is to restore all the same.
  package var restorable: Set<RowAddress> = []
  /// The rows that triggers changed.
  package var triggerEffects: [RowChange] = []
  /// Where the save differs from what the draft showed.
  package var warnings: [Warning] = []
  /// The rows that referred to nothing even before. The store looks up these and the next.
  package var orphans: Set<RowAddress> = []
  /// Unchanged rows whose parent's key passed to another row. A revert must not cascade to them.
  package var keptChildren: [ChangeGroup] = []
  /// The rowid that was inserted last.
  package var lastRowid: Int64 = 0

  /// The tables in which the engine changed rows that it could count, but not see.
  package var unrecorded: [(table: String, tally: Tally)] = []
  /// By which the engine can tell later whether the commit went through.
  package var receipt: Int64?

  package init() {}
}
