import StetDrafts
import StetEngine
import StetValues

/// Evaluates a table's defaults, generated columns and indexed expressions over records.
struct SchemaExpressions {
  let relation: Relation
  private let server: Server
  private var table: StoredTable { relation.table }

  init(of relation: Relation, on server: Server) {
    (self.relation, self.server) = (relation, server)
  }

  /// Whether its default draws from a sequence or writes in another way, which only a save may do.
  /// Until then a new row has NULL there.
  func isFilledBySave(_ column: Int) throws -> Bool {
    if relation.drawsFromSequence(column) { return true }
    guard let expression = table.columns[column].defaultExpression,
      expression.contains("(") || relation.types[column].holder != nil
    else {
      return false
    }
    if relation.writingDefaults[column] == nil {
      do {
        _ = try server.read(Request("SELECT \(expression)"))
        relation.writingDefaults[column] = false
      } catch let error as DatabaseError
        where error.isAboutWriting || error.isAboutPrivileges || error.isAboutValues
      {
        relation.writingDefaults[column] = true
      }
    }
    return relation.writingDefaults[column] == true
  }

  /// The columns that a new row has no value in yet, since only the save can fill them. What a revert puts
  /// back is meant literally. `defaulted` spares a bulk insert working those out for each row.
  func columnsLeftToServer(by insert: RowChange, among defaulted: ColumnSet? = nil) throws
    -> ColumnSet
  {
    var left = ColumnSet()
    guard !insert.isWhollyGiven else { return left }
    let defaulted = defaulted ?? relation.defaultedColumns
    try insert.current?.forEachCell { column, cell in
      if cell.isNull, defaulted.contains(column), try isFilledBySave(column) { left.insert(column) }
    }
    return left
  }

  func defaults(of columns: [Int], count: Int) throws -> [Record] {
    let items = try columns.map { column in
      try isFilledBySave(column)
        ? "NULL"
        : relation.types[column].assigning(table.columns[column].defaultExpression ?? "NULL")
    }
    var records: [Record] = []
    let sql = "SELECT \(items.commaSeparated) FROM generate_series(1, \(count))"
    try server.forEachRow(of: Request(sql), asInPsql: true) {
      records.append($0.record(items.indices))
    }
    guard columns.contains(where: { relation.types[$0].cutsInCasts })
    else { return records }
    do {
      return try ValueCaster(relation: relation, server: server).stored(records, in: columns)
    } catch let refusal as Refusal {
      throw (refusal.cause as? UnfitValue).map { Refusal(cause: $0.cause) } ?? refusal
    }
  }

  func generatingColumns(of records: [Record]) throws -> [Record] {
    var records = records
    for (column, inputs) in table.generated {
      let item = relation.types[column].assigning(table.columns[column].generator ?? "NULL")
      do {
        try evaluate([item], reading: inputs, over: records[...]) { place, row in
          records[place] = records[place].setting(column, to: row.cells[0])
        }
      } catch let error as DatabaseError where error.isAboutValues {
        throw Refusal(.cannotGenerate(column: table.columns[column].name, cause: error.message))
      }
    }
    return records
  }

  func terms(of records: [Record], in pattern: KeyPattern) throws -> [[Value]?] {
    var terms = [[Value]?](repeating: nil, count: records.count)
    let items = pattern.terms.map { $0.column.map(relation.name) ?? $0.expression ?? "NULL" }
    try leavingToSaveIfDenied {
      try evaluate(items, where: pattern.predicate, reading: pattern.inputs, over: records[...]) {
        place, row in
        terms[place] = items.indices.map { Value(row.cells[$0]) }
      }
    }
    return terms
  }

  /// A rule may name a function or a type in a schema that the role cannot use. Only the save can judge that.
  func leavingToSaveIfDenied(_ body: () throws -> Void) throws {
    do { try body() } catch let error as DatabaseError where error.isAboutPrivileges { return }
  }

  /// Hands `body` the index of each record that meets the condition, and its items.
  func evaluate(
    _ items: [String], where condition: String? = nil, reading inputs: ColumnSet,
    over records: ArraySlice<Record>, _ body: (Int, RowReader) throws -> Void
  ) throws {
    let bindings = Bindings()
    let source = RowSource(inputs.ascending, of: relation, isNamed: true).sql(records, bindings)
    let sql =
      "SELECT \((items + [RowSource.place]).commaSeparated) FROM (\(source)) \(relation.listed.ownName.asName) WHERE \(condition ?? "true")"
    try server.forEachRow(of: Request(sql, bindings), asInPsql: true) {
      try body(records.startIndex + ($0.number(at: items.count) ?? 0), $0)
    }
  }
}
