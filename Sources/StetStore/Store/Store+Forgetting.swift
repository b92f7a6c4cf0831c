import StetDrafts
import StetEngine
import StetHistory
import StetValues

/// What `forget` is to remove from the history.
package enum Memories {
  case save(Int)
  case row(Table, key: [Value])
  case before(Moment)
}

extension Store {
  /// Removes the values of some saves for good, and the abandoned drafts that hold any of their rows.
  /// It does all of that or, if a running shell's draft is in the way, nothing. A dry run only counts.
  package func forget(_ memories: Memories) throws -> (saves: [LogEntry], drafts: [AbandonedDraft])
  {
    guard depth == 0 else { throw Refusal(.forgetInSandbox) }
    guard options.keepsHistory, !options.isReadOnly else { throw Refusal(.historyOffLimits) }
    if !options.isDryRun, try reading(saveLog.hasPendingSave) {
      try writing { try saveLog.settlePendingSaves() }
    }
    let abandoned = try abandonedDrafts()
    let (saves, numbers) = try reading { try find(memories) }
    if let live = numbers.first(where: { number in !abandoned.contains { $0.number == number } }) {
      throw Refusal(.draftInUse(number: live))
    }
    let drafts = abandoned.filter { numbers.contains($0.number) }
    guard !options.isDryRun else { return (saves, drafts) }
    database.rest()
    try Interruption.deferring {
      // The drafts go first, since only the saves' rows could find them again.
      for draft in drafts { try draft.discard() }
      try saveLog.forget(saves)
      try history.scrub()
    }
    return (saves, drafts)
  }

  private func find(_ memories: Memories) throws -> (saves: [LogEntry], drafts: [Int]) {
    let drafts = try StoredDraft.all(in: history)
    var rows = RowKeys(in: view)
    var saves: [LogEntry] = []
    switch memories {
    case .before(let time):
      return (
        try saveLog.entries().filter { $0.time < time && !$0.isForgotten },
        drafts.filter { $0.time < time }.map(\.number)
      )
    case .save(let number): saves = [try logEntry(number)].filter { !$0.isForgotten }
    case .row(let table, let key):
      rows = try RowKeys(storedKey(key, in: table) ?? key, of: table.stored, in: view)
      saves = try saveLog.entries(changing: table.stored.lastingName).filter { entry in
        try saveLog.rows(of: entry, in: table.stored.lastingName).contains { saved in
          try !rows.rows(among: saved).isEmpty
        }
      }
    }
    for entry in drafts.isEmpty ? [] : saves {
      for saved in try saveLog.rows(of: entry) { try rows.add(saved) }
    }
    let holders = try drafts.filter { draft in
      do {
        return try !rows.isEmpty
          && draft.holds(in: history, of: view) {
            try rows.has($1, named: $0.lastingName, keyedBy: $0.keyColumns)
          }
      } catch let refusal as Refusal {
        throw Refusal(.unreadableDraft(number: draft.number, cause: refusal))
      }
    }
    return (saves, holders.map(\.number))
  }
}
