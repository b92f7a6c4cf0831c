import StetDrafts
import StetEngine
import StetExchange
import StetStore
import StetValues

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

extension Session {
  /// A schema is read whole, so an endless one must be cut off.
  private static let schemaBytes: Int = 256 << 20

  private static let sampleSchema: String = """
    CREATE TABLE item(
      id INTEGER PRIMARY KEY,
      timestamp DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP);
    CREATE TABLE person(
      id INTEGER PRIMARY KEY,
      name TEXT NOT NULL CONSTRAINT "not blank" CHECK (trim(name) <> ''));
    CREATE TABLE recipe(
      id INTEGER PRIMARY KEY,
      title TEXT,
      prep_time_minutes INTEGER CHECK (prep_time_minutes >= 0),
      tags TEXT NOT NULL DEFAULT '[]' CHECK (json_type(tags) = 'array'),
      author INTEGER REFERENCES person);
    INSERT INTO item VALUES
      (1, '2026-01-01 09:00:00'), (2, '2026-01-02 09:00:00'), (3, '2026-01-03 09:00:00'),
      (4, '2026-01-04 09:00:00'), (5, '2026-01-05 09:00:00');
    INSERT INTO person VALUES (1, 'Julia Child'), (2, 'Edna Lewis'), (3, 'Marcella Hazan');
    INSERT INTO recipe VALUES
      (1, 'Onion soup', 90, '["soup","winter"]', 1),
      (2, 'Biscuits', 25, '["baking"]', 2),
      (3, 'Tomato sauce', 50, '["pasta","vegetarian"]', 3);
    """

  /// Opens the store that the options name. `file` stands in for their FILE.
  convenience init(_ options: Options, file: String?, paths: Paths = Paths(), output: Output) throws
  {
    var options = options
    let named = try options.paths.first.flatMap(paths.database(named:))
    named.map { options.fillIn(from: $0) }
    try options.requireHistoryIsNoSlip()
    let file = named?.database ?? file
    let schema = try options.schemaPath.map {
      try InputFile(path: paths.forReading($0), name: $0).text(limit: Self.schemaBytes)
    }
    let isServer = file.map(Store.isServer) == true
    if isatty(STDIN_FILENO) == 1 && !options.store.isForAgent {
      options.store.askPassword = { getpass("Password: ").map { String(cString: $0) } }
    }
    let store: Store
    do {
      store =
        switch (file, options.creates) {
        case (nil, _): try Store(schema: schema ?? Self.sampleSchema, options: options.store)
        case (let file?, true):
          try Store(creating: file, schema: schema ?? Self.sampleSchema, options: options.store)
        case (let file?, false): try Store(path: file, options: options.store)
        }
    } catch {
      let name = options.mentionOfDatabase(named, isServer: isServer)
      var failure = Failure(
        Refusal(
          options.isSource
            ? .cannotOpenSource(name: name, cause: error) : .cannotOpen(name: name, cause: error)))
      failure.isContention = (error as? DatabaseError)?.isLocked == true
      throw failure
    }
    let isSample = schema == nil && (file == nil || options.creates)
    self.init(
      store: store, output: output, printsJSON: options.printsJSON, paths: paths,
      table: isSample ? "item" : store.onlyTableName)
    parameters = Parameters(given: options.values)
    self.named = named
    openSource = { [unowned self, options] in try source(at: $0, besideStoreOf: options) }
    let usual =
      file == nil || isServer ? nil : (named?.database ?? options.paths.first).map { $0 + "-rules" }
    // One that is there but cannot be read must not pass for none.
    var status = stat()
    let found = usual.flatMap { lstat(paths.forReading($0), &status) == 0 ? $0 : nil }
    try (options.rulesPath ?? found).map(readRules)
  }

  /// It shares the clock, the patience and the extensions of this session's `options`.
  private func source(at name: String, besideStoreOf options: Options) throws -> Session {
    guard paths.confinement == nil || !Store.isServer(name) else {
      throw Refusal(NameProblem.inTranscript)
    }
    guard !name.utf8.contains(0) else { throw Refusal(.pathHoldsNUL) }
    let address = try paths.database(named: name)?.database ?? name
    let isServer = Store.isServer(address)
    var own = Options(readingOnly: name, like: options)
    if isServer { own.store.extensions = [] }
    let file = isServer ? address : paths.forReading(address)
    let open = { try Session(own, file: file, paths: self.paths, output: self.output) }
    return try terminal?.withoutProgress(open) ?? open()
  }
}

extension Options {
  /// An option on the command line wins.
  fileprivate mutating func fillIn(from named: NamedDatabase) {
    if !isSource { store.historyPath = store.historyPath ?? named.history }
    store.isReadOnly = store.isReadOnly || named.isReadOnly
    store.needsApproval = named.needsApproval
    rulesPath = rulesPath ?? named.rules
  }

  /// Taken for a path, these would make a private history where a shared one was meant.
  fileprivate func requireHistoryIsNoSlip() throws {
    guard let history = store.historyPath, !Store.isServer(history),
      history.hasPrefix("@") || history.holds("://")
    else { return }
    throw Refusal(.badHistory)
  }

  /// An address may hold a password, and so may what was meant for one.
  fileprivate func mentionOfDatabase(_ named: NamedDatabase?, isServer: Bool) -> String {
    let given = named?.database ?? paths.first ?? "the store"
    let isSecret = isServer || given.mayHoldPassword
    if let named { return "@\(named.name)" + (isSecret ? "" : " (\(given))") }
    return isSecret ? "the database" : given
  }
}
