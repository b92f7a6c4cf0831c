import StetDrafts
import StetEngine
import StetHistory
import StetValues

/// One stack of sandboxes on a database.
///
/// Every read sees the sandboxes' pending changes. Only the outermost ``done(note:acceptingRisks:)`` writes.
public final class Store {
  public struct Options: Sendable {
    /// Sandboxes work, but saving is refused.
    public var isReadOnly: Bool = false
    /// Saves are tried and rolled back. Later reads see their changes.
    public var isDryRun: Bool = false
    /// Saves go on where others changed only other fields.
    public var merges: Bool = false
    /// How long to wait for another writer's lock, in seconds.
    public var timeout: Double = 5
    /// Whether saves are recorded in `FILE-stet`.
    public var keepsHistory: Bool = true
    /// Where they are recorded in its place: a file, or the `postgres://` URI of a shared history. For a
    /// server the default is a file in `$XDG_STATE_HOME/stet`.
    public var historyPath: String?
    /// Treats a SwiftData or Core Data store as ordinary tables.
    public var isPlain: Bool = false
    /// The paths of SQLite extensions that supply the application's own functions and collations.
    public var extensions: [String] = []
    /// Only someone else's proposal can be saved.
    package var needsApproval: Bool = false
    /// Nothing can be saved, SQL stays inside the database, and proposals are marked as an agent's.
    package var isForAgent: Bool = false
    package var fixedTime: Moment?
    package var user: String?
    package var askPassword: (@Sendable () -> String?)?

    public init() {}
  }

  package let options: Options
  let database: Database
  let view: StackView
  var recovery: Recovery?
  /// Whether what SQL stores is put into its field's form. The untyped library stores values as they are given.
  package var readsSQLByForm: Bool = false
  /// False in a patch, which lists the rows of a declared `on delete` itself.
  package var runsDeclaredActions: Bool = true
  /// True in a patch, whose names `new1`, `new2` count the rows of an Apple store's join tables too.
  package var namesJoinRows: Bool = false
  /// The save whose commit got no answer, while its draft is still open.
  var unansweredSave: UnansweredSave?
  /// Set in the store that saves one part of another's draft.
  var batchPart: BatchPart?
  /// Hears after each part of a batched save how many rows are done, and of how many.
  package var onProgress: ((_ done: Int, _ total: Int) -> Void)?
  /// Whether anyone else has written since the drafts read their first row.
  var mayBeStale: Bool = false
  /// Where the open draft was made, if it has been resumed on another database.
  var draftElsewhere: Elsewhere?
  /// Whether a migration has given the numbers in the open drafts' rows other meanings.
  var isRenumbered: Bool = false
  /// The sandboxes up to this depth hold rows that the last declared rule has not seen.
  var unjudgedDepth: Int = 0

  var catalog: Catalog { view.catalog }
  var history: any History { database.history }
  var draftsFile: HistoryFile { database.draftsFile }

  init(on database: Database, options: Options) {
    (self.database, self.options) = (database, options)
    view = StackView(database.catalog, in: database.transaction, dialect: database.engine.dialect)
    view.leavesSavingToOthers = options.isForAgent
  }

  /// Another stack on the same database, with no sandbox open. Neither sees the other's pending changes,
  /// and they meet at the save as any two writers do. Together they belong to one thread at a time.
  public func sibling() -> Store {
    Store(on: database, options: options)
  }

  /// A sibling that has the same sandboxes, in which something can be tried.
  func rehearsal() -> Store {
    let copy = sibling()
    copy.view.catalog = catalog
    copy.view.transaction = view.transaction
    copy.view.rebuild { stack in stack = view.stack }
    copy.mayBeStale = mayBeStale
    copy.draftElsewhere = draftElsewhere
    copy.isRenumbered = isRenumbered
    return copy
  }

  package var dialect: any Dialect { view.dialect }
  package var now: Moment { options.fixedTime ?? .now }
  /// The zone in which times are typed and shown, if that is not UTC.
  package func shownZone() throws -> Zone? {
    try catalog.schema.zone().flatMap { $0 == .utc ? nil : $0 }
  }
  package var isInMemory: Bool { database.engine.isInMemory }

  /// What a person should be told once about this kind of database.
  package var notice: String? { catalog.mapping?.notice }

  /// Supplies `readfile()`.
  package var readFile: ((_ path: String) throws -> [UInt8])? {
    get { view.readFile }
    set { view.readFile = newValue }
  }

  /// What `:name` stands for in a condition, an expression or a statement, by the name in lower case.
  package var parameters: [String: Parameter] {
    get { view.parameters }
    set { view.parameters = newValue }
  }

  /// Turns the number in a typed `new3` into the stack's own, which differs inside a script.
  package var unsavedNumberOffset: Int {
    get { view.unsavedNumberOffset }
    set { view.unsavedNumberOffset = newValue }
  }

  /// Whether a path leads to the database, to its history or to a companion of theirs.
  package func ownsFile(at path: String) -> Bool {
    database.engine.ownsFile(at: path) || draftsFile.ownsFile(at: path)
  }

  // MARK: Transactions

  /// Lets one read transaction serve many calls. The caller must ``rest()`` before it waits.
  package func keepReadingBetweenCalls() {
    database.isKept = true
  }

  /// Ends the read transaction, unless a call is still using it.
  package func rest() {
    database.rest()
  }

  /// For when the caller is about to wait for input.
  package func idle() {
    database.rest()
    if !database.transaction.isOpen { database.engine.idle() }
  }

  /// Ends the read transaction if it has lasted long enough for a writer to notice.
  package func restIfDue() {
    if database.isDue { database.rest() }
  }

  func reading<Result>(_ body: () throws -> Result) throws -> Result {
    try database.reading(forDraft: !view.stack.tables.isEmpty) {
      try catchUp()
      return try body()
    }
  }

  /// Spares a small command the round trip that asks whether the schema has changed: the question goes along
  /// with its first read. If the answer is yes, or it fails in a way that a change could explain, it runs again.
  /// One that reads nothing has acted as it would have a moment earlier, and the save looks again.
  package func trustingSchema(_ body: () throws -> Void) throws {
    guard dialect.capabilities.answersOverNetwork, !database.transaction.isOpen else {
      return try body()
    }
    let known = catalog.schema
    do {
      database.trustsSchema = true
      defer {
        database.trustsSchema = false
        database.rest()
      }
      try body()
    } catch  where error is Refusal || (error as? DatabaseError)?.isInterrupted == false {
      guard (try? reading { catalog.schema !== known }) == true else { throw error }
      try body()
    }
  }

  /// Runs `read` for many tables, as often as it takes to have a server answer them all together. Returns
  /// what `answering(from:)` needs to repeat one of those reads at no cost. It leaves out the large tables.
  package func askAhead(aboutTablesNamed names: [String], _ read: @escaping (Table) throws -> Void)
    throws -> [String: any EarlyAnswers]
  {
    try reading {
      try catalog.schema.readAhead(tablesNamed: names)
      let tables = try names.compactMap(findTable(named:)).filter(\.stored.seemsSmall)
      let answers = try view.transaction.askAhead(for: tables.map { table in { try read(table) } })
      return Dictionary(zip(tables.map(\.name), answers)) { first, _ in first }
    }
  }

  package func answering(from answers: (any EarlyAnswers)?, _ body: () throws -> Void) rethrows {
    try answers.map { try view.transaction.answering(from: $0, body) } ?? body()
  }

  /// Has `body` fail at once where it would wait for another writer's lock.
  package func withoutWaiting<Result>(_ body: () throws -> Result) rethrows -> Result {
    let usual = database.engine.waitsForLocks
    database.engine.waitsForLocks = false
    defer { database.engine.waitsForLocks = usual }
    return try body()
  }

  /// Lends the view for one read transaction, to work that only looks at the stack or tries a branch of it.
  package func withView<Result>(_ body: (StackView) throws -> Result) throws -> Result {
    try reading { try body(view) }
  }

  /// Hands `body` this store's own table for one that a caller may have got elsewhere, or some time ago.
  func reading<Result>(_ table: Table, _ body: (Table) throws -> Result) throws -> Result {
    try reading {
      let own = catalog.has(table.stored) ? table : try self.table(named: table.name)
      guard !catalog.isOutdated(own.stored) else {
        throw Refusal(.outdatedTable(name: own.stored.name))
      }
      guard own === table || own.hasSameLayout(as: table) else {
        throw Refusal(.redefinedTable(name: table.name))
      }
      return try body(own)
    }
  }

  /// Rolls back whatever `body` does not commit. All that it reads comes from the database itself.
  func writing<Result>(_ body: () throws -> Result) throws -> Result {
    view.memo = nil
    return try database.holding(.writing) {
      try catchUp()
      return try body()
    }
  }

  /// Takes in what a new transaction tells of other writers and of the schema.
  private func catchUp() throws {
    let transaction = database.transaction
    guard transaction !== view.transaction else { return }
    if transaction.schema !== catalog.schema {
      // The journal may name tables that the next catalog does not know.
      try recovery?.takeInJournal()
      let numbering = view.stack.tables.isEmpty ? nil : catalog.mapping?.numbering
      view.catalog = try database.catalog(for: view.stack.tables, after: catalog)
      if let numbering, catalog.mapping?.keeps(numbering) == false { isRenumbered = true }
    }
    if transaction.version != view.transaction.version { mayBeStale = !view.stack.tables.isEmpty }
    view.transaction = transaction
  }
}
