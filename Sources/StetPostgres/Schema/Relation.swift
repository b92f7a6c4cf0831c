import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// No two rows that meet the predicate may have all these comparisons true.
struct Exclusion {
  let terms: [(sql: String, comparison: String)]
  let predicate: String?
}

/// What only this engine knows of a table, beside the description that all share.
final class Relation {
  let table: StoredTable
  let listed: Listed
  var types: [ColumnType] = []
  /// Changes whenever anything in the catalog that it was read from does.
  var stamp: [[UInt8]] = []
  /// The same for each domain that its columns have, by the domain's number.
  var domainStamps: [Int: String] = [:]

  var identityColumns: ColumnSet = ColumnSet()
  /// Those that are GENERATED ALWAYS.
  var closedIdentityColumns: ColumnSet = ColumnSet()
  /// By column, the sequence that numbers it, if the role may draw from that.
  var sequences: [Int: String] = [:]
  /// By column, whether its default has turned out to write.
  var writingDefaults: [Int: Bool] = [:]
  /// The columns to which BEFORE triggers give values.
  var setOnInsert: ColumnSet = ColumnSet()
  var setOnUpdate: ColumnSet = ColumnSet()

  /// By unique index, the types of its terms.
  var termTypes: [ObjectIdentifier: [ColumnType]] = [:]
  /// In the order of the table's.
  var exclusions: [Exclusion] = []
  /// Locking a row takes the privilege to update it.
  var mayLock: Bool = false
  var hasRowSecurity: Bool { table.mayHideRows }
  /// Whether it has row security for anyone, even if not for this role.
  var hasPolicies: Bool = false
  /// Whether it is a view that reads its tables with another role's rights.
  var readsAsOwner: Bool = false
  /// Whether its rows are on the workers of Citus.
  var isDistributed: Bool = false
  /// The column whose value tells which of those has a row. Nil if each has them all.
  var shardColumn: Int?
  var hasRules: Bool = false
  /// The tables that inherit from it, at any depth.
  var inheritors: [Int] = []
  var viewDefinition: String?

  init(_ table: StoredTable, listed: Listed) {
    (self.table, self.listed) = (table, listed)
  }

  var readableColumns: [Int] { table.columns.indices.filter { table.columns[$0].isReadable } }
  /// The columns that get a value from the server if an INSERT leaves them out.
  var defaultedColumns: ColumnSet {
    ColumnSet(
      table.columns.indices.filter { column in
        drawsFromSequence(column) || table.columns[column].defaultExpression != nil
      })
  }

  func name(_ column: Int) -> String { table.columns[column].name.asName }

  /// The type and collation by which each term of a key is compared.
  func types(ofTermsIn pattern: KeyPattern) -> [ColumnType] {
    termTypes[ObjectIdentifier(pattern)] ?? pattern.terms.compactMap(\.column).map { types[$0] }
  }

  /// A whole record, from the table under `alias`.
  func selectList(of alias: String) -> String {
    table.columns.indices.map { table.columns[$0].isReadable ? "\(alias).\(name($0))" : "NULL" }
      .commaSeparated
  }

  /// The columns that some SQL may read.
  func inputs(of tokens: SQLTokens) -> [Int] {
    let names = tokens.identifiers
    return table.columns.indices.filter { names.contains(table.columns[$0].name) }
  }

  func inputs(of expression: String) -> [Int] { inputs(of: SQLTokens(expression)) }

  func requireReadable() throws {
    guard table.columns.contains(where: \.isReadable) else {
      throw Refusal(.unreadable(table: table.name))
    }
  }

  func fields(rivalZone: String?) -> [Field] {
    let referring = ColumnSet(table.references.flatMap(\.columns))
    return readableColumns.map { position in
      let (column, isRowid) = (table.columns[position], position == table.rowidColumn)
      var field = Field(
        name: column.name, column: position, typeName: column.declaredType,
        form: types[position].form, affinity: column.affinity)
      field.isFormGivenByType = true
      field.acceptsOtherTypes = false
      field.isRequired = column.isNotNull && !isRowid && !identityColumns.contains(position)
      field.defaultText = column.defaultExpression?.flattened
      field.takesUnsavedKey = isRowid || referring.contains(position)
      field.restriction =
        column.generator.map(Restriction.generated)
        ?? (closedIdentityColumns.contains(position) ? .identity : nil)
      if !isRowid && !referring.contains(position) && drawsFromSequence(position) {
        field.copying = .nothing
      }
      if types[position].id == TypeID.timestamp { field.rivalZone = rivalZone }
      return field
    }
  }

  func drawsFromSequence(_ column: Int) -> Bool {
    identityColumns.contains(column)
      || table.columns[column].defaultExpression?.holds("nextval(") == true
  }
}
