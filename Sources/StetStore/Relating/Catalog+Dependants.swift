import StetDrafts
import StetEngine

/// What `erase` does to the rows that refer to an erased one.
package enum FateOfChildren {
  /// They cannot exist without it.
  case deleted
  /// They stay, and their reference becomes NULL or its default.
  case released
}

extension Catalog {
  package func fateOfChildren(by key: ForeignKey) throws -> FateOfChildren {
    if let action = key.declaredAction { return action == .cascade ? .deleted : .released }
    let isStetsToDecide = key.onDelete == .noAction || (key.onDelete == .setNull && !key.isInSchema)
    guard isStetsToDecide else { return key.onDelete == .cascade ? .deleted : .released }
    return try nullableColumns(of: key).isEmpty ? .deleted : .released
  }

  /// Whether deleting rows of a table can set off a declared action, at once or after the schema's cascades.
  func reachesDeclaredAction(from table: StoredTable) throws -> Bool {
    guard declarations.references.contains(where: { $0.onDelete != nil }) else { return false }
    var (waiting, seen): ([StoredTable], Set<TableID>) = ([table], [table.id])
    while let parent = waiting.popLast() {
      for key in try foreignKeys(to: parent) {
        if key.declaredAction != nil { return true }
        if key.onDelete == .cascade && seen.insert(key.child.id).inserted {
          waiting.append(key.child)
        }
      }
    }
    return false
  }

  /// What to empty so that a row refers to nothing by this key. None if the reference is required.
  func nullableColumns(of key: ForeignKey) throws -> [Int] {
    let child = key.child
    let nullable = key.childColumns.filter { column in
      !key.isRequired && !child.columns[column].isNotNull && !child.keyColumns.contains(column)
    }
    let others = try foreignKeys(from: child).filter { $0 !== key }.flatMap(\.childColumns)
    let own = nullable.filter { !others.contains($0) }
    return own.isEmpty ? nullable : own
  }
}
