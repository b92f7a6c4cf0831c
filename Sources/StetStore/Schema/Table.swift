import StetDrafts

/// A table as users see it: some fields of some rows of a stored table.
public final class Table {
  public let name: String
  public let fields: [Field]
  /// The fields of a KEY. Empty for a view or a virtual table.
  public let keyFields: [Field]

  let stored: StoredTable
  /// Which of the stored rows belong to it, where not all do.
  let membership: Membership?
  /// What a new row holds in these columns, in place of their defaults.
  let presets: [Int: Value]
  /// Why no row can be changed, or none added, to follow the table's name.
  var readOnlyReason: String?
  var noInsertReason: String?
  /// Names that are not fields, although a person may take them for one, each with the reason.
  var absentFields: [String: String] = [:]
  /// The rules and relationships that SQL does not declare, for `describe`.
  var ruleLines: [String] = []
  /// Whether the stored table can stand for it in SQL.
  let isPlain: Bool
  private(set) lazy var batch: RowBatch =
    isPlain ? stored.batch : RowBatch(RowShape(self), on: stored.connection)

  struct Membership {
    let column: Int
    let values: [Int64]
  }

  init(
    name: String, fields: [Field], stored: StoredTable, membership: Membership? = nil,
    presets: [Int: Value] = [:], isPlain: Bool = false
  ) {
    self.name = name
    self.fields = fields
    self.stored = stored
    self.membership = membership
    self.presets = presets
    self.isPlain = isPlain
    keyFields = stored.keyColumns.compactMap { column in fields.first { $0.column == column } }
    readOnlyReason = stored.readOnlyReason
  }

  package var id: TableID { stored.id }
  package var hasRowid: Bool { stored.rowidColumn != nil }

  package func isRowid(_ field: Field) -> Bool { field.column == stored.rowidColumn }

  /// The field with this name in any letter case. An exact match wins.
  public func field(named name: String) -> Field? {
    fields.indices.first {
      fields[$0].name == name && fields[$0].name.utf8.count == name.utf8.count
    }.map { fields[$0] }
      ?? fields.first { $0.name.folded == name.folded }
      ?? fields.first { $0.name.lowercased() == name.lowercased() }
  }

  /// Says why a name that users know from elsewhere is not a field, if it is such a name.
  package func refusal(ofAbsentField name: String) -> Refusal? {
    absentFields.first { $0.key.folded == name.folded }.map { Refusal("\($0.key) \($0.value)") }
  }

  package func field(at column: Int) -> Field? {
    fields.first { $0.column == column }
  }

  /// The rowid of a saved row.
  package func rowid(of record: Record) -> Int64? {
    stored.rowidColumn.flatMap { record[$0].integer }
  }

  func contains(_ record: Record) -> Bool {
    membership.map { record[$0.column].integer.map($0.values.contains) ?? false } ?? true
  }

  /// "person 3", for a message.
  func mention(_ record: Record) -> String {
    name + " " + stored.keyColumns.map { record[$0].mention }.joined(separator: ",")
  }

  /// The names of the fields stored in some columns, for a message.
  func mention(columns: [Int]) -> String {
    columns.map { field(at: $0)?.name ?? stored.columns[$0].name }.commaSeparated
  }

  package func requireWritable() throws {
    if let readOnlyReason { throw Refusal("\(name) \(readOnlyReason)") }
  }
}

extension Field {
  package func requireWritable() throws {
    if let readOnlyReason { throw Refusal("\(name) \(readOnlyReason)") }
  }
}

extension Table {
  /// A stored table under its own names.
  convenience init(plain stored: StoredTable, referringColumns: ColumnSet) {
    var sample: [Record]?
    func values(in column: Int) -> [Value] {
      // A view can cost any amount to read, and has no form of its own to keep.
      guard stored.entry.type == "table", !stored.entry.isVirtual else { return [] }
      sample = sample ?? (try? stored.file.sample()) ?? []
      return sample?.map { $0[column] }.filter { !$0.isNull } ?? []
    }
    var fields: [Field] = []
    for (position, column) in stored.columns.enumerated() where column.isReadable {
      let isRowid = position == stored.rowidColumn
      if isRowid && !stored.isKeyedByRowid { continue }
      var field = Field(
        name: column.name, column: position, typeName: column.declaredType,
        kind: .infer(
          name: column.name, declaredType: column.declaredType, affinity: column.affinity,
          defaultSQL: column.defaultSQL, sample: { values(in: position) }),
        affinity: column.affinity)
      field.isRequired = column.isNotNull && !isRowid
      field.defaultText = column.defaultSQL?.flattened
      field.takesUnsavedKey = isRowid || referringColumns.contains(position)
      field.readOnlyReason = column.generator.map {
        "is generated from \($0.flattened); set the fields that it uses"
      }
      let isAddedRowid = isRowid && stored.hasHiddenRowid
      if isAddedRowid {
        field.kind = .integer
        field.readOnlyReason = "is SQLite's own number for the row; leave it out"
      }
      fields.insert(field, at: isAddedRowid ? 0 : fields.count)
    }
    self.init(name: stored.name, fields: fields, stored: stored, isPlain: true)
  }
}
