import StetDrafts
import StetEngine
import StetSQLite
import StetValues

/// Keeps the open stack in the history file, as the events that built it.
package final class Recovery {
  /// Names the stored draft. Nil while none is stored.
  package private(set) var token: Int64?
  private let view: StackView
  private let history: HistoryFile
  private var encoder: EventEncoder
  /// Events wait here until there is a change worth keeping, or after a failed write.
  private var unwritten: [Record] = []
  private var claim: DraftClaim?

  package init(_ view: StackView, in history: HistoryFile) {
    (self.view, self.history, encoder) = (view, history, EventEncoder(view))
    _ = view.takeJournal()
  }

  /// Encodes what has happened so far, before tables change their layouts.
  package func takeInJournal() throws {
    unwritten += try encoder.encode(view.takeJournal())
  }

  /// `provenance` is asked for only when the draft is first stored.
  package func checkpoint(
    user: String, time: Moment, summary: String, provenance: () -> Provenance?
  ) throws {
    unwritten += try encoder.encode(view.takeJournal())
    guard !unwritten.isEmpty, token != nil || view.stack.hasChanges else { return }
    let provenance = token == nil ? provenance() : nil
    let token = token ?? .random(in: 1...Int64.max)
    // The claim comes first, or another shell could take the draft for an abandoned one.
    let claim = try claim ?? DraftClaim(token, in: history)
    do {
      try history.writing(isDurable: true) { connection in
        let sql = """
          INSERT INTO draft VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)
          ON CONFLICT(token) DO UPDATE SET time = excluded.time, summary = excluded.summary
          """
        try connection.run(
          sql,
          [.integer(token), .integer(time.unixMicroseconds), Value(user), Value(summary)]
            + StoredProvenance.values(of: provenance) + [Value(text: history.identity)])
        for event in unwritten {
          try connection.run(
            "INSERT INTO draft_event VALUES (NULL, ?, ?)", [.integer(token), .blob(event.bytes)])
        }
      }
    } catch {
      if self.claim == nil { claim?.remove() }
      throw error
    }
    (self.token, self.claim, unwritten) = (token, claim, [])
  }

  /// Goes on with a stored draft, whose events the stack has just replayed.
  package func adopt(_ draft: AbandonedDraft) {
    let claim = draft.claim
    _ = view.takeJournal()
    (token, self.claim, unwritten, encoder) = (claim.token, claim, [], EventEncoder(view))
  }

  /// For when the last sandbox has closed. If this fails, the draft is merely offered again.
  package func discard() {
    _ = view.takeJournal()
    try? claim?.discardDraft()
    (token, claim, unwritten, encoder) = (nil, nil, [], EventEncoder(view))
  }
}
