import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// One INSERT, UPDATE or DELETE, run as the query that gives its rows.
struct StagedStatement {
  typealias Edit = (Row?, _ values: Record?, _ columns: [Int]) throws -> Void

  let relation: Relation
  private let statement: WriteStatement
  private let sql: UserSQL
  private let table: Table
  private let runner: SandboxSQL
  private var tokens: SQLTokens { sql.tokens }

  init(_ statement: WriteStatement, sql: UserSQL, on table: Table, in runner: SandboxSQL) throws {
    (self.statement, self.sql, self.table, self.runner) = (statement, sql, table, runner)
    relation = try runner.schema.relation(of: table.stored)
  }

  func forEachEdit(_ body: Edit) throws {
    switch statement.action {
    case .insert(let names, .values(let rows)): try insert(rows, into: names, body)
    case .insert(let names, .query(let span)): try insert(query: span, into: names, body)
    case .delete: for result in try choose([], columns: []) { try body(result.row, nil, []) }
    case .update(let assignments):
      let columns = try columns(named: assignments.flatMap(\.names))
      for result in try choose(assignments, columns: columns) {
        try body(result.row, result.values, columns)
      }
    }
  }

  private func choose(_ assignments: [WriteStatement.Assignment], columns: [Int]) throws
    -> [ComputedRow]
  {
    let width = relation.table.columns.count
    return try runner.settling(columns, of: relation) {
      var pending: [Row]?
      let given = assignments.flatMap { assignment in assignment.names.map { _ in assignment.value }
      }
      let isInDoubt = zip(columns, given).contains {
        Assignments.mayRefuse($1, of: tokens, for: relation.types[$0])
      }
      let results = try results(assigningTo: isInDoubt ? columns : []) { text, assigning in
        let source = try runner.shadows.source(
          relation, isOnly: statement.target.isOnly, as: statement.alias.asName)
        // The query that runs is put together first, and then once more for the probe.
        pending = pending ?? source.pending
        var (sources, values): ([String], [String]) = (
          [source.sql] + (statement.others.map { [text($0)] } ?? []), []
        )
        for assignment in assignments {
          guard assignment.names.count > 1 else {
            values.append(try value(assignment.value, for: columns[values.count], text))
            continue
          }
          // As a subquery it is NULL without a row, and an error with several.
          let names = assignment.names.indices.map(RowSource.name)
          values += names.map {
            "(SELECT \($0) FROM \(text(assignment.value)) s(\(names.commaSeparated)))"
          }
        }
        let items =
          source.items + columns.indices.map { assigning(values[$0], given[$0], columns[$0]) }
        sources[0] = "SELECT \(items.commaSeparated) FROM \(sources[0])"
        return sources.commaSeparated + (statement.condition.map { " WHERE " + text($0) } ?? "")
      } row: { row in
        let own = row.number(at: width).flatMap { pending?[$0] } ?? saved(row.record(0..<width))
        return ComputedRow(
          row: own, values: columns.isEmpty ? nil : row.record(width + 1..<row.cells.count))
      }
      return try eachOnce(results)
    }
  }

  private func saved(_ record: Record) -> Row { Row(relation.table.id(of: record), record) }

  /// In a steady order, whatever plan the server chose. A join can give a row several times.
  private func eachOnce(_ results: [ComputedRow]) throws -> [ComputedRow] {
    let address = { (result: ComputedRow) in RowAddress(table.id, result.row?.id ?? .rowid(0)) }
    let isAscending = zip(results, results.dropFirst()).allSatisfy {
      address($0).precedes(address($1))
    }
    guard !isAscending else { return results }
    return try results.sorted { address($0).precedes(address($1)) }.reduce(into: []) {
      kept, result in
      guard let last = kept.last, let row = last.row, row.id == result.row?.id else {
        return kept.append(result)
      }
      guard last.values == result.values else {
        throw Refusal(.matchedTwice(row: table.mention(row.record)))
      }
    }
  }

  private func value(_ span: Range<Int>, for column: Int, _ text: (Range<Int>) -> String) throws
    -> String
  {
    isDefault(span) ? relation.table.columns[column].defaultExpression ?? "NULL" : text(span)
  }

  private func isDefault(_ span: Range<Int>) -> Bool {
    span.count == 1 && tokens.has("default", at: span.lowerBound)
  }

  // MARK: Inserts

  private func insert(_ rows: [[Range<Int>]], into names: [String]?, _ body: Edit) throws {
    let columns = try columns(named: names, count: rows[0].count) { position in
      rows.allSatisfy { $0.dropFirst(position).first.map(isDefault) != false }
    }
    if let odd = rows.first(where: { $0.count != columns.count }) {
      throw Refusal(.valueCount(given: odd.count, wanted: columns.count))
    }
    guard !columns.isEmpty else { return try body(nil, Record([]), []) }
    let results = try runner.settling(columns, of: relation) {
      let isInDoubt = rows.contains { row in
        zip(columns, row).contains {
          Assignments.mayRefuse($1, of: tokens, for: relation.types[$0])
        }
      }
      return try self.results(assigningTo: isInDoubt ? columns : []) { text, assigning in
        let lists = rows.map { row in
          zip(columns, row).map { assigning(isDefault($1) ? "NULL" : text($1), $1, $0) }
        }
        return "VALUES " + lists.map { "(\($0.commaSeparated))" }.commaSeparated
      } row: {
        ComputedRow(row: nil, values: $0.record(columns.indices))
      }
    }
    for (row, result) in zip(rows, results) {
      let given = row.indices.filter { !isDefault(row[$0]) }
      try body(nil, result.values?.projected(onto: given), given.map { columns[$0] })
    }
  }

  private func insert(query span: Range<Int>, into names: [String]?, _ body: Edit) throws {
    var count = 0
    try run(
      { text, _ in "SELECT * FROM (\(text(span))) s LIMIT 0" }, start: { count = $0.columns.count }
    ) { _ in
    }
    let columns = try columns(named: names, count: count)
    guard count == columns.count, count > 0 else {
      throw Refusal(.valueCount(given: count, wanted: columns.count))
    }
    let slots = columns.indices.map(RowSource.name)
    let results = try runner.settling(columns, of: relation) {
      try self.results(assigningTo: columns) { text, assigning in
        let items = zip(slots, columns).map { assigning($0, span, $1) }
        return "SELECT \(items.commaSeparated) FROM (\(text(span))) s(\(slots.commaSeparated))"
      } row: {
        ComputedRow(row: nil, values: $0.record(columns.indices))
      }
    }
    for result in results { try body(nil, result.values, columns) }
  }

  /// With no names, the first `count`. `isDefaulted` tells the positions that are given no value.
  private func columns(
    named names: [String]?, count: Int = 0, isDefaulted: (Int) -> Bool = { _ in false }
  ) throws -> [Int] {
    let all = names ?? relation.table.columns.prefix(count).map(\.name)
    return try all.enumerated().map { position, name in
      guard let field = table.fields.first(where: { $0.name == name }) else {
        throw Refusal(
          .noSuchField(
            table: table.name, name: name,
            nearest: nearest(to: name, among: table.fields.map(\.name))?.asReadableName))
      }
      guard !all[..<position].contains(name) else {
        throw Refusal(.badSQL(cause: "\(name) is given twice"))
      }
      let isOverridden =
        statement.overridesIdentity && relation.identityColumns.contains(field.column)
      if !isOverridden && !isDefaulted(position) { try field.requireWritable() }
      return field.column
    }
  }

  // MARK: Running

  /// Turns the SQL for a value, which was typed as `span`, into that for what a column gets.
  private typealias Assigning = (_ value: String, _ span: Range<Int>, _ column: Int) -> String
  /// Puts the SQL together from the text of the statement's parts.
  private typealias Query = (_ text: (Range<Int>) -> String, _ assigning: Assigning) throws ->
    String

  /// The query's last columns are the values for `columns`, if the server is to judge their types.
  private func results(
    assigningTo columns: [Int], _ query: Query, row read: (RowReader) -> ComputedRow
  )
    throws -> [ComputedRow]
  {
    var results: [ComputedRow] = []
    try run(
      query, assigningTo: columns, asksWhatIsRead: sql.mayReadTables || statement.others != nil
    ) { row in
      let result = read(row)
      try Memory.hold(result.row?.record)
      try Memory.hold(result.values)
      guard results.count < Limits.pendingRows else { throw Refusal(.tooManyRows) }
      results.append(result)
    }
    return results
  }

  private func run(
    _ query: Query, assigningTo columns: [Int] = [], asksWhatIsRead: Bool = false,
    start: (Reply) -> Void = { _ in }, _ body: (RowReader) throws -> Void
  ) throws {
    func whole(keepingTypes: Bool = false) throws -> String {
      let replacements = try runner.replacements(for: sql, over: relation)
      let text = { (span: Range<Int>) in tokens.text(span, replacing: replacements) }
      let own = try query(text) { value, span, column in
        let type = relation.types[column]
        return keepingTypes && Assignments.mayRefuse(span, of: tokens, for: type)
          ? "(\(value))" : type.assigning(value)
      }
      return statement.preamble.isEmpty
        ? own : "SELECT * FROM (\(text(statement.preamble)) \(own)) s"
    }
    try runner.running([sql]) {
      let request = runner.shadows.request(try whole())
      let probe = asksWhatIsRead ? try runner.probe(of: sql, about: subject) { try whole() } : nil
      var assignments: Assignments?
      if !columns.isEmpty {
        let types = try runner.requestWithoutSandbox { try whole(keepingTypes: true) }
        assignments = try Assignments(
          to: columns, of: relation, in: runner.view.catalog, typesFrom: types
        ) {
          try runner.requestWithoutSandbox { try runner.text(of: sql, over: relation) }
        }
      }
      try runner.stream(request, with: probe, judging: assignments, start: start, body)
    }
  }

  /// An INSERT chooses no rows of its table.
  private var subject: ReadProbe.Subject? {
    if case .insert = statement.action { return nil }
    return ReadProbe.Subject(relation: relation, alias: statement.alias)
  }
}
