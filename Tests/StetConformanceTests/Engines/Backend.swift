import StetEngine
import StetHistory
import StetPostgres
import StetSQLite
import TestSupport

/// The engines that must keep the promises. A new one adds a case here, and a `TestDatabase`.
enum Backend: CaseIterable {
  case sqlite, sqliteWithLog, postgres

  static var allCases: [Backend] {
    [.sqlite, .sqliteWithLog] + (PostgresDatabase.isAvailable ? [.postgres] : [])
  }

  /// In `schema`, `KEY` stands for an integer primary key that the database assigns.
  func makeDatabase(_ schema: String) throws -> any TestDatabase {
    switch self {
    case .sqlite: try SQLiteDatabase(schema, journal: .rollback)
    case .postgres: try ServerDatabase(schema)
    case .sqliteWithLog: try SQLiteDatabase(schema, journal: .wal)
    }
  }
}

/// A real database, which stet and its application both have open.
protocol TestDatabase {
  func connect() throws -> (engine: any Engine, history: HistoryFile)

  /// Runs SQL as the application, with its foreign keys enforced.
  func execute(_ sql: String) throws

  /// Each row as one line, such as `1|Ada|NULL`.
  func rows(_ sql: String) throws -> [String]

  /// `event` is such as `BEFORE DELETE ON p`, and `body` one statement that may use `old` or `new`.
  func addTrigger(_ event: String, _ body: String) throws

  /// Keeps every other writer out while `body` runs.
  func locking(_ body: () throws -> Void) throws
}

private struct ServerDatabase: TestDatabase {
  private let database: PostgresDatabase

  init(_ schema: String) throws {
    database = try PostgresDatabase(schema.replacing("id KEY", with: "id serial PRIMARY KEY"))
  }

  func connect() throws -> (engine: any Engine, history: HistoryFile) {
    (
      try PostgresEngine(uri: database.uri(), timeout: 0),
      HistoryFile(beside: nil, at: database.folder.path("history"), timeout: 0)
    )
  }

  func execute(_ sql: String) throws { try database.rows(sql) }
  func rows(_ sql: String) throws -> [String] { try database.rows(sql) }
  func addTrigger(_ event: String, _ body: String) throws { try database.addTrigger(event, body) }

  func locking(_ body: () throws -> Void) throws {
    try withExtendedLifetime(database.session("BEGIN; SELECT FROM item FOR UPDATE"), body)
  }
}

private struct SQLiteDatabase: TestDatabase {
  private let bench: Workbench

  init(_ schema: String, journal: Workbench.Journal) throws {
    bench = try Workbench(
      schema.replacing("id KEY", with: "id INTEGER PRIMARY KEY"), journal: journal)
  }

  func connect() throws -> (engine: any Engine, history: HistoryFile) {
    let engine = try SQLiteEngine(path: bench.path, timeout: 0, time: nil)
    return (engine, HistoryFile(beside: engine.file, timeout: 0))
  }

  func execute(_ sql: String) throws {
    try bench.application("PRAGMA foreign_keys = ON; " + sql)
  }

  func rows(_ sql: String) throws -> [String] {
    try bench.rows(sql)
  }

  func addTrigger(_ event: String, _ body: String) throws {
    try execute("CREATE TRIGGER \"\(event)\" \(event) BEGIN \(body); END")
  }

  func locking(_ body: () throws -> Void) throws {
    try withExtendedLifetime(bench.application("BEGIN IMMEDIATE"), body)
  }
}
