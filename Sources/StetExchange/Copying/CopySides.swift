import StetDrafts
import StetEngine
import StetStore
import StetValues

/// What a copy leaves out, by the source's names.
package struct Skipped {
  package var tables: Set<String> = []
  /// Names with their schemas that the source does not list. Each must turn out to refer to the copy.
  package var hiddenTables: Set<String> = []
  /// By table.
  package var columns: [String: ColumnSet] = [:]

  package init() {}
}

/// The two databases of a copy, and how their tables correspond. Each table is looked at when first needed.
final class CopySides {
  let here: StackView
  let there: StackView
  private let source: Store
  private let skipped: Skipped
  private let isInOneEngine: Bool
  private var crossings: [TableID: TableCrossing] = [:]
  /// A name that is still here at the end was a slip, and may have been meant to keep a secret out.
  private(set) var unmetHiddenTables: Set<String>
  private var preparedTables: Set<TableID> = []

  init(here: StackView, there: StackView, of source: Store, isInOneEngine: Bool, skipping: Skipped)
  {
    self.here = here
    self.there = there
    self.source = source
    self.isInOneEngine = isInOneEngine
    skipped = skipping
    unmetHiddenTables = skipping.hiddenTables
  }

  /// For a table of the source. Nil if there is none like it here.
  func crossing(from stored: StoredTable) throws -> TableCrossing? {
    if let known = crossings[stored.id] { return known }
    guard let table = try here.catalog.table(named: stored.name) else { return nil }
    let pair = TablePair(
      here: table, there: try there.catalog.table(showing: nil, in: stored),
      isInOneEngine: isInOneEngine)
    crossings[stored.id] = try TableCrossing(
      of: pair, skipping: skipped.columns[stored.name] ?? ColumnSet(), in: here)
    return crossings[stored.id]
  }

  /// The source's references to one of its tables, as far as the copy follows them.
  func references(to parent: StoredTable) throws -> [ForeignKey] {
    try declareReferences(around: parent)
    let known = try there.catalog.foreignKeys(to: parent)
    let keys = known.filter { isFollowed($0, to: $0.child) }
    let hidden = try there.catalog.unreadableReferrers(to: parent)
    unmetHiddenTables.subtract(hidden)
    // These are read anyway, and an unreadable field of theirs is refused then.
    let read = [parent.name] + known.map(\.child.name)
    if let name = Set(hidden).subtracting(read).subtracting(skipped.tables)
      .subtracting(skipped.hiddenTables).min()
    {
      throw Refusal(.hiddenRows(table: name, parent: parent.name, skip: name))
    }
    if let key = keys.first(where: \.child.mayHideRows) {
      let field = "\(key.child.name).\(key.child.columns[key.childColumns[0]].name)"
      throw Refusal(
        .hiddenRows(
          table: key.child.name, parent: parent.name,
          skip: key.child === parent ? field : key.child.name))
    }
    return keys
  }

  func references(from child: StoredTable) throws -> [ForeignKey] {
    try declareReferences(around: child)
    return try there.catalog.foreignKeys(from: child).filter { isFollowed($0, to: $0.parent) }
  }

  /// Stops where rows of the source point at these by a type and an id, and would be left behind.
  func requireDeclaredPairs(around family: SourceFamily) throws {
    let search = try inSource {
      try PairSearch(in: there) {
        !skipped.tables.contains($0) && !here.catalog.declarations.isLog($0)
      }
    }
    try search.requireAllDeclared(
      around: family.placesByTable.map { places in
        (family.members[places[0]].table, places.map { family.members[$0].row.record })
      })
  }

  func isFollowed(_ key: ForeignKey, to table: StoredTable) -> Bool {
    !skipped.tables.contains(table.name)
      && skipped.columns[key.child.name]?.intersects(key.childKey.inputs) != true
  }

  /// What this side knows of a table's references, from its schema or a declaration, holds in the source too.
  private func declareReferences(around stored: StoredTable) throws {
    guard preparedTables.insert(stored.id).inserted, let own = try crossing(from: stored)?.stored
    else { return }
    for key in try here.catalog.foreignKeys(from: own) + here.catalog.foreignKeys(to: own)
    where key.childColumns.count == 1 {
      guard let child = try there.catalog.table(named: key.child.name)?.stored,
        let parent = try there.catalog.table(named: key.parent.name)?.stored,
        let column = child.column(named: key.child.columns[key.childColumns[0]].name),
        try !there.catalog.foreignKeys(from: child).contains(where: { known in
          known.parent === parent && known.childColumns.contains(column)
            && (known.condition == nil || known.condition?.declared == key.condition?.declared)
            && (key.declaredAction == nil || known.declaredAction != nil)
        })
      else { continue }
      var reference = DeclaredReference(
        table: child.name, field: child.columns[column].name, parent: parent.name)
      reference.parentField = key.parent.columns[key.parentColumns[0]].name
      reference.onDelete = key.declaredAction
      reference.condition = key.condition?.declared
      _ = try source.declare(.reference(reference))
    }
  }
}
