import StetDrafts
import StetStore
import StetValues
import Testing

/// One small database in SQL that every engine takes, with a store open on it.
struct Shop {
  let database: any TestDatabase
  let engine: WatchedEngine
  let store: Store

  init(_ backend: Backend, merges: Bool = false) throws {
    try self.init(
      backend.makeDatabase(
        """
        CREATE TABLE maker(id KEY, name TEXT NOT NULL UNIQUE, city TEXT DEFAULT 'Leeds');
        CREATE TABLE item(id KEY, maker INTEGER REFERENCES maker ON DELETE CASCADE ON UPDATE CASCADE,
          title TEXT, qty INTEGER NOT NULL DEFAULT 0 CHECK (qty >= 0),
          pairs INTEGER GENERATED ALWAYS AS (qty * 2) STORED);
        CREATE UNIQUE INDEX title ON item(lower(title));
        CREATE TABLE label(item INTEGER REFERENCES item ON DELETE SET NULL, word TEXT PRIMARY KEY);
        CREATE TABLE audit(id KEY, what TEXT);
        INSERT INTO maker(name) VALUES ('Ada'), ('Bo');
        INSERT INTO item(maker, title, qty) VALUES (1, 'nail', 10), (1, 'bolt', 20), (2, 'rivet', 30);
        INSERT INTO label VALUES (1, 'sharp')
        """), merges: merges)
  }

  /// Another process's store on the same database.
  init(_ database: any TestDatabase, merges: Bool = false) throws {
    let (engine, history) = try database.connect()
    var options = Store.Options()
    options.merges = merges
    self.database = database
    self.engine = WatchedEngine(engine)
    store = try Store(engine: self.engine, history: history, options: options)
  }

  /// All that is saved, but for the audit.
  func contents() throws -> [String] {
    try ["maker", "item", "label"].flatMap { try database.rows("SELECT * FROM \($0)").sorted() }
  }

  func saved(_ field: String) throws -> [String] {
    try database.rows("SELECT \(field) FROM item ORDER BY id")
  }
}

extension Store {
  /// Stages a statement in the innermost sandbox, opening one if none is open.
  @discardableResult
  func run(_ sql: String) throws -> Step {
    if depth == 0 { try edit() }
    let typed = try statement(sql)
    return try stage(typed, in: #require(typed.target)).step
  }

  /// Each row of a query as one line.
  func ask(_ sql: String) throws -> [String] {
    var lines: [String] = []
    try query(statement(sql)) { _ in
    } _: { row in
      lines.append(row.cells.map { Value($0).mention }.joined(separator: "|"))
    }
    return lines
  }

  /// Why `done` does not save.
  func stop() throws -> SaveStop {
    try #require(#expect(throws: SaveStop.self) { try done() })
  }

  func revertLastSave() throws {
    try edit()
    try revert(#require(log().last))
  }
}
