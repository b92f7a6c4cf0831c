import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// Lets SQLite evaluate a table's own defaults, generated columns and index terms for pending records.
final class SchemaExpressions {
  private let table: StoredTable
  private let batch: RowBatch
  private var defaults: [Int: Statement] = [:]

  init(_ open: OpenTable) {
    (table, batch) = (open.stored, open.batch)
  }

  func defaults(of columns: [Int], count: Int) throws -> [Record] {
    try (0..<count).map { _ in Record(try columns.map(defaultValue)) }
  }

  private func defaultValue(of column: Int) throws -> Value {
    guard let sql = table.columns[column].defaultExpression else { return .null }
    let statement =
      try defaults[column]
      ?? batch.connection.statement(fromSchema: "SELECT (\(SQLTokens(sql).asDefault))")
    defaults[column] = statement
    return try table.columns[column].affinity.applied(to: statement.firstRow()?[0] ?? .null)
  }

  func generatingColumns(of records: [Record]) throws -> [Record] {
    var completed = records
    for (index, _) in table.generated {
      let column = table.columns[index]
      let statement = try batch.statement(labelled: .generator(index), isFromSchema: true) {
        batch.query(values: "(\(column.generator ?? "NULL"))")
      }
      do {
        let records = completed
        try batch.run(statement, over: records[...], spellingKeys: true) { result in
          let place = Int(result.integer(0))
          let value = try column.affinity.applied(to: Value(result.cell(1)))
          completed[place] = records[place].setting(index, to: value)
        }
      } catch let error as DatabaseError where error.isAboutSQL {
        throw Refusal(.cannotGenerate(column: column.name, cause: error.message))
      }
    }
    return completed
  }

  func terms(of records: [Record], in pattern: KeyPattern) throws -> [[Value]?] {
    let terms = pattern.terms.map { "(\(table.sql(of: $0)))" }.commaSeparated
    let statement = try batch.statement(
      labelled: .text(terms + (pattern.predicate ?? "")), isFromSchema: true
    ) {
      batch.query(values: terms, where: pattern.predicate)
    }
    var values = [[Value]?](repeating: nil, count: records.count)
    try batch.run(statement, over: records[...]) {
      values[Int($0.integer(0))] = Array($0.record.values.dropFirst())
    }
    return values
  }
}
