import CSQLite
import StetDrafts

/// Follows every row that a save's statements and their triggers change.
///
/// The pre-update hook only says which row. Its values are read with a SELECT, because the hook's
/// own are wrong for columns that were added later or that follow a virtual generated one.
final class TriggerWatch {
  private struct Entry {
    let table: StoredTable
    let before: Record?
    /// The rowid, or else the primary key. Nil once the row is deleted.
    var place: RowID?
    /// The staged change, if the row is one of the draft's.
    var intent: RowChange?
  }

  /// The change that is being written.
  var intent: RowChange?
  var attributesAllToTriggers: Bool = false

  private let catalog: Catalog
  private var entries: [Entry] = []
  private var living: [RowAddress: Int] = [:]
  /// Rows that triggers deleted or updated, each with what it held before.
  private var unfollowed: [Int: Record] = [:]
  private var failure: (any Error)?

  init(_ catalog: Catalog) {
    self.catalog = catalog
  }

  func watching(_ body: () throws -> Void) rethrows {
    let handle = catalog.connection.handle
    sqlite3_preupdate_hook(
      handle,
      { context, _, operation, _, table, oldRowid, newRowid in
        guard let context, let table else { return }
        let watch = Unmanaged<TriggerWatch>.fromOpaque(context).takeUnretainedValue()
        do { try watch.note(operation, in: String(cString: table), oldRowid, newRowid) } catch {
          watch.failure = watch.failure ?? error
        }
      }, Unmanaged.passUnretained(self).toOpaque())
    defer { sqlite3_preupdate_hook(handle, nil, nil) }
    try body()
  }

  /// The hook cannot stop a statement, so what went wrong in it is thrown afterwards.
  func rethrow() throws {
    if let failure { throw failure }
  }

  private func note(_ operation: Int32, in name: String, _ oldRowid: Int64, _ newRowid: Int64)
    throws
  {
    guard let table = try catalog.stored(named: name) else { return }
    let isOwn = sqlite3_preupdate_depth(catalog.connection.handle) == 0
    var index = entries.count
    if operation == SQLITE_INSERT {
      entries.append(Entry(table: table, before: nil))
    } else {
      let place = try place(in: table, rowid: oldRowid, isNew: false)
      guard let record = try read(place, in: table) else { throw lostTrack(of: table) }
      if isOwn, operation == SQLITE_DELETE, intent?.current != nil {
        let row = try catalog.table(showing: record, in: table).mention(record)
        throw Refusal("not saved: ON CONFLICT REPLACE would delete \(row); choose another value")
      }
      if let known = living.removeValue(forKey: RowAddress(table.id, place)) {
        index = known
      } else {
        entries.append(Entry(table: table, before: record))
      }
      if !isOwn && unfollowed[index] == nil { unfollowed[index] = record }
    }
    if isOwn && !attributesAllToTriggers { entries[index].intent = intent }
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
      let isShifted = isNew && operation == SQLITE_UPDATE && Self.skipsVirtualColumnsInUpdates
      let position = Int32(
        column - (isShifted ? table.columns[..<column].count(where: \.isVirtual) : 0))
      var value: OpaquePointer?
      let read = isNew ? sqlite3_preupdate_new : sqlite3_preupdate_old
      guard read(catalog.connection.handle, position, &value) == SQLITE_OK else {
        throw lostTrack(of: table)
      }
      builder.append(try table.columns[column].affinity.applied(to: Value(Cell(value))))
    }
    return .key(builder.finish())
  }

  /// Whether the hook leaves virtual columns out when it numbers an update's new values. That
  /// differs between versions of SQLite, so this one is asked.
  private static let skipsVirtualColumnsInUpdates: Bool = {
    guard let scratch = try? Connection(path: ":memory:") else { return false }
    try? scratch.execute(
      "CREATE TABLE t(v AS (0), k PRIMARY KEY, x) WITHOUT ROWID; INSERT INTO t VALUES (1, 2)")
    var second: Int64 = 0
    withUnsafeMutablePointer(to: &second) { result in
      sqlite3_preupdate_hook(
        scratch.handle,
        { result, handle, _, _, _, _, _ in
          var value: OpaquePointer?
          sqlite3_preupdate_new(handle, 1, &value)
          result?.storeBytes(of: value.map(sqlite3_value_int64) ?? 0, as: Int64.self)
        }, result)
      try? scratch.execute("UPDATE t SET x = 3")
    }
    return second == 3
  }()

  private func read(_ place: RowID, in table: StoredTable) throws -> Record? {
    if case .rowid(let rowid) = place { return try table.file.record(rowid: rowid) }
    return try table.file.record(place)
  }

  private func current(_ entry: Entry) throws -> Record? {
    try entry.place.map { place in
      guard let record = try read(place, in: entry.table) else { throw lostTrack(of: entry.table) }
      return record
    }
  }

  private func lostTrack(of table: StoredTable) -> Refusal {
    Refusal(
      "not saved: stet cannot follow what triggers do to \(table.name); use the sqlite3 shell for this change"
    )
  }

  /// The rows that triggers have inserted since `position`, which moves on.
  func rowsMadeByTriggers(from position: inout Int) throws -> [(StoredTable, Record)] {
    defer { position = entries.count }
    return try entries[position...].compactMap { entry in
      guard entry.before == nil, entry.intent == nil else { return nil }
      return try current(entry).map { (entry.table, $0) }
    }
  }

  /// What triggers have deleted or updated since the last call.
  func takeTriggerChanges() throws -> [RowChange] {
    defer { unfollowed = [:] }
    // The draft's own deletes were followed when they were staged, even if a trigger came first.
    let theirs = unfollowed.filter { entries[$0.key].intent.map { $0.current != nil } ?? true }
    return try theirs.sorted { $0.key < $1.key }.map { index, record in
      RowChange(
        entries[index].table.address(of: record), from: record, to: try current(entries[index]))
    }.filter(\.isChange)
  }

  func report(in written: inout WrittenChanges) throws {
    var changes: [RowChange] = []
    var triggered: [RowChange] = []
    var deleted: [RowAddress: Int] = [:]
    for entry in entries {
      let after = try current(entry)
      guard let record = entry.before ?? after else { continue }
      if let intent = entry.intent {
        changes.append(
          RowChange(
            intent.address, from: entry.before, to: after,
            origin: intent.origin == .trigger ? .direct : intent.origin))
        let effect = RowChange(intent.address, from: intent.current, to: after, origin: .trigger)
        var columns = effect.changedColumns.ascending.filter {
          entry.table.columns[$0].generator == nil
        }
        if !columns.isEmpty || (after == nil && intent.current != nil) {
          written.triggerEffects.append(effect)
        }
        let intended = intent.changedColumns
        for column in columns where intended.contains(column) {
          let shown = try catalog.table(showing: record, in: entry.table)
          if let field = shown.field(at: column) {
            written.overruled.insert("\(shown.name).\(field.name)")
          }
        }
        columns.removeAll(where: intended.contains)
        if !columns.isEmpty { written.triggerColumns[intent.address] = ColumnSet(columns) }
        continue
      }
      let address = entry.table.address(of: record)
      if entry.before == nil, let replaced = deleted.removeValue(forKey: address) {
        triggered[replaced].current = after
        continue
      }
      if after == nil { deleted[address] = triggered.count }
      triggered.append(RowChange(address, from: entry.before, to: after, origin: .trigger))
    }
    written.triggerEffects += triggered.filter(\.isChange)
    written.all = try catalog.groups(of: (changes + triggered).filter(\.isChange))
  }
}
