import StetDrafts

/// One save in the history.
public struct LogEntry: Sendable {
  enum State: String {
    /// Recorded, but not yet known to be in the database.
    case pending
    case saved
    /// The process died while saving, and the rows have changed again since.
    case uncertain
  }

  public internal(set) var number: Int = 0
  package let time: Moment
  public let user: String
  public let note: String?
  /// The number of the save that this one takes back.
  public let reverts: Int?
  public let tally: Tally
  /// The token of the draft that it came from.
  let draft: Int64?
  /// Tells it from a later save that got its number.
  var token: Int64 = .random(in: 1...Int64.max)
  var state: State = .pending

  public var isUncertain: Bool { state == .uncertain }
}

/// The saves in a history file.
struct SaveLog {
  private let history: HistoryFile
  private let catalog: Catalog

  init(_ history: HistoryFile, of catalog: Catalog) {
    self.history = history
    self.catalog = catalog
  }

  // MARK: Writing

  /// Numbers the entry and stores it durably.
  func record(_ entry: inout LogEntry, _ written: WrittenChanges) throws {
    let number = { (count: Int?) in count.map { Value.integer(Int64($0)) } ?? .null }
    let values = [
      .integer(entry.token), Value(entry.state.rawValue), .integer(entry.time.unixMicroseconds),
      Value(entry.user), entry.note.map(Value.init) ?? .null, number(entry.reverts),
      entry.draft.map(Value.integer) ?? .null, number(entry.tally.inserted),
      number(entry.tally.updated), number(entry.tally.deleted),
    ]
    entry.number = try history.writing(isDurable: true) { connection in
      try connection.run("INSERT INTO save VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)
      let save = connection.lastInsertedRowid
      var position: Int64 = 0
      for group in written.all + written.keptChildren {
        let layout = TableLayout(group.table).packed
        // The column that tells which entity a row belongs to.
        let extra = catalog.mapping?.tables.filter { $0.id == group.table.id }.compactMap(
          \.membership?.column)
        try SavedRows.pack(group, of: written, keeping: extra ?? []) { chunk in
          position += 1
          try connection.run(
            "INSERT INTO save_rows VALUES (?, ?, ?, ?, ?)",
            [
              .integer(save), .integer(position), Value(group.table.name), .blob(layout.bytes),
              .blob(chunk.bytes),
            ])
        }
      }
      return Int(save)
    }
  }

  /// Another process may have judged the save meanwhile, and wrongly if the rows changed again.
  func confirm(_ entry: inout LogEntry, _ written: WrittenChanges) throws {
    entry.state = .saved
    if try !update(entry) { try record(&entry, written) }
  }

  private func update(_ entry: LogEntry) throws -> Bool {
    try history.writing(isDurable: false) { connection in
      // A save that its own process has confirmed stays so.
      let sql =
        "UPDATE save SET state = iif(state = 'saved', state, ?) WHERE number = ? AND token = ?"
      try connection.run(
        sql, [Value(entry.state.rawValue), .integer(Int64(entry.number)), .integer(entry.token)])
      return connection.changedRowCount > 0
    }
  }

  func withdraw(_ entry: LogEntry) throws {
    try history.writing(isDurable: false) { connection in
      let number = Value.integer(Int64(entry.number))
      let sql = "DELETE FROM save WHERE number = ? AND token = ? AND state = 'pending'"
      try connection.run(sql, [number, .integer(entry.token)])
      guard connection.changedRowCount > 0 else { return }
      try connection.run("DELETE FROM save_rows WHERE save = ?", [number])
    }
  }

  /// Only under the database's write lock and before writing, when no save can be under way.
  /// Every save does this first, so only the last can be pending.
  func settlePendingSave() throws {
    let last = "number = (SELECT max(number) FROM save) AND state = 'pending'"
    guard let entry = try stored(where: last).first else { return }
    if let judged = try judged(entry) { _ = try update(judged) } else { try withdraw(entry) }
  }

  // MARK: Reading

  /// The saves that happened, or may have, oldest first.
  func entries(where condition: String = "true", _ arguments: [Value] = []) throws -> [LogEntry] {
    try stored(where: condition, arguments).compactMap(judged)
  }

  private func stored(where condition: String, _ arguments: [Value] = []) throws -> [LogEntry] {
    let sql = """
      SELECT number, token, state, time, user, note, reverts, draft, inserted, updated, deleted
      FROM save WHERE \(condition) ORDER BY number
      """
    return try history.rows(sql, arguments).map { row in
      let numbers = row.map { $0.integer.map(Int.init) }
      let time = Moment(unixMicroseconds: row[3].integer ?? 0)
      guard let state = row[2].string.flatMap(LogEntry.State.init), time.hasFourDigitYear,
        numbers[8...].allSatisfy({ (0...Int(Int32.max)).contains($0 ?? -1) })
      else {
        throw Refusal.damagedHistory
      }
      return LogEntry(
        number: numbers[0] ?? 0, time: time, user: row[4].string ?? "", note: row[5].string,
        reverts: numbers[6],
        tally: Tally(
          inserted: numbers[8] ?? 0, updated: numbers[9] ?? 0, deleted: numbers[10] ?? 0),
        draft: row[7].integer, token: row[1].integer ?? 0, state: state)
    }
  }

  /// A save's rows, table by table.
  func rows(of entry: LogEntry, in table: String? = nil) throws -> [SavedRows] {
    var tables: [SavedRows] = []
    let sql = """
      SELECT table_name, layout, rows FROM save_rows
      WHERE save = ? AND coalesce(table_name = ? COLLATE NOCASE, true) ORDER BY position
      """
    let arguments = [.integer(Int64(entry.number)), table.map(Value.init) ?? .null]
    try history.forEachRow(sql, arguments) { row in
      let layout = try TableLayout(name: row[0].string ?? "", packed: row[1])
      if tables.last?.layout != layout { tables.append(SavedRows(layout: layout)) }
      try tables[tables.count - 1].unpack(Record(stored: row[2]))
    }
    return tables
  }

  /// Compares a pending save with the database. Nil if it did not happen.
  private func judged(_ entry: LogEntry) throws -> LogEntry? {
    guard entry.state == .pending else { return entry }
    var (isAllOld, isAllNew) = (true, true)
    for saved in try rows(of: entry) {
      guard let (map, rows) = try? saved.converted(in: catalog) else {
        (isAllOld, isAllNew) = (false, false)
        break
      }
      isAllOld = try isAllOld && holds(rows, \.before, without: \.after, in: map)
      isAllNew = try isAllNew && holds(rows, \.after, without: \.before, in: map)
    }
    if isAllOld && !isAllNew { return nil }
    var judged = entry
    judged.state = isAllNew ? .saved : .uncertain
    return judged
  }

  /// Whether the database has every row's `state`, and no row that only the `other` state has.
  private func holds(
    _ rows: [SavedRow], _ state: KeyPath<SavedRow, Record?>,
    without other: KeyPath<SavedRow, Record?>,
    in map: ColumnMap
  ) throws -> Bool {
    let table = map.table
    var present: Set<RowID> = []
    for row in rows {
      guard let record = row[keyPath: state] else { continue }
      present.insert(table.id(of: record))
      guard let found = try table.file.record(table.id(of: record)) else { return false }
      let compared =
        row[keyPath: other] == nil ? table.comparedColumns(in: map) : row.changedColumns
      if found.columns(differingFrom: record).contains(where: compared.contains) { return false }
    }
    return try rows.compactMap { $0[keyPath: other].map(table.id) }
      .allSatisfy { try present.contains($0) || table.file.record($0) == nil }
  }
}

extension StoredTable {
  /// The columns that tell whether a row is still the one that was recorded.
  func comparedColumns(in map: ColumnMap) -> [Int] {
    let added = map.addedColumns
    return writableColumns.filter { !added.contains($0) && !(hasHiddenRowid && $0 == rowidColumn) }
  }
}
