import StetDrafts
import StetEngine
import StetValues

/// A draft in the history file, whether its shell still runs or not.
package struct StoredDraft {
  package let number: Int
  package let time: Moment
  let token: Int64

  package static func all(in history: HistoryFile) throws -> [StoredDraft] {
    try history.rows("SELECT number, time, token FROM draft ORDER BY number").map { row in
      StoredDraft(
        number: Int(row[0].integer ?? 0), time: Moment(unixMicroseconds: row[1].integer ?? 0),
        token: row[2].integer ?? 0)
    }
  }

  /// Whether any of its events has a version of a row that `isWanted`, even one that was undone.
  package func holds(
    in history: HistoryFile, of view: StackView, _ isWanted: (StoredTable, Record) throws -> Bool
  ) throws -> Bool {
    try EventDecoder(ofDraft: token, in: history, for: view).events.contains { event in
      let versions: [(RowAddress, Record?)] =
        switch event {
        case .stage(let changes):
          changes.flatMap { [($0.address, $0.baseline), ($0.address, $0.current)] }
        case .rebase(let updates): updates.map { ($0.address, $0.theirs) }
        case .mark(let address, let conflict): [(address, conflict?.original)]
        default: []
        }
      return try versions.contains { address, record in
        try record.map { try isWanted(view.catalog.stored(address.table), $0) } ?? false
      }
    }
  }
}
