import StetEngine
import StetHistory
import StetSQLite
import TestSupport

final class SQLiteDatabase: TestDatabase {
  static let capabilities: Set<Capability> = [
    .acceptsInvalidStateBetweenStatements, .assignsKeyAboveHighest, .editsTablesWithoutKey,
    .hasVirtualColumns, .holdsOrphans, .infersForms,
  ]
  static let reasonForAbsence: String? = nil

  private let file: Workbench
  private var triggerCount: Int = 0

  init(_ sql: String, on backend: Backend) throws {
    file = try Workbench(Self.translate(sql), journal: backend == .sqliteWithLog ? .wal : .rollback)
  }

  var folder: TemporaryFolder { file.folder }
  var address: String { file.path }

  func historyPath() -> String { file.path + "-stet" }

  func connect() throws -> (engine: any Engine, history: HistoryFile) {
    let engine = try SQLiteEngine(path: file.path, timeout: 0, time: nil)
    return (engine, HistoryFile(beside: engine.file, timeout: 0))
  }

  func add(_ trigger: Trigger) throws {
    var event = trigger.event
    let body: String
    switch trigger.action {
    case .run(let statements): body = statements
    case .refuse(let message): body = "SELECT raise(ABORT, '\(message)')"
    case .skipRow: body = "SELECT raise(IGNORE)"
    case .assign(let table, let column, let expression):
      // A trigger cannot assign to `new` here. It updates the row, which does not fire it again.
      event = event.replacing("BEFORE", with: "AFTER")
      body = "UPDATE \(table) SET \(column) = \(expression) WHERE rowid = new.rowid"
    }
    let condition = trigger.condition.map { "WHEN \($0)" } ?? ""
    triggerCount += 1
    try execute("CREATE TRIGGER trigger_\(triggerCount) \(event) \(condition) BEGIN \(body); END")
  }

  func execute(_ sql: String) throws {
    try file.application(
      "PRAGMA synchronous = OFF; PRAGMA foreign_keys = ON;" + Self.translate(sql))
  }

  func lock(_ table: String, running sql: String) throws -> OpenTransaction {
    let connection = try file.application("PRAGMA foreign_keys = ON; BEGIN IMMEDIATE; " + sql)
    return OpenTransaction { try connection.execute("COMMIT") }
  }

  func runInClient(_ script: String) throws -> StetProcess.Result {
    let settings = "PRAGMA synchronous = OFF; PRAGMA foreign_keys = ON"
    return try StetProcess.run(
      ["-bail", "-init", "/dev/null", "-cmd", settings, file.path], input: script,
      program: "sqlite3")
  }

  func rows(_ sql: String) throws -> [String] { try file.rows(sql) }
  func contents() throws -> [String] { try file.contents() }
  func storedBytes() throws -> [UInt8] { try folder.bytes(Workbench.name) }

  private static func translate(_ sql: String) -> String {
    sql.replacing(/\bid (SMALL|BIG)?KEY/, with: "id INTEGER PRIMARY KEY")
      .replacing("COLLATE caseless", with: "COLLATE NOCASE")
      .replacing("REFERENCES LATER", with: "REFERENCES")
  }
}
