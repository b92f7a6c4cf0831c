import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// The SQL at the end of a statement, which knows the rows under other names than their table's.
///
/// It runs over a made-up table, whose records are a row and then its `excluded` one. That one's fields
/// have names such as `excluded.n`, and so keep their forms in a comparison.
extension SandboxSQL {
  private static let excluded: String = "excluded"

  func evaluate(
    _ expression: String, for field: Field, in scope: RowScope, start: (Inputs) -> Void,
    _ body: (Int, Cell) throws -> Void
  ) throws {
    let tokens = SQLTokens(expression, parameters: view.parameters)
    var replacements: [Int: String] = [:]
    var fields = scope.fields
    for index in tokens.indices
    where tokens.identifier(at: index)?.lowercased() == Self.excluded
      && tokens.has(".", at: index + 1)
    {
      let own = try scope.table.requireField(named: tokens.name(at: index + 2) ?? "")
      let name = "\(Self.excluded).\(own.name)"
      if !fields.contains(where: { $0.name == name }) {
        fields.append(own.renamed(name, at: scope.table.stored.columns.count + own.column))
      }
      replacements[index] = name.asName
      replacements[index + 1] = ""
      replacements[index + 2] = ""
    }
    let rows = scope.rows.enumerated().map { position, row in
      let excluded = scope.excluded?[position].exactValues ?? []
      return Row(.rowid(Int64(position)), Record(row.record.exactValues + excluded))
    }
    let table = overlays.table(of: fields, in: scope)
    try evaluate(tokens.replacing(replacements), for: field, over: rows, in: table, start: start) {
      row, cell in
      if case .rowid(let position) = row.id { try body(Int(position), cell) }
    }
  }

  func query(
    list: String, in scope: RowScope, start: ([Field]) throws -> Void,
    _ body: (Cells) throws -> Void
  ) throws {
    connection.standIns.usedNumber = nil
    let table = overlays.table(of: scope.fields, in: scope)
    let batch = overlays.batch(of: table)
    let sql = try userSQL(list, over: table)
    let frame = OperandColumns.Frame(table: table, alias: batch.name) {
      "SELECT \($0) FROM \(batch.source)"
    }
    try running([sql], over: table) {
      let typed = try Statement(frame.statement(sql.text), on: connection)
      let sources = (0..<typed.columnCount).map { position in
        typed.origin(ofColumn: position).flatMap { table.field(named: $0.column) }
      }
      try start(sources.indices.map { try field(for: $0, of: typed, from: sources[$0]) })
      let statement = try Statement(frame.statement(text(of: sql, in: frame)), on: connection)
      try batch.run(statement.binding(view.parameters), over: scope.rows.map(\.record)[...]) {
        try deliver($0, areStored: sources.map { $0 != nil }, to: body)
      }
    }
  }
}
