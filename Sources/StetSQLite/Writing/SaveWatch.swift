import CSQLite
import StetDrafts
import StetEngine
import StetValues

/// Follows every row that a save's statements change, with their actions and triggers.
///
/// The pre-update hook only says which row. Its values are read with a SELECT, because the hook's
/// own are wrong for columns that were added later or that follow a virtual generated one.
final class SaveWatch: SaveObserver {
  struct Entry {
    let table: StoredTable
    let before: Record?
    /// As a draft knows the row. Nil if a trigger inserted it.
    var address: RowAddress?
    /// The rowid, or else the primary key. Nil once the row is deleted.
    var place: RowID?
    /// The command during which it last changed, and how often it has.
    var command: Int = 0
    var version: Int = 0
  }

  let target: WriteTarget
  var catalog: Catalog { target.catalog }
  private(set) var entries: [Entry] = []
  /// While it is not nil, it collects what actions and triggers change: entries, with what they held.
  var indirectChanges: [(index: Int, before: Record?)]?

  private var write: Write?
  private var living: [RowAddress: Int] = [:]
  private var known: [RowAddress: Int] = [:]
  private var failure: (any Error)?

  init(_ target: WriteTarget) {
    self.target = target
  }

  func watching(_ body: () throws -> Void) rethrows {
    let handle = target.connection.handle
    sqlite3_preupdate_hook(
      handle,
      { context, _, operation, _, table, oldRowid, newRowid in
        guard let context, let table else { return }
        let watch = Unmanaged<SaveWatch>.fromOpaque(context).takeUnretainedValue()
        do { try watch.note(operation, in: String(cString: table), oldRowid, newRowid) } catch {
          watch.failure = watch.failure ?? error
        }
      }, Unmanaged.passUnretained(self).toOpaque())
    defer { sqlite3_preupdate_hook(handle, nil, nil) }
    try body()
  }

  /// The hook cannot stop a statement, so what went wrong in it is thrown afterwards.
  func making<Result>(_ write: Write, _ body: () throws -> Result) throws -> Result {
    self.write = write
    let result = try body()
    if let failure { throw failure }
    return result
  }

  /// Nil for a row that the save has not touched so far.
  func entry(at address: RowAddress) -> Entry? {
    known[address].map { entries[$0] }
  }

  func row(at address: RowAddress) throws -> ObservedRow? {
    try entry(at: address).map(observed)
  }

  func forEachRow(except known: (RowAddress) -> Bool, _ body: (ObservedRow) throws -> Void) throws {
    for entry in entries where entry.address.map(known) != true { try body(observed(entry)) }
  }

  private func observed(_ entry: Entry) throws -> ObservedRow {
    ObservedRow(in: entry.table, before: entry.before, after: try record(of: entry))
  }

  private func note(_ operation: Int32, in name: String, _ oldRowid: Int64, _ newRowid: Int64)
    throws
  {
    guard let table = try catalog.stored(named: name), let write else { return }
    let isOwn = sqlite3_preupdate_depth(target.connection.handle) == 0
    var (index, before): (Int, Record?) = (entries.count, nil)
    if operation == SQLITE_INSERT {
      entries.append(Entry(table: table, before: nil, address: isOwn ? write.change.address : nil))
    } else {
      let place = try place(in: table, rowid: oldRowid, isNew: false)
      guard let record = try read(place, in: table) else { throw lostTrack(of: table) }
      if isOwn, operation == SQLITE_DELETE, write.change.current != nil {
        let row = try catalog.table(showing: record, in: table).mention(record)
        throw Rejection.wouldReplace(row: row)
      }
      before = record
      if let followed = living.removeValue(forKey: RowAddress(table.id, place)) {
        index = followed
      } else {
        entries.append(Entry(table: table, before: record, address: table.address(of: record)))
      }
    }
    if !isOwn { indirectChanges?.append((index, before)) }
    if entries[index].version == 0, let address = entries[index].address { known[address] = index }
    entries[index].version += 1
    entries[index].command = write.command
    entries[index].place =
      operation == SQLITE_DELETE
      ? nil : try place(in: table, rowid: newRowid, isNew: true, operation)
    if let place = entries[index].place { living[RowAddress(table.id, place)] = index }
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
      guard read(target.connection.handle, position, &value) == SQLITE_OK else {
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
    if case .rowid(let rowid) = place { return try target.reader(table).record(rowid: rowid) }
    return try target.reader(table).record(place)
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
