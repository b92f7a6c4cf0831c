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
        if change.isDelete && after != nil && !change.origin.isCascade {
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
  /// The writes that stet can account for. A cascade's last edit of a row counts as what came of it.
  func tallies(ofCascades cascades: [RowChange], besides own: [TableID: Tally]) -> [TableID: Tally]
  {
    guard !cascades.isEmpty else { return own }
    var unmet: [RowAddress: ObservedRow] = [:]
    for row in rows {
      if let address = row.address { unmet[address] = row }
    }
    var tallies = own
    for var edit in cascades.reversed() {
      if let row = unmet.removeValue(forKey: edit.address), edit.isDelete, row.after != nil {
        // A trigger has saved the row, by an update or by leaving it alone.
        guard row.after != row.before else { continue }
        edit.current = row.after
      }
      tallies[edit.address.table, default: Tally()].add(edit)
    }
    return tallies
  }

  /// A row that is not under its key has been deleted only if the server has counted that.
  func requireAllFollowed(deletedUnseen: [TableID: Int]) throws {
    var missing: [TableID: Int] = [:]
    for (change, row) in zip(expected.lazy.flatMap(\.changes), rows)
    where change.current != nil && row.after == nil {
      missing[row.table.id, default: 0] += 1
      if missing[row.table.id, default: 0] > deletedUnseen[row.table.id, default: 0] {
        throw Refusal(.lostTrack(table: row.table.name))
      }
    }
  }
}
