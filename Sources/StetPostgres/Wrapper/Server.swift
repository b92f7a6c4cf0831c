import StetDrafts
import StetEngine
import StetValues

/// One database, over a connection that is made again when it is lost.
///
/// Each read is a transaction of its own, sent whole in one round trip. So nothing is held between two
/// reads, and a pooler may give each to another backend. For the same reason every setting is local.
final class Server {
  struct NoCompanion: Error {
    let cause: String
  }

  struct SchemaCheck {
    let requests: [Request]
    let holds: ([Reply]) -> Bool
  }

  /// It goes along with the next read.
  var pendingCheck: SchemaCheck?
  /// While it is set, reads are answered from it.
  var earlyAnswers: EarlyReplies?
  private(set) var identity: ServerIdentity
  private(set) var isReplaced: Bool = false
  private(set) var isWriting: Bool = false
  private var holdsSnapshot: Bool = false
  var confinesUsersSQL: Bool = false
  let settings: Settings
  let holdsUTF8: Bool
  let timeout: Double
  var waitsForLocks: Bool = true

  private let library: Library
  private let address: Address
  private var connection: Connection
  private var companion: Server?
  private var knownZone: Zone?
  /// Whether the connection was given up because no other got through either.
  private var isOutOfReach: Bool = false

  /// How long a server may be silent before stet asks after it. A wait for a lock ends sooner.
  private static func patience(for timeout: Double) -> Double { timeout + 2 }
  private var patience: Double { Self.patience(for: timeout) }

  convenience init(uri: String, timeout: Double, askPassword: (() -> String?)?) throws {
    let library = try Library.shared.get()
    var address = try Address(uri, with: library)
    let connection: Connection
    do { connection = try Connection(to: address, with: library) } catch let need
      as Connection.NeedsPassword
    {
      guard let password = askPassword?(), !password.isEmpty else { throw need.refusal }
      address.password = password
      connection = try Connection(to: address, with: library)
    }
    try self.init(connection, to: address, with: library, timeout: timeout)
    watch(connection)
  }

  private init(
    _ connection: Connection, to address: Address, with library: Library, timeout: Double
  )
    throws
  {
    self.connection = connection
    self.address = address
    self.library = library
    self.timeout = timeout
    connection.patience = Self.patience(for: timeout)
    holdsUTF8 = connection.setting("server_encoding") == "UTF8"
    identity = try ServerIdentity(on: connection)
    settings = Settings(of: connection, floatDigits: identity.floatDigits, timeout: timeout)
  }

  private func watch(_ connection: Connection) {
    let pulse = Pulse(address: address, library: library, patience: patience)
    connection.isServerAtWork = { [unowned self, id = connection.backendID] in
      let verdict = pulse.verdict(onBackend: id)
      isOutOfReach = verdict == .outOfReach
      return verdict == .atWork
    }
  }

  /// The connection's time zone. Its rules are fetched when first needed.
  func zone() throws -> Zone {
    guard settings.zoneName != nil else { return .utc }
    let zone = try knownZone ?? Zone(of: self)
    knownZone = zone
    return zone
  }

  var isLost: Bool { connection.isLost }
  var majorVersion: Int { connection.majorVersion }

  // MARK: Reading

  func read(_ request: Request) throws -> Reply {
    try read([request])[0]
  }

  /// It can change nothing, and if it fails, a save's transaction goes on.
  @discardableResult
  func read(
    _ requests: [Request], isStreamed: Bool = false, onRows: (Reply) throws -> Void = { _ in }
  ) throws -> [Reply] {
    try Interruption.check()
    if let replies = try earlyAnswers?.replies(to: requests) {
      if isStreamed, let last = replies.last { try onRows(last) }
      return replies
    }
    guard let check = pendingCheck.take() else {
      return try answer(to: requests, isStreamed: isStreamed, onRows: onRows).get()
    }
    // Streamed rows would be handed over before the verdict.
    let replies = try read(check.requests + (isStreamed ? [] : requests))
    guard check.holds(Array(replies.prefix(check.requests.count))) else {
      throw Refusal(.schemaChanged)
    }
    return try isStreamed
      ? read(requests, isStreamed: true, onRows: onRows) : Array(replies.suffix(requests.count))
  }

  /// The replies as far as they go.
  func answer(
    to requests: [Request], isStreamed: Bool = false, onRows: (Reply) throws -> Void = { _ in }
  ) throws -> Connection.Answer {
    var answer = Connection.Answer()
    if isWriting || holdsSnapshot {
      let opening = [Request("SAVEPOINT reading"), Request("SET TRANSACTION READ ONLY")]
      let closing = [Request("ROLLBACK TO reading"), Request("RELEASE reading")]
      answer = connection.exchange(
        opening + requests, then: closing, isStreamed: isStreamed, onRows: onRows)
    } else {
      var hasDelivered = false
      try reconnecting(unless: hasDelivered) {
        answer = connection.exchange(
          readOpening + requests, then: [Request("ROLLBACK")], isStreamed: isStreamed
        ) {
          hasDelivered = true
          try onRows($0)
        }
        if connection.isInTransaction { connection.abandon() }
        if connection.isLost { _ = try answer.get() }
      }
    }
    answer.replies = Array(answer.replies.dropFirst(2))
    return answer
  }

  /// Hands `body` each row as it arrives, and `start` the reply that tells the columns. A query
  /// `asInPsql` runs under the connection's own settings, and its results are still spelled in stet's way. Returns the
  /// replies to `earlier`, which go before it in the same round trip.
  @discardableResult
  func stream(
    _ request: Request, after earlier: [Request] = [], asInPsql: Bool = false,
    start: (Reply) throws -> Void = { _ in }, _ body: (RowReader) throws -> Void
  ) throws -> [Reply] {
    var known: RowReader?
    var requests = [request]
    if asInPsql && settings.ownCall != nil {
      // Counting the rows works them all out before the settings change and the first is spelled.
      requests[0].sql = """
        WITH "stet result" AS MATERIALIZED (\(request.sql)\n) SELECT * FROM "stet result"
        WHERE (SELECT \(settings.spellingCall) FROM "stet result" HAVING count(*) >= 0) IS NOT NULL
        """
    }
    // A literal is read as its statement is parsed, so `earlier` needs the same settings.
    let opening = asInPsql ? settings.toOwn : []
    let replies = try read(opening + earlier + requests, isStreamed: true) { reply in
      if known == nil { try start(reply) }
      let reader = known ?? RowReader(types: reply.types)
      known = reader
      for row in reply.rows {
        reader.read(reply, row: row)
        try body(reader)
      }
    }
    return Array(replies.dropFirst(opening.count).prefix(earlier.count))
  }

  /// The same for a query of stet's own, whose rows are fetched all at once where that can be done.
  func forEachRow(of request: Request, asInPsql: Bool, _ body: (RowReader) throws -> Void) throws {
    guard asInPsql && settings.ownCall != nil else { return try read(request).forEachRow(body) }
    try stream(request, asInPsql: true, body)
  }

  /// The same for a query of stet's own that may give very many rows, which COPY delivers for less.
  /// `body` must ask the server nothing.
  func copy(_ query: String, types: [UInt32], _ body: (RowReader) throws -> Void) throws {
    guard !isWriting && !holdsSnapshot && pendingCheck == nil && earlyAnswers == nil else {
      try stream(Request(query), body)
      return
    }
    defer { rollBack() }
    _ = try reconnecting { try connection.exchange(readOpening).get() }
    let reader = RowReader(types: types)
    _ = try connection.copy(out: Request("COPY (\(query)) TO STDOUT")) { line in
      reader.read(line: line)
      try body(reader)
    }.get()
  }

  /// Until `endTransaction`, every read sees the database as it is now.
  func beginSnapshot() throws {
    let opening = [Request("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"), settings.opening]
    holdsSnapshot = true
    do { _ = try reconnecting { try connection.exchange(opening).get() } } catch {
      endTransaction()
      throw error
    }
  }

  private var readOpening: [Request] {
    [Settings.beginReading, waitsForLocks ? settings.opening : settings.openingWithoutWaiting]
  }

  /// A connection that has lain idle is often found dead only by using it.
  private func reconnecting<Result>(
    unless isTooLate: @autoclosure () -> Bool = false, _ body: () throws -> Result
  ) throws -> Result {
    if !connection.isLost {
      do { return try body() } catch  where connection.isLost && !isTooLate() && !isOutOfReach {
        try Interruption.check()
      }
    }
    guard !isReplaced else { throw Refusal(.otherDatabase) }
    let fresh: Connection
    do {
      fresh = try Connection(
        to: address, with: library, within: isOutOfReach ? patience : .infinity)
    } catch let need as Connection.NeedsPassword { throw need.refusal }
    isOutOfReach = false
    fresh.patience = patience
    let found = try ServerIdentity(on: fresh)
    isReplaced = found.name != identity.name
    guard !isReplaced else { throw Refusal(.otherDatabase) }
    identity = found
    watch(fresh)
    connection = fresh
    return try body()
  }

  // MARK: A second connection

  /// Lends `body` another connection to the same server, which does not see what a save has written.
  func withCompanion<Result>(_ body: (Server) throws -> Result) throws -> Result {
    do {
      let companion = try companion ?? connectAgain()
      self.companion = companion
      let result = try body(companion)
      guard companion.identity.start == identity.start else {
        throw NoCompanion(cause: "the URI led to another server")
      }
      return result
    } catch let need as Connection.NeedsPassword {
      throw NoCompanion(cause: need.refusal.gist)
    } catch let refusal as Refusal {
      throw NoCompanion(cause: refusal.gist)
    } catch let error as DatabaseError where error.sqlState == nil && !error.isInterrupted {
      throw NoCompanion(cause: "it got no answer")
    }
  }

  /// A pooler that has no other backend to give would keep it waiting until the save is over.
  private func connectAgain() throws -> Server {
    let connection = try Connection(to: address, with: library, within: patience)
    return try Server(connection, to: address, with: library, timeout: timeout)
  }

  func dropCompanion() {
    companion = nil
  }

  // MARK: Writing

  /// `more` are further settings. Returns the replies to `queries`.
  @discardableResult
  func beginWriting(_ more: [Request], asking queries: [Request] = []) throws -> [Reply] {
    // "Saved" must survive a power cut, and no constraint is judged sooner than it has to be.
    let durable =
      "SELECT set_config('synchronous_commit', 'local', true) WHERE current_setting('synchronous_commit') = 'off'"
    let opening =
      [
        Request("BEGIN ISOLATION LEVEL READ COMMITTED"), settings.opening, Request(durable),
        Request("SET CONSTRAINTS ALL DEFERRED"), lettingGo(ofRows: 0),
      ] + more + queries
    isWriting = true
    do {
      return try reconnecting { try connection.exchange(opening).get() }.suffix(queries.count)
    } catch {
      endTransaction()
      throw error
    }
  }

  /// A save of so many stays within the time that it has been given at its start.
  static let rowsOfSmallSave: Int = 1000

  /// Between two statements of a save, stet may wait for a second connection and for the history's lock,
  /// and work on its rows. Any longer silence means that it has gone.
  func lettingGo(ofRows count: Int) -> Request {
    Settings.lettingGo(after: 2 * patience + Double(count) / 1000)
  }

  func write(_ requests: [Request]) -> Connection.Answer {
    Interruption.isDue
      ? Connection.Answer(failure: DatabaseError.interrupted) : connection.exchange(requests)
  }

  func copy(_ request: Request, fill: (([UInt8]) throws -> Void) throws -> Void)
    -> Connection.Answer
  {
    connection.copy(in: request, fill: fill)
  }

  /// Rolls back what has not been committed.
  func endTransaction() {
    if isWriting || holdsSnapshot { rollBack() }
    pendingCheck = nil
    isWriting = false
    holdsSnapshot = false
  }

  private func rollBack() {
    guard !connection.isLost, connection.isInTransaction else { return }
    let answer = Interruption.deferring { connection.exchange([Request("ROLLBACK")]) }
    if answer.failure != nil { connection.abandon() }
  }
}
