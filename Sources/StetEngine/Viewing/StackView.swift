import StetDrafts

/// The database as one stack of drafts sees it. With an empty stack, it is the saved rows themselves.
///
/// Checked access to what every event touches would cost a fifteenth of a small command.
package final class StackView {
  package let dialect: any Dialect
  /// The one that is open, which the view's owner sees to before it asks anything.
  @exclusivity(unchecked) package var transaction: any Transaction
  package var catalog: Catalog {
    didSet {
      indexes = [:]
      memo?.forgetAll()
    }
  }
  @exclusivity(unchecked) package private(set) var stack: DraftStack
  /// Counts the changes to the stack, so that what was derived from it can be kept until the next.
  @exclusivity(unchecked) package private(set) var version: Int = 0
  /// The stack's events since they were last taken; nil while nobody wants them.
  @exclusivity(unchecked) private var journal: [StackEvent]?

  /// Nil while nobody wants it.
  @exclusivity(unchecked) package var trail: Trail?

  /// Turns the number in a typed `new3` into the stack's own, which differs inside a script.
  package var unsavedNumberOffset: Int = 0
  /// The rowid that this stack's last save inserted, which a trial must not change.
  package var lastSavedRowid: Int64 = 0
  /// What `:name` stands for in users' SQL, by the name in lower case.
  package var parameters: [String: Parameter] = [:]
  /// Supplies `readfile()`.
  package var readFile: ((_ path: String) throws -> [UInt8])?

  /// Set where the stack can only be proposed.
  package var leavesSavingToOthers: Bool = false

  package var memo: Memo?
  /// By foreign key, the parents' keys whose many children the step in progress has deleted, all of them.
  @exclusivity(unchecked) package var childlessKeys: [ObjectIdentifier: Set<Record>] = [:]

  @exclusivity(unchecked) private var indexes: [ObjectIdentifier: PendingIndex] = [:]
  let keyBuilder: RecordBuilder = RecordBuilder()

  package init(_ catalog: Catalog, in transaction: any Transaction, dialect: any Dialect) {
    (self.catalog, self.transaction, self.dialect) = (catalog, transaction, dialect)
    stack = DraftStack()
  }

  /// Asked many times a command, where going through `stack` would copy it.
  package var depth: Int { stack.depth }

  /// A view of its own on the same transaction. With no stack given, it shows the saved rows.
  package func branch(with stack: DraftStack = DraftStack()) -> StackView {
    let view = StackView(catalog, in: transaction, dialect: dialect)
    view.stack = stack
    return view
  }

  @discardableResult
  package func apply(_ event: StackEvent) -> [RowChange] {
    journal?.append(event)
    let changes = stack.apply(event)
    version &+= 1
    trail?.note(event, changes)
    if case .stage = event {} else if !childlessKeys.isEmpty { childlessKeys = [:] }
    guard !indexes.isEmpty else { return changes }
    switch event {
    case .stage, .undo, .redo: for index in indexes.values { index.note(changes) }
    case .rebase, .abandonStep, .rewind: indexes = [:]
    default: if stack.depth == 0 { indexes = [:] }
    }
    return changes
  }

  package func note(_ violations: [Violation], judged: [RowAddress]) {
    stack.note(violations, judged: judged)
  }

  /// Changes the stack in a way that no event describes.
  package func rebuild(_ body: (inout DraftStack) -> Void) {
    body(&stack)
    version &+= 1
    indexes = [:]
    trail?.loseTrack()
  }

  /// Those that list every row of the stack now.
  package var currentIndexes: [PendingIndex] { Array(indexes.values) }

  /// Puts back a draft that was taken off the top. The indexes that there were then still list its rows.
  package func lay(_ draft: Draft, listedIn earlier: [PendingIndex]) {
    stack.lay(draft)
    version &+= 1
    for index in indexes.values where !earlier.contains(where: { $0 === index }) {
      index.note(draft.heldRows)
    }
  }

  /// Starts the journal afresh, and returns what it held.
  package func takeJournal() -> [StackEvent] {
    defer { journal = [] }
    return journal ?? []
  }

  /// The rows that drafts hold, by their keys in a pattern.
  package func index(by pattern: KeyPattern) -> PendingIndex {
    if let index = indexes[ObjectIdentifier(pattern)] { return index }
    let index = PendingIndex(pattern, of: self)
    indexes[ObjectIdentifier(pattern)] = index
    return index
  }

  /// The same changes, with their generated columns up to date.
  package func generatingColumns(_ group: ChangeGroup) throws -> ChangeGroup {
    let table = group.table
    guard
      table.generated.contains(where: {
        group.hasInserts || $0.inputs.intersects(group.updatedColumns)
      })
    else { return group }
    var changes = group.changes
    let records = try changes.map(\.current).answering { records in
      guard let memo else { return try transaction.generatingColumns(of: records, in: table) }
      let generated = ColumnSet(table.generated.map(\.column))
      let sources = table.withSources(of: generated).ascending.filter { !generated.contains($0) }
      let models = try memo.generated[table.id, default: [:]].answers(
        to: records.map { $0.projected(onto: sources) }
      ) {
        try transaction.generatingColumns(of: $0.map { records[$0] }, in: table)
      }
      return zip(records, models).map { $0.taking(generated, from: $1) }
    }
    for (position, record) in records.enumerated() { changes[position].current = record }
    return ChangeGroup(table: table, changes: changes)
  }
}

extension Array {
  /// Asks about the elements that are there in one call, and puts each answer in its place.
  @inlinable package func answering<Question, Answer>(_ ask: ([Question]) throws -> [Answer?])
    rethrows
    -> [Answer?]
  where Element == Question? {
    let questions = compactMap { $0 }
    var answers = (questions.isEmpty ? [] : try ask(questions)).makeIterator()
    return map { $0.flatMap { _ in answers.next() ?? nil } }
  }
}
