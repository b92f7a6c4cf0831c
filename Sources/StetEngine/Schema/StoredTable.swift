import StetDrafts
import StetValues

/// What a database lists, before it is asked for more.
package struct TableEntry {
  package enum Kind: String {
    case table, view
    case virtualTable = "virtual table"
    case partition
    case materializedView = "materialized view"
    case foreignTable = "foreign table"
  }

  package let name: String
  package let kind: Kind
  /// Any text that differs whenever the table's columns or their rules do.
  package let definition: String

  package init(name: String, kind: Kind, definition: String) {
    (self.name, self.kind, self.definition) = (name, kind, definition)
  }
}

/// A table or a view as the database has it: plain data, which its engine fills in once. A record of it
/// has every column, and last the rowid if no column stands for it.
///
/// Checked access to what is asked for each row would cost a fiftieth of a bulk update.
package final class StoredTable {
  package let id: TableID
  package let name: String
  package let kind: TableEntry.Kind
  package let definition: String
  /// With its schema, so that it means the same under any search path. Nil where there are no schemas.
  package var fullName: String?
  /// Without its schema, which is how its own conditions call it.
  package var ownName: String?
  /// As SQL for people has it, where that is not just `name` in quotes.
  package var spelling: String?
  @exclusivity(unchecked) package var columns: [Column] = []
  /// The declared primary key, which may be empty.
  @exclusivity(unchecked) package var primaryKey: [Int] = []
  /// The integer that the engine gives to each new row, and can find it by.
  @exclusivity(unchecked) package var rowidColumn: Int?
  /// Finds a row by it.
  package var rowidKey: KeyPattern?
  /// Other names that SQL has for it.
  package var rowidNames: [String] = []
  /// Whether `rowidColumn` was added to the declared columns.
  @exclusivity(unchecked) package var hasHiddenRowid: Bool = false
  /// Whether each value must have its column's type.
  package var isStrict: Bool = false
  /// Whether the engine keeps count of the rowids that it has given, and so gives none twice.
  package var autoincrements: Bool = false
  package var checks: [CheckRule] = []
  /// The primary key, if there is one, and then the other unique indexes.
  package var uniqueKeys: [KeyPattern] = []
  /// The rules that keep two rows from clashing in another way than by being equal.
  package var exclusions: [CheckRule] = []
  package var references: [Reference] = []
  /// The tables that it refers to by columns which this role may not read, by their lasting names.
  package var unreadableParents: Set<String> = []
  package var triggers: [Trigger] = []
  /// Generated columns with their inputs, each after those that it depends on.
  @exclusivity(unchecked) package var generated: [(column: Int, inputs: ColumnSet)] = []
  /// The columns that lead an index, with that index's collation.
  package var indexLeads: [(column: Int, collation: Collation)] = []
  /// Full-text indexes over it that nothing keeps up to date.
  package var unkeptIndexes: [String] = []
  /// The names that a view reads.
  package var sources: [String] = []
  /// The SELECT of a view, unless the view has triggers, rules or defaults of its own for writes.
  package var plainViewQuery: String?
  /// Whether some of its rows can also be changed under another table's name, as an inheritor's can.
  package var sharesRowsWithOthers: Bool = false
  /// Whether a round trip would take longer than reading it all, by the engine's last estimate.
  package var seemsSmall: Bool = false
  /// Every save asks for them.
  var knownDescriptiveColumns: ColumnSet?
  /// Whether the engine may keep some of its rows from this role, as row security does.
  package var mayHideRows: Bool = false
  package var usesMissingCollation: Bool = false
  /// Why no row of it can be changed.
  package var restriction: Restriction?

  package init(_ entry: TableEntry, id: TableID) {
    (self.id, name, kind, definition) = (id, entry.name, entry.kind, entry.definition)
  }

  package var hasTriggers: Bool { !triggers.isEmpty }

  package var hasIdentity: Bool { !primaryKey.isEmpty || rowidColumn != nil }
  package var isKeyedByRowid: Bool {
    rowidColumn != nil
      && (primaryKey.isEmpty || (primaryKey.count == 1 && primaryKey[0] == rowidColumn))
  }
  /// The name under which the history knows it.
  package var lastingName: String { fullName ?? name }
  /// What users give as a KEY.
  package var keyColumns: [Int] { primaryKey.isEmpty ? rowidColumn.map { [$0] } ?? [] : primaryKey }

  /// The columns that an INSERT names.
  package var writableColumns: [Int] { columns.indices.filter { columns[$0].generator == nil } }

  package func column(named name: String) -> Int? {
    let wanted = name.folded
    return columns.firstIndex { $0.name == name } ?? columns.firstIndex { $0.name.folded == wanted }
  }

  package func column(calledInSQL name: String) -> Int? {
    column(named: name) ?? (rowidNames.contains { $0.folded == name.folded } ? rowidColumn : nil)
  }

  package func hasTrigger(naming other: StoredTable) -> Bool {
    triggers.contains { $0.mentions.contains(other.name.folded) }
  }

  /// Some columns, and those that are generated from them.
  package func withGenerated(from sources: ColumnSet) -> ColumnSet {
    generated.reduce(into: sources) { if $1.inputs.intersects($0) { $0.insert($1.column) } }
  }

  /// Some columns, and those from which they are generated.
  package func withSources(of columns: ColumnSet) -> ColumnSet {
    generated.reversed().reduce(into: columns) {
      if $0.contains($1.column) { $0.formUnion($1.inputs) }
    }
  }

  /// Whether a column is generated from a key that is yet to be assigned.
  package func followsUnsavedKey(_ column: Int, in record: Record?) -> Bool {
    columns[column].generator != nil && dependsOnUnsavedKey(ColumnSet([column]), in: record)
  }

  package func dependsOnUnsavedKey(_ columns: ColumnSet, in record: Record?) -> Bool {
    var keyed = ColumnSet()
    record?.forEachUnsavedKey { column, _ in keyed.insert(column) }
    return !keyed.isEmpty && withGenerated(from: keyed).intersects(columns)
  }

  package func isIndexed(_ column: Int, by collation: Collation) -> Bool {
    column == rowidColumn || indexLeads.contains { $0 == (column, collation) }
  }

  /// A key that holds NULL identifies nothing, so such a row is known by its rowid.
  package func id(of record: Record) -> RowID {
    if !isKeyedByRowid, !primaryKey.contains(where: { record.withCell(at: $0, \.isNull) }) {
      return .key(record.projected(onto: primaryKey))
    }
    return .rowid(rowidColumn.flatMap { record[$0].integer } ?? 0)
  }

  package func address(of record: Record) -> RowAddress {
    RowAddress(id, id(of: record))
  }

  /// Whether a saved row of this table could have this id.
  package func fits(saved id: RowID) -> Bool {
    switch id {
    case .unsaved: false
    case .rowid: rowidColumn != nil
    case .key(let key): !isKeyedByRowid && key.count == primaryKey.count && !key.holdsUnsavedKey
    }
  }

  /// Whether a row is known by something that cannot pass to another row unnoticed.
  package func hasStableKey(_ id: RowID) -> Bool {
    if case .rowid = id { rowidColumn != nil && !hasHiddenRowid } else { true }
  }

  package func mergeRules(for id: RowID) -> Merge.Rules {
    Merge.Rules(hasKey: hasStableKey(id), derived: generated.map(\.column))
  }
}
