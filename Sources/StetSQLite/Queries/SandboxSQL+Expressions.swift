import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// What SQL gave for one row: new values, or nil to delete it. An insert has no row.
struct ComputedRow {
  let row: Row?
  let values: Record?
}

extension SandboxSQL {
  /// Calls `start` with what an expression reads, and then `body` with each row and its value there.
  func evaluate(
    _ expression: String, for field: Field, over rows: [Row], in table: Table,
    start: (Inputs) -> Void, _ body: (Row, Cell) throws -> Void
  ) throws {
    do {
      guard view.hasUnsavedKeys else {
        return try evaluateOnce(expression, for: field, over: rows, in: table, start: start, body)
      }
      let results = try settlingKeys(name: { _ in field.name }) {
        var results: [ComputedRow] = []
        try evaluateOnce(expression, for: field, over: rows, in: table, start: start) { row, cell in
          let values = try storable([(cell, field)])
          try Memory.hold(values)
          results.append(ComputedRow(row: row, values: values))
        }
        return results
      }
      for result in results {
        if let row = result.row { try result.values?.withCell(at: 0) { try body(row, $0) } }
      }
    } catch let error as DatabaseError where error.isTooBig {
      throw Refusal(.valueTooLong(field: field.name))
    }
  }

  private func evaluateOnce(
    _ expression: String, for field: Field, over rows: [Row], in table: Table,
    start: (Inputs) -> Void,
    _ body: (Row, Cell) throws -> Void
  ) throws {
    let sql = try userSQL(expression, over: table, stores: true)
    let (batch, watcher) = (overlays.batch(of: table), SQLGuard())
    try batch.virtualColumns.refuseRowid(among: sql.words)
    var count = 0
    try running([sql], over: table, watcher: watcher) {
      let frame = OperandColumns.Frame(table: table, alias: batch.name, writtenField: field) {
        batch.query(values: "(\($0))")
      }
      let text = try text(of: sql, in: frame)
      let query = { frame.statement(text) }
      let statement =
        sql.names.isEmpty
        ? try batch.statement(labelled: .text(text), query)
        : try Statement(query(), on: connection)
      let reads = watcher.reads.filter { $0.key != batch.name }
      start(sql.inputs(ofRow: sql.words, reading: reads, in: catalog.schema))
      try batch.run(statement.binding(view.parameters), over: rows.map(\.record)[...]) { result in
        guard case .integer(let position) = result.cell(0) else { return }
        count += 1
        try body(rows[Int(position)], result.cell(1))
      }
    }
    guard count == rows.count else {
      throw Refusal(.aggregate)
    }
  }

  /// What SQL gave for some fields, with each stand-in turned back into its key.
  func storable(_ cells: [(cell: Cell, field: Field)]) throws -> Record {
    let builder = RecordBuilder()
    for (cell, field) in cells {
      guard cell.byteCount <= Limits.fieldBytes else {
        throw Refusal(.valueTooLong(field: field.name))
      }
      builder.append(
        view.hasUnsavedKeys ? connection.standIns.key(or: cell, for: field.affinity) : cell)
    }
    return builder.finish()
  }

  /// Runs SQL that may read unsaved keys, and refuses results that depend on what they will be.
  func settlingKeys(name: (_ position: Int) -> String, _ run: () throws -> [ComputedRow]) throws
    -> [ComputedRow]
  {
    let (first, second) = try connection.standIns.runningTwice(run)
    guard let second, let number = connection.standIns.usedNumber else { return first }
    guard first.map(\.row?.id) == second.map(\.row?.id) else {
      throw Refusal(.workedOutFromKey(subject: "the choice of rows", number: number))
    }
    for case (let one?, let other?) in zip(first.map(\.values), second.map(\.values)) {
      guard let position = one.columns(differingFrom: other).first else { continue }
      throw Refusal(.workedOutFromKey(subject: name(position), number: number))
    }
    return first
  }
}

extension Cell {
  fileprivate var byteCount: Int {
    switch self {
    case .text(let bytes), .blob(let bytes): bytes.count
    default: 0
    }
  }
}
