import StetDrafts
import StetEngine

/// For a program that keeps what it has read up to date.
extension Store {
  /// What has happened to the sandboxes' rows since the last call. The first call starts the record.
  package func takeTrail() -> Trail {
    defer { view.trail = Trail() }
    return view.trail ?? Trail()
  }

  /// The names of the stored tables whose rows may have changed.
  package func tables(changedIn trail: Trail) -> Set<String> {
    let ids = Set(trail.changes.lazy.map(\.address.table))
      .union(trail.isComplete ? [] : view.stack.tables)
    return Set(ids.compactMap { try? catalog.stored($0).name })
  }

  /// It differs from an earlier one if anyone else has committed since.
  package func commitMark() throws -> String {
    try reading { try view.transaction.commitMark() }
  }

  /// The names of the stored tables on which a query's result depends. Nil if it could be any.
  package func tables(readBy query: RowQuery, from table: Table) throws -> Set<String>? {
    try reading(table) { table in
      var names = Set(table.oneToOnes.map(\.parent.name) + [table.stored.name])
      if query.condition != nil || query.order != nil || table.stored.kind == .view {
        names.formUnion(try tablesNamed(in: query, over: table))
      }
      let tables = try names.map {
        try catalog.table(named: $0)?.stored ?? catalog.stored(named: $0)
      }
      let isKnown = tables.allSatisfy { stored in
        stored.map { [.table, .view].contains($0.kind) && !$0.sharesRowsWithOthers } == true
      }
      return isKnown ? Set(tables.compactMap { $0?.name }) : nil
    }
  }

  /// An engine tells what a condition reads, so the whole query is put into one.
  private func tablesNamed(in query: RowQuery, over table: Table) throws -> some Sequence<String> {
    let spelling = (table.isPlain ? table.stored.spelling : nil) ?? dialect.quoted(name: table.name)
    let clauses =
      (query.condition.map { " where (\($0)\n)" } ?? "")
      + (query.order.map { " order by \($0)\n" } ?? "")
    // A planner leaves out the columns of a view that nothing uses.
    let uses = (table.stored.kind == .view ? table.fields : []).map {
      "when \(dialect.quoted(name: $0.name)) is null then 0"
    }
    let item = uses.isEmpty ? "1" : "case \(uses.joined(separator: " ")) end"
    let probe = RowQuery(where: "(select \(item) from \(spelling)\(clauses) limit 1) = 1", limit: 0)
    return try view.transaction.rows(in: table, probe, through: view) { _ in }.tables.keys
  }
}
