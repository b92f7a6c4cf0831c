import StetDrafts

/// The database's answers, for work that goes row by row while the saved rows cannot matter anew. Asking
/// first for all rows at once leaves the single questions no round trip to make.
package final class Memo {
  var records: [TableID: [RowID: Record?]] = [:]
  /// By the identity of a key pattern, or of a foreign key.
  var matches: [ObjectIdentifier: [Record: [Record]]] = [:]
  /// By the values that they are generated from.
  var generated: [TableID: [Record: Record]] = [:]

  package init() {}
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
