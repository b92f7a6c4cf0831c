import CStetSQLite
import StetDrafts
import StetEngine
import StetValues

/// Follows every row that a save's statements change, with their actions and triggers.
///
/// The pre-update hook only says which row. Its values are read with a SELECT, because the hook's
/// own are wrong for columns that were added later or that follow a virtual generated one.
final class SaveWatch {
  struct Entry {
    let table: StoredTable
    let before: Record?
    /// As a draft knows the row. Nil if a trigger inserted it.
    var address: RowAddress?
    /// The rowid, or else the primary key. Nil once the row is deleted.
    var place: RowID?
  }

  private let tables: OpenTables
  private let catalog: Catalog
  private let watchedTables: Set<TableID>
  private var connection: Connection { tables.connection }
  private var entries: [Entry] = []
  /// By its place, each row that has been touched and is still there.
  private var living: [RowAddress: Int] = [:]
  private var known: [RowAddress: Int] = [:]
  /// What actions and triggers have changed in the watched tables: entries, with what they held.
  private var sideEffects: [(index: Int, before: Record?)] = []
  /// How many entries `takeRowsInsertedByTriggers` has been through.
  private var reportedCount: Int = 0

  /// The save's own change that is being made.
  private var change: RowChange?
  private var failure: (any Error)?

  init(of workload: Workload, in tables: OpenTables, of catalog: Catalog) {
    self.tables = tables
    self.catalog = catalog
    watchedTables = Set(workload.watchedTables.map(\.id))
  }

  /// Of the two databases, `main` and `temp`, it follows the first.
  func watching<Result>(_ body: () throws -> Result) rethrows -> Result {
    let handle = connection.handle
    sqlite3_preupdate_hook(
      handle,
      { context, _, operation, database, table, oldRowid, newRowid in
        guard let context, let table, database?.pointee == CChar(UInt8(ascii: "m")) else { return }
        let watch = Unmanaged<SaveWatch>.fromOpaque(context).takeUnretainedValue()
        do { try watch.note(operation, in: String(cString: table), oldRowid, newRowid) } catch {
          watch.failure = watch.failure ?? error
        }
      }, Unmanaged.passUnretained(self).toOpaque())
    defer { sqlite3_preupdate_hook(handle, nil, nil) }
    return try body()
  }

  /// The hook cannot stop a statement, so what went wrong in it is thrown afterwards.
  func making<Result>(_ change: RowChange, _ body: () throws -> Result) throws -> Result {
    self.change = change
    let result = try body()
    if let failure { throw failure }
    return result
  }

  /// Nil for a row that the save has not touched so far.
  func entry(at address: RowAddress) -> Entry? {
    known[address].map { entries[$0] }
  }

  func allRows() throws -> [ObservedRow] {
    try entries.map { entry in try observed(entry, before: entry.before) }
  }

  func takeSideEffects() throws -> [ObservedRow] {
    defer { sideEffects = [] }
    return try sideEffects.map { index, before in try observed(entries[index], before: before) }
  }

  func takeRowsInsertedByTriggers() throws -> [RowChange] {
    defer { reportedCount = entries.count }
    return try entries[reportedCount...].filter { $0.address == nil }.compactMap { entry in
      try record(of: entry).map { RowChange(entry.table.address(of: $0), from: nil, to: $0) }
    }
  }

  private func observed(_ entry: Entry, before: Record?) throws -> ObservedRow {
    ObservedRow(in: entry.table, at: entry.address, before: before, after: try record(of: entry))
  }

  private func note(_ operation: Int32, in name: String, _ oldRowid: Int64, _ newRowid: Int64)
    throws
  {
    guard let table = try catalog.stored(named: name), let change else { return }
    let isOwn = sqlite3_preupdate_depth(connection.handle) == 0
    var index = entries.count
    var before: Record?
    if operation == SQLITE_INSERT {
      let isDrafts = isOwn && change.origin != .trigger
      add(Entry(table: table, before: nil, address: isDrafts ? change.address : nil))
    } else {
      let place = try place(in: table, rowid: oldRowid, isNew: false)
      guard let record = try read(place, in: table) else { throw lostTrack(of: table) }
      if isOwn, operation == SQLITE_DELETE, change.current != nil {
        let row = try catalog.table(showing: record, in: table).mention(record)
        throw Rejection.wouldReplace(row: row)
      }
      before = record
      if let followed = living.removeValue(forKey: RowAddress(table.id, place)) {
        index = followed
      } else {
        add(Entry(table: table, before: record, address: table.address(of: record)))
      }
    }
    if !isOwn && watchedTables.contains(table.id) { sideEffects.append((index, before)) }
    entries[index].place =
      operation == SQLITE_DELETE
      ? nil : try place(in: table, rowid: newRowid, isNew: true, operation)
    if let place = entries[index].place { living[RowAddress(table.id, place)] = index }
  }

  private func add(_ entry: Entry) {
    if let address = entry.address { known[address] = entries.count }
    entries.append(entry)
  }

  private func place(
    in table: StoredTable, rowid: Int64, isNew: Bool, _ operation: Int32 = SQLITE_DELETE
  ) throws -> RowID {
    guard table.rowidColumn == nil else { return .rowid(rowid) }
    let builder = RecordBuilder()
    for column in table.primaryKey {
      let isShifted =
        try isNew && operation == SQLITE_UPDATE && Self.skipsVirtualColumnsInUpdates.get()
      let position = Int32(
        column - (isShifted ? table.columns[..<column].count(where: \.isVirtual) : 0))
      var value: OpaquePointer?
      let read = isNew ? sqlite3_preupdate_new : sqlite3_preupdate_old
      guard read(connection.handle, position, &value) == SQLITE_OK else {
        throw lostTrack(of: table)
      }
      builder.append(try table.columns[column].affinity.applied(to: Value(Cell(value))))
    }
    return .key(builder.finish())
  }

  /// Whether the hook leaves virtual columns out when it numbers an update's new values. That
  /// differs between versions of SQLite, so this one is asked.
  private static let skipsVirtualColumnsInUpdates: Result<Bool, any Error> = Result {
    let scratch = try Connection(path: ":memory:")
    try scratch.execute(
      "CREATE TABLE t(v AS (0), k PRIMARY KEY, x) WITHOUT ROWID; INSERT INTO t VALUES (1, 2)")
    var second: Int64 = 0
    try withUnsafeMutablePointer(to: &second) { result in
      sqlite3_preupdate_hook(
        scratch.handle,
        { result, handle, _, _, _, _, _ in
          var value: OpaquePointer?
          sqlite3_preupdate_new(handle, 1, &value)
          result?.storeBytes(of: value.map(sqlite3_value_int64) ?? 0, as: Int64.self)
        }, result)
      try scratch.execute("UPDATE t SET x = 3")
    }
    return second == 3
  }

  private func read(_ place: RowID, in table: StoredTable) throws -> Record? {
    if case .rowid(let rowid) = place { return try tables[table].reader.record(rowid: rowid) }
    return try tables[table].reader.record(place)
  }

  /// The row as it is now, or nil if it has gone.
  func record(of entry: Entry) throws -> Record? {
    try entry.place.map { place in
      guard let record = try read(place, in: entry.table) else { throw lostTrack(of: entry.table) }
      return record
    }
  }

  private func lostTrack(of table: StoredTable) -> Refusal {
    Refusal(.lostTrack(table: table.name))
  }
}
