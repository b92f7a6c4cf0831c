import StetDrafts
import StetEngine
import StetHistory

/// One open database and its history, shared by any number of stacks. It holds the transaction in which
/// their calls run.
///
/// Beginning one can cost more than a small command does, so a script's commands may share it for a few
/// milliseconds.
final class Database {
  typealias Mapper = (Catalog) throws -> (any Mapping)?

  let engine: any Engine
  let history: any History
  /// Where the drafts of terminals are kept. Unless the history is shared, it is that.
  let draftsFile: HistoryFile
  let declarations: Declarations = Declarations()
  /// What a save that has been written would do to the application whose format the database has.
  var risksToApplication: (WrittenChanges, _ saved: StackView) throws -> [Risk] = { _, _ in [] }
  /// The latest, which may have ended.
  private(set) var transaction: any Transaction
  private(set) var catalog: Catalog
  /// Whether the transaction stays open between calls, until `rest`.
  var isKept: Bool = false

  /// Whether the next transaction may start from the schema as it was last seen.
  var trustsSchema: Bool = false

  private let mapper: Mapper
  private var users: Int = 0
  private var age: Stopwatch = Stopwatch()

  private static let longestSeconds: Double = 0.02

  init(
    _ engine: any Engine, history file: HistoryFile, shared: (any History)? = nil,
    mapper: @escaping Mapper
  ) throws {
    self.engine = engine
    self.mapper = mapper
    history = shared ?? file
    // Only the history that a draft was made with can tell whether it was saved, so the two kinds stay apart.
    draftsFile = shared == nil ? file : file.forDraftsOnly
    transaction = try engine.begin(.reading)
    catalog = Catalog(
      transaction.schema, capabilities: engine.dialect.capabilities, declarations: declarations)
    defer { transaction.end() }
    catalog.mapping = try mapper(catalog)
  }

  var isDue: Bool { transaction.isOpen && age.seconds > Self.longestSeconds }

  /// Runs `body` in the transaction that is open, or in a new one.
  func reading<Result>(forDraft: @autoclosure () -> Bool, _ body: () throws -> Result) throws
    -> Result
  {
    if !transaction.isOpen {
      try begin(trustsSchema ? .readingOnTrust : forDraft() ? .readingForDraft : .reading)
    }
    users += 1
    defer {
      users -= 1
      if !isKept { rest() }
    }
    return try body()
  }

  /// Runs `body` in a transaction of its own, and rolls back whatever it does not commit.
  func holding<Result>(_ purpose: Purpose, _ body: () throws -> Result) throws -> Result {
    try begin(purpose)
    users += 1
    defer {
      users -= 1
      transaction.end()
    }
    return try body()
  }

  /// Ends the transaction, unless a call is still using it.
  func rest() {
    if users == 0 { transaction.end() }
  }

  /// The catalog for a stack that holds rows of some tables, as an `earlier` one defined them.
  func catalog(for held: Set<TableID>, after earlier: Catalog) throws -> Catalog {
    let tables = try held.map(earlier.stored).sorted { $0.id.index < $1.id.index }
    let outdated = tables.filter {
      catalog.schema.entry(named: $0.name)?.definition != $0.definition
    }
    let result =
      outdated.isEmpty
      ? catalog
      : try mapped(
        Catalog(
          catalog.schema, capabilities: engine.dialect.capabilities, declarations: declarations,
          keeping: outdated, of: earlier))
    for table in tables { _ = try result.stored(named: table.name) }
    return result
  }

  private func begin(_ purpose: Purpose) throws {
    transaction.end()
    let next = try engine.begin(purpose)
    do {
      if next.schema !== catalog.schema {
        catalog = try mapped(
          Catalog(
            next.schema, capabilities: engine.dialect.capabilities, declarations: declarations))
      }
    } catch {
      next.end()
      throw error
    }
    (transaction, age) = (next, Stopwatch())
  }

  private func mapped(_ catalog: Catalog) throws -> Catalog {
    catalog.mapping = try mapper(catalog)
    return catalog
  }
}
