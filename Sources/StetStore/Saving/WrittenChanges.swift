import StetDrafts

/// All that a save changed in the file.
struct WrittenChanges {
  /// The draft's rows with their keys assigned, without cascades that did not come about.
  var staged: [RowChange] = []
  /// Every changed row from before to after, the triggers' too.
  var all: [ChangeGroup] = []
  /// What triggers changed in a row, and a revert is to leave alone.
  var triggerColumns: [RowAddress: ColumnSet] = [:]
  /// The rows that triggers updated, and that a revert is to restore all the same.
  var restorable: Set<RowAddress> = []
  /// The rows that triggers changed.
  var triggerEffects: [RowChange] = []
  /// Where the save differs from what the draft showed.
  var warnings: [String] = []
  /// The rows that referred to nothing even before.
  var orphans: Set<RowAddress> = []
  /// Unchanged rows whose parent's key passed to another row. A revert must not cascade to them.
  var keptChildren: [ChangeGroup] = []
}

extension WrittenChanges {
  /// What writing just these rows will change, with the keys that `order` gives to new ones.
  init(_ groups: [ChangeGroup], keyedInOrderOf order: [RowChange], in catalog: Catalog) throws {
    all = groups
    if groups.contains(where: {
      $0.changes.contains { $0.current?.holdsUnsavedKey == true || $0.isInsert }
    }) {
      var assigner = try KeyAssigner(order, in: catalog)
      try assigner.assignAll()
      all = try groups.map { group in
        try ChangeGroup(table: group.table, changes: group.changes.map { try assigner.filled($0) })
          .generatingColumns()
      }
    }
    staged = all.count == 1 ? all[0].changes : all.flatMap(\.changes)
    guard let mapping = catalog.mapping else { return }
    staged = try mapping.addingBookkeeping(to: staged, in: StackView(catalog))
    all = try catalog.groups(of: staged)
  }
}
