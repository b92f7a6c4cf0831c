import StetDrafts
import StetEngine
import StetStore

/// Whether a script could pick out a row.
extension StackView {
  /// Nil while another row is just like it, and its key finds that one.
  func visit(to row: Row, in table: Table) throws -> Patch.Visit? {
    let isFoundByKey = try isFoundByKey(row, in: table)
    if !isFoundByKey, try hasDouble(row, in: table.stored) { return nil }
    return Patch.Visit(
      table: table, row: row, isFirst: false, isFoundByKey: isFoundByKey,
      sharesKey: try sharesKey(row, in: table.stored))
  }

  private func isFoundByKey(_ row: Row, in table: Table) throws -> Bool {
    if case .unsaved = row.id { return true }
    let key = table.stored.keyColumns.map { row.record[$0] }
    // A script would take the text for an unsaved row's name, and so finds the row by a condition.
    if key.contains(where: { UnsavedName.number(spelledBy: $0) != nil }) {
      return try !sharesKey(row, in: table.stored)
    }
    return try key.contains(where: \.isNull) || self.row(in: table.stored, key: key)?.id == row.id
  }

  /// Whether another row is the same in every field, so that no condition tells them apart.
  func hasDouble(_ row: Row, in table: StoredTable) throws -> Bool {
    guard let pattern = table.uniqueKeys.first,
      let key = try self.key(of: row.record, in: pattern)
    else { return false }
    let columns = table.columns.indices.filter { !table.hasHiddenRowid || $0 != table.rowidColumn }
    var others = try [rows(withKeys: [key], in: pattern, excluding: [row.id])[0]]
    others += try heldRows(withKey: key, in: pattern).filter { $0.id != row.id }
    return others.contains {
      $0?.record.projected(onto: columns) == row.record.projected(onto: columns)
    }
  }
}
