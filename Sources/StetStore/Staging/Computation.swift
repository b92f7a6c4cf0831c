import StetDrafts
import StetEngine
import StetSaving
import StetValues

/// Runs the SQL of recipes on one table, when a command is staged and again when it is saved.
struct Computation {
  let table: Table
  let view: StackView
  /// Set for one part of a batched save, whose SQL is to be run again only for that part's rows.
  var keepsToRows: Bool = false

  /// Calls `start` with what an expression reads, and then `body` with each row and its value there.
  func evaluate(
    _ expression: String, for field: Field, over rows: [Row], start: (Inputs) -> Void = { _ in },
    _ body: (Row, Cell) throws -> Void
  ) throws {
    guard !table.oneToOnes.isEmpty else {
      return try view.transaction.evaluate(
        expression, for: field, over: rows, in: table, through: view, start: start, body)
    }
    let stored = Dictionary(rows.map { ($0.id, $0) }) { first, _ in first }
    try view.transaction.evaluate(
      expression, for: field, over: view.shown(rows, in: table), in: table, through: view,
      start: start
    ) { try body(stored[$0.id] ?? $0, $1) }
  }

  /// What some SQL gives now. An expression is worked out for `rows`, and a chosen row has no values.
  func results(of source: Recipe.Source, as work: Recipe.Work, over rows: [Row]) throws -> [RowEdit]
  {
    var results: [RowEdit] = []
    try view.reading(source) {
      switch work {
      case .choice:
        var query = RowQuery(where: source.sql)
        if keepsToRows { query.candidates = rows }
        _ = try view.transaction.rows(in: table, query, through: view) {
          row in
          results.append(RowEdit(row: row, values: nil, columns: [], inputs: Inputs()))
        }
      case .value(let name), .part(let name):
        let field = try table.requireField(named: name)
        try evaluate(source.sql, for: field, over: rows) { row, cell in
          let values = Record([Value(cell)])
          results.append(
            RowEdit(row: row, values: values, columns: [field.column], inputs: Inputs()))
        }
      case .statement:
        let sql = (keepsToRows ? statement(source.sql, keptTo: rows) : nil) ?? source.sql
        try view.edits(by: sql, in: table) { results.append($0) }
      case .erase, .copy: break
      }
    }
    return results
  }

  /// It may still reach a few other rows, where the key has several columns. Nil for an INSERT.
  private func statement(_ sql: String, keptTo rows: [Row]) -> String? {
    guard var outline = view.outline(of: sql), outline.tail == nil, !rows.isEmpty else {
      return nil
    }
    if case .insert = outline.action { return nil }
    let dialect = view.dialect
    let lists = table.keyFields.map { field in
      let literals = Set(rows.map { dialect.literal($0.record[field.column]) }).sorted()
      return
        "\(dialect.quoted(name: outline.alias)).\(dialect.quoted(name: field.name)) IN (\(literals.commaSeparated))"
    }
    let hasNull = rows.contains { row in table.keyFields.contains { row.record[$0.column].isNull } }
    guard !hasNull else { return nil }
    outline.condition = (lists + [outline.condition.map { "(\($0))" }].compactMap(\.self)).joined(
      separator: " AND ")
    return outline.composed(by: dialect)
  }

  /// The recipe of SQL that has just been run, and whose changes are not staged yet. `rows` are those
  /// that an expression was worked out for, and `inserts` the ids that a statement's new rows have got.
  func recipe(
    _ work: Recipe.Work, sql: String, reading inputs: Inputs, over rows: [Row] = [],
    inserts: [RowID] = [], rowCount: Int = 0, at moment: Moment
  ) throws -> Recipe {
    var source = Recipe.Source(sql: try view.dialect.namingLastKey(in: sql, as: view))
    source.unsavedNumberOffset = view.unsavedNumberOffset
    source.parameters = view.parameters.filter { sql.lowercased().holds(":" + $0.key) }
    var reads = Inputs()
    reads.tables = inputs.tables
    reads.row = table.changeableColumns(among: inputs.row)
    func recipe(with witness: Recipe.Witness?, rowCount: Int = rowCount) -> Recipe {
      Recipe(
        work, in: table.name, source: source, reads: reads, witness: witness, rowCount: rowCount)
    }

    guard reads != Inputs() else { return recipe(with: nil) }
    var steady = source
    if let text = view.dialect.steadying(source.sql, at: moment) {
      steady.sql = text
    } else if inserts.isEmpty, !work.isPart {
      return recipe(with: nil)
    }
    do {
      let results = try results(of: steady, as: work, over: rows)
      var newIDs = inserts.makeIterator()
      let pairs = results.compactMap { result in
        (result.row?.id ?? newIDs.next()).map { ($0, result.digest) }
      }
      let digests = Dictionary(pairs) { first, _ in first }
      return recipe(
        with: Recipe.Witness(sql: steady.sql, digests: digests),
        rowCount: max(rowCount, results.count))
    } catch is Refusal {
      // The constants do not fit this SQL. They will not at the save either, which then asks the user.
      return recipe(with: Recipe.Witness(sql: steady.sql, digests: [:]))
    }
  }
}

extension RowEdit {
  var digest: Int64 { values?.digest ?? 0 }
}

extension Recipe.Work {
  var isPart: Bool {
    if case .part = self { true } else { false }
  }
}

extension Recipe {
  var readsData: Bool { reads != Inputs() }
}

extension Table {
  /// The names that are its own columns', without the key's: a save notices a change of key anyway.
  func changeableColumns(among names: Set<String>) -> Set<String> {
    names.filter { name in
      let column = field(named: name)?.column ?? stored.column(calledInSQL: name)
      return column.map { !stored.keyColumns.contains($0) } ?? false
    }
  }
}
