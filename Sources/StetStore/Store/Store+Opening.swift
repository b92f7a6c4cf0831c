import StetCoreData
import StetHistory
import StetSQLite

/// The only code that knows which engine a store has.
extension Store {
  /// Opens an existing file.
  public convenience init(path: String, options: Options = Options()) throws {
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
    try SQLiteEngine.create(
      path, schema: schema, time: options.fixedTime, extensions: options.extensions)
    try self.init(path: path, options: options)
  }

  /// Opens any engine, with its tables as they are.
  package convenience init(engine: any Engine, history: HistoryFile, options: Options) throws {
    self.init(on: try Database(engine, history: history) { _ in nil }, options: options)
  }

  private convenience init(_ engine: SQLiteEngine, options: Options) throws {
    let history = HistoryFile(beside: engine.file, timeout: options.timeout)
    let database = try Database(engine, history: history) {
      options.isPlain ? nil : try AppleStore.mapping(for: $0, on: engine.connection)
    }
    self.init(on: database, options: options)
  }

  /// Copies a database as it is at one moment, into a file that must not exist.
  package static func copy(_ source: String, to target: String) throws {
    try DatabaseFile(source).copy(to: target)
  }
}
