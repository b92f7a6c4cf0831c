import StetDrafts

extension SaveLog {
  /// Empties the rows and the notes of some saves. The names of their tables stay, for `log TABLE`.
  package func forget(_ entries: [LogEntry], andNotesOf others: [LogEntry]) throws {
    guard !entries.isEmpty || !others.isEmpty else { return }
    try history.writing(isDurable: true) { connection in
      for entry in entries + others {
        try connection.run(
          "UPDATE save SET note = NULL WHERE number = ?", [.integer(Int64(entry.number))])
      }
      for entry in entries {
        try connection.run(
          "UPDATE save_rows SET rows = x'' WHERE save = ?", [.integer(Int64(entry.number))])
        // The words of a risk may name a row.
        try connection.run(
          "UPDATE save SET accepted = x'' WHERE number = ? AND accepted IS NOT NULL",
          [.integer(Int64(entry.number))])
      }
    }
  }

  /// Whether the last save is yet to be confirmed, which only its rows can decide.
  package func hasPendingSave() throws -> Bool {
    try history.rows("SELECT state FROM save ORDER BY number DESC LIMIT 1") == [
      [Value(LogEntry.State.pending.rawValue)]
    ]
  }
}
