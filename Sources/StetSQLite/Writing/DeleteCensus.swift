import CStetSQLite
import StetDrafts
import StetEngine

/// Watches a large cascade of deletes by its rowids alone. If SQLite deletes just the rows that the draft
/// shows, their baselines are what was deleted. Reading each row again would cost more than deleting it.
final class DeleteCensus {
  struct Mismatch: Error {}

  private let groups: [ChangeGroup]
  private let connection: Connection
  /// For each of `groups`, what the hook has seen.
  private var deleted: [[Int64]]
  private var sawOtherChange: Bool = false

  private static let fewestRows: Int = 100

  /// Nil unless the workload only deletes, no trigger can tell, and every row has a rowid.
  init?(of workload: Workload, on connection: Connection) {
    let isCountable = workload.groups.allSatisfy { group in
      group.hasOnlyDeletes && !group.table.hasTriggers && group.table.rowidColumn != nil
    }
    let rowCount = workload.groups.reduce(0) { $0 + $1.changes.count }
    guard workload.runsActions, !workload.firesTriggers, isCountable, rowCount >= Self.fewestRows
    else { return nil }
    groups = workload.groups
    self.connection = connection
    deleted = groups.map { _ in [] }
  }

  func watching<Result>(_ body: () throws -> Result) rethrows -> Result {
    sqlite3_preupdate_hook(
      connection.handle,
      { context, _, operation, _, table, rowid, _ in
        guard let context, let table else { return }
        let census = Unmanaged<DeleteCensus>.fromOpaque(context).takeUnretainedValue()
        census.note(operation, in: String(cString: table), rowid)
      }, Unmanaged.passUnretained(self).toOpaque())
    defer { sqlite3_preupdate_hook(connection.handle, nil, nil) }
    return try body()
  }

  func requireMatch() throws {
    guard !sawOtherChange else { throw Mismatch() }
    for (group, rowids) in zip(groups, deleted) {
      let column = group.table.rowidColumn ?? 0
      let shown = group.changes.compactMap { $0.baseline?[column].integer }
      guard shown.sorted() == rowids.sorted() else { throw Mismatch() }
    }
  }

  private func note(_ operation: Int32, in table: String, _ rowid: Int64) {
    if operation == SQLITE_DELETE, let place = groups.firstIndex(where: { $0.table.name == table })
    {
      deleted[place].append(rowid)
    } else {
      sawOtherChange = true
    }
  }
}
