import StetDrafts

extension StackView {
  /// After writing: the rows that a save left alone although their parent's key passed to another
  /// row. Only the history can tell them from children that the new parent gets later.
  func keptChildren(after groups: [ChangeGroup]) throws -> [ChangeGroup] {
    var kept: [RowChange] = []
    for group in groups where group.mayLeaveOrphans {
      for key in try catalog.foreignKeys(to: group.table)
      where key.onDelete != .noAction || key.onUpdate != .noAction {
        let arrivals = try group.writing(key.parentKey.inputs).compactMap { change in
          try change.current.flatMap { try group.table.file.key(of: $0, in: key.parentKey) }
        }
        guard !arrivals.isEmpty else { continue }
        let taken = Set(arrivals)
        let passed = try group.vacating(key).filter { taken.contains($0.key) }
        guard !passed.isEmpty else { continue }
        let written = groups.filter { $0.table === key.child }.flatMap(\.changes)
        let changed = Set(written.compactMap { $0.current.map(key.child.id) })
        kept += try children(of: passed.map(\.old), by: key).joined()
          .filter { !changed.contains($0.id) }
          .map { RowChange(RowAddress(key.child.id, $0.id), from: $0.record, to: $0.record) }
      }
    }
    return try catalog.groups(of: kept)
  }
}
