import StetDrafts
import StetEngine

/// Finds the rows of one table that triggers and actions have changed, with their old and new values. It
/// needs nothing installed, and runs no trigger twice.
///
/// The save's own connection sees the new versions, which bear its transaction's number. A second
/// connection still sees the old ones, and nobody can change those while the save holds their locks.
///
///     counted        1 updated
///     neighbours     account 7: balance 100 → 150      the count is met, so there is no scan
///
/// A row that is updated twice counts twice. Only a scan then shows that there is no other.
final class TableSearch {
  /// What the attempt has done, and may still spend.
  struct Context {
    let neighbours: Neighbours
    /// The keys of the rows that the save's own statements have written.
    let writtenKeys: Set<Record>
    let isLog: () throws -> Bool
    let budget: ScanBudget
  }

  private struct Found {
    let before: Record?
    var after: RowVersions.Version?
  }

  private let versions: RowVersions
  private let server: Server
  private var found: [Record: Found] = [:]
  private var order: [Record] = []
  private var reportedCount: Int = 0
  /// What has been found since the last look.
  private var tally: Tally = Tally()
  var table: StoredTable { versions.relation.table }

  init(_ versions: RowVersions, on server: Server) {
    self.versions = versions
    self.server = server
  }

  var rows: [ObservedRow] { order.compactMap(row) }

  /// The rows that were inserted, since this was last asked.
  func takeInserts() -> [RowChange] {
    defer { reportedCount = order.count }
    return order[reportedCount...].compactMap(row).compactMap { row in
      guard row.before == nil, let record = row.after else { return nil }
      return RowChange(table.address(of: record), from: nil, to: record)
    }
  }

  private func row(withKey key: Record) -> ObservedRow? {
    guard let row = found[key], row.before != row.after?.record else { return nil }
    return ObservedRow(
      in: table, at: row.before.map(table.address(of:)), before: row.before,
      after: row.after?.record)
  }

  /// Reads the rows that are known again, and counts those that others than the save's statements changed.
  func refresh(sparing latelyWrittenKeys: Set<Record>) throws {
    tally = Tally()
    for (key, now) in zip(order, try versions.versions(withKeys: order, on: server)) {
      let earlier = found[key]?.after
      found[key]?.after = now
      guard earlier?.place != now?.place, !latelyWrittenKeys.contains(key) else { continue }
      tally.add(RowChange(table.address(ofKey: key), from: earlier?.record, to: now?.record))
    }
  }

  /// Call after `refresh`. Returns what is left unseen of `counted`, and why. That is nil where the server
  /// does not count.
  func search(for counted: Tally?, in context: Context) throws -> (tally: Tally, cause: Blindness)?
  {
    let cause: Blindness?
    do {
      cause = try look(for: counted, in: context)
    } catch let error as DatabaseError where error.isAboutPrivileges {
      cause = .hiddenFromRole
    } catch let error as DatabaseError where error.isAboutTimeLimit || error.isLocked {
      cause = .outOfTime
    } catch let failure as Server.NoCompanion {
      cause = .noSecondConnection(cause: failure.cause)
    }
    return cause.map { cause in
      var rest = counted ?? tally
      rest.add(tally, times: -1)
      return (rest.atLeastNone, cause)
    }
  }

  private func look(for counted: Tally?, in context: Context) throws -> Blindness? {
    guard tally != counted else { return nil }
    let onlyAdds = counted.map { $0.total == $0.inserted } == true
    let near = try context.neighbours.sources()
    for source in (onlyAdds ? [versions.end(for: counted?.inserted ?? 0)] : []) + near {
      try findWritten(in: source, areInserts: onlyAdds, context, after: ScanBudget.avoidingScans)
      if counted?.deleted ?? 0 > tally.deleted {
        try findDeleted(in: source, isThorough: true, context, after: ScanBudget.avoidingScans)
      }
      if tally == counted || (onlyAdds && tally.inserted > counted?.inserted ?? 0) { return nil }
    }
    if try onlyAdds && context.isLog() { return .notSought }

    if counted.map({ $0.inserted > tally.inserted || $0.updated > tally.updated }) ?? true {
      try context.budget.spend { limit in
        try findWritten(in: versions.wholeTable, areInserts: onlyAdds, context, after: limit)
      }
    }
    for isThorough in [false, true] where mayMissDeletes(of: counted) {
      try context.budget.spend { limit in
        try findDeleted(in: versions.wholeTable, isThorough: isThorough, context, after: limit)
      }
    }
    return versions.relation.hasRowSecurity && tally != counted ? .hiddenFromRole : nil
  }

  /// A row that got another key looks like an insert, and has left its old key like a delete.
  private func mayMissDeletes(of counted: Tally?) -> Bool {
    guard let counted else { return true }
    return counted.deleted > tally.deleted
      || (tally.inserted > 0 && counted.updated > tally.updated)
  }

  private func unknown(_ keys: [Record], _ context: Context) throws -> [Record] {
    guard keys.count <= Limits.pendingRows else { throw Refusal(.tooManyRows) }
    return Set(keys).filter { found[$0] == nil && !context.writtenKeys.contains($0) }.sorted {
      table.address(ofKey: $0).precedes(table.address(ofKey: $1))
    }
  }

  private func findWritten(
    in source: RowVersions.Source, areInserts: Bool, _ context: Context, after settings: Request
  ) throws {
    let keys = try unknown(versions.keysWritten(in: source, on: server, after: settings), context)
    guard !keys.isEmpty else { return }
    let new = try versions.versions(withKeys: keys, on: server)
    let old =
      areInserts
      ? keys.map { _ in nil }
      : try server.withCompanion { try versions.versions(withKeys: keys, on: $0) }
    for place in keys.indices { add(keys[place], before: old[place]?.record, after: new[place]) }
  }

  /// A row that others delete meanwhile has gone for the second connection too when that looks again.
  private func findDeleted(
    in source: RowVersions.Source, isThorough: Bool, _ context: Context, after settings: Request
  ) throws {
    let marked = try server.withCompanion { companion in
      try versions.keysMarked(in: source, isThorough: isThorough, on: companion, after: settings)
    }
    let candidates = try unknown(marked, context)
    let keys = zip(candidates, try versions.versions(withKeys: candidates, on: server)).compactMap {
      key, version in version == nil ? key : nil
    }
    let old = try server.withCompanion { try versions.versions(withKeys: keys, on: $0) }
    for case (let key, let version?) in zip(keys, old) {
      add(key, before: version.record, after: nil)
    }
  }

  private func add(_ key: Record, before: Record?, after: RowVersions.Version?) {
    found[key] = Found(before: before, after: after)
    order.append(key)
    tally.add(RowChange(table.address(ofKey: key), from: before, to: after?.record))
  }
}

extension StoredTable {
  fileprivate func address(ofKey key: Record) -> RowAddress {
    RowAddress(id, key.count == 1 ? key[0].integer.map(RowID.rowid) ?? .key(key) : .key(key))
  }
}

/// The time that a save may spend on scans, while others wait for its locks.
final class ScanBudget {
  /// For a look-up that an index can serve.
  static let avoidingScans: Request = Request("SET LOCAL enable_seqscan = off")
  /// `--timeout 0` is about others' locks, and a small table still needs a moment.
  private static let fewestSeconds: Double = 0.25

  private var secondsLeft: Double

  init(seconds: Double) {
    secondsLeft = min(max(seconds, Self.fewestSeconds), 1e6)
  }

  /// Hands `scan` the statement that makes the server give up in time.
  func spend(_ scan: (_ limit: Request) throws -> Void) throws {
    let age = Stopwatch()
    defer { secondsLeft -= age.seconds }
    try scan(Request("SET LOCAL statement_timeout = \(max(Int(secondsLeft * 1000), 1))"))
  }
}
