import StetDrafts
import StetEngine
import StetValues

/// Work that a shell left behind when it died. No other process can take it while this value lives.
package struct AbandonedDraft {
  package let number: Int
  package let time: Moment
  package let user: String
  package let summary: String
  /// Whether its shell died while saving it, and it is unknown if the save happened.
  package let isUncertain: Bool
  /// How many of its changes, counted from the end, a batched save has not come to. Nil if it saved none.
  package let rowsLeft: Int?
  /// Nil if it was made on the database that is open.
  package let elsewhere: Elsewhere?
  let claim: DraftClaim
  private let history: HistoryFile

  /// The drafts that no running shell holds. One that was saved or proposed after all is discarded here.
  package static func all(in history: HistoryFile, beside log: SaveLog) throws -> [AbandonedDraft] {
    let view = log.view
    let provenance = try history.columns(Format.provenanceColumns, since: 3)
    let rows = try history.rows(
      "SELECT number, token, time, user, summary, \(provenance) FROM draft ORDER BY number")
    return try rows.compactMap { row in
      guard let token = row[1].integer, let claim = try DraftClaim(token, in: history) else {
        return nil
      }
      let save =
        try log.history.access().readsSaves ? log.entries(.ofDraft(token: token)).last : nil
      let isProposed = try !log.history.proposals(.ofDraft(token: token)).isEmpty
      let isStored = try !history.rows("SELECT 1 FROM draft WHERE token = ?", [row[1]]).isEmpty
      let rowsLeft = save?.batch?.rowsLeft
      guard isStored, save?.state != .saved || rowsLeft ?? 0 > 0, !isProposed else {
        try claim.discardDraft()
        return nil
      }
      let time = Moment(unixMicroseconds: row[2].integer ?? 0)
      guard time.hasFourDigitYear else { throw Refusal(.damagedHistory) }
      return AbandonedDraft(
        number: Int(row[0].integer ?? 0), time: time, user: row[3].string ?? "",
        summary: (row[4].string ?? "")
          + (rowsLeft.map { ", of which \($0) \($0 == 1 ? "is" : "are") not saved" } ?? ""),
        isUncertain: save?.isUncertain == true, rowsLeft: rowsLeft,
        elsewhere: try StoredProvenance(row[5...])?.elsewhere(than: view, in: history),
        claim: claim, history: history)
    }
  }

  package func decoded(in view: StackView) throws -> EventDecoder {
    try EventDecoder(ofDraft: claim.token, in: history, for: view)
  }

  package func discard() throws {
    try claim.discardDraft()
  }
}
