import StetDrafts
import StetEngine
import StetValues

/// An overlay's rows in a scratch database, indexed for one plan. It does for an overlay what SQLite's
/// automatic index does for a table: without it a join on an unindexed column would be quadratic.
final class OverlayCopy {
  private let scratch: Connection
  private let query: String
  private var idle: [Statement] = []

  init(of overlay: Overlay, for plan: OverlayPlan) throws {
    let stored = overlay.table.stored
    let equal = plan.constraints.filter(\.comparison.isEquality)
    let ranged = plan.constraints.filter { !$0.comparison.isEquality }
    let plain = Set(ranged.map(\.column) + [plan.order?.column].compactMap(\.self)).sorted()
    let numbered = Set(equal.map(\.column)).sorted()
    let definitions =
      numbered.map { "n\($0) NUMERIC" }
      + plain.map {
        "c\($0) \(stored.columns[$0].affinity.rawValue) \(stored.columns[$0].collation.sql)"
      }
    scratch = try Connection(path: "")
    try scratch.execute(
      "PRAGMA encoding = \(overlay.connection.encoding.enclosed(in: "'")); PRAGMA journal_mode = OFF; "
        + "BEGIN; CREATE TABLE copy(\(definitions.commaSeparated), handle BLOB)")
    let insert = try scratch.cached(
      "INSERT INTO copy VALUES (\(definitions.map { _ in "?" }.commaSeparated), ?)")
    let cursor = OverlayCursor(overlay)
    try cursor.look(OverlayPlan(), for: [])
    while let row = cursor.row {
      try Interruption.check()
      let values = (numbered + plain).map { overlay.connection.standIns.shown(row.record[$0]) }
      try insert.run(values + [.blob(row.packed.bytes)])
      try cursor.advance()
    }
    let last =
      ranged.first.map { "c\($0.column) \($0.collation.sql)" } ?? plain.first.map { "c\($0)" }
    let terms = equal.map { "n\($0.column) \($0.collation.sql)" } + [last].compactMap(\.self)
    try scratch.execute("CREATE INDEX lookup ON copy(\(terms.commaSeparated))")
    query = "SELECT handle FROM copy" + plan.clauses(name: { "c\($0)" }, numberedName: { "n\($0)" })
  }

  /// Statements must go before their connection.
  deinit { idle = [] }

  func takeStatement() throws -> Statement {
    try idle.popLast() ?? Statement(query, on: scratch)
  }

  func putBack(_ statement: Statement) {
    idle.append(statement)
  }
}
