import StetDrafts
import StetValues

/// A table as users see it: some fields of some rows of a stored table.
public final class Table {
  public let name: String
  public internal(set) var fields: [Field] {
    didSet { keyFields = stored.keyColumns.compactMap(field(at:)) }
  }
  /// The fields of a KEY. Empty for a view or a virtual table.
  public private(set) var keyFields: [Field]
  /// Its fields with the forms that each has by itself.
  let ownFields: [Field]
  /// That of the declarations which `fields` follow, once their forms are settled.
  var declarationsVersion: Int?

  package let stored: StoredTable
  /// Which of the stored rows belong to it, where not all do.
  package let membership: Membership?
  /// What a new row holds in these columns, in place of their defaults.
  package let presets: [Int: Value]
  /// Why no row can be changed, or none added.
  package var restriction: Restriction?
  package var insertRestriction: Restriction?
  package var copyRestriction: Restriction?
  /// Its references that have an `inverse`.
  package var oneToOnes: [ForeignKey] = []
  /// The ordered relationships that its rows are members of.
  package var places: [Place] = []
  /// Columns that are no fields, and follow from those.
  package var impliedColumns: ColumnSet = ColumnSet()
  /// Names that are not fields, although a person may take them for one, each with the reason.
  package var absentFields: [String: Restriction] = [:]
  /// Its properties that have no sure place in the store, and so are in no row that is read.
  package var unplacedNames: [String] = []
  /// A relationship like that, by which records may refer to its rows.
  package var unplacedReference: String?
  /// The rules and relationships that SQL does not declare, for `describe`.
  package var ruleLines: [String] = []
  /// Whether the stored table can stand for it in SQL.
  package let isPlain: Bool

  package struct Place {
    package let ownerColumn: Int
    /// Not among `fields`; it only shows a change of order.
    package let field: Field

    package init(ownerColumn: Int, field: Field) {
      (self.ownerColumn, self.field) = (ownerColumn, field)
    }
  }

  package struct Membership: Equatable {
    package let column: Int
    package let values: [Int64]

    package init(column: Int, values: [Int64]) {
      (self.column, self.values) = (column, values)
    }
  }

  package init(
    name: String, fields: [Field], stored: StoredTable, membership: Membership? = nil,
    presets: [Int: Value] = [:], isPlain: Bool = false
  ) {
    self.name = name
    let fields = fields.map { field in
      var field = field
      field.tableName = name
      return field
    }
    (self.fields, ownFields) = (fields, fields)
    self.stored = stored
    self.membership = membership
    self.presets = presets
    self.isPlain = isPlain
    keyFields = stored.keyColumns.compactMap { column in fields.first { $0.column == column } }
    restriction = stored.restriction
  }

  package var id: TableID { stored.id }
  package var hasRowid: Bool { stored.rowidColumn != nil }

  /// Whether a new row whose key is NULL gets the next number.
  package var isKeyedByRowid: Bool { stored.isKeyedByRowid }

  /// Whether only a save may choose a new row's key, as it does Core Data's `Z_PK`.
  package var assignsKeys: Bool { !isPlain && keyFields.contains { $0.restriction != nil } }

  package func isRowid(_ field: Field) -> Bool { field.column == stored.rowidColumn }

  /// The field with this name in any letter case. An exact match wins.
  public func field(named name: String) -> Field? {
    fields.indices.first {
      fields[$0].name == name && fields[$0].name.utf8.count == name.utf8.count
    }.map { fields[$0] }
      ?? fields.first { $0.name.folded == name.folded }
      ?? fields.first { $0.name.lowercased() == name.lowercased() }
  }

  /// The field with this name, or an error that offers the nearest.
  public func requireField(named name: String) throws -> Field {
    if let field = field(named: name) { return field }
    if let refusal = refusal(ofAbsentField: name) { throw refusal }
    let near = nearest(to: name, among: fields.map(\.name))
    throw Refusal(.noSuchField(table: self.name, name: name, nearest: near))
  }

  /// Says why a name that users know from elsewhere is not a field, if it is such a name.
  package func refusal(ofAbsentField name: String) -> Refusal? {
    absentFields.first { $0.key.folded == name.folded }.map {
      Refusal(.restricted(name: $0.key, by: $0.value))
    }
  }

  package func field(at column: Int) -> Field? {
    fields.first { $0.column == column }
  }

  /// The rowid of a saved row.
  package func rowid(of record: Record) -> Int64? {
    stored.rowidColumn.flatMap { record[$0].integer }
  }

  /// Whether records and fields of one mean the same in the other.
  package func hasSameLayout(as other: Table) -> Bool {
    stored.definition == other.stored.definition && membership == other.membership
      && fields.elementsEqual(other.fields) { $0.name == $1.name && $0.column == $1.column }
  }

  package func contains(_ record: Record) -> Bool {
    membership.map { record[$0.column].integer.map($0.values.contains) ?? false } ?? true
  }

  /// "person 3", for a message.
  package func mention(_ record: Record) -> String {
    name + " " + stored.keyColumns.map { record[$0].mention }.joined(separator: ",")
  }

  package func mention(_ key: KeyPattern) -> String {
    key.terms.map { $0.column.map { mention(columns: [$0]) } ?? $0.expression?.flattened ?? "" }
      .commaSeparated
  }

  /// The names of the fields stored in some columns, for a message.
  package func mention(columns: [Int]) -> String {
    columns.map { field(at: $0)?.name ?? stored.columns[$0].name }.commaSeparated
  }

  package func requireWritable() throws {
    if let restriction { throw Refusal(.restricted(name: name, by: restriction)) }
  }
}

extension Field {
  package func requireWritable() throws {
    if let restriction { throw Refusal(.restricted(name: name, by: restriction)) }
  }
}
