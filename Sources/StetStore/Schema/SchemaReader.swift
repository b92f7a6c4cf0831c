import CSQLite
import StetDrafts

/// Reads one table's definition.
struct SchemaReader {
  private let table: StoredTable
  private let listing: SchemaListing
  private var connection: Connection { table.connection }

  static func read(
    _ entry: SchemaEntry, as id: TableID, from listing: SchemaListing, on connection: Connection
  ) throws -> StoredTable {
    let table = StoredTable(id: id, entry: entry, on: connection)
    let reader = SchemaReader(table: table, listing: listing)
    let columns = try reader.pragma("table_xinfo", entry.name).filter { $0[6].integer != 1 }
    if entry.type == "view" || entry.isVirtual {
      table.columns = columns.map { reader.column(from: $0) }
      table.readOnlyReason =
        entry.isVirtual
        ? "is a virtual table, which only its own module can change; edit its source table"
        : "is a view; edit the tables that it reads"
    } else {
      try reader.readTable(columns)
      if let owner = listing.possibleOwner(of: entry.name) {
        table.readOnlyReason =
          "may be part of the virtual table \(owner), whose module is missing; edit it in its application"
      }
    }
    return table
  }

  private func pragma(_ name: String, _ argument: String) throws -> [[Value]] {
    try connection.pragma(name, argument)
  }

  private func column(from info: [Value]) -> Column {
    let type = info[2].string ?? ""
    return Column(
      name: info[1].string ?? "", declaredType: type,
      affinity: Affinity(declaredType: type, isStrict: table.isStrict),
      isNotNull: info[3].integer == 1, defaultSQL: info[4].string)
  }

  private func readTable(_ columns: [[Value]]) throws {
    let text = TableText(table.entry.sql)
    (table.isStrict, table.autoincrements) = (text.isStrict, text.autoincrements)
    table.hasTriggers = !listing.entries(ofType: "trigger", on: table.name).isEmpty
    table.columns = try columns.enumerated().map { position, info in
      var column = column(from: info)
      column.collation = collation(of: column.name)
      column.isVirtual = info[6].integer == 2
      column.generator = text.generators[position]
      if column.generator != nil { column.isReadable = try canRead(column) }
      return column
    }
    let keyPositions = columns.map { $0[5].integer ?? 0 }
    table.primaryKey = columns.indices.filter { keyPositions[$0] > 0 }
      .sorted { keyPositions[$0] < keyPositions[$1] }
    let indexes = try pragma("index_list", table.name).reversed()
    if text.hasRowid {
      findRowid(hasKeyIndex: indexes.contains { $0[3] == Value("pk") })
    }
    table.usesMissingCollation = table.columns.contains { $0.collation.missingName != nil }
    for index in indexes { try readIndex(index) }
    table.checks = text.checks.enumerated().map {
      CheckRule(
        name: $1.name, expression: $1.expression, inputs: table.inputs(of: $1.expression),
        label: "check \($0)")
    }
    orderGeneratedColumns()
  }

  private func collation(of column: String) -> Collation {
    var name: UnsafePointer<CChar>?
    sqlite3_table_column_metadata(
      connection.handle, "main", table.name, column, nil, &name, nil, nil, nil)
    return Collation(name.map { String(cString: $0) })
  }

  private func canRead(_ column: Column) throws -> Bool {
    do {
      _ = try Statement("SELECT \(column.name.asName) FROM \(table.qualifiedName)", on: connection)
      return true
    } catch let error as DatabaseError where error.isAboutSQL {
      return false
    }
  }

  private func findRowid(hasKeyIndex: Bool) {
    if table.primaryKey.count == 1 && !hasKeyIndex {
      table.rowidColumn = table.primaryKey[0]
    } else if !table.primaryKey.isEmpty && table.columns.count >= connection.columnLimit {
      // No SELECT could name the rowid as well.
    } else if let name = RowShape.rowidNames.first(where: { table.column(named: $0) == nil }) {
      table.rowidColumn = table.columns.count
      table.hasHiddenRowid = true
      table.columns.append(Column(name: name, declaredType: "INTEGER", affinity: .integer))
    } else if table.primaryKey.isEmpty {
      table.readOnlyReason = "has no primary key and hides its rowid; rename its rowid column"
    }
    if table.isKeyedByRowid {
      table.uniqueKeys = [KeyPattern(columns: table.keyColumns, in: table)]
    }
  }

  private func readIndex(_ info: [Value]) throws {
    let name = info[1].string ?? ""
    let parts = try pragma("index_xinfo", name).filter { $0[5].integer == 1 }
    let collations = parts.map { Collation($0[4].string) }
    let isPrimaryKey = info[3] == Value("pk")
    if let missing = collations.lazy.compactMap(\.missingName).first {
      table.usesMissingCollation = true
      if isPrimaryKey && table.rowidColumn == nil {
        table.readOnlyReason =
          "is ordered by the collation \(missing), which only its application has; edit it there"
      }
    }
    if let first = parts.first?[1].integer, first >= 0, info[4].integer == 0 {
      table.indexLeads.append((Int(first), collations[0]))
    }
    guard info[2].integer == 1 else { return }
    let sql = listing.entries(ofType: "index", on: table.name).first { $0.name == name }?.sql
    let text = IndexText(sql ?? "")
    let terms = zip(parts, collations).enumerated().map { position, part in
      let column = part.0[1].integer.flatMap { $0 < 0 ? nil : Int($0) }
      let sql = column.map { table.columns[$0].name.asName } ?? text.terms.dropFirst(position).first
      return KeyPattern.Term(sql: sql ?? "NULL", column: column, collation: part.1)
    }
    let key = KeyPattern(terms: terms, predicate: text.predicate, in: table)
    table.uniqueKeys.insert(key, at: isPrimaryKey ? 0 : table.uniqueKeys.count)
  }

  private func orderGeneratedColumns() {
    var waiting: [(column: Int, inputs: ColumnSet)] = table.columns.indices.compactMap { column in
      guard table.columns[column].isReadable else { return nil }
      return table.columns[column].generator.map { (column, table.inputs(of: $0)) }
    }
    while !waiting.isEmpty {
      let ready = waiting.firstIndex { candidate in
        !waiting.contains { $0.column != candidate.column && candidate.inputs.contains($0.column) }
      }
      table.generated.append(waiting.remove(at: ready ?? 0))
    }
  }
}

extension Connection {
  /// A pragma about one table or index of the file. Pragmas take no parameters, so it is quoted.
  func pragma(_ name: String, _ subject: String) throws -> [[Value]] {
    var rows: [[Value]] = []
    try Statement("PRAGMA main.\(name)(\(subject.enclosed(in: "'")))", on: self).forEachRow {
      rows.append($0.record.values)
    }
    return rows
  }
}
