import CStetSQLite
import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// Reads one table's definition.
struct SchemaReader {
  private let table: StoredTable
  private let listing: SchemaListing
  private let connection: Connection

  static func read(
    _ entry: SchemaEntry, as id: TableID, from listing: SchemaListing, on connection: Connection
  ) throws -> StoredTable {
    let table = StoredTable(entry.table, id: id)
    let reader = SchemaReader(table: table, listing: listing, connection: connection)
    let columns = try reader.pragma("table_xinfo", entry.name).filter { $0[6].integer != 1 }
    if entry.type == "view" || entry.isVirtual {
      table.columns = columns.map { reader.column(from: $0) }
      let tokens = SQLTokens(entry.sql)
      if entry.isVirtual {
        table.restriction = .virtualTable(hasSource: tokens.externalContent?.isEmpty == false)
      } else {
        table.sources = tokens.tablesRead
        if listing.entries(ofType: "trigger", on: entry.name).isEmpty {
          table.plainViewQuery = tokens.firstIndex(ofKeywords: "as").map {
            tokens.text($0 + 1..<tokens.count)
          }
        }
        table.restriction = .view(
          hasSources: table.sources.contains { listing.table(named: $0) != nil })
      }
    } else {
      try reader.readTable(columns)
      if let owner = listing.possibleOwner(of: entry.name) {
        table.restriction =
          .part(ofVirtualTable: owner)
      }
    }
    return table
  }

  private func pragma(_ name: String, _ argument: String) throws -> [[Value]] {
    try connection.pragma(name, argument)
  }

  private func column(from info: [Value]) -> Column {
    let type = info[2].string ?? ""
    var column = Column(
      name: info[1].string ?? "", declaredType: type,
      affinity: Affinity(declaredType: type, isStrict: table.isStrict))
    (column.isNotNull, column.defaultExpression) = (info[3].integer == 1, info[4].string)
    return column
  }

  private func readTable(_ columns: [[Value]]) throws {
    let text = TableText(table.definition)
    (table.isStrict, table.autoincrements) = (text.isStrict, text.autoincrements)
    table.rowidNames = VirtualColumns.rowidNames
    table.triggers = listing.entries(ofType: "trigger", on: table.name).map {
      Trigger(name: $0.name, sql: $0.sql)
    }
    table.unkeptIndexes = listing.fullTextIndexes(of: table.name).filter { name in
      !table.triggers.contains { $0.mentions.contains(name.folded) }
    }
    table.columns = try columns.enumerated().map { position, info in
      var column = column(from: info)
      column.collation = try collation(of: column.name)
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
    table.checks = text.checks.map {
      CheckRule(
        name: $0.name, expression: $0.expression, inputs: ColumnSet(table.inputs(of: $0.expression))
      )
    }
    table.references = try references()
    orderGeneratedColumns()
  }

  private func collation(of column: String) throws -> Collation {
    var name: UnsafePointer<CChar>?
    sqlite3_table_column_metadata(
      connection.handle, "main", table.name, column, nil, &name, nil, nil, nil)
    return try connection.collation(named: name.map { String(cString: $0) })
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
    } else if let name = VirtualColumns.rowidNames.first(where: { table.column(named: $0) == nil })
    {
      table.rowidColumn = table.columns.count
      table.hasHiddenRowid = true
      table.columns.append(Column(name: name, declaredType: "INTEGER", affinity: .integer))
    } else if table.primaryKey.isEmpty {
      table.restriction = .hiddenRowid
    }
    table.rowidKey = table.rowidColumn.map { KeyPattern(columns: [$0], in: table) }
    if table.isKeyedByRowid, let key = table.rowidKey { table.uniqueKeys = [key] }
  }

  private func readIndex(_ info: [Value]) throws {
    let name = info[1].string ?? ""
    let parts = try pragma("index_xinfo", name).filter { $0[5].integer == 1 }
    let collations = try parts.map { try connection.collation(named: $0[4].string) }
    let isPrimaryKey = info[3] == Value("pk")
    if let missing = collations.lazy.compactMap(\.missingName).first {
      table.usesMissingCollation = true
      if isPrimaryKey && table.rowidColumn == nil {
        table.restriction =
          .ordered(byCollation: missing)
      }
    }
    if let first = parts.first?[1].integer, first >= 0, info[4].integer == 0 {
      table.indexLeads.append((Int(first), collations[0]))
    }
    guard info[2].integer == 1 else { return }
    let sql = listing.entries(ofType: "index", on: table.name).first { $0.name == name }?.sql
    let text = IndexText(sql ?? "")
    let terms = zip(parts, collations).enumerated().map { position, part in
      if let column = part.0[1].integer, column >= 0 {
        return KeyPattern.Term(column: Int(column), collation: part.1)
      }
      let expression = text.terms.dropFirst(position).first ?? "NULL"
      return KeyPattern.Term(expression: expression, collation: part.1)
    }
    let reads = (terms.map(\.expression) + [text.predicate]).compactMap(\.self).flatMap(
      table.inputs)
    let key = KeyPattern(terms: terms, predicate: text.predicate, reads: reads, in: table.id)
    table.uniqueKeys.insert(key, at: isPrimaryKey ? 0 : table.uniqueKeys.count)
  }

  /// In the order of their declaration.
  private func references() throws -> [Reference] {
    let action = { (value: Value) in value.string.flatMap(ForeignKey.Action.init) ?? .noAction }
    return Dictionary(grouping: try pragma("foreign_key_list", table.name)) { $0[0].integer ?? 0 }
      .sorted { $0.key > $1.key }.map { _, parts in
        var reference = Reference(
          columns: parts.compactMap { $0[3].string.flatMap(table.column(named:)) },
          parent: parts[0][2].string ?? "",
          parentColumns: parts[0][4].isNull ? nil : parts.compactMap { $0[4].string })
        (reference.onDelete, reference.onUpdate) = (action(parts[0][6]), action(parts[0][5]))
        return reference
      }
  }

  private func orderGeneratedColumns() {
    var waiting: [(column: Int, inputs: ColumnSet)] = table.columns.indices.compactMap { column in
      guard table.columns[column].isReadable else { return nil }
      return table.columns[column].generator.map { (column, ColumnSet(table.inputs(of: $0))) }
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
