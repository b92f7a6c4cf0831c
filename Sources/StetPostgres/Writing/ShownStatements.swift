import StetDrafts
import StetEngine
import StetValues

/// Changes as SQL for psql, in an order that the server accepts. A new row's key is kept in a variable.
struct ShownStatements {
  let view: StackView
  let schema: PostgresSchema

  func forEach(of changes: [RowChange], _ body: (String) throws -> Void) throws {
    var referred: Set<Int> = []
    for change in changes {
      let rowid = try view.catalog.stored(change.address.table).rowidColumn
      change.current?.forEachUnsavedKey {
        if $0 != rowid || change.address.id != .unsaved($1) { referred.insert($1) }
      }
    }
    let order = try DependencyOrder(changes, in: view.branch(), of: schema, hasAllKeys: false)
    if !order.parked.isEmpty {
      try body("-- Some rows exchange unique values: give one a temporary value first.")
    }
    for stage in order.stages {
      if stage.isKnot {
        try body(
          "-- The next \(stage.indices.count) rows need each other: join them with WITH, or defer their constraints."
        )
      }
      for index in stage.indices {
        try statement(for: changes[index], referred: referred).map(body)
      }
    }
  }

  private func statement(for change: RowChange, referred: Set<Int>) throws -> String? {
    let relation = try schema.relation(of: view.catalog.stored(change.address.table))
    let table = relation.table
    let target =
      (relation.inheritors.isEmpty || change.isInsert ? "" : "ONLY ") + relation.listed.readableSQL
    let name = { (column: Int) in table.columns[column].name.asReadableName }
    func literal(_ column: Int, in record: Record?) -> String {
      (record?[column].unsavedNumber == nil ? "" : ":") + (record?[column] ?? .null).sqlLiteral
    }
    guard let old = change.baseline else {
      let awaited = table.rowidColumn.flatMap(change.numberAwaitingKey)
      let expressions = SchemaExpressions(of: relation, on: schema.server)
      let columns = try table.writableColumns.filter { column in
        try table.columns[column].isReadable && (awaited == nil || column != table.rowidColumn)
          && !(change.current?[column] == .null && change.origin.retraction == nil
            && expressions.isFilledBySave(column))
      }
      let overrides =
        relation.closedIdentityColumns.intersects(ColumnSet(columns))
        ? " OVERRIDING SYSTEM VALUE" : ""
      let values = columns.map { literal($0, in: change.current) }.commaSeparated
      let sql =
        "INSERT INTO \(target) "
        + (columns.isEmpty
          ? "DEFAULT VALUES"
          : "(\(columns.map(name).commaSeparated))\(overrides) VALUES (\(values))")
      guard let awaited, referred.contains(awaited), let column = table.rowidColumn else {
        return sql + ";"
      }
      return sql + " RETURNING \(name(column)) AS \(UnsavedName.of(awaited)) \\gset"
    }
    let condition = table.primaryKey.map { "\(name($0)) = \(literal($0, in: old))" }.joined(
      separator: " AND ")
    guard change.current != nil else { return "DELETE FROM \(target) WHERE \(condition);" }
    let assignments = change.changedColumns.ascending.filter { table.columns[$0].generator == nil }
      .map { "\(name($0)) = \(literal($0, in: change.current))" }
    return assignments.isEmpty
      ? nil : "UPDATE \(target) SET \(assignments.commaSeparated) WHERE \(condition);"
  }
}
