import StetDrafts

/// The saved rows that refer to each parent, for a foreign key that the file has no index for.
struct ChildIndex {
  private unowned let key: ForeignKey
  private var rows: [Record: [RowID]] = [:]

  init(by key: ForeignKey, rows statement: Statement) throws {
    self.key = key
    try statement.forEachRow {
      let record = $0.record
      guard let reference = try key.child.file.key(of: record, in: key.childKey) else { return }
      rows[reference, default: []].append(key.child.id(of: record))
    }
  }

  func children(of parents: [Record]) throws -> [RowID] {
    let keys = try parents.compactMap { try key.parent.file.key(of: $0, in: key.parentKey) }
    return Set(keys).flatMap { rows[$0] ?? [] }
  }
}
