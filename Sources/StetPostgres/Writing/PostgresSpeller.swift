import StetDrafts
import StetEngine
import StetValues

/// Statements for psql, which keeps a new row's key in a variable.
final class PostgresSpeller: StatementSpeller {
  private let schema: PostgresSchema
  private let catalog: Catalog

  init(in schema: PostgresSchema, for catalog: Catalog) {
    self.schema = schema
    self.catalog = catalog
  }

  var linesEnablingActions: [String] { [] }

  func lines(for change: RowChange, newKey: ShownKey, copying: CopiedColumns?) throws -> [String] {
    guard
      let statement = try statement(for: change, leavesKey: newKey != .written, copying: copying)
    else {
      return []
    }
    let table = try catalog.stored(change.address.table)
    guard newKey == .keptFromInsert, case .unsaved(let number) = change.address.id,
      let column = table.rowidColumn
    else { return [statement + ";"] }
    let key = Self.name(table.columns[column].name)
    return [statement + " RETURNING \(key) AS \(UnsavedName.of(number)) \\gset"]
  }

  /// Foreign keys are checked at the end of a statement, whose parts run as their rows are counted.
  func lines(together changes: [RowChange]) throws -> [String] {
    let statements = try changes.compactMap { try statement(for: $0, leavesKey: false) }
    let parts = statements.enumerated().map { place, statement in
      "\(place == 0 ? "WITH" : "   ,") w\(place + 1) AS (\(statement) RETURNING 1)"
    }
    let written = statements.indices.map { "TABLE w\($0 + 1)" }.joined(separator: " UNION ALL ")
    return parts + ["SELECT count(*) AS written FROM (\(written)) w;"]
  }

  func lines(drawingKey number: Int, in table: StoredTable) throws -> [String] {
    let relation = try schema.relation(of: table)
    let column = table.columns[table.rowidColumn ?? 0].name
    let arguments = [relation.listed.sql, column].map { Value($0).sqlLiteral }.commaSeparated
    let expression = relation.nextKeyExpression ?? "nextval(pg_get_serial_sequence(\(arguments)))"
    return ["SELECT \(expression) AS \(UnsavedName.of(number)) \\gset"]
  }

  // MARK: Statements

  func opening(ofInsertInto table: StoredTable, columns: [Int]) throws -> String {
    let relation = try schema.relation(of: table)
    let names = columns.map { Self.name(table.columns[$0].name) }.commaSeparated
    let overrides = relation.closedIdentityColumns.intersects(ColumnSet(columns))
    return "INSERT INTO \(Self.name(of: relation.listed)) (\(names))"
      + (overrides ? " OVERRIDING SYSTEM VALUE VALUES" : " VALUES")
  }

  /// Without its semicolon. Nil for an update that only changes generated columns.
  private func statement(for change: RowChange, leavesKey: Bool, copying: CopiedColumns? = nil)
    throws -> String?
  {
    let relation = try schema.relation(of: catalog.stored(change.address.table))
    let table = relation.table
    let target = Self.name(of: relation.listed)
    guard let old = change.baseline else {
      return try statement(
        inserting: change, into: relation, leavesKey: leavesKey, copying: copying)
    }
    let condition = self.condition(finding: old, in: table)
    guard let new = change.current else { return "DELETE FROM \(target) WHERE \(condition)" }
    let columns = change.changedColumns.ascending.filter { table.columns[$0].generator == nil }
    guard !columns.isEmpty else { return nil }
    let assignments = equations(columns, from: new, in: table).commaSeparated
    return "UPDATE \(target) SET \(assignments) WHERE \(condition)"
  }

  private func statement(
    inserting insert: RowChange, into relation: Relation, leavesKey: Bool, copying: CopiedColumns?
  ) throws -> String {
    let table = relation.table
    let left = try SchemaExpressions(of: relation, on: schema.server).columnsLeftToServer(
      by: insert)
    let columns = table.writableColumns.filter { column in
      table.columns[column].isReadable && !left.contains(column)
        && !(leavesKey && column == table.rowidColumn)
    }
    guard !columns.isEmpty else {
      return "INSERT INTO \(Self.name(of: relation.listed)) DEFAULT VALUES"
    }
    let values = columns.map { column in
      guard let copying, copying.columns.contains(column) else {
        return Self.literal(insert.current?[column] ?? .null)
      }
      let source =
        "\(Self.name(of: relation.listed)) WHERE \(condition(finding: copying.original, in: table))"
      return "(SELECT \(Self.name(table.columns[column].name)) FROM \(source))"
    }.commaSeparated
    return try opening(ofInsertInto: table, columns: columns) + " (\(values))"
  }

  private func condition(finding record: Record, in table: StoredTable) -> String {
    equations(table.primaryKey, from: record, in: table).joined(separator: " AND ")
  }

  private static func name(of listed: Listed) -> String {
    ((listed.isVisible ? [] : [listed.schema]) + [listed.ownName]).map(name).joined(separator: ".")
  }

  private func equations(_ columns: [Int], from record: Record, in table: StoredTable) -> [String] {
    columns.map { column in
      "\(Self.name(table.columns[column].name)) = \(Self.literal(record[column]))"
    }
  }

  private static func literal(_ value: Value) -> String {
    (value.unsavedNumber == nil ? "" : ":") + value.sqlLiteral
  }

  /// A control character is written by its number, so that the statement can be shown and pasted.
  private static func name(_ name: String) -> String {
    guard name.unicodeScalars.contains(where: Quoting.isControl) else { return name.asReadableName }
    let escaped = name.unicodeScalars.map { scalar in
      guard scalar == "\\" || Quoting.isControl(scalar) else { return String(scalar) }
      let digits = String(scalar.value, radix: 16, uppercase: true)
      return "\\+" + String(repeating: "0", count: 6 - digits.count) + digits
    }
    return "U&" + escaped.joined().asName
  }
}
