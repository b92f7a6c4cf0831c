import Foundation
import StetEngine
import StetHistory
import StetPostgres
import StetStore
import TestSupport
import Testing

/// A PostgreSQL database on the server of `Tests/Scripts/with-postgres`.
final class ServerDatabase: TestDatabase {
  static let capabilities: Set<Capability> = [.hasDeferrableUniqueKeys]
  static let reasonForAbsence: String? =
    PostgresDatabase.isAvailable ? nil : "the tests do not run under Tests/Scripts/with-postgres"

  let folder: TemporaryFolder
  private let database: PostgresDatabase
  private var triggerCount: Int = 0

  init(_ sql: String, on backend: Backend) throws {
    folder = try TemporaryFolder()
    database = try SpareDatabases.shared.takeEmptyDatabase()
    if sql.contains("COLLATE caseless") {
      try execute(
        "CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
      )
    }
    try execute(Self.addingLateReferencesLast(sql))
    try execute(
      """
      SELECT format('SELECT setval(%L, max(id)) FROM %s HAVING max(id) > 0', objid::regclass, refobjid::regclass)
      FROM pg_depend JOIN pg_sequence ON seqrelid = objid WHERE deptype = 'a' \\gexec
      """)
  }

  deinit {
    SpareDatabases.shared.giveBack(database)
  }

  var address: String { database.routedURI }

  func historyPath() throws -> String {
    let names = try FileManager.default.contentsOfDirectory(atPath: folder.path("stet"))
    return folder.path("stet/" + (try #require(names.sorted().first { $0.hasPrefix("postgres-") })))
  }

  /// Makes a shared history here, in which stet's role is an editor or, if it `isOwned`, can forget too.
  func addSharedHistory(isOwned: Bool) throws {
    guard !isOwned else {
      try database.rows("GRANT CREATE ON DATABASE \(database.name) TO clerk")
      return
    }
    try database.rows(
      Store.sharedHistoryScript
        + "GRANT USAGE ON SCHEMA stet TO clerk; GRANT SELECT, INSERT ON ALL TABLES IN SCHEMA stet TO clerk"
    )
  }

  /// All that the tables of that history hold, with bytes in hexadecimal.
  func sharedHistoryContents() throws -> String {
    let tables = ["save", "save_rows", "proposal", "proposal_closure"]
    return try PostgresSession(database.uri()).rows(tables.map { "TABLE stet.\($0);" }.joined())
      .joined()
  }

  func connect() throws -> (engine: any Engine, history: HistoryFile) {
    let history = HistoryFile(beside: nil, at: folder.path("history"), timeout: 0)
    return (try PostgresEngine(uri: address, timeout: 0), history)
  }

  func add(_ trigger: Trigger) throws {
    let body =
      switch trigger.action {
      case .run(let statements): statements
      case .refuse(let message): "RAISE EXCEPTION '\(message)'"
      case .skipRow: "RETURN NULL"
      case .assign(_, let column, let expression): "new.\(column) := \(expression)"
      }
    triggerCount += 1
    try database.addTrigger(
      trigger.event, trigger.condition.map { "IF \($0) THEN \(body); END IF" } ?? body,
      named: "trigger_\(triggerCount)")
  }

  func execute(_ sql: String) throws {
    try database.rows(
      sql.replacing("id KEY", with: "id serial PRIMARY KEY")
        .replacing("id SMALLKEY", with: "id smallserial PRIMARY KEY")
        .replacing("id BIGKEY", with: "id bigserial PRIMARY KEY"))
  }

  func lock(_ table: String, running sql: String) throws -> OpenTransaction {
    let session = try database.session("BEGIN; LOCK \(table) IN EXCLUSIVE MODE; " + sql)
    return OpenTransaction { try session.rows("COMMIT") }
  }

  func runInClient(_ script: String) throws -> StetProcess.Result {
    try StetProcess.run(
      ["-Xq", "-v", "ON_ERROR_STOP=1", address], input: script, program: PostgresSession.program)
  }

  func rows(_ sql: String) throws -> [String] { try database.rows(sql) }
  func contents() throws -> [String] { try database.contents() }
  func storedBytes() throws -> [UInt8] { Array(try contents().joined(separator: "\n").utf8) }

  /// Turns each `REFERENCES LATER` into an `ALTER TABLE` at the end.
  private static func addingLateReferencesLast(_ sql: String) -> String {
    let references = sql.matches(of: #/CREATE TABLE (\w+)([^;]*)/#).flatMap { table in
      table.2.matches(of: #/(\w+) [\w ]*REFERENCES LATER ([^,)]*)/#).map { column in
        ";ALTER TABLE \(table.1) ADD FOREIGN KEY (\(column.1)) REFERENCES \(column.2)"
      }
    }
    return sql.replacing(#/REFERENCES LATER [^,)]*/#, with: "") + references.joined()
  }
}

/// Databases that earlier tests have finished with. Emptying one costs far less than creating one.
private final class SpareDatabases: @unchecked Sendable {
  static let shared: SpareDatabases = SpareDatabases()

  private let lock: NSLock = NSLock()
  private var databases: [PostgresDatabase] = []

  func takeEmptyDatabase() throws -> PostgresDatabase {
    guard let database = lock.withLock({ databases.popLast() }) else {
      return try PostgresDatabase("")
    }
    try database.rows(
      """
      ROLLBACK;
      SELECT pg_terminate_backend(pid) FROM pg_stat_activity
      WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid();
      DROP SCHEMA public CASCADE; CREATE SCHEMA public
      """)
    let historyOwner = "SELECT nspowner::regrole FROM pg_namespace WHERE nspname = 'stet'"
    for role in try database.rows(historyOwner) {
      try PostgresSession(database.uri(role: role)).rows("DROP SCHEMA stet CASCADE")
    }
    return database
  }

  func giveBack(_ database: PostgresDatabase) {
    lock.withLock { databases.append(database) }
  }
}
