import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// What an expression or a statement would store. Each is turned into a query, so it locks no row,
/// fires no trigger, and needs only the privilege to read.
extension SandboxSQL {
  /// A field that is no column, such as a rule's verdict, takes an integer.
  func evaluate(
    _ expression: String, for field: Field, in scope: RowScope, start: (Inputs) -> Void,
    _ body: (Int, Cell) throws -> Void
  ) throws {
    let (table, rows) = (scope.table, scope.rows)
    let relation = try schema.relation(of: table.stored)
    // Every column of a server has a type that gives its form.
    let isColumn = field.isFormGivenByType
    var sql = try userSQL(expression)
    if isColumn { sql.target = field }
    let type =
      isColumn ? relation.types[field.column] : ColumnType(id: TypeID.int4, name: "integer")
    let columns = sql.columns(readOf: relation, as: scope.alias)
    let excludedColumns = sql.columns(readOf: relation, as: "excluded")
    let results = try settling([field.column], of: relation, areColumns: isColumn) {
      try running([sql]) {
        func query(over rows: [Row]) throws -> String {
          let source = shadows.source(rows, of: relation, columns: columns, as: scope.alias.asName)
          let items = [type.assigning(try text(of: sql, over: relation))] + source.items.suffix(1)
          let excluded = scope.excluded.map {
            shadows.join(of: $0.prefix(rows.count), in: relation, columns: excludedColumns)
          }
          return "SELECT \(items.commaSeparated) FROM \(source.sql)\(excluded ?? "")"
        }
        let isInDoubt =
          isColumn && field.restriction == nil && table.restriction == nil
          && Assignments.mayRefuse(sql.tokens.indices, of: sql.tokens, for: type)
        let assignment = isInDoubt ? try assignments(of: sql, to: field.column, in: scope) : nil
        let request = shadows.request(try query(over: rows))
        let probe = sql.mayReadTables ? try self.probe(of: sql) { try query(over: []) } : nil
        var results = rows.map { ComputedRow(row: $0) }
        var count = 0
        try stream(request, with: probe, judging: assignment) { row in
          let values = row.record(0..<1)
          count += 1
          try Memory.hold(values)
          row.number(at: 1).map { results[$0].values = values }
        }
        guard count == rows.count, results.allSatisfy({ $0.values != nil }) else {
          throw Refusal(.badSQL(cause: "the expression must give one value for each row"))
        }
        return results
      }
    }
    let inputs = try inputs(of: sql, ofRow: columns, in: relation)
    if isColumn {
      try requireNothingAwaited(inTablesOf: inputs)
      for row in rows {
        try requireNothingAwaited(in: row, of: relation, among: inputs, assigning: [field.column])
      }
    }
    start(inputs)
    for (position, result) in results.enumerated() {
      try result.values?.withCell(at: 0) { try body(position, $0) }
    }
  }

  private func assignments(of sql: UserSQL, to column: Int, in scope: RowScope) throws
    -> Assignments
  {
    let relation = try schema.relation(of: scope.table.stored)
    let table = "\(relation.listed.sql) AS \(scope.alias.asName)"
    let excluded = scope.excluded.map { _ in "\(relation.listed.sql) AS excluded" }
    let query = try requestWithoutSandbox {
      "SELECT (\(try text(of: sql, over: relation))\n) FROM \(table)"
        + (excluded.map { ", " + $0 } ?? "")
    }
    return try Assignments(to: [column], of: relation, in: view.catalog, typesFrom: query) {
      [self] in
      try requestWithoutSandbox {
        "UPDATE \(table) SET \(relation.name(column)) = (\(try text(of: sql, over: relation))\n)"
          + (excluded.map { " FROM " + $0 } ?? "")
      }
    }
  }

  func target(of typed: String) throws -> String? {
    guard let mention = try WriteStatement(userSQL(typed).tokens)?.target else { return nil }
    guard let listed = schema.listing[mention] else {
      let name = [mention.schema, mention.name].compactMap(\.self).joined(separator: ".")
      throw Refusal(
        .noSuchTable(name: name, nearest: nearest(to: name, among: schema.listing.all.map(\.name))))
    }
    return listed.fullName
  }

  func edits(by typed: String, in table: Table, _ body: (RowEdit) throws -> Void) throws {
    var sql = try userSQL(typed)
    guard let statement = try WriteStatement(sql.tokens) else { throw Refusal(.schemaChanged) }
    // The view takes these clauses off before it asks.
    guard statement.returning == nil else { throw Refusal(.returning) }
    guard statement.conflictClauses.isEmpty else { throw Refusal(.upsert) }
    sql.leaveOut(statement.target)
    try statement.condition.map(sql.refuseComparisonWithNull)
    let staged = try StagedStatement(statement, sql: sql, on: table, in: self)
    let ownColumns = sql.columns(
      readOf: staged.relation, as: statement.alias, among: statement.rowExpressions)
    var inputs: Inputs?
    try staged.forEachEdit { row, values, columns in
      // By the first edit the statement has run, and the server has said what it reads.
      let known = try inputs ?? self.inputs(of: sql, ofRow: ownColumns, in: staged.relation)
      if inputs == nil { try requireNothingAwaited(inTablesOf: known) }
      inputs = known
      if let row {
        try requireNothingAwaited(in: row, of: staged.relation, among: known, assigning: columns)
      }
      try body(RowEdit(row: row, values: values, columns: columns, inputs: known))
    }
  }

  /// The rows that `run` gives, with unsaved keys back in place, and nothing too long for its column.
  func settling(
    _ columns: [Int], of relation: Relation, areColumns: Bool = true,
    _ run: () throws -> [ComputedRow]
  ) throws -> [ComputedRow] {
    guard areColumns else { return try run() }
    var results = try standIns.settling(
      name: { relation.table.columns[columns[min($0, columns.count - 1)]].name }, run)
    for (position, column) in columns.enumerated() where relation.types[column].cutsInCasts {
      let given = results.map { $0.values?.projected(onto: [position]) ?? Record([.null]) }
      let stored = try ValueCaster(relation: relation, server: server).stored(given, in: [column])
      for place in results.indices where stored[place] != given[place] {
        results[place].values = results[place].values?.setting(position, to: stored[place][0])
      }
    }
    return results
  }
}
