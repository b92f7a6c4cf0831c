import StetDrafts
import StetEngine

/// Finds the one-to-one pairs that only the other side's column records, for the length of a statement.
/// Few stores have any, so one query spares a look-up for each empty column.
final class HalfPairs {
  private unowned let view: StackView
  private unowned let connection: Connection
  /// By column, the saved rows that leave it empty although another row names them.
  private var saved: [Int: Set<Int64>] = [:]

  init(in view: StackView, on connection: Connection) {
    (self.view, self.connection) = (view, connection)
  }

  /// Whether a look-up by this key's column would miss rows. A revert can put such pairs back.
  func exist(in key: ForeignKey) throws -> Bool {
    try view.stack.drafts.contains { $0.revertedSave != nil } || !savedRows(in: key).isEmpty
  }

  /// For a row whose own column is empty. `record` is only read if there may be one.
  func partner(ofRow rowid: Value, by key: ForeignKey, record: () -> Record?) throws -> Value? {
    guard let inverse = key.inverse,
      try rowid.integer.map(savedRows(in: key).contains) == true
        || view.stack.drafts.contains(where: { $0.revertedSave != nil })
        || !view.heldRows(withKey: Record([rowid]), in: inverse.childKey).isEmpty
    else { return nil }
    return try record().flatMap { try view.partner(of: $0, by: key) }
  }

  private func savedRows(in key: ForeignKey) throws -> Set<Int64> {
    if let known = saved[key.childColumns[0]] { return known }
    guard let inverse = key.inverse else { return [] }
    let (own, other) = (key.child, inverse.child)
    let sql = """
      SELECT own.rowid FROM \(other.qualifiedName) other JOIN \(own.qualifiedName) own
      ON own.rowid = other.\(other.columns[inverse.childColumns[0]].name.asName)
      WHERE +own.\(own.columns[key.childColumns[0]].name.asName) IS NULL
      """
    let rows = Set(try connection.rows(sql).compactMap { $0[0].integer })
    saved[key.childColumns[0]] = rows
    return rows
  }
}
