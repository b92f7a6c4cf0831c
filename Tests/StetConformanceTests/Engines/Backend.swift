import StetHistory
import StetSQLite
import StetStore
import TestSupport

/// The engines that must keep the promises. A new one adds a case here, and a `TestDatabase`.
enum Backend: CaseIterable {
  case sqlite, sqliteWithLog

  /// In `schema`, `KEY` stands for an integer primary key that the database assigns.
  func makeDatabase(_ schema: String) throws -> any TestDatabase {
    switch self {
    case .sqlite: try SQLiteDatabase(schema, journal: .rollback)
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
