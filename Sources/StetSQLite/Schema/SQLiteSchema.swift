import StetDrafts
import StetEngine
import StetValues

/// A file's definitions at one time. Each table is read when first asked for.
final class SQLiteSchema: Schema {
  /// Gives each name its number, for the life of a connection.
  final class Numbering {
    fileprivate var ids: [[UInt8]: TableID] = [:]
  }

  let listing: SchemaListing
  private let tables: OpenTables
  private let numbering: Numbering
  private var described: [[UInt8]: StoredTable] = [:]
  /// For each parent's folded name, the tables that refer to it.
  private var children: [[UInt8]: [String]]?
  private var knownColumnNames: [(table: String, columns: [String])]?
  private var connection: Connection { tables.connection }

  init(of tables: OpenTables, numbering: Numbering) throws {
    (self.tables, self.numbering) = (tables, numbering)
    listing = try SchemaListing(on: tables.connection)
  }

  var entries: [TableEntry] { listing.visible.map(\.table) }

  func entry(named name: String) -> TableEntry? {
    listing.isInternal(name) ? nil : listing.table(named: name)?.table
  }

  func table(named name: String) throws -> StoredTable? {
    let folded = name.folded
    if let table = described[folded] { return table }
    guard let entry = listing.table(named: name), !listing.isInternal(name) else { return nil }
    let id = numbering.ids[folded] ?? TableID(numbering.ids.count)
    let table = try SchemaReader.read(entry, as: id, from: listing, on: connection)
    (numbering.ids[folded], described[folded]) = (id, table)
    return table
  }

  func readAhead(tablesNamed names: [String]) {}

  func columnNames() throws -> [(table: String, columns: [String])] {
    let names =
      try knownColumnNames
      ?? entries.filter { $0.kind == .table }.map { entry in
        (entry.name, try connection.pragma("table_xinfo", entry.name).compactMap(\.[1].string))
      }
    knownColumnNames = names
    return names
  }

  /// SQLite has neither comments nor enums.
  func remarks(on table: StoredTable) -> TableRemarks { TableRemarks() }

  func refusal(ofAbsentTable name: String) -> Refusal? {
    listing.table(named: name) != nil && listing.isInternal(name)
      ? Refusal(.internalTable(name: name)) : nil
  }

  /// The parent's affinity and collation say it all.
  func match(
    of childColumn: Int, in child: StoredTable, with parentColumn: Int, in parent: StoredTable,
    isInSchema: Bool
  ) -> ColumnMatch {
    ColumnMatch()
  }

  func hiddenReferrers(to table: StoredTable) -> [String] { [] }

  func referrers(to table: StoredTable) throws -> [String] {
    if let children { return children[table.name.folded] ?? [] }
    var found: [[UInt8]: [String]] = [:]
    for entry in entries where entry.kind == .table {
      let parents = try connection.pragma("foreign_key_list", entry.name).compactMap(\.[2].string)
      for parent in Set(parents.map(\.folded)) { found[parent, default: []].append(entry.name) }
    }
    children = found
    return try referrers(to: table)
  }

  func zone() -> Zone? { nil }

  func sample(of table: StoredTable) throws -> [Record] {
    // A view can cost any amount to read, and has no form of its own to keep.
    let isReadable =
      table.kind == .table && entry(named: table.name)?.definition == table.definition
    return isReadable ? try tables[table].reader.sample() : []
  }

  func fields(of table: StoredTable) throws -> [Field] {
    var records: [Record]?
    let referring = ColumnSet(table.references.flatMap(\.columns))
    let ruledAsJSON = table.checks.filter { $0.expression.lowercased().holds("json") }
    var fields: [Field] = []
    for (position, column) in table.columns.enumerated() where column.isReadable {
      let isRowid = position == table.rowidColumn
      if isRowid && !table.isKeyedByRowid { continue }
      var evidence = ColumnEvidence(
        name: column.name, declaredType: column.declaredType, affinity: column.affinity,
        defaultSQL: column.defaultExpression)
      evidence.isKey = table.primaryKey.contains(position) || referring.contains(position)
      evidence.isRuledAsJSON = ruledAsJSON.contains { $0.inputs.contains(position) }
      let form = try evidence.form {
        records = try records ?? sample(of: table)
        return Sample(records ?? [], column: position)
      }
      var field = Field(
        name: column.name, column: position, typeName: column.declaredType, form: form,
        affinity: column.affinity)
      field.isBlank = records.map { Sample($0, column: position).isBlank } ?? false
      field.acceptsOtherTypes = !table.isStrict || column.declaredType.uppercased() == "ANY"
      field.isRequired = column.isNotNull && !isRowid
      field.defaultText = column.defaultExpression?.flattened
      field.takesUnsavedKey = isRowid || referring.contains(position)
      field.restriction = column.generator.map(Restriction.generated)
      let isAddedRowid = isRowid && table.hasHiddenRowid
      if isAddedRowid { (field.form, field.restriction) = (.integer, .rowid) }
      fields.insert(field, at: isAddedRowid ? 0 : fields.count)
    }
    return fields
  }
}
