import StetDrafts

/// A reference from some columns of one table to a unique key of another.
final class ForeignKey {
  enum Action: String {
    /// RESTRICT too: every reference is judged when the draft is saved.
    case noAction = "NO ACTION"
    case cascade = "CASCADE"
    case setNull = "SET NULL"
    case setDefault = "SET DEFAULT"
  }

  let child: StoredTable
  let parent: StoredTable
  /// In the order of the parent key's terms.
  let childColumns: [Int]
  let parentColumns: [Int]
  let childKey: KeyPattern
  let parentKey: KeyPattern
  let onDelete: Action
  let onUpdate: Action

  /// Nil if the parent's columns are not a unique key, which SQLite cannot enforce either.
  init?(
    from child: StoredTable, _ childColumns: [Int], to parent: StoredTable, _ parentColumns: [Int],
    onDelete: Action, onUpdate: Action = .noAction
  ) {
    guard childColumns.count == parentColumns.count,
      let key = parent.uniqueKeys.first(where: { $0.columns?.sorted() == parentColumns.sorted() }),
      let ordered = key.columns
    else { return nil }
    self.child = child
    self.parent = parent
    self.parentColumns = ordered
    self.childColumns = ordered.compactMap(parentColumns.firstIndex).map { childColumns[$0] }
    self.onDelete = onDelete
    self.onUpdate = onUpdate
    parentKey = key
    let terms = zip(self.childColumns, ordered).enumerated().map { position, pair in
      KeyPattern.Term(
        sql: child.columns[pair.0].name.asName, column: pair.0,
        collation: key.terms[position].collation, affinity: parent.columns[pair.1].affinity)
    }
    childKey = KeyPattern(terms: terms, in: child)
  }
}
