import StetDrafts
import StetEngine

extension StackView {
  /// What the schema tells of harm that a written save would do, or that no revert could undo.
  func risks(of groups: [ChangeGroup]) throws -> [Risk] {
    var risks: [Risk] = []
    for group in groups {
      if let obstacle = try transaction.obstacle(toReverting: group) {
        risks.append(.irreversible(table: group.table.name, cause: obstacle.gist))
      }
      for name in group.table.unkeptIndexes where try reaches(index: name, by: group) {
        risks.append(.staleIndex(name: name, table: group.table.name))
      }
    }
    return risks
  }

  private func reaches(index name: String, by group: ChangeGroup) throws -> Bool {
    // Its module may be missing, and then any column may be in it.
    guard !group.hasInserts, !group.hasDeletes, let index = try? catalog.stored(named: name) else {
      return true
    }
    let indexed = index.columns.compactMap { group.table.column(named: $0.name) }
    return group.updatedColumns.intersects(ColumnSet(indexed + group.table.keyColumns))
  }
}
