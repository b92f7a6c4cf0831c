import StetDrafts
import StetSQLite
import StetValues

extension HistoryFile: History {
  package var commitsWithDatabase: Bool { false }

  /// Whoever can write the file can do anything.
  package func access() -> HistoryAccess { HistoryAccess() }

  /// A file is made only when there is something to put in it.
  package func prepareToWrite() {}

  package func saves(_ selection: SaveSelection) throws -> [[Value]] {
    let (condition, arguments) = try condition(for: selection)
    // Nearly always there is none, and every save asks.
    if case .recentlyPending = selection,
      try rows("SELECT 1 FROM save WHERE \(condition)").isEmpty
    {
      return []
    }
    let ofProposal = ["user", "agent"].map {
      "(SELECT p.\($0) FROM proposal p WHERE p.number = save.proposal)"
    }
    let sql = """
      SELECT number, token, state, time, user, note, reverts, draft, inserted, updated, deleted,
        EXISTS (SELECT 1 FROM save_rows WHERE save = number AND length(rows) = 0),
        \(try columns(["accepted", "unrecorded", "patch"], since: 3)),
        \(try columns(["proposal", "amended"] + ofProposal + NewSave.batchColumns, since: 4)),
        \(try columns(Format.provenanceColumns, since: 3))
      FROM save WHERE (\(condition)) \(selection.hasParts ? "" : "AND number > 0") ORDER BY number
      """
    return try rows(sql, arguments)
  }

  private static let recentlyPending: String = """
    state = 'pending' AND (number > (SELECT max(number) FROM save) - \(SaveSelection.recentCount)
      OR number < (SELECT min(number) FROM save) + \(SaveSelection.recentCount))
    """

  private func condition(for selection: SaveSelection) throws -> (String, [Value]) {
    switch selection {
    case .all: ("true", [])
    case .numbers(let range):
      (
        "number BETWEEN ? AND ?",
        [Value(number: range.lowerBound), Value(number: range.upperBound)]
      )
    case .listed(let numbers):
      ("number IN (SELECT value FROM json_each(?))", [Value("\(numbers)")])
    case .recentlyPending: (Self.recentlyPending, [])
    case .changing(let table):
      ("number IN (SELECT save FROM save_rows WHERE table_name = ? COLLATE NOCASE)", [Value(table)])
    case .reverting(let number): ("reverts = ?", [Value(number: number)])
    case .applying(let patch): ("instr(\(try columns(["patch"], since: 3)), ?)", [Value(patch)])
    case .ofDraft(let token): ("draft = ?", [.integer(token)])
    case .parts(nil): ("number < 0", [])
    case .parts(let numbers?):
      ("number < 0 AND part_of IN (SELECT value FROM json_each(?))", [Value("\(numbers)")])
    }
  }

  package func lastSaveNumber() throws -> Int {
    try rows("SELECT max(number) FROM save").first?.first?.number ?? 0
  }

  package func forEachChunk(
    ofSave number: Int?, in table: String?, _ body: (Int, Chunk) throws -> Void
  ) throws {
    let sql = """
      SELECT save, table_name, layout, rows, \(try columns(["part"], since: 4)) FROM save_rows
      WHERE \(number == nil ? "?1 IS NULL" : "save = ?1") AND coalesce(table_name = ?2 COLLATE NOCASE, true)
      ORDER BY save, position
      """
    try forEachRow(sql, [Value(number: number), Value(text: table)]) { row in
      try body(
        row[0].number ?? 0,
        Chunk(tableName: row[1].string ?? "", layout: row[2], rows: row[3], part: row[4].number))
    }
  }

  private static let insertSQL: String = """
    INSERT INTO save(number, user, state, history_file, \(NewSave.columns))
    VALUES (?, ?, ?, ?, \(NewSave.columns.split(separator: ",").map { _ in "?" }.commaSeparated))
    """

  package func append(_ save: NewSave, chunks: ((Chunk) throws -> Void) throws -> Void) throws
    -> Int?
  {
    try writing(isDurable: true) { connection in
      if let proposal = save.proposal, try !isOpen(proposal: proposal) { return nil }
      var (part, position): (Value, Int64) = (.null, 0)
      if let whole = save.partOf {
        let sql = """
          SELECT min(min(number), 0) - 1, (SELECT max(position) FROM save_rows WHERE save = \(whole)) FROM save
          """
        for row in try connection.rows(sql) { (part, position) = (row[0], row[1].integer ?? 0) }
      }
      let own = [part, Value(save.user), Value(save.state.rawValue), Value(text: identity)]
      try connection.run(Self.insertSQL, own + save.values)
      let number = connection.lastInsertedRowid
      let whole = Value(number: save.partOf ?? Int(number))
      try chunks { chunk in
        position += 1
        if chunk.isLarge { postponeFoldingLog(of: connection) }
        try connection.run(
          "INSERT INTO save_rows VALUES (?, ?, ?, ?, ?, ?)",
          [whole, .integer(position), Value(chunk.tableName), chunk.layout, chunk.rows, part])
      }
      if let proposal = save.proposal {
        try connection.run(
          "UPDATE proposal SET closed_by = ?, save = ? WHERE number = ?",
          [Value(save.user), .integer(number), Value(number: proposal)])
      }
      return Int(number)
    }
  }

  package func setState(_ state: SaveState, ofSave number: Int, token: Int64) throws -> Bool {
    try writing(isDurable: false) { connection in
      try connection.run(
        "UPDATE save SET state = iif(state = 'saved', state, ?) WHERE number = ? AND token = ?",
        [Value(state.rawValue), Value(number: number), .integer(token)])
      return connection.changedRowCount > 0
    }
  }

  package func withdrawSave(_ number: Int, token: Int64) throws {
    try writing(isDurable: false) { connection in
      let number = Value(number: number)
      try connection.run(
        "DELETE FROM save WHERE number = ? AND token = ? AND state = 'pending'",
        [number, .integer(token)])
      guard connection.changedRowCount > 0 else { return }
      try connection.run(
        "DELETE FROM save_rows WHERE \(number.integer ?? 0 < 0 ? "part" : "save") = ?", [number])
      try connection.run(
        "UPDATE proposal SET closed_by = NULL, save = NULL WHERE save = ?", [number])
    }
  }

  /// The names of a save's tables stay, for `log TABLE`.
  package func forget(_ erasure: Erasure, by user: String) throws {
    guard !erasure.isEmpty else { return }
    try writing(isDurable: true) { connection in
      for number in erasure.saves + erasure.notesOfSaves {
        try connection.run("UPDATE save SET note = NULL WHERE number = ?", [Value(number: number)])
      }
      for number in erasure.saves.map(Value.init(number:)) {
        try connection.run("UPDATE save_rows SET rows = x'' WHERE save = ?", [number])
        // The words of a risk may name a row.
        try connection.run(
          "UPDATE save SET accepted = x'' WHERE (number = ?1 OR number < 0 AND part_of = ?1) AND accepted IS NOT NULL",
          [number])
      }
      let sql = """
        UPDATE proposal SET details = x'', note = NULL, closing_note = NULL, closed_by = coalesce(closed_by, ?)
        WHERE number = ?
        """
      for number in erasure.proposals {
        try connection.run(sql, [Value(user), Value(number: number)])
      }
    }
  }
}
