import StetDrafts
import StetValues

/// A reference from some columns of one table to a unique key of another.
package final class ForeignKey {
  package enum Action: String {
    /// RESTRICT too: every reference is judged when the draft is saved.
    case noAction = "NO ACTION"
    case cascade = "CASCADE"
    case setNull = "SET NULL"
    case setDefault = "SET DEFAULT"
  }

  package let child: StoredTable
  package let parent: StoredTable
  /// In the order of the parent key's terms.
  package let childColumns: [Int]
  package let parentColumns: [Int]
  package let childKey: KeyPattern
  package let parentKey: KeyPattern
  /// By which a parent's children are found. Nearly always these are `parentKey` and `childKey`.
  package let searchKeys: (parent: KeyPattern, child: KeyPattern)
  /// One for each of `childColumns`.
  package let matches: [ColumnMatch]
  package let onDelete: Action
  package let onUpdate: Action
  /// Whether the schema has it, so that the engine runs its actions. Otherwise only stet knows it.
  package var isInSchema: Bool = false
  package var keptOnDelete: ColumnSet = ColumnSet()
  /// No engine runs this one, so stet stages its rows as changes of their own.
  package var declaredAction: DeclaredReference.Action?
  /// What only a mapping's model says of it.
  package var isRequired: Bool = false
  package var isOneToOne: Bool = false
  package var deniesDeletes: Bool = false
  /// The other side of a one-to-one. Either side's column is enough to make a pair.
  package weak var inverse: ForeignKey?
  /// The child's column that holds its place among the parent's children.
  package var placeColumn: Int?

  /// Nil if the parent's columns are not a unique key, which no engine can enforce either.
  package init?(
    from child: StoredTable, _ childColumns: [Int], to parent: StoredTable, _ parentColumns: [Int],
    onDelete: Action, onUpdate: Action = .noAction, namesParentColumns: Bool = false,
    where condition: RowCondition? = nil, parentUUIDs: UUIDForm? = nil,
    matching match: (_ childColumn: Int, _ parentColumn: Int) -> ColumnMatch = { _, _ in
      ColumnMatch()
    }
  ) {
    let keys = parent.uniqueKeys.filter { $0.columns?.sorted() == parentColumns.sorted() }
    // Named columns mean the index that has the columns' own collations.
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
    let matches = zip(self.childColumns, ordered).map(match)
    self.matches = matches

    func pattern(_ columns: [Int], isChild: Bool, by collations: [Collation]) -> KeyPattern {
      let terms = columns.indices.map { position in
        var term = KeyPattern.Term(
          column: columns[position], collation: collations[position],
          affinity: parent.columns[ordered[position]].affinity)
        term.uuidForm = isChild ? parentUUIDs : nil
        return term
      }
      return isChild
        ? KeyPattern(terms: terms, in: child.id, where: condition)
        : KeyPattern(terms: terms, in: parent.id)
    }
    let ofParent = key.terms.map(\.collation)
    let ofChild = zip(matches, ofParent).map { match, usual in match.childCollation ?? usual }
    childKey = pattern(self.childColumns, isChild: true, by: ofChild)
    guard matches.contains(where: { $0.searchCollations != nil }) else {
      searchKeys = (key, childKey)
      return
    }
    let searches = matches.indices.map { position in
      matches[position].searchCollations ?? (parent: ofParent[position], child: ofChild[position])
    }
    searchKeys = (
      pattern(ordered, isChild: false, by: searches.map(\.parent)),
      pattern(self.childColumns, isChild: true, by: searches.map(\.child))
    )
  }

  package var acts: Bool { onDelete != .noAction || onUpdate != .noAction }

  /// Set if it is a reference only in some rows.
  package var condition: RowCondition? { childKey.condition }

  /// A parent's value as a child that held `old` would spell it. Django on SQLite, for one, has a UUID
  /// without hyphens as a key, and with them in `object_id`.
  package func respelling(_ value: Value, like old: Value) -> Value {
    guard let form = childKey.terms[0].uuidForm, let layout = WrittenUUID(old)?.layout else {
      return value
    }
    return form.text(of: value, in: layout) ?? value
  }

  /// Whether ON UPDATE acts on a parent's change although its key stays equal, as `Ada` is to `ADA`.
  package func actsOnRespelling(from old: Record, to new: Record) -> Bool {
    onUpdate != .noAction
      && zip(parentColumns, matches).contains { column, match in
        match.actsOnRespelling && old[column] != new[column]
      }
  }
}
