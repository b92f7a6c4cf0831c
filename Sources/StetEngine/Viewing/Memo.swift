import StetDrafts

/// The database's answers, for work that goes row by row while the saved rows cannot matter anew. Asking
/// first for all rows at once leaves the single questions no round trip to make.
package final class Memo {
  struct StoredValue: Hashable {
    let table: TableID
    let column: Int
    let given: Value
  }

  /// A change as the rules of single rows see it, to which all unsaved keys are alike.
  struct JudgedChange: Hashable {
    private let table: TableID
    private let baseline: Record?
    private let current: Record?

    init(_ change: RowChange) {
      var current = change.current
      change.current?.forEachUnsavedKey { column, _ in
        current = current?.setting(column, to: Cell.unsavedKey(1))
      }
      table = change.address.table
      baseline = change.baseline
      self.current = current
    }
  }

  var records: [TableID: [RowID: Record?]] = [:]
  /// By the identity of a key pattern, or of a foreign key.
  var matches: [ObjectIdentifier: [Record: [Record]]] = [:]
  /// By the values that they are generated from.
  var generated: [TableID: [Record: Record]] = [:]
  var stored: [StoredValue: Value] = [:]
  /// Those that break no rule of a single row.
  var soundChanges: Set<JudgedChange> = []

  package init() {}

  /// For when the tables have been redefined.
  func forgetAll() {
    records = [:]
    matches = [:]
    generated = [:]
    stored = [:]
    soundChanges = []
  }
}

extension Dictionary {
  /// `ask` gets the places of the questions that have no answer yet.
  package mutating func answers(to questions: [Key], ask: ([Int]) throws -> [Value]) rethrows
    -> [Value]
  {
    var seen: Set<Key> = []
    let open = questions.indices.filter {
      self[questions[$0]] == nil && seen.insert(questions[$0]).inserted
    }
    for (place, answer) in zip(open, open.isEmpty ? [] : try ask(open)) {
      updateValue(answer, forKey: questions[place])
    }
    return questions.compactMap { self[$0] }
  }
}
