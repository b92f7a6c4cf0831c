import CStetSQLite
import StetDrafts
import StetEngine
import StetSQL

/// Asks SQLite's authorizer what users' SQL does, and refuses all but reading and changing rows.
final class SQLGuard {
  /// Judges each INSERT, DELETE and updated column outside triggers. False stops the statement.
  var allowsWrite: (Connection.Request) -> Bool = { _ in true }
  var observe: (Connection.Request) -> Void = { _ in }
  /// The columns that were read, by table. Counting rows reads the column with no name.
  private(set) var reads: [String: Set<String>] = [:]
  private var refusal: Refusal?

  private static let functionsWithEffects: Set<String> = [
    "load_extension", "fts3_tokenizer", "optimize",
  ]
  /// Their argument is only a subject.
  private static let inspectingPragmas: Set<String> = [
    "table_info", "table_xinfo", "table_list", "index_list", "index_info", "index_xinfo",
    "foreign_key_list", "foreign_key_check", "integrity_check", "quick_check",
  ]
  /// These only read if they have no argument.
  private static let reportingPragmas: Set<String> = [
    "application_id", "auto_vacuum", "collation_list", "compile_options", "data_version",
    "database_list", "encoding", "freelist_count", "function_list", "journal_mode", "module_list",
    "page_count", "page_size", "pragma_list", "schema_version", "synchronous", "user_version",
    "busy_timeout", "cache_size", "journal_size_limit", "locking_mode", "max_page_count",
    "recursive_triggers", "secure_delete", "temp_store", "wal_autocheckpoint",
  ]

  func watch<Result>(_ connection: Connection, _ body: () throws -> Result) throws -> Result {
    do {
      return try connection.authorizing(allows, body)
    } catch let error as DatabaseError {
      throw refusal ?? error
    }
  }

  private func allows(_ request: Connection.Request) -> Bool {
    observe(request)
    switch request.action {
    case SQLITE_SELECT, SQLITE_RECURSIVE: return true
    case SQLITE_READ:
      if let table = request.subject { reads[table, default: []].insert(request.detail ?? "") }
      return true
    case SQLITE_INSERT, SQLITE_UPDATE, SQLITE_DELETE:
      return request.context != nil || allowsWrite(request)
    case SQLITE_FUNCTION:
      let name = request.detail?.lowercased() ?? ""
      return !Self.functionsWithEffects.contains(name)
        || refuse(.functionWithEffects(name: name))
    case SQLITE_PRAGMA:
      let name = request.subject?.lowercased() ?? ""
      if name == "foreign_keys" {
        return refuse(.foreignKeysPragma)
      }
      return Self.inspectingPragmas.contains(name)
        || (request.detail == nil && Self.reportingPragmas.contains(name))
        || refuse(.writingPragma(name: name))
    case SQLITE_TRANSACTION, SQLITE_SAVEPOINT:
      refusal = refusal ?? Refusal(.transactionControl)
      return false
    case SQLITE_ATTACH, SQLITE_DETACH: return refuse(.attach)
    default: return refuse(.schemaChange)
    }
  }

  private func refuse(_ problem: SQLiteProblem) -> Bool {
    refusal = refusal ?? Refusal(problem)
    return false
  }
}
