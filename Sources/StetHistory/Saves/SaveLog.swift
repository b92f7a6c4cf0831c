import StetDrafts
import StetEngine
import StetSQLite
import StetValues

/// The saves in a history file.
package struct SaveLog {
  let history: HistoryFile
  /// Pending saves are compared with its saved rows.
  private let view: StackView

  package init(_ history: HistoryFile, of view: StackView) {
    (self.history, self.view) = (history, view)
  }

  private static let firstColumns: String =
    "token, state, time, user, note, reverts, draft, inserted, updated, deleted"
  private static let insertSQL: String = """
    INSERT INTO save(\(firstColumns), \(Format.laterSaveColumns.commaSeparated))
    VALUES (?\(String(repeating: ", ?", count: 9 + Format.laterSaveColumns.count)))
    """

  // MARK: Writing

  /// Numbers the entry and stores it durably.
  package func append(_ entry: inout LogEntry, _ written: WrittenChanges) throws {
    entry.token = written.receipt ?? entry.token
    let number = { (count: Int?) in count.map { Value.integer(Int64($0)) } ?? .null }
    let values = [
      .integer(entry.token), Value(entry.state.rawValue), .integer(entry.time.unixMicroseconds),
      Value(entry.user), entry.note.map(Value.init) ?? .null, number(entry.reverts),
      entry.draft.map(Value.integer) ?? .null, number(entry.tally.inserted),
      number(entry.tally.updated), number(entry.tally.deleted),
    ]
    let unrecorded = written.unrecorded.flatMap {
      UnrecordedTable(name: $0.tableName, lastingName: $0.lastingName, isAppending: $0.isAppending)
        .packed
    }
    let verdicts = [
      entry.accepted.map { .blob(Record($0.map(Value.init)).bytes) } ?? Value.null,
      unrecorded.isEmpty ? .null : .blob(Record(unrecorded).bytes),
      // No save comes from a proposal yet.
      .null,
      entry.patches.isEmpty ? .null : Value(entry.patches.joined(separator: " ")),
    ]
    entry.number = try history.writing(isDurable: true) { [entry] connection in
      let provenance = StoredProvenance.values(of: entry.provenance, in: history)
      try connection.run(Self.insertSQL, values + provenance + verdicts)
      let save = connection.lastInsertedRowid
      var position: Int64 = 0
      for group in written.all + written.keptChildren {
        let layout = try Layout(group.table, in: view.catalog)
        // The column that tells which entity a row belongs to.
        let extra = view.catalog.mapping?.tables.filter { $0.id == group.table.id }.compactMap(
          \.membership?.column)
        try LoggedRows.pack(group, of: written, keeping: extra ?? layout.identifyingColumns) {
          chunk in
          position += 1
          try connection.run(
            "INSERT INTO save_rows VALUES (?, ?, ?, ?, ?)",
            [
              .integer(save), .integer(position), Value(group.table.lastingName),
              .blob(layout.packed.bytes),
              .blob(chunk.bytes),
            ])
        }
      }
      return Int(save)
    }
  }

  /// Another process may have judged the save meanwhile, and wrongly if the rows changed again.
  package func confirm(_ entry: inout LogEntry, _ written: WrittenChanges) throws {
    entry.state = .saved
    if try !update(entry) { try append(&entry, written) }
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

  package func withdraw(_ entry: LogEntry) throws {
    try history.writing(isDurable: false) { connection in
      let number = Value.integer(Int64(entry.number))
      let sql = "DELETE FROM save WHERE number = ? AND token = ? AND state = 'pending'"
      try connection.run(sql, [number, .integer(entry.token)])
      guard connection.changedRowCount > 0 else { return }
      try connection.run("DELETE FROM save_rows WHERE save = ?", [number])
    }
  }

  /// Only in a save's transaction, before it writes. Every save does this first, so a pending one is
  /// among the last: on a server, as many can be under way as there are writers.
  package func settlePendingSaves() throws {
    let sql =
      "SELECT number FROM save WHERE number > (SELECT max(number) FROM save) - 16 AND state = 'pending'"
    for row in try history.rows(sql) {
      for entry in try stored(where: "number = ? AND state = 'pending'", row)
      where try !entry.isOfOtherServer && view.transaction.fate(ofSave: entry.token) != .underWay {
        if let judged = try judged(entry) { _ = try update(judged) } else { try withdraw(entry) }
      }
    }
  }

  // MARK: Reading

  /// The saves that happened, or may have, oldest first.
  package func entries() throws -> [LogEntry] { try entries(where: "true") }

  package func entry(_ number: Int) throws -> LogEntry? {
    try entries(where: "number = ?", [.integer(Int64(number))]).first
  }

  /// The latest that `isWanted`.
  package func lastEntry(where isWanted: (LogEntry) -> Bool) throws -> LogEntry? {
    var end = try history.rows("SELECT max(number) FROM save").first?.first?.integer ?? 0
    var count: Int64 = 2
    while end > 0 {
      let page = try entries(
        where: "number > ? AND number <= ?", [.integer(end - count), .integer(end)])
      if let entry = page.last(where: isWanted) { return entry }
      end -= count
      count = min(count, .max / 2) * 2
    }
    return nil
  }

  package func entries(changing table: String) throws -> [LogEntry] {
    try entries(
      where: "number IN (SELECT save FROM save_rows WHERE table_name = ? COLLATE NOCASE)",
      [Value(table)])
  }

  package func lastEntry(reverting number: Int) throws -> LogEntry? {
    try entries(where: "reverts = ?", [.integer(Int64(number))]).last { $0.elsewhere == nil }
  }

  package func entries(ofPatch id: String, before number: Int) throws -> [LogEntry] {
    let condition = "instr(\(try history.laterColumns(["patch"])), ?) AND number < ?"
    return try entries(where: condition, [Value(id), .integer(Int64(number))]).filter {
      $0.patches.contains(id)
    }
  }

  func entries(where condition: String, _ arguments: [Value] = []) throws -> [LogEntry] {
    try stored(where: condition, arguments).compactMap(judged)
  }

  private func stored(where condition: String, _ arguments: [Value] = []) throws -> [LogEntry] {
    let sql = """
      SELECT number, \(Self.firstColumns),
        EXISTS (SELECT 1 FROM save_rows WHERE save = number AND length(rows) = 0),
        \(try history.laterColumns(Format.laterSaveColumns))
      FROM save WHERE \(condition) ORDER BY number
      """
    return try history.rows(sql, arguments).map { row in
      let numbers = row.map { $0.integer.map(Int.init) }
      let time = Moment(unixMicroseconds: row[3].integer ?? 0)
      guard let state = row[2].string.flatMap(LogEntry.State.init), time.hasFourDigitYear,
        numbers[8...11].allSatisfy({ (0...Int(Int32.max)).contains($0 ?? -1) })
      else {
        throw Refusal(.damagedHistory)
      }
      var entry = LogEntry(
        time: time, user: row[4].string ?? "", note: row[5].string,
        reverts: numbers[6],
        tally: Tally(
          inserted: numbers[8] ?? 0, updated: numbers[9] ?? 0, deleted: numbers[10] ?? 0),
        draft: row[7].integer)
      entry.isForgotten = numbers[11] == 1
      (entry.number, entry.token, entry.state) = (numbers[0] ?? 0, row[1].integer ?? 0, state)
      let stored = try StoredProvenance(row[12..<16])
      entry.provenance = stored?.provenance
      entry.elsewhere = try stored?.elsewhere(than: view, in: history)
      entry.wasObserved = stored != nil || history.isBesideFile
      entry.accepted =
        row[16].isNull ? nil : try Record(stored: row[16]).values.compactMap(\.string)
      entry.unrecorded = try UnrecordedTable.all(packedIn: row[17])
      entry.patches = row[19].string?.split(separator: " ").map(String.init) ?? []
      return entry
    }
  }

  /// A save's rows, table by table.
  package func rows(of entry: LogEntry, in table: String? = nil) throws -> [LoggedRows] {
    var tables: [LoggedRows] = []
    let sql = """
      SELECT table_name, layout, rows FROM save_rows
      WHERE save = ? AND coalesce(table_name = ? COLLATE NOCASE, true) ORDER BY position
      """
    let arguments = [.integer(Int64(entry.number)), table.map(Value.init) ?? .null]
    try history.forEachRow(sql, arguments) { row in
      let layout = try Layout(name: row[0].string ?? "", packed: row[1])
      if tables.last?.layout != layout { tables.append(LoggedRows(layout: layout)) }
      let chunk = try Record(stored: row[2])
      try Memory.hold(chunk)
      try tables[tables.count - 1].unpack(chunk)
    }
    return tables
  }

  /// Compares a pending save with the database. Nil if it did not happen.
  private func judged(_ entry: LogEntry) throws -> LogEntry? {
    guard entry.state == .pending else { return entry }
    guard !entry.isOfOtherServer else {
      var unjudged = entry
      unjudged.state = .uncertain
      return unjudged
    }
    let fate = try view.transaction.fate(ofSave: entry.token)
    guard fate != .aborted else { return nil }
    var (isAllOld, isAllNew) = (true, true)
    for saved in try rows(of: entry) {
      guard let (map, rows) = try saved.convertedIfPossible(in: view) else {
        (isAllOld, isAllNew) = (false, false)
        break
      }
      isAllOld = try isAllOld && holds(rows, \.before, without: \.after, in: map)
      isAllNew = try isAllNew && holds(rows, \.after, without: \.before, in: map)
    }
    let seemsUnsaved = isAllOld && !isAllNew
    if seemsUnsaved && fate == .unknown { return nil }
    var judged = entry
    // A server that crashed may have given the receipt's number to another transaction.
    let isSaved = fate == .committed ? !seemsUnsaved : isAllNew && fate != .underWay
    judged.state = isSaved ? .saved : .uncertain
    return judged
  }

  /// Whether the database has every row's `state`, and no row that only the `other` state has.
  private func holds(
    _ rows: [LoggedRow], _ state: KeyPath<LoggedRow, Record?>,
    without other: KeyPath<LoggedRow, Record?>,
    in map: ColumnMap
  ) throws -> Bool {
    let table = map.table
    let present = rows.compactMap { row in row[keyPath: state].map { (row: row, record: $0) } }
    let ids = present.map { table.id(of: $0.record) }
    let whole = map.comparedColumns
    for ((row, record), found) in zip(present, try view.savedRecords(ids, in: table)) {
      let compared = row[keyPath: other] == nil ? whole : row.changedColumns
      guard found?.columns(differingFrom: record).contains(where: compared.contains) == false else {
        return false
      }
    }
    let absent = Set(rows.compactMap { $0[keyPath: other].map(table.id) }).subtracting(ids)
    return try view.savedRecords(Array(absent), in: table).allSatisfy { $0 == nil }
  }
}

extension LogEntry {
  /// Only its own database can tell what became of it. A file whose commit never came merely looks replaced.
  fileprivate var isOfOtherServer: Bool { elsewhere?.isReplaced == false }
}
