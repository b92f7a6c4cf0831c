import CSQLite
import StetDrafts
import StetEngine

/// The fast path for a draft that only deletes, and mostly by cascade. SQLite still runs the actions. If it deletes
/// just the rows that the draft shows, their baselines are what was deleted, and no row need be read again.
final class CascadeWriter {
  private struct Mismatch: Error {}

  private let groups: [ChangeGroup]
  private let own: [RowChange]
  private let target: WriteTarget
  /// For each of `groups`, what the hook has seen.
  private var deleted: [[Int64]]
  private var sawOtherChange: Bool = false

  private static let fewestCascades: Int = 100

  /// Nil unless no trigger can tell the order, and every row has a rowid.
  init?(_ groups: [ChangeGroup], to target: WriteTarget) {
    guard
      groups.allSatisfy({
        !$0.hasInserts && $0.updatedColumns.isEmpty && !$0.table.hasTriggers
          && $0.table.rowidColumn != nil
      })
    else { return nil }
    own = groups.flatMap { $0.changes.filter { !$0.origin.isCascade } }
    guard groups.reduce(0, { $0 + $1.changes.count }) - own.count >= Self.fewestCascades,
      own.allSatisfy({ $0.origin.retraction == nil })
    else { return nil }
    (self.groups, self.target, deleted) = (groups, target, groups.map { _ in [] })
  }

  /// Nil, with nothing written, if SQLite did anything else.
  func write() throws -> WrittenChanges? {
    guard try !ChildScans(WritePlan([own], in: target.saved), groups: groups, in: target).areSlow
    else { return nil }
    do {
      try target.connection.attempting {
        try deleteOwnRows()
        guard !sawOtherChange, zip(groups, deleted).allSatisfy(Self.match) else { throw Mismatch() }
      }
    } catch is Mismatch {
      return nil
    } catch let error as DatabaseError
      where (error.isConstraint || error.isAboutSQL) && target.connection.isInTransaction
    {
      return nil
    }
    var written = WrittenChanges()
    (written.all, written.staged) = (groups, groups.changes)
    return written
  }

  private static func match(_ group: ChangeGroup, _ rowids: [Int64]) -> Bool {
    let column = group.table.rowidColumn ?? 0
    return group.changes.compactMap { $0.baseline?[column].integer }.sorted() == rowids.sorted()
  }

  private func deleteOwnRows() throws {
    let connection = target.connection
    try connection.execute("PRAGMA defer_foreign_keys = ON")
    connection.set(option: SQLITE_DBCONFIG_ENABLE_FKEY, true)
    sqlite3_preupdate_hook(
      connection.handle,
      { context, _, operation, _, table, rowid, _ in
        guard let context, let table else { return }
        Unmanaged<CascadeWriter>.fromOpaque(context).takeUnretainedValue().note(
          operation, in: table, rowid)
      }, Unmanaged.passUnretained(self).toOpaque())
    defer {
      sqlite3_preupdate_hook(connection.handle, nil, nil)
      connection.set(option: SQLITE_DBCONFIG_ENABLE_FKEY, false)
      connection.tidyUp("PRAGMA defer_foreign_keys = OFF")
    }
    for change in own {
      try Interruption.check()
      _ = try target.writer(target.catalog.stored(change.address.table)).write(
        from: change.baseline, to: nil)
    }
  }

  private func note(_ operation: Int32, in table: UnsafePointer<CChar>, _ rowid: Int64) {
    let name = String(cString: table)
    guard operation == SQLITE_DELETE,
      let place = groups.firstIndex(where: { $0.table.name == name })
    else {
      return sawOtherChange = true
    }
    deleted[place].append(rowid)
  }
}
