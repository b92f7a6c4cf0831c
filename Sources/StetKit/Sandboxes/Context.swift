import Foundation
internal import StetDrafts
internal import StetStore
internal import StetValues

/// An open database, as it is saved. Edits are made in a ``Scope/sandbox()`` of it.
///
/// No transaction is open between calls, so other programs can use the database meanwhile.
public final class Context: Scope {
  /// How to open a database.
  public struct Options: Sendable {
    /// Sandboxes work, but saving is refused.
    public var isReadOnly: Bool
    /// Saves go on where others changed only other fields, instead of stopping once to say so.
    public var merges: Bool
    /// How long to wait for another writer's lock, in seconds.
    public var timeout: Double
    /// Whether saves are recorded beside the database, so that they can be reverted.
    public var keepsHistory: Bool
    /// Where they are recorded instead. For a server the default is the shell's, in `$XDG_STATE_HOME/stet`.
    public var historyPath: String?
    /// Treats a SwiftData or Core Data store as ordinary tables.
    public var isPlain: Bool

    /// The shell's defaults, but for those that are given.
    public init(
      isReadOnly: Bool = false, merges: Bool = false, timeout: Double = 5,
      keepsHistory: Bool = true, isPlain: Bool = false, historyPath: String? = nil
    ) {
      self.historyPath = historyPath
      (self.isReadOnly, self.merges, self.timeout) = (isReadOnly, merges, timeout)
      (self.keepsHistory, self.isPlain) = (keepsHistory, isPlain)
    }
  }

  /// Opens an existing file, with the declarations in `FILE-rules` if there is one beside it, or the
  /// PostgreSQL database that a `postgres://` URI names.
  public convenience init(path: String, options: Options = Options()) throws {
    try self.init(options, path: path) {
      do { return try Store(path: path, options: $0) } catch is Refusal
        where !Store.isServer(path) && !FileManager.default.fileExists(atPath: path)
      {
        throw StetError(.noFile(path: path.mayHoldPassword ? "that path" : path))
      }
    }
  }

  /// Opens a SQLite file, and makes it or brings it up to date first.
  ///
  /// Each migration is SQL that runs once, in a transaction of its own. The file's `user_version` counts those that
  /// it has had, so only ever add to the end of the list. A file that has had more is refused.
  public convenience init(path: String, migrations: [String], options: Options = Options()) throws {
    try self.init(options, path: path) {
      try Store.migrate(path, by: migrations, options: $0)
      return try Store(path: path, options: $0)
    }
  }

  /// Makes a file, which must not exist, from SQL.
  public convenience init(creating path: String, schema: String, options: Options = Options())
    throws
  {
    guard !FileManager.default.fileExists(atPath: path) else {
      throw StetError(.fileExists(path: path))
    }
    try self.init(options, path: path) { try Store(creating: path, schema: schema, options: $0) }
  }

  /// Builds a database in memory from SQL, as for a test or a preview.
  public convenience init(schema: String, options: Options = Options()) throws {
    try self.init(options, path: nil) { try Store(schema: schema, options: $0) }
  }

  private init(_ options: Options, path: String?, open: (Store.Options) throws -> Store) throws {
    var own = Store.Options()
    (own.isReadOnly, own.timeout) = (options.isReadOnly, options.timeout)
    (own.keepsHistory, own.isPlain) = (options.keepsHistory, options.isPlain)
    own.historyPath = options.historyPath
    let store = try StetError.translating {
      let store = try open(own)
      if let path, !Store.isServer(path) { try RulesFile(path: path + "-rules").declare(in: store) }
      return store
    }
    super.init(
      Workspace(store: store, tables: ModelTables(in: store), merges: options.merges, tree: 0),
      sharing: Commons())
  }

  /// Says how a property's column stores its values, where its own values do not tell.
  ///
  /// It wins over all evidence, lasts as long as the context, and writes nothing.
  public func declare<Subject: Model, Value>(
    _ property: KeyPath<Subject, Value>, as form: ColumnForm
  ) throws {
    try using {
      let table = try workspace.table(of: Subject.self)
      try workspace.tables.declare(table.field(of: property), in: table.table, as: form.name)
    }
  }

  /// Reloads the live lists if someone else has saved since they were loaded. That is quick to find out.
  public func refresh() throws {
    try StetError.translating { try commons.catchUp(through: workspace.store) }
  }
}
