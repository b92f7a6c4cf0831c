import CStetSQLite
import StetDrafts
import StetEngine
import StetValues

/// The fast paths for many rows of one table, which spare SQLite a statement for each: one INSERT
/// for an import, and for a bulk `set` one UPDATE for each run of consecutive rowids.
final class BulkWriter {
  private let table: StoredTable
  private let open: OpenTable
  private let columns: [Int]
  private let changes: [RowChange]
  /// The position in `changes` of the run's first row, and its rowid.
  private var start: (position: Int, rowid: Int64) = (0, 0)

  /// Hands an UPDATE its values. Random, so that nothing in a file can call it.
  private static let function: String = .randomName(prefix: "run")
  private static let shortestRun: Int = 8

  /// Nil unless the rows can be written in any order, with nothing watching.
  init?(_ group: ChangeGroup, in tables: OpenTables) {
    guard group.changes.count >= Self.shortestRun, !group.table.hasTriggers, !group.mayLeaveOrphans,
      group.isUniform
        ? group.table.isKeyedByRowid
        : group.hasOnlyInserts
    else { return nil }
    table = group.table
    changes = group.changes
    open = tables[group.table]
    columns = group.updatedColumns.ascending.filter { group.table.columns[$0].generator == nil }
  }

  /// `single` gets the rows that are in no run, and those of a statement that failed, to name the cause.
  func write(single: (RowChange) throws -> Void) throws {
    guard changes[0].isInsert else { return try updateRuns(single) }
    let names = table.writableColumns.map { table.columns[$0].name.asName }.commaSeparated
    let statement = try Statement(
      "INSERT OR ABORT INTO \(table.qualifiedName)(\(names)) SELECT \(names) FROM \(open.batch.source)",
      on: open.connection)
    do {
      try open.batch.run(statement, over: changes.compactMap(\.current)[...]) { _ in }
    } catch let error as DatabaseError where error.isConstraint {
      try changes.forEach(single)
    }
  }

  private func updateRuns(_ single: (RowChange) throws -> Void) throws {
    guard !columns.isEmpty else { return }
    let handle = open.connection.handle
    sqlite3_create_function(
      handle, Self.function, 2, SQLITE_UTF8, Unmanaged.passUnretained(self).toOpaque(),
      { context, _, arguments in
        Unmanaged<BulkWriter>.fromOpaque(sqlite3_user_data(context)).takeUnretainedValue()
          .give(
            sqlite3_value_int64(arguments?[0]), Int(sqlite3_value_int(arguments?[1])), to: context)
      }, nil, nil)
    defer { sqlite3_create_function(handle, Self.function, 2, SQLITE_UTF8, nil, nil, nil, nil) }
    let rowid = table.columns[table.rowidColumn ?? 0].name.asName
    let assignments = columns.map {
      "\(table.columns[$0].name.asName) = \(Self.function)(\(rowid), \($0))"
    }
    let statement = try Statement(
      "UPDATE OR ABORT \(table.qualifiedName) SET \(assignments.commaSeparated) WHERE \(rowid) BETWEEN ? AND ?",
      on: open.connection)
    var position = 0
    while position < changes.count {
      let run = position..<endOfRun(from: position)
      if try run.count < Self.shortestRun || !write(run, with: statement) {
        try changes[run].forEach(single)
      }
      position = run.upperBound
    }
  }

  private func endOfRun(from first: Int) -> Int {
    guard case .rowid(var last) = changes[first].address.id else { return first + 1 }
    var end = first + 1
    while end < changes.count, last < .max, case .rowid(last + 1) = changes[end].address.id {
      end += 1
      last += 1
    }
    return end
  }

  private func write(_ run: Range<Int>, with statement: Statement) throws -> Bool {
    guard case .rowid(let first) = changes[run.lowerBound].address.id else { return false }
    start = (run.lowerBound, first)
    do {
      try statement.run([.integer(first), .integer(first + Int64(run.count - 1))])
    } catch let error as DatabaseError where error.isConstraint {
      return false
    }
    return open.connection.changedRowCount == run.count
  }

  private func give(_ rowid: Int64, _ column: Int, to context: OpaquePointer?) {
    changes[start.position + Int(rowid - start.rowid)].current?.withCell(at: column) {
      $0.give(to: context)
    }
  }
}
