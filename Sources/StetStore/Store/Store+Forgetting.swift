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
  package fileprivate(set) var saves: [LogEntry] = []
  package fileprivate(set) var drafts: [AbandonedDraft] = []
  /// The other saves whose notes name the record.
  package fileprivate(set) var notes: [LogEntry] = []
  package fileprivate(set) var proposals: [Proposal] = []

  fileprivate var erasure: Erasure {
    var erasure = Erasure()
    erasure.saves = saves.map(\.number)
    erasure.notesOfSaves = notes.map(\.number)
    erasure.proposals = proposals.map(\.number)
    return erasure
  }
}

extension Store {
  /// Removes the values and notes of some saves for good, and the proposals and abandoned drafts that hold any of
  /// their rows. It does all of that or, if a running shell's draft is in the way, nothing. A dry run only counts.
  ///
  /// `removeCopies` comes just before, while the saves can still be read, for whatever else holds their values.
  package func forget(_ memories: Memories, removeCopies: ([LogEntry]) throws -> Void) throws
    -> Forgotten
  {
    guard depth == 0 else { throw Refusal(.forgetInSandbox) }
    guard options.keepsHistory, !options.isReadOnly else { throw Refusal(.historyOffLimits) }
    try history.access().requireMayForget()
    if !options.isDryRun, try saveLog.hasPendingSave() { try settleSaves(.recentlyPending) }
    let abandoned = try abandonedDrafts()
    var (forgotten, numbers) = try reading { try find(memories) }
    if let live = numbers.first(where: { number in !abandoned.contains { $0.number == number } }) {
      throw Refusal(.draftInUse(number: live))
    }
    forgotten.drafts = abandoned.filter { numbers.contains($0.number) }
    guard !options.isDryRun else { return forgotten }
    try removeCopies(forgotten.saves)
    database.rest()
    try Interruption.deferring {
      // The drafts go first, since only the saves' rows could find them again.
      for draft in forgotten.drafts { try draft.discard() }
      try history.forget(forgotten.erasure, by: authorName())
      try draftsFile.scrub()
      if history !== draftsFile { try history.scrub() }
    }
    return forgotten
  }

  /// With the numbers of the drafts, whether abandoned or not.
  private func find(_ memories: Memories) throws -> (Forgotten, drafts: [Int]) {
    let drafts = try StoredDraft.all(in: draftsFile)
    let stored = try proposals.all().filter { !$0.isForgotten }
    var rows = RowKeys(in: view)
    var found = Forgotten()
    switch memories {
    case .before(let time):
      let old = try saveLog.entries().filter { $0.time < time }
      found.saves = old.filter { !$0.isForgotten }
      found.notes = old.filter { $0.isForgotten && $0.note != nil }
      found.proposals = stored.filter { $0.time.map { $0 < time } ?? true }
      return (found, drafts.filter { $0.time < time }.map(\.number))
    case .save(let number):
      // An earlier release left the notes of what it forgot.
      let entry = try logEntry(number)
      if !entry.isForgotten {
        found.saves = [entry]
      } else if entry.note != nil {
        found.notes = [entry]
      }
      found.proposals = stored.filter { $0.number == entry.proposal?.number }
    case .row(let table, let key):
      let trail = try RowTrail(
        of: storedKey(key, in: table) ?? key, in: table.stored, through: saveLog, view: view)
      let names = try names(of: trail.own, in: table.stored, through: trail.saves)
      let numbers = Set(trail.saves.map(\.number))
      let saved = Set(trail.saves.compactMap(\.proposal?.number))
      rows = trail.all
      found.saves = trail.saves
      found.notes = try (names.isEmpty ? [] : saveLog.entries()).filter { entry in
        !numbers.contains(entry.number) && Self.text(entry.note, hasAnyOf: names)
      }
      found.proposals = try stored.filter { proposal in
        try saved.contains(proposal.number) || holds(proposal, anyOf: trail.all, or: names)
      }
    }
    for entry in drafts.isEmpty ? [] : found.saves {
      for saved in try saveLog.rows(of: entry) { try rows.add(saved) }
    }
    let holders = try drafts.filter { draft in
      do {
        return try !rows.isEmpty
          && draft.holds(in: draftsFile, of: view) {
            try rows.has($1, named: $0.lastingName, keyedBy: $0.keyColumns)
          }
      } catch let refusal as Refusal {
        throw Refusal(.unreadableDraft(number: draft.number, cause: refusal))
      }
    }
    return (found, holders.map(\.number))
  }

  private func holds(_ proposal: Proposal, anyOf rows: RowKeys, or names: Set<String>) throws
    -> Bool
  {
    do {
      let changes = try proposals.changes(of: proposal)
      let texts = [proposal.note, proposal.closure?.note] + (names.isEmpty ? [] : changes.texts)
      return try changes.concerns(rows, in: catalog)
        || texts.contains { Self.text($0, hasAnyOf: names) }
    } catch  where Self.isFaultOfProposal(error) {
      // It may hold anything, and can never be saved.
      return true
    }
  }

  /// The names, email addresses and other unique texts that a record had in `saves`.
  private func names(of record: RowKeys, in table: StoredTable, through saves: [LogEntry]) throws
    -> Set<String>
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
    return names
  }

  private static func text(_ text: String?, hasAnyOf names: Set<String>) -> Bool {
    text.map(words).map { names.contains(where: $0.holds) } ?? false
  }

  /// In lower case, with one space around each word, so that only whole words match.
  private static func words(in text: String) -> String {
    " " + text.lowercased().split { !$0.isLetter && !$0.isNumber }.joined(separator: " ") + " "
  }
}
