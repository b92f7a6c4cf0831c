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

/// What `forget` has removed, or in a dry run would remove.
package struct Forgotten {
  package let saves: [LogEntry]
  package let drafts: [AbandonedDraft]
  /// The other saves whose notes name the record.
  package let notes: [LogEntry]
}

extension Store {
  /// Removes the values and notes of some saves for good, and the abandoned drafts that hold any of their
  /// rows. It does all of that or, if a running shell's draft is in the way, nothing. A dry run only counts.
  ///
  /// `removeCopies` comes just before, while the saves can still be read, for whatever else holds their values.
  package func forget(_ memories: Memories, removeCopies: ([LogEntry]) throws -> Void) throws
    -> Forgotten
  {
    guard depth == 0 else { throw Refusal(.forgetInSandbox) }
    guard options.keepsHistory, !options.isReadOnly else { throw Refusal(.historyOffLimits) }
    if !options.isDryRun, try reading(saveLog.hasPendingSave) {
      try writing { try saveLog.settlePendingSaves() }
    }
    let abandoned = try abandonedDrafts()
    let (saves, numbers, notes) = try reading { try find(memories) }
    if let live = numbers.first(where: { number in !abandoned.contains { $0.number == number } }) {
      throw Refusal(.draftInUse(number: live))
    }
    let forgotten = Forgotten(
      saves: saves, drafts: abandoned.filter { numbers.contains($0.number) }, notes: notes)
    guard !options.isDryRun else { return forgotten }
    try removeCopies(saves)
    database.rest()
    try Interruption.deferring {
      // The drafts go first, since only the saves' rows could find them again.
      for draft in forgotten.drafts { try draft.discard() }
      try saveLog.forget(saves, andNotesOf: notes)
      try history.scrub()
    }
    return forgotten
  }

  private func find(_ memories: Memories) throws -> (
    saves: [LogEntry], drafts: [Int], notes: [LogEntry]
  ) {
    let drafts = try StoredDraft.all(in: history)
    var rows = RowKeys(in: view)
    var saves: [LogEntry] = []
    var notes: [LogEntry] = []
    switch memories {
    case .before(let time):
      let old = try saveLog.entries().filter { $0.time < time }
      return (
        old.filter { !$0.isForgotten }, drafts.filter { $0.time < time }.map(\.number),
        old.filter { $0.isForgotten && $0.note != nil }
      )
    case .save(let number):
      // An earlier release left the notes of what it forgot.
      let entry = try logEntry(number)
      if !entry.isForgotten { saves = [entry] } else if entry.note != nil { notes = [entry] }
    case .row(let table, let key):
      let trail = try RowTrail(
        of: storedKey(key, in: table) ?? key, in: table.stored, through: saveLog, view: view)
      rows = trail.all
      saves = trail.saves
      notes = try otherSaves(than: saves, naming: trail.own, of: table.stored)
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
    return (saves, holders.map(\.number), notes)
  }

  /// Those whose notes have a name, an email address or another unique text that the record had in `saves`.
  private func otherSaves(than saves: [LogEntry], naming record: RowKeys, of table: StoredTable)
    throws
    -> [LogEntry]
  {
    let columns = Catalog.descriptiveColumns(of: table).ascending + table.keyColumns
    var names: Set<String> = []
    for entry in saves {
      for var saved in try saveLog.rows(of: entry, in: table.lastingName) {
        saved.rows = try record.rows(among: saved)
        let versions = try (saved.convertedIfPossible(in: view)?.rows ?? []).flatMap {
          [$0.before, $0.after]
        }
        for case let version? in versions {
          names.formUnion(
            columns.compactMap { version[$0].string }.map(Self.words).filter { $0.count > 4 })
        }
      }
    }
    guard !names.isEmpty else { return [] }
    let numbers = Set(saves.map(\.number))
    return try saveLog.entries().filter { entry in
      guard let note = entry.note.map(Self.words), !numbers.contains(entry.number) else {
        return false
      }
      return names.contains(where: note.holds)
    }
  }

  /// In lower case, with one space around each word, so that only whole words match.
  private static func words(in text: String) -> String {
    " " + text.lowercased().split { !$0.isLetter && !$0.isNumber }.joined(separator: " ") + " "
  }
}
