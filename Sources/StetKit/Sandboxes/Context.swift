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
      Workspace(store: store, tables: ModelTables(in: store), merges: options.merges, tree: 0))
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

  /// Adds a record and saves at once. Returns its saved key.
  @discardableResult
  public func add<Subject: Model>(_ model: Subject) throws -> Key<Subject> {
    let sandbox = try sandbox()
    let key = try sandbox.add(model)
    return try sandbox.done()?.key(for: key) ?? key
  }

  /// Applies an editor and saves at once.
  public func apply(_ editor: Editor<some Model>) throws {
    try saving { try $0.apply(editor) }
  }

  /// Deletes the record with a key and saves at once.
  public func delete(_ key: Key<some Model>) throws {
    try saving { try $0.delete(key) }
  }

  /// Deletes a record and saves at once, unless it has changed since it was read.
  public func delete(_ model: some Model) throws {
    try saving { try $0.delete(model) }
  }

  /// Deletes the records that match and saves at once. Returns how many matched.
  @discardableResult
  public func delete(_ model: (some Model).Type, where condition: SQL) throws -> Int {
    try saving { try $0.delete(model, where: condition) }
  }

  private func saving<Result>(_ change: (Sandbox) throws -> Result) throws -> Result {
    let sandbox = try sandbox()
    let result = try change(sandbox)
    try sandbox.done()
    return result
  }
}
