import StetCoreData
import StetDrafts
import StetEngine
import StetHistory
import StetPostgres
import StetSQLite

/// The only code that knows which engine a store has.
extension Store {
  /// Opens an existing file, or the PostgreSQL database that a `postgres://` URI names.
  public convenience init(path: String, options: Options = Options()) throws {
    guard !Self.isServer(path) else {
      try self.init(uri: path, options: options)
      return
    }
    try self.init(
      SQLiteEngine(
        path: path, timeout: options.timeout, time: options.fixedTime,
        extensions: options.extensions), options: options)
  }

  /// Builds a database in memory from SQL.
  public convenience init(schema: String, options: Options = Options()) throws {
    try self.init(
      SQLiteEngine(schema: schema, time: options.fixedTime, extensions: options.extensions),
      options: options)
  }

  /// Makes a file, which must not exist, from SQL.
  public convenience init(creating path: String, schema: String, options: Options = Options())
    throws
  {
    guard !Self.isServer(path) else { throw Refusal(.onlyForFiles("--create")) }
    try SQLiteEngine.create(
      path, schema: schema, time: options.fixedTime, extensions: options.extensions)
    try self.init(path: path, options: options)
  }

  /// Opens any engine, with its tables as they are.
  package convenience init(engine: any Engine, history: HistoryFile, options: Options) throws {
    self.init(on: try Database(engine, history: history) { _ in nil }, options: options)
  }

  private convenience init(_ engine: SQLiteEngine, options: Options) throws {
    if options.historyFile.map(engine.ownsFile) == true { throw Refusal(.historyIsDatabase) }
    let file = HistoryFile(
      beside: engine.file, at: engine.file == nil ? nil : options.historyFile,
      timeout: options.timeout)
    let shared = engine.file.flatMap { options.sharedHistory(of: .file(path: $0.path)) }
    let database = try Database(engine, history: file, shared: shared) {
      options.isPlain ? nil : try AppleStore.mapping(for: $0, on: engine.connection)
    }
    database.risksToApplication = { try AppleStore.risks(of: $0, in: $1, on: engine.connection) }
    self.init(on: database, options: options)
  }

  private convenience init(uri: String, options: Options) throws {
    guard options.extensions.isEmpty else { throw Refusal(.onlyForFiles("--load")) }
    let engine = try PostgresEngine(
      uri: uri, timeout: options.timeout, askPassword: options.askPassword)
    if options.isForAgent { engine.confineUsersSQL() }
    let usual = StateFolder.path.flatMap { folder in
      engine.identity.map { "\(folder)/postgres-\($0)" }
    }
    let path = options.historyFile ?? usual
    let shared = options.sharedHistory(of: .server(engine))
    guard path != nil || shared != nil || !options.keepsHistory || options.isReadOnly else {
      throw engine.identity == nil ? Refusal(.nameless) : Refusal(.noStateFolder)
    }
    let file = HistoryFile(beside: nil, at: path, timeout: options.timeout)
    self.init(
      on: try Database(engine, history: file, shared: shared) { _ in nil }, options: options)
  }

  /// The SQL that creates a shared history, for an owner who would rather run it in psql.
  package static var sharedHistoryScript: String { SharedFormat.script }

  package static func isServer(_ path: String) -> Bool { PostgresEngine.opens(path) }

  /// Runs those of the steps that a SQLite file has not had yet, and makes the file if there is none.
  package static func migrate(_ path: String, by steps: [String], options: Options) throws {
    guard !isServer(path) else { throw Refusal(.onlyForFiles("migrations:")) }
    try Migrations(steps).run(on: path, timeout: options.timeout, isReadOnly: options.isReadOnly)
  }

  /// Copies a database as it is at one moment, into a file that must not exist.
  package static func copy(_ source: String, to target: String) throws {
    try DatabaseFile(source).copy(to: target)
  }
}

extension Store.Options {
  fileprivate var historyFile: String? { historyPath.flatMap { Store.isServer($0) ? nil : $0 } }

  fileprivate func sharedHistory(of subject: SharedHistory.Subject) -> SharedHistory? {
    guard let uri = historyPath, Store.isServer(uri) else { return nil }
    return SharedHistory(uri: uri, of: subject, timeout: timeout, askPassword: askPassword)
  }
}
