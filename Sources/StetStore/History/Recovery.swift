import StetDrafts

/// Keeps the open stack in the history file, as the events that built it.
final class Recovery {
  /// Names the stored draft. Nil while none is stored.
  private(set) var token: Int64?
  private let view: StackView
  private let history: HistoryFile
  private var encoder: EventEncoder
  /// Events wait here until there is a change worth keeping, or after a failed write.
  private var unwritten: [Record] = []
  private var claim: DraftClaim?

  init(_ view: StackView, in history: HistoryFile) {
    (self.view, self.history, encoder) = (view, history, EventEncoder(view.catalog))
    _ = view.takeJournal()
  }

  /// Encodes what has happened so far, before tables change their layouts.
  func takeInJournal() throws {
    unwritten += try encoder.encode(view.takeJournal())
    encoder = EventEncoder(view.catalog)
  }

  func checkpoint(user: String, time: Moment, summary: String) throws {
    unwritten += try encoder.encode(view.takeJournal())
    guard !unwritten.isEmpty, token != nil || view.stack.hasChanges else { return }
    let token = token ?? .random(in: 1...Int64.max)
    // The claim comes first, or another shell could take the draft for an abandoned one.
    let claim = try claim ?? DraftClaim(token, in: history)
    do {
      try history.writing(isDurable: true) { connection in
        let sql = """
          INSERT INTO draft VALUES (NULL, ?, ?, ?, ?)
          ON CONFLICT(token) DO UPDATE SET time = excluded.time, summary = excluded.summary
          """
        try connection.run(
          sql, [.integer(token), .integer(time.unixMicroseconds), Value(user), Value(summary)])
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
  func adopt(_ claim: DraftClaim) {
    _ = view.takeJournal()
    (token, self.claim, unwritten, encoder) = (claim.token, claim, [], EventEncoder(view.catalog))
  }

  /// For when the last sandbox has closed. If this fails, the draft is merely offered again.
  func discard() {
    _ = view.takeJournal()
    try? claim?.discardDraft()
    (token, claim, unwritten, encoder) = (nil, nil, [], EventEncoder(view.catalog))
  }
}

/// A lock that says that a draft's shell is alive. The system drops it however the process ends.
final class DraftClaim {
  let token: Int64
  private let history: HistoryFile
  private let path: String
  private let descriptor: Int32

  /// Nil if another process holds it.
  init?(_ token: Int64, in history: HistoryFile) throws {
    guard let base = history.path else { return nil }
    let path = "\(base)-\(String(token, radix: 36)).lock"
    let descriptor = try history.create(path) ?? open(path, O_RDONLY | O_CLOEXEC)
    guard descriptor >= 0 else { return nil }
    guard flock(descriptor, LOCK_EX | LOCK_NB) == 0 else {
      close(descriptor)
      return nil
    }
    (self.token, self.history, self.path, self.descriptor) = (token, history, path, descriptor)
  }

  deinit { close(descriptor) }

  func remove() {
    unlink(path)
  }

  func discardDraft() throws {
    try history.writing(isDurable: true) { connection in
      try connection.run("DELETE FROM draft WHERE token = ?", [.integer(token)])
      try connection.run("DELETE FROM draft_event WHERE draft = ?", [.integer(token)])
    }
    remove()
  }
}
