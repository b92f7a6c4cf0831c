import StetDrafts
import StetEngine
import StetValues

extension SandboxSQL {
  /// Pending rows have no index, so each is compared with every other. Past this, the save does that.
  private static let mostPairs: Int = 4_000_000

  func brokenExclusions(in group: ChangeGroup) throws -> [Violation] {
    let relation = try schema.relation(of: group.table)
    return try zip(group.table.exclusions, relation.exclusions).flatMap {
      rule, exclusion -> [Violation] in
      let rows = group.writing(rule.inputs).compactMap { change in
        change.current.map { Row(change.address.id, $0) }
      }
      guard !rows.isEmpty, rows.count * view.stack.changeCount <= Self.mostPairs else { return [] }
      var others: [Int: Record] = [:]
      do {
        try findClashes(of: rows, in: relation, reading: rule.inputs, by: exclusion) {
          others[$0] = $1
        }
      } catch is Refusal {
        // A term that cannot be evaluated fails the save too, which says why.
        return []
      }
      return try others.sorted { $0.key < $1.key }.map { place, other in
        let table = try view.catalog.table(showing: other, in: group.table)
        let broken = BrokenRule.exclusion(
          fields: table.mention(columns: rule.inputs.ascending), other: table.mention(other),
          name: rule.name ?? "")
        return Violation(RowAddress(table.id, rows[place].id), breaking: broken)
      }
    }
  }

  private func findClashes(
    of rows: [Row], in relation: Relation, reading inputs: ColumnSet, by exclusion: Exclusion,
    _ body: (_ place: Int, _ other: Record) -> Void
  ) throws {
    try running([]) {
      let own = shadows.source(rows, of: relation, columns: inputs.ascending, as: "t")
      let all = try shadows.source(relation, as: "t")
      let terms = exclusion.terms.enumerated().map { "\($1.sql) AS \"stet term \($0)\"" }
      let clashes = exclusion.terms.enumerated().map {
        "(\($1.sql)) \($1.comparison) a.\"stet term \($0)\""
      }
      let (condition, width) = (exclusion.predicate ?? "true", relation.table.columns.count)
      let sql = """
        SELECT b.*, a."stet own" FROM (SELECT \(terms.commaSeparated), \(own.items[width]) AS "stet own" FROM \(own.sql) WHERE \(condition)) a,
        LATERAL (SELECT \(all.items.commaSeparated) FROM \(all.sql) WHERE (\(condition)) AND \(clashes.joined(separator: " AND ")) LIMIT 2) b
        """
      try server.stream(shadows.request(sql)) { row in
        let (place, pending) = (
          row.number(at: width + 1) ?? 0, row.number(at: width).map { all.pending[$0] }
        )
        if pending?.id != rows[place].id { body(place, pending?.record ?? row.record(0..<width)) }
      }
    }
  }
}
