import StetDrafts
import StetEngine
import StetExchange
import StetStore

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
    let schema = try options.schemaPath.map {
      try InputFile(path: paths.forReading($0), name: $0).text(limit: Self.schemaBytes)
    }
    var options = options
    let isServer = file.map(Store.isServer) == true
    if isatty(STDIN_FILENO) == 1 {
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
      var failure = Failure(
        Refusal(
          .cannotOpen(
            name: isServer ? "the database" : options.paths.first ?? "the store", cause: error)))
      failure.isContention = (error as? DatabaseError)?.isLocked == true
      throw failure
    }
    let isSample = schema == nil && (file == nil || options.creates)
    self.init(
      store: store, output: output, printsJSON: options.printsJSON, paths: paths,
      table: isSample ? "item" : store.onlyTableName)
    parameters = Parameters(given: options.values)
    let usual = file == nil || isServer ? nil : options.paths.first.map { $0 + "-rules" }
    // One that is there but cannot be read must not pass for none.
    var status = stat()
    let found = usual.flatMap { lstat(paths.forReading($0), &status) == 0 ? $0 : nil }
    try (options.rulesPath ?? found).map(readRules)
  }
}
