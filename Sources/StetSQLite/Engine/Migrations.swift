import CStetSQLite
import StetDrafts
import StetEngine

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// The steps that make an application's schema, in their order. A file's `user_version` says how many it has had.
package struct Migrations {
  private let steps: [String]

  package init(_ steps: [String]) {
    self.steps = steps
  }

  /// Makes the file if there is none.
  package func run(on path: String, timeout: Double, isReadOnly: Bool) throws {
    let descriptor = isReadOnly ? -1 : open(path, O_CREAT | O_EXCL | O_WRONLY, 0o666)
    if descriptor >= 0 { close(descriptor) }
    do {
      try run(on: DatabaseFile(path).connect(), timeout: timeout, isReadOnly: isReadOnly)
    } catch let refusal as Refusal {
      if descriptor >= 0, DatabaseFile.status(of: path)?.st_size == 0 { unlink(path) }
      throw refusal
    }
  }

  private func run(on connection: Connection, timeout: Double, isReadOnly: Bool) throws {
    connection.timeout = timeout
    let pending = try steps.count - version(of: connection)
    guard pending > 0 else { return }
    guard !isReadOnly else { throw Refusal(cause: MigrationProblem.readOnly(pending: pending)) }
    // With foreign keys on, dropping a table in order to rebuild it would delete its children.
    connection.set(option: SQLITE_DBCONFIG_ENABLE_FKEY, false)
    try connection.syncToTheDisk()
    // A spill would leave traces of a step that is rolled back.
    try connection.execute("PRAGMA cache_spill = OFF; PRAGMA synchronous = EXTRA")
    for _ in 0..<pending {
      try connection.writing {
        // Another process may have run some meanwhile.
        let next = try version(of: connection) + 1
        if next <= steps.count { try run(step: next, on: connection) }
      }
    }
  }

  private func version(of connection: Connection) throws -> Int {
    let version = try connection.integer("PRAGMA user_version") ?? 0
    guard (0...Int64(steps.count)).contains(version) else {
      throw Refusal(cause: MigrationProblem.newerFile(version: version, count: steps.count))
    }
    return Int(version)
  }

  private func run(step number: Int, on connection: Connection) throws {
    let sql = steps[number - 1]
    guard !sql.utf8.contains(0) else { throw Refusal(.schemaHoldsNUL) }
    let earlier = try orphans(on: connection)
    do {
      try connection.authorizing { request in
        // Inside a transaction, SQLite may ignore a change of the journal mode.
        ![SQLITE_TRANSACTION, SQLITE_ATTACH].contains(request.action)
          && !(request.action == SQLITE_PRAGMA && request.subject?.lowercased() == "journal_mode")
      } _: {
        try connection.execute(sql)
      }
    } catch let error as DatabaseError where !error.isLocked {
      throw Refusal(
        cause: error.code & 0xFF == SQLITE_AUTH
          ? MigrationProblem.controlsTransaction(number: number)
          : .failed(number: number, cause: error.message))
    }
    // The sums are compared, because a step may rename a table that had orphans before.
    let later = try orphans(on: connection)
    if later.values.reduce(0, +) > earlier.values.reduce(0, +),
      let table = later.filter({ $1 > earlier[$0] ?? 0 }).keys.min()
    {
      throw Refusal(cause: MigrationProblem.leavesOrphans(number: number, table: table))
    }
    try connection.execute("PRAGMA user_version = \(number)")
  }

  /// How many rows of each table refer to nothing.
  private func orphans(on connection: Connection) throws -> [String: Int64] {
    var counts: [String: Int64] = [:]
    for table in try connection.rows("SELECT name FROM sqlite_master WHERE type = 'table'") {
      do {
        counts[table[0].string ?? ""] = try connection.integer(
          "SELECT count(*) FROM pragma_foreign_key_check(?)", table)
      } catch let error as DatabaseError where error.isAboutSQL {
        // A foreign key to columns that are not unique cannot be checked, and a later step may mend it.
        continue
      }
    }
    return counts
  }
}
