import StetDrafts
import StetEngine

/// A new row has NULL in a field that only the save fills, as from a sequence. Nothing that is stored may be
/// worked out from that NULL.
extension SandboxSQL {
  /// For the row that some SQL changes. The `assigned` columns get their values from that SQL.
  func requireNothingAwaited(
    in row: Row, of relation: Relation, among inputs: Inputs, assigning assigned: [Int]
  ) throws {
    guard row.id.isUnsaved else { return }
    let read = relation.table.columns.indices.filter {
      inputs.row.contains(relation.table.columns[$0].name) && !assigned.contains($0)
    }
    try requireNothingAwaited(in: [row.record], at: read, of: relation)
  }

  /// For the other rows that it reads.
  func requireNothingAwaited(inTablesOf inputs: Inputs) throws {
    for (name, names) in inputs.tables {
      guard let table = try view.catalog.stored(named: name), view.stack.holdsRows(of: table.id)
      else { continue }
      let added = view.stack.heldRows.filter {
        $0.address.table == table.id && $0.address.id.isUnsaved
      }
      let read = table.columns.indices.filter {
        names.contains("*") || names.contains(table.columns[$0].name)
      }
      try requireNothingAwaited(
        in: added.compactMap(\.current), at: read, of: schema.relation(of: table))
    }
  }

  private func requireNothingAwaited(in records: [Record], at columns: [Int], of relation: Relation)
    throws
  {
    let expressions = SchemaExpressions(of: relation, on: server)
    for column in columns
    where try records.contains(where: { $0[column].isNull }) && expressions.isFilledBySave(column) {
      throw Refusal(
        .readsAwaitedValue(field: "\(relation.table.name).\(relation.table.columns[column].name)"))
    }
  }
}
