import StetDrafts
import StetEngine

extension WrittenChanges {
  /// What writing just these rows will change, with the keys that `order` gives to new ones.
  init(_ groups: [ChangeGroup], keyedInOrderOf order: [RowChange], in target: WriteTarget) throws {
    self.init()
    let catalog = target.catalog
    all = groups
    if groups.contains(where: {
      group in
      (group.hasInserts && group.table.hasHiddenRowid)
        || group.changes.indices.contains { group.changes[$0].current?.holdsUnsavedKey == true }
    }) {
      var assigner = try KeyAssigner(order, in: target)
      try assigner.assignAll()
      all = try groups.map { group in
        try target.saved.generatingColumns(
          ChangeGroup(table: group.table, changes: group.changes.map { try assigner.filled($0) }))
      }
    }
    staged = all.changes
    guard let mapping = catalog.mapping else { return }
    staged = try mapping.addingBookkeeping(to: staged, in: target.saved)
    all = try catalog.groups(of: staged)
  }
}
