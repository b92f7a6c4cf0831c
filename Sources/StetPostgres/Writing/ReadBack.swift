import StetDrafts
import StetEngine

/// Reads a draft's rows as the server has them once they are written.
struct ReadBack {
  private let schema: PostgresSchema
  private let catalog: Catalog
  private let actualKeys: ActualKeys

  init(in schema: PostgresSchema, of catalog: Catalog, findingRowsBy actualKeys: ActualKeys) {
    self.schema = schema
    self.catalog = catalog
    self.actualKeys = actualKeys
  }

  /// Whether the server gives a new row values that stet does not know.
  func mayBeFilledIn(_ group: ChangeGroup) throws -> Bool {
    guard group.hasInserts else { return false }
    guard group.table.generated.isEmpty else { return true }
    let expressions = SchemaExpressions(of: try schema.relation(of: group.table), on: schema.server)
    return try expressions.relation.defaultedColumns.ascending.contains { column in
      try group.changes.contains { $0.isInsert && $0.current?[column] == .null }
        && expressions.isFilledBySave(column)
    }
  }

  func observation(of groups: [ChangeGroup]) throws -> Observation {
    var observation = Observation(expected: [])
    for group in groups {
      let relation = try schema.relation(of: group.table)
      var changes = group.changes
      for (place, after) in try records(of: group, in: relation).enumerated() {
        let change = changes[place]
        if change.isDelete && after != nil && !change.origin.isCascade && !change.takesBackTrigger {
          throw Refusal(
            .skipped(rows: try catalog.mention(change), hasRowSecurity: relation.hasRowSecurity))
        }
        if let after { changes[place] = try completed(change, from: after, in: relation) }
        observation.rows.append(
          ObservedRow(in: group.table, at: change.address, before: change.baseline, after: after))
      }
      observation.expected.append(ChangeGroup(table: group.table, changes: changes))
    }
    return observation
  }

  /// For each of a group's changes, the row as it now is.
  private func records(of group: ChangeGroup, in relation: Relation) throws -> [Record?] {
    func keys(_ version: (RowChange) -> Record?) -> [Record?] {
      group.changes.map { change in
        version(change).map { actualKeys.key(of: $0, at: change.address, in: group.table) }
      }
    }
    let reader = TableReader(relation: relation, server: schema.server)
    let newKeys = keys(\.current)
    let underNewKeys = try newKeys.answering(reader.records(withKeys:))
    // A delete or a cascade that did not come about has left the row under its old key, unless another has that.
    let taken = Set(newKeys.compactMap(\.self))
    let oldKeys = zip(keys(\.baseline), underNewKeys).map { key, found in
      found == nil && key.map(taken.contains) == false ? key : nil
    }
    return zip(underNewKeys, try oldKeys.answering(reader.records(withKeys:))).map { $0 ?? $1 }
  }

  /// The same change, with the values that only the server could fill in.
  private func completed(_ change: RowChange, from after: Record, in relation: Relation) throws
    -> RowChange
  {
    guard let current = change.current else { return change }
    let expressions = SchemaExpressions(of: relation, on: schema.server)
    let filledIn = try after.columns(differingFrom: current).filter { column in
      guard relation.table.columns[column].generator == nil else { return true }
      guard change.isInsert else { return false }
      return try relation.table.primaryKey.contains(column)
        || (current[column].isNull
          && (relation.setOnInsert.contains(column) || expressions.isFilledBySave(column)))
    }
    var result = change
    if !filledIn.isEmpty { result.current = current.taking(ColumnSet(filledIn), from: after) }
    return result
  }
}

/// For an observation that `ReadBack` made, whose rows are the expected ones in their order.
extension Observation {
  /// The predicted edits that the server has made. A row's last counts as what came of it.
  func outcomes(of cascades: [RowChange]) -> [RowChange] {
    guard !cascades.isEmpty else { return [] }
    var unmet: [RowAddress: ObservedRow] = [:]
    for row in rows {
      if let address = row.address { unmet[address] = row }
    }
    return cascades.reversed().compactMap { edit in
      guard let row = unmet.removeValue(forKey: edit.address), edit.isDelete, row.after != nil
      else {
        return edit
      }
      // A trigger has saved the row, by an update or by leaving it alone.
      return row.after == row.before
        ? nil : RowChange(edit.address, from: edit.baseline, to: row.after)
    }
  }

  /// Adds the rows that a search found, but for the draft's own.
  mutating func add(others: [ObservedRow]) {
    guard !others.isEmpty else { return }
    let tables = Set(others.map(\.table.id))
    let own = rows.filter { tables.contains($0.table.id) }
    let oldKeys = Set(own.compactMap { row in row.before.map(row.table.address) })
    let newKeys = Set(own.compactMap { row in row.after.map(row.table.address) })
    rows += others.compactMap { row in
      let before = row.before.flatMap { oldKeys.contains(row.table.address(of: $0)) ? nil : $0 }
      let after = row.after.flatMap { newKeys.contains(row.table.address(of: $0)) ? nil : $0 }
      guard before != nil || after != nil else { return nil }
      return ObservedRow(
        in: row.table, at: before.map(row.table.address), before: before, after: after)
    }
  }

  /// Where no trigger can reach further than its own row, one that is not under its key was given another.
  func requireAllFollowed() throws {
    for (change, row) in zip(expected.lazy.flatMap(\.changes), rows)
    where change.current != nil && row.after == nil {
      throw Refusal(.lostTrack(table: row.table.name))
    }
  }
}
