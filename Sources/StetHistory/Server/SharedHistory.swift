import StetDrafts
import StetEngine
import StetPostgres

/// One database's part of a history in the schema `stet` of a PostgreSQL database.
package final class SharedHistory {
  typealias Statement = PlainSession.Statement

  /// The database whose history it is.
  package enum Subject {
    case server(PostgresEngine)
    case file(path: String)
  }

  private let uri: String
  private let subject: Subject
  private let timeout: Double
  private var connected: PlainSession?
  /// Nil until the history's tables have been found.
  private var knownAccess: HistoryAccess?

  /// A server that cannot be reached yet stands in the way only of what needs the history.
  package init(uri: String, of subject: Subject, timeout: Double, askPassword: (() -> String?)?) {
    self.uri = uri
    self.subject = subject
    // Its own transactions are short, so even `--timeout 0` can afford to wait for one.
    self.timeout = max(timeout, 5)
    // Later a transaction may be open, and then nobody can be asked for a password.
    connected = try? connect(askPassword: askPassword)
  }

  package var name: String { connected.map { "the schema stet of \($0.place)" } ?? "its server" }
  package var identity: String? { nil }
  package var mayHoldUnobservedSaves: Bool { false }
  package var commitsWithDatabase: Bool { connected?.isShared == true }

  func session() throws -> PlainSession {
    do {
      let session = try connected ?? connect(askPassword: nil)
      connected = session
      return session
    } catch let refusal as Refusal {
      throw Refusal(.historyUnreachable(cause: refusal))
    }
  }

  private func connect(askPassword: (() -> String?)?) throws -> PlainSession {
    let edited: PostgresEngine? = if case .server(let engine) = subject { engine } else { nil }
    return try PlainSession(uri: uri, beside: edited, timeout: timeout, askPassword: askPassword)
  }

  /// What the column `database` holds. The history's own database has no name there, so that a dump or an
  /// upgrade, which gives it another identity, keeps its saves.
  func database() throws -> Value {
    switch subject {
    case .server(let engine):
      Value(try engine.databaseKey == session().databaseKey ? "" : engine.databaseKey)
    case .file(let path): Value(path)
    }
  }

  // MARK: Whether it is there, and for whom

  package func access() throws -> HistoryAccess {
    try existingAccess() ?? HistoryAccess(name: session().role)
  }

  func exists() throws -> Bool { try existingAccess() != nil }

  private static let survey: Statement = Statement(
    """
    SELECT relname::text, has_schema_privilege(relnamespace, 'USAGE')::int, has_table_privilege(oid, 'SELECT')::int,
      pg_has_role(relowner, 'USAGE')::int
    FROM pg_class WHERE relnamespace = to_regnamespace('stet')
    """)

  /// Nil if there is no history yet.
  private func existingAccess() throws -> HistoryAccess? {
    if let knownAccess { return knownAccess }
    let session = try session()
    let relations = try session.rows(of: Self.survey)
    guard !relations.isEmpty else { return nil }
    guard let format = relations.first(where: { $0[0].string == "history_format" }) else {
      throw Refusal(.foreignSchema(place: session.place))
    }
    guard format[1].number == 1 else {
      throw Refusal(.notGranted(role: session.role, to: .useHistory))
    }
    let version = try session.rows(of: Statement("SELECT version FROM stet.history_format"))
    guard version == [[.integer(SharedFormat.version)]] else {
      throw Refusal(.newerHistory(name: name, format: version.first?[0].integer ?? 0))
    }
    let saves = relations.first { $0[0].string == "save" }
    knownAccess = HistoryAccess(
      name: session.role, readsSaves: saves?[2].number == 1, mayForget: saves?[3].number == 1)
    return knownAccess
  }

  package func tidyUp(during commit: () throws -> Void) throws { try commit() }

  package func prepareToWrite() throws {
    guard try !exists() else { return }
    let session = try session()
    do {
      try session.writing { _ = try session.run([Statement(SharedFormat.script)]) }
    } catch let error as DatabaseError where error.sqlState != nil {
      // Another may have been first.
      guard try !exists() else { return }
      throw error.isAboutPrivileges
        ? Refusal(.notGranted(role: session.role, to: .createHistory)) : error
    }
  }

  // MARK: Statements

  /// A history that does not exist yet has no rows. `$1` is the database, and `arguments` follow it.
  func forEachRow(
    _ sql: String, _ arguments: [Value] = [], to action: HistoryAction,
    _ body: ([Value]) throws -> Void
  ) throws {
    guard try exists() else { return }
    try explainingDenial(to: action) {
      try session().forEachRow(of: Statement(sql, [database()] + arguments), body)
    }
  }

  func rows(_ sql: String, _ arguments: [Value] = [], to action: HistoryAction) throws -> [[Value]]
  {
    var rows: [[Value]] = []
    try forEachRow(sql, arguments, to: action) { rows.append($0) }
    return rows
  }

  func writing<Result>(to action: HistoryAction, _ body: (PlainSession) throws -> Result) throws
    -> Result
  {
    let session = try session()
    return try explainingDenial(to: action) { try session.writing { try body(session) } }
  }

  /// Runs an `INSERT … ON CONFLICT DO NOTHING RETURNING number` until it finds a number that is free.
  func insertNumbered(_ statement: Statement, in session: PlainSession) throws -> Int {
    let age = Stopwatch()
    repeat {
      if let number = try session.run([statement]).first?[0].number { return number }
    } while age.seconds < timeout
    throw Refusal(.historyBusy)
  }

  static func markers(for values: [Value], after count: Int) -> String {
    values.indices.map { "$\($0 + count + 1)" }.joined(separator: ", ")
  }

  private func explainingDenial<Result>(to action: HistoryAction, _ body: () throws -> Result)
    throws
    -> Result
  {
    do { return try body() } catch let error as DatabaseError where error.isAboutPrivileges {
      throw Refusal(.notGranted(role: try session().role, to: action))
    }
  }
}
