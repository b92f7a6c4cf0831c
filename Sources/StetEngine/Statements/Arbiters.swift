import StetDrafts
import StetValues

/// The unique keys that an ON CONFLICT clause is about.
struct Arbiters {
  let table: Table
  let reader: any StatementReader

  func keys(of clause: StatementOutline.ConflictClause) throws -> [KeyPattern] {
    let all = table.stored.uniqueKeys
    guard clause.constraint != nil || !clause.terms.isEmpty else { return all }
    let keys = all.filter { key in
      clause.constraint.map { $0 == key.name } ?? matches(key, clause)
    }
    guard !keys.isEmpty else {
      let choices = all.map { key in
        "(\(table.mention(key)))" + (key.predicate.map { " where \($0.flattened)" } ?? "")
      }
      throw Refusal(.noArbiter(table: table.name, choices: choices))
    }
    return keys
  }

  private func matches(_ key: KeyPattern, _ clause: StatementOutline.ConflictClause) -> Bool {
    let own = key.terms.map { term in
      term.column.map { [(table.field(at: $0)?.name ?? "").lowercased()] }
        ?? reader.essence(of: term.expression ?? "")
    }
    let given = clause.terms.map { Array(reader.essence(of: $0).prefix { $0 != "collate" }) }
    guard Set(own.map { Array($0.prefix { $0 != "collate" }) }) == Set(given) else { return false }
    return key.predicate.map(reader.essence).map { $0 == clause.predicate.map(reader.essence) }
      ?? true
  }
}

extension StoredTable {
  /// An engine runs BEFORE INSERT triggers first, and looks for a conflict afterwards. A sandbox runs none.
  func requireNoTriggerBeforeInsert(setting columns: ColumnSet, orWriting mindsWrites: Bool) throws
  {
    for trigger in triggers where trigger.isBefore && trigger.event == .insert {
      let writes = trigger.isOpaque || !trigger.writes.isEmpty
      if trigger.assignedColumns.intersects(columns) || (mindsWrites && writes) {
        throw Refusal(.triggerBeforeConflict(trigger: trigger.name))
      }
    }
  }
}
