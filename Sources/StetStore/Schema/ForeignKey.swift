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
  /// Whether the schema has it, so that the engine runs its actions. Otherwise only stet knows it.
  var isDeclared: Bool = false

  /// Nil if the parent's columns are not a unique key, which SQLite cannot enforce either.
  init?(
    from child: StoredTable, _ childColumns: [Int], to parent: StoredTable, _ parentColumns: [Int],
    onDelete: Action, onUpdate: Action = .noAction, namesParentColumns: Bool = false
  ) {
    let keys = parent.uniqueKeys.filter { $0.columns?.sorted() == parentColumns.sorted() }
    // For named columns SQLite takes only an index that has the columns' own collations.
    let preferred = keys.first { key in
      !namesParentColumns
        || key.terms.allSatisfy { $0.column.map { parent.columns[$0].collation } == $0.collation }
    }
    guard childColumns.count == parentColumns.count, let key = preferred ?? keys.first,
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

  var acts: Bool { onDelete != .noAction || onUpdate != .noAction }

  /// Whether an action reaches a row that refers to `old`. SQLite finds a reference by the parent's
  /// affinity, but an action's rows by the child's, so an untyped '1' is left behind by the integer 1.
  func actionReaches(_ record: Record, from old: Record) throws -> Bool {
    try !isDeclared
      || zip(childColumns, parentColumns).allSatisfy { column, source in
        let (value, key) = (record[column], old[source])
        guard value != key, source != parent.rowidColumn else { return true }
        let collation = parent.columns[source].collation
        return try collation.fold(child.columns[column].affinity.applied(to: key))
          == collation.fold(value)
      }
  }
}
