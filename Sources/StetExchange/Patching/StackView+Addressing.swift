import StetDrafts
import StetEngine
import StetStore
import StetValues

/// Whether a script could pick out a row.
extension StackView {
  /// Nil while another row is just like it, and its key finds that one.
  func visit(to row: Row, in table: Table) throws -> Patch.Visit? {
    let isFoundByKey = try isFoundByKey(row, in: table)
    if !isFoundByKey, try hasDouble(row, in: table.stored) { return nil }
    return Patch.Visit(
      table: table, row: row, isFirst: false, isFoundByKey: isFoundByKey,
      tellingFields: try tellingFields(of: row, in: table))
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

  /// As few fields as tell a row from the others that have its key, since a patch shows their values.
  func tellingFields(of row: Row, in table: Table) throws -> [Field] {
    let keyColumns = table.keyFields.map(\.column)
    let fields = table.fields.filter { !keyColumns.contains($0.column) }
    guard let namesakes = try namesakes(of: row, in: table.stored) else { return fields }
    var telling: [Field] = []
    for other in namesakes {
      let differs = { (field: Field) in other.record[field.column] != row.record[field.column] }
      // A condition may take 1 for 1.0, or `a` for `A`, so a field that differs beyond that is the surer one.
      let differsPlainly = { (field: Field) in
        let texts = [other, row].map {
          $0.record[field.column].mention.lowercased().filter(\.isLetter)
        }
        return texts[0] != texts[1]
          || Digits(of: other.record[field.column]) != Digits(of: row.record[field.column])
      }
      guard !telling.contains(where: differsPlainly) else { continue }
      telling += fields.first(where: differsPlainly).map { [$0] } ?? fields.filter(differs)
    }
    return telling
  }

  /// The other rows that have its key for now. Nil if it has none by which they could be found.
  private func namesakes(of row: Row, in table: StoredTable) throws -> [Row]? {
    guard let pattern = table.uniqueKeys.first, let key = try self.key(of: row.record, in: pattern)
    else { return nil }
    return try [rows(withKeys: [key], in: pattern, excluding: [row.id])[0]].compactMap(\.self)
      + heldRows(withKey: key, in: pattern).filter { $0.id != row.id }
  }

  /// Whether another row is the same in every field, so that no condition tells them apart.
  func hasDouble(_ row: Row, in table: StoredTable) throws -> Bool {
    let columns = table.columns.indices.filter { !table.hasHiddenRowid || $0 != table.rowidColumn }
    return try (namesakes(of: row, in: table) ?? []).contains { other in
      other.record.projected(onto: columns) == row.record.projected(onto: columns)
    }
  }
}
