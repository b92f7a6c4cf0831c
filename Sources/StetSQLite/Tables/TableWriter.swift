import StetDrafts
import StetEngine
import StetValues

/// Writes single rows of one table. An update names only the columns that change.
final class TableWriter {
  private let table: StoredTable
  private let connection: Connection
  private let writable: [Int]
  private let writableSet: ColumnSet
  /// The columns by which a row is found.
  private let locator: [Int]
  private var insertion: Statement?
  private var deletion: Statement?
  private var updates: [ColumnSet: Statement] = [:]

  init(_ table: StoredTable, on connection: Connection) {
    (self.table, self.connection) = (table, connection)
    writable = table.writableColumns
    writableSet = ColumnSet(writable)
    locator = table.rowidColumn.map { [$0] } ?? table.primaryKey
  }

  /// OR ABORT keeps `ON CONFLICT REPLACE` from deleting another row, but would also overrule the
  /// statements of triggers. Where there are any, the pre-update hook is the guard.
  private var conflictClause: String { table.hasTriggers ? "" : "OR ABORT " }

  private func name(_ column: Int) -> String { table.columns[column].name.asName }

  private func condition(from first: Int) -> String {
    table.rowidColumn.map { "\(name($0)) = ?\(first + 1)" } ?? table.keyCondition(from: first)
  }

  /// Writes `new` over the row that is `old`, and returns false if SQLite changed no row. An update sets
  /// just `changed`, whatever the row holds there now.
  func write(_ changed: ColumnSet, of new: Record?, at old: Record?) throws -> Bool {
    let statement: Statement
    var parameter = 0
    if let new {
      let columns = old == nil ? writableSet : changed.intersection(writableSet)
      if columns.isEmpty { return true }
      statement = old == nil ? try insertStatement() : try updateStatement(columns)
      try new.forEachCell { column, cell in
        guard columns.contains(column) else { return }
        try statement.bind(cell, at: parameter)
        parameter += 1
      }
    } else {
      statement =
        try deletion ?? prepare("DELETE FROM \(table.qualifiedName) WHERE \(condition(from: 0))")
      deletion = statement
    }
    if let old {
      for (offset, column) in locator.enumerated() {
        try old.withCell(at: column) { try statement.bind($0, at: parameter + offset) }
      }
    }
    _ = try statement.step()
    return connection.changedRowCount > 0
  }

  private func insertStatement() throws -> Statement {
    if let insertion { return insertion }
    let statement = try prepare(
      "INSERT \(conflictClause)INTO \(table.qualifiedName)(\(writable.map(name).commaSeparated)) "
        + "VALUES (\(writable.map { _ in "?" }.commaSeparated))")
    insertion = statement
    return statement
  }

  private func updateStatement(_ columns: ColumnSet) throws -> Statement {
    if let statement = updates[columns] { return statement }
    let statement = try prepare(updateSQL(columns))
    if updates.count >= 256 { updates = [:] }
    updates[columns] = statement

    return statement
  }

  private func updateSQL(_ columns: ColumnSet) -> String {
    let assignments = columns.ascending.map { "\(name($0)) = ?" }
    return "UPDATE \(conflictClause)\(table.qualifiedName) SET \(assignments.commaSeparated) "
      + "WHERE \(condition(from: assignments.count))"
  }

  private func prepare(_ sql: String) throws -> Statement {
    try Statement(sql, on: connection)
  }
}
