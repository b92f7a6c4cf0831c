import StetDrafts
import StetEngine

/// The saves in a history.
package struct SaveLog {
  let history: any History
  /// Pending saves are compared with its saved rows.
  let view: StackView

  package init(_ history: any History, of view: StackView) {
    (self.history, self.view) = (history, view)
  }

  // MARK: Writing

  /// Numbers the entry and stores it durably. Returns false, with nothing stored, if its proposal is closed.
  package func append(_ entry: inout LogEntry, _ written: WrittenChanges) throws -> Bool {
    entry.token = written.receipt ?? entry.token
    entry.unrecorded = written.unrecorded.map {
      UnrecordedTable(name: $0.tableName, lastingName: $0.lastingName, isAppending: $0.isAppending)
    }
    if history.commitsWithDatabase { entry.state = .saved }
    let number = try history.append(entry.stored) { add in
      for group in written.all + written.keptChildren {
        let layout = try Layout(group.table, in: view.catalog)
        // The column that tells which entity a row belongs to.
        let extra = view.catalog.mapping?.tables.filter { $0.id == group.table.id }.compactMap(
          \.membership?.column)
        try LoggedRows.pack(group, of: written, keeping: extra ?? layout.identifyingColumns) {
          rows in
          try add(
            Chunk(
              tableName: group.table.lastingName, layout: .blob(layout.packed.bytes),
              rows: .blob(rows.bytes)))
        }
      }
    }
    entry.number = number ?? 0
    return number != nil
  }

  /// Another process may have judged the save meanwhile, and wrongly if the rows changed again.
  package func confirm(_ entry: inout LogEntry, _ written: WrittenChanges) throws {
    guard entry.state != .saved else { return }
    entry.state = .saved
    guard try !history.setState(.saved, ofSave: entry.number, token: entry.token),
      try !append(&entry, written)
    else { return }
    // It is in the database, whoever has closed its proposal since.
    entry.proposal = nil
    _ = try append(&entry, written)
  }

  /// A record that was to commit with the database has gone with it.
  package func withdraw(_ entry: LogEntry) throws {
    if entry.state == .pending { try history.withdrawSave(entry.number, token: entry.token) }
  }

  /// Only while nobody can be halfway through a save that the engine cannot tell of: in a save's own
  /// transaction, before it writes.
  package func settle(_ selection: SaveSelection = .recentlyPending) throws {
    for entry in try stored(selection)
    where try entry.state == .pending && !entry.isOfOtherServer
      && view.transaction.fate(ofSave: entry.token) != .underWay
    {
      guard let judged = try judged(entry) else {
        try withdraw(entry)
        continue
      }
      _ = try history.setState(judged.state, ofSave: entry.number, token: entry.token)
    }
  }

  // MARK: Reading

  /// The saves that happened, or may have, oldest first.
  package func entries(_ selection: SaveSelection = .all) throws -> [LogEntry] {
    var entries = try stored(selection).compactMap(judged)
    let batched = entries.indices.filter { entries[$0].batch != nil }
    guard !batched.isEmpty, !selection.hasParts else { return entries }
    let parts = try self.entries(.parts(ofSaves: batched.map { entries[$0].number }))
    let partsBySave = Dictionary(grouping: parts.reversed()) { $0.batch?.partOf }
    for place in batched {
      if entries[place].isUncertain { entries[place].batch?.rowsLeft = nil }
      for part in partsBySave[entries[place].number] ?? [] { entries[place].absorb(part) }
    }
    return entries
  }

  package func entry(_ number: Int) throws -> LogEntry? {
    try entries(.numbers(number...number)).first
  }

  /// The latest that `isWanted`.
  package func lastEntry(where isWanted: (LogEntry) -> Bool) throws -> LogEntry? {
    var end = try history.lastSaveNumber()
    var count = 2
    while end > 0 {
      if let entry = try entries(.numbers(end - count + 1...end)).last(where: isWanted) {
        return entry
      }
      end -= count
      count = min(count, .max / 2) * 2
    }
    return nil
  }

  package func lastEntry(reverting number: Int) throws -> LogEntry? {
    try entries(.reverting(number)).last { $0.elsewhere == nil }
  }

  /// None for someone who may only propose. The save of their proposal asks again.
  package func entries(ofPatch id: String, before number: Int) throws -> [LogEntry] {
    guard try history.access().readsSaves else { return [] }
    return try entries(.applying(patch: id)).filter {
      $0.number < number && $0.patches.contains(id)
    }
  }

  /// Whether a save is yet to be confirmed, which only its rows may be able to decide.
  package func hasPendingSave() throws -> Bool {
    try !history.saves(.recentlyPending).isEmpty
  }

  /// The pending saves that did not happen, and that nobody has withdrawn yet.
  func failedSaves() throws -> [LogEntry] {
    try stored(.recentlyPending).filter { try judged($0) == nil }
  }

  private func stored(_ selection: SaveSelection) throws -> [LogEntry] {
    try history.saves(selection).map { try LogEntry(stored: $0, in: history, of: view) }
  }

  /// A save's rows, table by table.
  package func rows(of entry: LogEntry, in table: String? = nil) throws -> [LoggedRows] {
    var tables: [LoggedRows] = []
    let whole = entry.batch?.partOf
    let laterParts = entry.batch?.laterParts ?? []
    try forEachSave(whole ?? entry.number, in: table) { part in
      whole == nil ? part.map(laterParts.contains) ?? true : part == entry.number
    } _: {
      tables = $1
    }
    return tables
  }

  /// Hands `body` each save that changed a table, with its rows there. It reads them all in one go.
  package func forEachSave(
    changing table: String, _ body: (LogEntry, [LoggedRows]) throws -> Void
  ) throws {
    var entries = try entries(.changing(table: table))[...]
    let parts = Set(entries.compactMap(\.batch?.laterParts).joined())
    try forEachSave(nil, in: table, counting: { $0.map(parts.contains) ?? true }) {
      number, tables in
      entries = entries.drop { $0.number < number }
      if let entry = entries.first, entry.number == number { try body(entry, tables) }
    }
  }

  /// The saves in which `choose` finds some rows of a table, with only those.
  package func saves(changing table: String, choose: (LoggedRows) throws -> [LoggedRow]) throws
    -> [(entry: LogEntry, tables: [LoggedRows])]
  {
    var found: [Int: [LoggedRows]] = [:]
    let parts = Set(try entries(.parts(ofSaves: nil)).map(\.number))
    try forEachSave(nil, in: table, counting: { $0.map(parts.contains) ?? true }) {
      number, tables in
      for saved in tables {
        let rows = try choose(saved)
        guard !rows.isEmpty else { continue }
        found[number, default: []].append(LoggedRows(layout: saved.layout, rows: rows))
      }
    }
    return try entries(.listed(Array(found.keys))).map { ($0, found[$0.number] ?? []) }
  }

  /// `counts` gets the number of a later part's record, or nil for a save's own.
  private func forEachSave(
    _ wanted: Int?, in table: String?, counting counts: (Int?) -> Bool,
    _ body: (Int, [LoggedRows]) throws -> Void
  ) throws {
    var current = 0
    var tables: [LoggedRows] = []
    var known: (packed: Value, layout: Layout)?
    try history.forEachChunk(ofSave: wanted, in: table) { number, chunk in
      try Interruption.check()
      guard counts(chunk.part) else { return }
      if number != current && !tables.isEmpty {
        try body(current, tables)
        tables = []
      }
      current = number
      let isKnown = known?.packed == chunk.layout && known?.layout.name == chunk.tableName
      let layout =
        try (isKnown ? known?.layout : nil) ?? Layout(name: chunk.tableName, packed: chunk.layout)
      known = (chunk.layout, layout)
      // Each part of a batched save goes through its tables again.
      let start = chunk.part == nil ? max(tables.count - 1, 0) : 0
      let place = tables[start...].lastIndex { $0.layout == layout } ?? tables.count
      if place == tables.count { tables.append(LoggedRows(layout: layout)) }
      let rows = try Record(stored: chunk.rows)
      try Memory.hold(rows)
      try tables[place].unpack(rows)
    }
    if !tables.isEmpty { try body(current, tables) }
  }

  // MARK: Pending saves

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
