import StetDrafts

/// A column as SQLite stores it.
struct Column {
  let name: String
  var declaredType: String = ""
  var affinity: Affinity
  var collation: Collation = .binary
  var isNotNull: Bool = false
  var defaultSQL: String?
  /// The expression of a generated column.
  var generator: String?
  /// Whether it is generated when it is read, and not stored.
  var isVirtual: Bool = false
  /// False for a virtual column whose expression needs a function that only the application has.
  var isReadable: Bool = true
}

struct CheckRule {
  let name: String?
  let expression: String
  let inputs: ColumnSet
  /// Names its prepared statement.
  let label: String
}

/// A table, view or virtual table as the file has it. Drafts hold its rows whole: every column,
/// and last the rowid if no column stands for it.
final class StoredTable {
  let id: TableID
  let entry: SchemaEntry
  var columns: [Column] = []
  /// The declared primary key, which may be empty.
  var primaryKey: [Int] = []
  var rowidColumn: Int?
  /// Whether `rowidColumn` was added to the declared columns.
  var hasHiddenRowid: Bool = false
  var isStrict: Bool = false
  var autoincrements: Bool = false
  var checks: [CheckRule] = []
  /// The primary key, if there is one, and then the other unique indexes.
  var uniqueKeys: [KeyPattern] = []
  /// Generated columns with their inputs, each after those that it depends on.
  var generated: [(column: Int, inputs: ColumnSet)] = []
  /// The columns that lead an index, with that index's collation.
  var indexLeads: [(column: Int, collation: Collation)] = []
  /// The columns on which a unique or a foreign key depends, once the catalog has worked them out.
  var keyInputs: ColumnSet?
  var usesMissingCollation: Bool = false
  /// Why no row of it can be changed, to follow its name.
  var readOnlyReason: String?
  /// Whether its first edit has had its warnings.
  var wasEdited: Bool = false
  var hasTriggers: Bool = false
  /// Set once the file has another definition, while drafts still hold rows of this one.
  var isOutdated: Bool = false

  let connection: Connection
  /// The columns that refuse NULL, or values of another type.
  private(set) lazy var ruledColumns: ColumnSet = ColumnSet(
    columns.indices.filter {
      columns[$0].isReadable && (columns[$0].isNotNull || isStrict || $0 == rowidColumn)
    })
  private(set) lazy var file: TableFile = TableFile(self)
  private(set) lazy var writer: TableWriter = TableWriter(self)
  private(set) lazy var batch: RowBatch = RowBatch(RowShape(self), on: connection)

  init(id: TableID, entry: SchemaEntry, on connection: Connection) {
    self.id = id
    self.entry = entry
    self.connection = connection
  }

  var name: String { entry.name }
  var qualifiedName: String { "main." + name.asName }
  var hasIdentity: Bool { !primaryKey.isEmpty || rowidColumn != nil }
  var isKeyedByRowid: Bool { rowidColumn != nil && (primaryKey.isEmpty || !hasHiddenRowid) }
  /// What users give as a KEY.
  var keyColumns: [Int] { primaryKey.isEmpty ? rowidColumn.map { [$0] } ?? [] : primaryKey }
  var selectList: String { columns.map { $0.isReadable ? $0.name.asName : "NULL" }.commaSeparated }

  /// The columns that an INSERT names.
  var writableColumns: [Int] { columns.indices.filter { columns[$0].generator == nil } }

  func column(named name: String) -> Int? {
    let wanted = name.folded
    return columns.firstIndex { $0.name.folded == wanted }
  }

  /// SQL also knows the rowid by its own names.
  func column(calledInSQL name: String) -> Int? {
    column(named: name) ?? (RowShape.isRowidName(name) ? rowidColumn : nil)
  }

  /// The columns that an expression may read.
  func inputs(of expression: String) -> ColumnSet {
    ColumnSet(SQLTokens(expression).names.compactMap(column(calledInSQL:)))
  }

  /// Some columns, and those that are generated from them.
  func withGenerated(from sources: ColumnSet) -> ColumnSet {
    generated.reduce(into: sources) { if $1.inputs.intersects($0) { $0.insert($1.column) } }
  }

  /// Some columns, and those from which they are generated.
  func withSources(of columns: ColumnSet) -> ColumnSet {
    generated.reversed().reduce(into: columns) {
      if $0.contains($1.column) { $0.formUnion($1.inputs) }
    }
  }

  /// Whether a column is generated from a key that is yet to be assigned.
  func followsUnsavedKey(_ column: Int, in record: Record?) -> Bool {
    columns[column].generator != nil && dependsOnUnsavedKey(ColumnSet([column]), in: record)
  }

  func dependsOnUnsavedKey(_ columns: ColumnSet, in record: Record?) -> Bool {
    var keyed = ColumnSet()
    record?.forEachUnsavedKey { column, _ in keyed.insert(column) }
    return !keyed.isEmpty && withGenerated(from: keyed).intersects(columns)
  }

  func isIndexed(_ column: Int, by collation: Collation) -> Bool {
    column == rowidColumn || indexLeads.contains { $0 == (column, collation) }
  }

  /// A key that holds NULL identifies nothing, so such a row is known by its rowid.
  func id(of record: Record) -> RowID {
    if !isKeyedByRowid, !primaryKey.contains(where: { record.withCell(at: $0, \.isNull) }) {
      return .key(record.projected(onto: primaryKey))
    }
    return .rowid(rowidColumn.flatMap { record[$0].integer } ?? 0)
  }

  func address(of record: Record) -> RowAddress {
    RowAddress(id, id(of: record))
  }

  /// Whether a row is known by something that cannot pass to another row unnoticed.
  func hasStableKey(_ id: RowID) -> Bool {
    if case .rowid = id { rowidColumn != nil && !hasHiddenRowid } else { true }
  }

  func mergeRules(for id: RowID) -> Merge.Rules {
    Merge.Rules(hasKey: hasStableKey(id), derived: generated.map(\.column))
  }
}
