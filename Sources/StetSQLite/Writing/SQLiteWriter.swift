import StetDrafts
import StetEngine

/// The save's primitives on a SQLite connection.
final class SQLiteWriter: Writer {
  private let tables: OpenTables
  private let catalog: Catalog
  /// Told of the size of each attempt before it begins.
  private let willWrite: (_ rowCount: Int) throws -> Void
  private var connection: Connection { tables.connection }

  /// Far from any number that a column is likely to hold, and still exact as a REAL.
  private static let firstTemporaryValue: Int64 = 7_777_777_000_000_001

  init(to tables: OpenTables, of catalog: Catalog, willWrite: @escaping (Int) throws -> Void) {
    self.tables = tables
    self.catalog = catalog
    self.willWrite = willWrite
  }

  func keySource(of table: StoredTable) -> KeySource {
    .highestKey(tables[table].reader.highestRowid)
  }

  func unusedValues(count: Int, in column: Int, of table: StoredTable, besides taken: [Value])
    throws -> [Value]?
  {
    let affinity = table.columns[column].affinity
    // Below zero, a rowid leaves no trace in AUTOINCREMENT's counter.
    let sign: Int64 = column == table.rowidColumn ? -1 : 1
    return try (0..<Int64(count)).map { offset in
      let number = sign * (Self.firstTemporaryValue + offset)
      guard affinity != .blob else { return .blob(Array(String(number).utf8)) }
      return try affinity.applied(to: .integer(number))
    }
  }

  func findsChildrenSlowly(in workload: Workload) throws -> Bool {
    try ChildScans(of: workload, in: tables).areSlow
  }

  func attempt<Result>(_ workload: Workload, _ body: (any Attempt) throws -> Result) throws
    -> Result
  {
    try willWrite(workload.groups.reduce(0) { $0 + $1.changes.count })
    return try withoutStandInCollations {
      if let census = DeleteCensus(of: workload, on: connection),
        let result = try attempt(workload, countedBy: census, body)
      {
        return result
      }
      // Only the hook notices a row that REPLACE deletes, where triggers rule out OR ABORT.
      let needsWatch = workload.runsActions || workload.groups.contains(where: \.table.hasTriggers)
      let watch = needsWatch ? SaveWatch(of: workload, in: tables, of: catalog) : nil
      return try attempt(workload, isTentative: workload.isTentative) {
        try SQLiteAttempt(of: workload, in: tables, of: catalog, witness: watch.map { .watch($0) })
          .run(body)
      }
    }
  }

  func conclude(_ written: inout WrittenChanges, of groups: [ChangeGroup]) {
    written.lastRowid = connection.lastInsertedRowid
  }

  /// Nil, with nothing written, if SQLite deleted other rows than the draft shows.
  private func attempt<Result>(
    _ workload: Workload, countedBy census: DeleteCensus, _ body: (any Attempt) throws -> Result
  ) throws -> Result? {
    do {
      return try attempt(workload, isTentative: true) {
        try SQLiteAttempt(of: workload, in: tables, of: catalog, witness: .census(census)).run(body)
      }
    } catch is DeleteCensus.Mismatch {
      return nil
    }
  }

  private func attempt<Result>(_ workload: Workload, isTentative: Bool, _ body: () throws -> Result)
    throws -> Result
  {
    let scans = try ChildScans(of: workload, in: tables)
    do {
      guard isTentative else { return try scans.indexing(body) }
      return try connection.attempting { try scans.indexing(body) }
    } catch let rejection as Rejection where !connection.isInTransaction {
      // ON CONFLICT ROLLBACK has ended the transaction, so no other attempt can follow.
      throw rejection.refusal
    }
  }

  /// A stand-in can also make SQLite report a sound index as corrupt, so its error comes second.
  private func withoutStandInCollations<Written>(_ body: () throws -> Written) throws -> Written {
    for tripwire in connection.tripwires.values { tripwire.wasAsked = false }
    let outcome = Result(catching: body)
    guard let name = connection.tripwires.first(where: \.value.wasAsked)?.key else {
      return try outcome.get()
    }
    throw Refusal(.indexNeedsCollation(name: name))
  }
}
