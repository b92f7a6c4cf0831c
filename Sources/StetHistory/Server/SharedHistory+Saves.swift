import StetDrafts
import StetEngine
import StetPostgres

extension SharedHistory: History {
  private static let hasOutcome: String =
    "EXISTS (SELECT FROM stet.save_outcome o WHERE o.database = s.database AND o.save = s.number)"
  private static let lastNumber: String =
    "SELECT coalesce(max(number), 0) FROM stet.save WHERE database = $1"

  package func saves(_ selection: SaveSelection) throws -> [[Value]] {
    let (condition, arguments) = Self.condition(for: selection)
    let sql = """
      SELECT s.number, token, coalesce(o.state, 'pending'), s.time, s.author, s.note, reverts, s.draft,
        s.inserted, s.updated, s.deleted, forgotten, accepted, unrecorded, patch, proposal, amended,
        p.author, p.agent, \(NewSave.batchColumns.joined(separator: ", ")), s.place, s.role, s.marks, NULL
      FROM stet.save s LEFT JOIN stet.proposal p ON p.number = s.proposal
      LEFT JOIN LATERAL (
        SELECT state FROM stet.save_outcome WHERE database = s.database AND save = s.number
        ORDER BY state LIMIT 1) o ON true
      WHERE s.database = $1 AND o.state IS DISTINCT FROM 'withdrawn' AND \(condition)
        \(selection.hasParts ? "" : "AND s.number > 0") ORDER BY s.number
      """
    return try rows(sql, arguments, to: .readSaves)
  }

  private static func condition(for selection: SaveSelection) -> (String, [Value]) {
    switch selection {
    case .all: ("true", [])
    case .numbers(let range):
      ("s.number BETWEEN $2 AND $3", [range.lowerBound, range.upperBound].map(Value.init(number:)))
    case .listed(let numbers): ("s.number = ANY($2::bigint[])", [array(of: numbers)])
    case .recentlyPending:
      // A team has more saves under way at once than one machine has.
      (
        """
        o.state IS NULL AND s.number IN (
          (SELECT number FROM stet.save WHERE database = $1 ORDER BY 1 DESC LIMIT $2)
          UNION ALL (SELECT number FROM stet.save WHERE database = $1 AND number < 0 ORDER BY 1 LIMIT $2))
        """,
        [Value(number: 8 * SaveSelection.recentCount)]
      )
    case .changing(let table):
      (
        "s.number IN (SELECT save FROM stet.save_rows WHERE database = $1 AND \(isTable("$2")))",
        [Value(table)]
      )
    case .reverting(let number): ("reverts = $2", [Value(number: number)])
    case .applying(let patch): ("patch IS NOT NULL AND strpos(patch, $2) > 0", [Value(patch)])
    case .ofDraft(let token): ("s.draft = $2", [.integer(token)])
    case .parts(nil): ("s.number < 0", [])
    case .parts(let numbers?):
      ("s.number < 0 AND part_of = ANY($2::bigint[])", [array(of: numbers)])
    }
  }

  private static func array(of numbers: [Int]) -> Value {
    Value("{\(numbers.map(String.init).joined(separator: ","))}")
  }

  /// As in a file, only the case of ASCII letters is ignored.
  private static func isTable(_ marker: String) -> String {
    #"lower(table_name COLLATE "C") = lower(\#(marker) COLLATE "C")"#
  }

  package func lastSaveNumber() throws -> Int {
    try rows(Self.lastNumber, to: .readSaves).first?[0].number ?? 0
  }

  package func forEachChunk(
    ofSave number: Int?, in table: String?, _ body: (Int, Chunk) throws -> Void
  ) throws {
    // A layout is larger than the rows of most saves, and nearly always that of the chunk before.
    let sql = """
      SELECT save, table_name, nullif(layout, lag(layout) OVER (ORDER BY save, position)), rows, part
      FROM stet.save_rows WHERE database = $1
        AND ($2::bigint IS NULL OR save = $2) AND ($3::text IS NULL OR \(Self.isTable("$3")))
      ORDER BY save, position
      """
    var layout = Value.null
    try forEachRow(sql, [Value(number: number), Value(text: table)], to: .readSaves) { row in
      if !row[2].isNull { layout = row[2] }
      try body(
        row[0].number ?? 0,
        Chunk(tableName: row[1].string ?? "", layout: layout, rows: row[3], part: row[4].number))
    }
  }

  private static let insertChunk: String = """
    INSERT INTO stet.save_rows(database, save, part, table_name, layout, rows, position)
    VALUES ($1, $2, $3, $4, $5, $6,
      (SELECT coalesce(max(position), 0) + 1 FROM stet.save_rows WHERE database = $1 AND save = $2))
    """

  /// A second writer waits at the key for the first to commit, and then takes the next number. So the
  /// numbers are in the order of the records' commits, and each save sees all those before it.
  package func append(_ save: NewSave, chunks: ((Chunk) throws -> Void) throws -> Void) throws
    -> Int?
  {
    let database = try database()
    let next =
      save.partOf == nil
      ? "(\(Self.lastNumber)) + 1"
      : "(SELECT least(min(number), 0) - 1 FROM stet.save WHERE database = $1)"
    let insert = Statement(
      """
      INSERT INTO stet.save(database, number, \(NewSave.columns))
      VALUES ($1, \(next), \(Self.markers(for: save.values, after: 1)))
      ON CONFLICT DO NOTHING RETURNING number
      """, [database] + save.values)
    return try unlessProposalIsClosed {
      try writing(to: .appendSaves) { session in
        let number = try insertNumbered(insert, in: session)
        if let proposal = save.proposal {
          try close(proposal: proposal, bySave: number, note: nil, in: session)
        }
        var waiting = save.state == .pending ? [] : [try outcome(save.state.rawValue, of: number)]
        var waitingBytes = 0
        let place = [save.partOf ?? number, save.partOf.map { _ in number }].map(
          Value.init(number:))
        try chunks { chunk in
          waiting.append(
            Statement(
              Self.insertChunk,
              [database] + place + [Value(chunk.tableName), chunk.layout, chunk.rows]))
          if case .blob(let bytes) = chunk.rows { waitingBytes += bytes.count }
          guard waitingBytes > 1 << 20 else { return }
          try session.run(waiting)
          (waiting, waitingBytes) = ([], 0)
        }
        if !waiting.isEmpty { try session.run(waiting) }
        return number
      }
    }
  }

  package func setState(_ state: SaveState, ofSave number: Int, token: Int64) throws -> Bool {
    try settle(number, as: state.rawValue)
    // A record never goes, and its author's word overrules a withdrawal.
    return true
  }

  package func withdrawSave(_ number: Int, token: Int64) throws {
    try settle(number, as: "withdrawn")
  }

  private func settle(_ number: Int, as state: String) throws {
    try writing(to: .appendSaves) { _ = try $0.run([outcome(state, of: number)]) }
  }

  private func outcome(_ state: String, of number: Int) throws -> Statement {
    Statement(
      """
      INSERT INTO stet.save_outcome SELECT database, number, $3 FROM stet.save s
      WHERE database = $1 AND number = $2 AND (NOT \(Self.hasOutcome) OR $3 = 'saved' AND author = session_user)
      ON CONFLICT DO NOTHING
      """, [try database(), Value(number: number), Value(state)])
  }

  // MARK: Forgetting

  /// A withdrawn save keeps its rows until now, since no editor may delete them.
  package func forget(_ erasure: Erasure, by user: String) throws {
    guard try exists() else { return }
    let database = try database()
    func statement(_ sql: String, _ numbers: [Int]) -> Statement {
      Statement(sql, [database, Self.array(of: numbers)])
    }
    let saves = """
      (SELECT unnest($2::bigint[]) UNION ALL
       SELECT save FROM stet.save_outcome WHERE database = $1 GROUP BY save HAVING min(state) = 'withdrawn')
      """
    let isListed = "database = $1 AND number = ANY($2::bigint[])"
    let statements = [
      statement("UPDATE stet.save SET note = NULL WHERE \(isListed)", erasure.notesOfSaves),
      statement(
        """
        UPDATE stet.save SET note = NULL, accepted = substr(accepted, 1, 0), forgotten = 1
        WHERE database = $1 AND (number IN \(saves) OR part_of = ANY($2::bigint[]))
        """, erasure.saves),
      statement(
        "UPDATE stet.save_rows SET rows = '' WHERE database = $1 AND (save IN \(saves) OR part IN \(saves))",
        erasure.saves
      ),
      statement(
        "UPDATE stet.proposal SET note = NULL, details = '' WHERE \(isListed)", erasure.proposals),
      statement(
        """
        UPDATE stet.proposal_closure SET note = NULL
        WHERE proposal IN (SELECT number FROM stet.proposal WHERE \(isListed))
        """, erasure.proposals),
    ]
    let closures = erasure.proposals.map { Self.closure(of: $0, bySave: nil, note: nil) }
    try writing(to: .forget) { _ = try $0.run(statements + closures) }
  }

  /// Writes the tables afresh, without the old versions of their rows. Unlike VACUUM FULL, CLUSTER runs in a
  /// transaction, and so waits no longer for its lock than any statement.
  package func scrub() throws {
    guard try exists() else { return }
    do {
      for table in ["save", "save_rows", "proposal", "proposal_closure"] {
        try writing(to: .forget) {
          _ = try $0.run([Statement("CLUSTER stet.\(table) USING \(table)_pkey")])
        }
      }
    } catch let error as DatabaseError {
      throw Refusal(.notScrubbed(history: name, cause: error.isLocked ? nil : error))
    }
  }
}
