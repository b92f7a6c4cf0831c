import StetDrafts
import StetEngine
import StetValues

/// A command's own table in the FROM list, with what it takes to tell which row each result is.
extension Shadows {
  struct Source {
    let sql: String
    /// Each column, and last the row's place among `pending`, which is NULL for a saved row.
    let items: [String]
    var pending: [Row] = []
  }

  private static let numberedRow: String = "\"stet row\""

  /// All the table's rows, as the view has them.
  func source(_ relation: Relation, isOnly: Bool = false, as alias: String) throws -> Source {
    try relation.requireReadable()
    if holdsRows(of: relation) {
      try requireNoPendingRelatives(of: relation, isOnly: isOnly)
      let merged = merged(relation, isOnly: isOnly)
      return source(
        naming: relation.readableColumns, of: relation, in: merged.name, pending: merged.pending,
        as: alias)
    }
    var name = isOnly ? relation.listed.ownRowsSQL : relation.listed.sql
    // A view holds no rows, but may show those of other tables.
    if case .shadowed(let shadow) = try shadow(relation, isOnly: isOnly, keepsName: false) {
      name = shadow
    }
    let items = relation.table.columns.indices.map { column in
      relation.table.columns[column].isReadable ? "\(alias).\(relation.name(column))" : "NULL"
    }
    return Source(sql: "\(name) AS \(alias)", items: items + ["NULL"])
  }

  /// Just some rows, with just some of their columns.
  func source(_ rows: [Row], of relation: Relation, columns: [Int], as alias: String) -> Source {
    let numbered = "(\(subquery(of: rows, in: relation, columns: columns)))"
    return source(naming: columns, of: relation, in: numbered, pending: rows, as: alias)
  }

  /// The same under the names of some fields.
  func source(of scope: RowScope, in relation: Relation) -> Source {
    let columns = Set(scope.fields.map(\.column)).sorted()
    let numbered = "(\(subquery(of: scope.rows, in: relation, columns: columns)))"
    return source(
      naming: scope.fields.map(\.column), of: relation, in: numbered, pending: scope.rows,
      as: scope.alias.asName, names: scope.fields.map(\.name.asName))
  }

  /// What follows such a source to give each of its rows the record in the same place as `excluded`.
  func join(of records: ArraySlice<Record>, in relation: Relation, columns: [Int]) -> String {
    let rows = RowSource(columns, of: relation, isNamed: true)
      .sql(records, bindings, standIn: standIns.value)
    return
      " JOIN (\(rows)) AS excluded ON excluded.\(RowSource.place) = \(Self.numberedRow).\(RowSource.place)"
  }

  /// Gives numbered columns their own names, under the alias that users' SQL knows:
  ///
  ///     "stet rows 0" AS "stet row" CROSS JOIN LATERAL (SELECT "stet row"."stet 0" AS "id") AS "item"
  ///
  /// The place stays out of the alias, so that `to_jsonb(item)` does not show it.
  private func source(
    naming columns: [Int], of relation: Relation, in numbered: String, pending: [Row],
    as alias: String, names: [String]? = nil
  ) -> Source {
    func item(_ column: Int) -> String { "\(Self.numberedRow).\(RowSource.name(column))" }
    let named = zip(columns, names ?? columns.map(relation.name)).map { "\(item($0)) AS \($1)" }
    let items = relation.table.columns.indices.map { columns.contains($0) ? item($0) : "NULL" }
    let lateral = "CROSS JOIN LATERAL (SELECT \(named.commaSeparated)) AS \(alias)"
    return Source(
      sql: "\(numbered) AS \(Self.numberedRow) \(lateral)",
      items: items + ["\(Self.numberedRow).\(RowSource.place)"], pending: pending)
  }
}
