import StetDrafts
import StetEngine

extension Catalog {
  /// An order for rows that have none of their own: inserts, with parent tables first; updates; deletes;
  /// and last the rows that triggers once deleted, which the others' triggers may make again.
  package func sortedByKind(_ groups: [ChangeGroup]) throws -> [RowChange] {
    if groups.count == 1 && groups[0].isUniform { return groups[0].changes }
    let inserts = try parentsFirst(groups.filter(\.hasInserts)).flatMap { group in
      group.changes.filter { $0.baseline == nil }
    }
    let others = groups.flatMap { group in group.changes.filter { $0.baseline != nil } }
    let updates = others.filter { $0.current != nil }
    let deletes = others.filter { $0.current == nil }
    return inserts.filter { !$0.takesBackTrigger } + updates + deletes
      + inserts.filter(\.takesBackTrigger)
  }

  /// Tables that refer to each other in a circle keep their order.
  private func parentsFirst(_ groups: [ChangeGroup]) throws -> [ChangeGroup] {
    var waiting = groups
    var ordered: [ChangeGroup] = []
    while !waiting.isEmpty {
      let ready = try waiting.firstIndex { group in
        try !foreignKeys(from: group.table).contains { key in
          key.parent !== group.table && waiting.contains { $0.table === key.parent }
        }
      }
      ordered.append(waiting.remove(at: ready ?? 0))
    }
    return ordered
  }
}
