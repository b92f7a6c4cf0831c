import StetDrafts
import StetEngine
import StetValues

/// Statements for the sqlite3 shell. It has no variables, so a key that is needed later is kept in a
/// temporary table.
final class SQLiteSpeller: StatementSpeller {
  static let savepoint: String = "together"
  private static let keys: String = "stet_keys"

  private let catalog: Catalog
  private var hasKeyTable: Bool = false
  /// By table, the last key that was drawn ahead of its row.
  private var lastDrawn: [TableID: Int] = [:]

  init(for catalog: Catalog) {
    self.catalog = catalog
  }

  var linesEnablingActions: [String] { ["PRAGMA foreign_keys = ON;"] }

  func lines(for change: RowChange, newKey: ShownKey, copying: CopiedColumns?) throws -> [String] {
    let table = try catalog.stored(change.address.table)
    let statement = statement(
      for: change, in: table, leavesKey: newKey != .written, copying: copying)
    guard newKey == .keptFromInsert, case .unsaved(let number) = change.address.id else {
      return statement.map { [$0] } ?? []
    }
    return (statement.map { [$0] } ?? []) + lines(keeping: "last_insert_rowid()", as: number)
  }

  /// The pragma only lasts within a transaction, and a savepoint begins one if none is open.
  func lines(together changes: [RowChange]) throws -> [String] {
    try ["SAVEPOINT \(Self.savepoint);", "PRAGMA defer_foreign_keys = ON;"]
      + changes.flatMap { try lines(for: $0, newKey: .written, copying: nil) } + [
        "RELEASE \(Self.savepoint);"
      ]
  }

  func lines(drawingKey number: Int, in table: StoredTable) -> [String] {
    let key = name(of: table.rowidColumn ?? 0, in: table)
    var floors = ["coalesce((SELECT max(\(key)) FROM \(table.name.enclosed(in: "\""))), 0)"]
    if table.autoincrements {
      let name = Value(table.name).sqlLiteral
      floors.append("coalesce((SELECT seq FROM sqlite_sequence WHERE name = \(name)), 0)")
    }
    if let earlier = lastDrawn.updateValue(number, forKey: table.id) {
      floors.append(keptKey(earlier))
    }
    let highest = floors.count == 1 ? floors[0] : "max(\(floors.commaSeparated))"
    return lines(keeping: highest + " + 1", as: number)
  }

  private func lines(keeping expression: String, as number: Int) -> [String] {
    let opening =
      "CREATE TEMP TABLE IF NOT EXISTS \(Self.keys)(name TEXT PRIMARY KEY, key INTEGER);"
    defer { hasKeyTable = true }
    return (hasKeyTable ? [] : [opening])
      + ["REPLACE INTO \(Self.keys) VALUES ('\(UnsavedName.of(number))', \(expression));"]
  }

  private func keptKey(_ number: Int) -> String {
    "(SELECT key FROM \(Self.keys) WHERE name = '\(UnsavedName.of(number))')"
  }

  // MARK: Statements

  func opening(ofInsertInto table: StoredTable, columns: [Int]) -> String {
    let names = columns.map { name(of: $0, in: table) }.commaSeparated
    return "INSERT INTO \(table.name.enclosed(in: "\"")) (\(names)) VALUES"
  }

  /// Nil for an update that only changes generated columns.
  private func statement(
    for change: RowChange, in table: StoredTable, leavesKey: Bool, copying: CopiedColumns?
  ) -> String? {
    let target = table.name.enclosed(in: "\"")
    guard let old = change.baseline else {
      let columns = table.writableColumns.filter { column in
        column != table.rowidColumn || !(leavesKey || table.hasHiddenRowid)
      }
      guard !columns.isEmpty else { return "INSERT INTO \(target) DEFAULT VALUES;" }
      let values = columns.map { column in
        guard let copying, copying.columns.contains(column) else {
          return literal(change.current?[column] ?? .null)
        }
        let source = "\(target) WHERE \(self.condition(finding: copying.original, in: table))"
        return "(SELECT \(name(of: column, in: table)) FROM \(source))"
      }.commaSeparated
      return opening(ofInsertInto: table, columns: columns) + " (\(values));"
    }
    let condition = self.condition(finding: old, in: table)
    guard let new = change.current else { return "DELETE FROM \(target) WHERE \(condition);" }
    let columns = change.changedColumns.ascending.filter { table.columns[$0].generator == nil }
    guard !columns.isEmpty else { return nil }
    let assignments = equations(columns, from: new, in: table).commaSeparated
    return "UPDATE \(target) SET \(assignments) WHERE \(condition);"
  }

  private func condition(finding record: Record, in table: StoredTable) -> String {
    let key =
      table.hasStableKey(table.id(of: record))
      ? table.keyColumns : [table.rowidColumn].compactMap(\.self)
    return equations(key, from: record, in: table).joined(separator: " AND ")
  }

  private func equations(_ columns: [Int], from record: Record, in table: StoredTable) -> [String] {
    columns.map { column in "\(name(of: column, in: table)) = \(literal(record[column]))" }
  }

  private func name(of column: Int, in table: StoredTable) -> String {
    table.columns[column].name.enclosed(in: "\"")
  }

  private func literal(_ value: Value) -> String {
    value.unsavedNumber.map(keptKey) ?? value.sqlLiteral
  }
}
