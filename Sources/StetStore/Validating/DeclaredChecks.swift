import StetDrafts
import StetEngine
import StetValues

/// The checks that `declare` has added to a table, judged as its own CHECK rules are.
struct DeclaredChecks {
  private let group: ChangeGroup
  private let view: StackView

  init(_ group: ChangeGroup, in view: StackView) {
    (self.group, self.view) = (group, view)
  }

  func violations() throws -> [Violation] {
    var violations: [Violation] = []
    for case .check(let name, let expression) in view.catalog.declarations.all {
      guard let table = try view.catalog.table(named: name), table.stored === group.table else {
        continue
      }
      let inputs = try view.inputs(ofCheck: expression, on: table)
      // A key that is yet to be assigned can only be judged by the save.
      let rows = group.writing(inputs).compactMap { change in
        change.current.map { Row(change.address.id, $0) }
      }.filter {
        table.contains($0.record) && !table.stored.dependsOnUnsavedKey(inputs, in: $0.record)
      }
      let fields = inputs.isEmpty ? nil : table.mention(columns: inputs.ascending)
      violations += try failures(of: expression, among: rows, in: table).map { row, failure in
        Violation(
          RowAddress(table.id, row.id),
          breaking: .check(fields: fields, expression: expression, name: nil, failure: failure))
      }
    }
    return violations
  }

  private func failures(of expression: String, among rows: [Row], in table: Table) throws
    -> [(Row, reason: String?)]
  {
    var failures: [(Row, reason: String?)] = []
    do {
      try view.evaluate(check: expression, over: rows, in: table) { failures.append(($0, nil)) }
      return failures
    } catch let refusal as Refusal {
      guard rows.count > 1 else { return rows.map { ($0, refusal.description) } }
      return try rows.flatMap { try self.failures(of: expression, among: [$0], in: table) }
    }
  }
}

extension StackView {
  /// The columns that a check reads. It is refused if it is no expression, or reads other rows.
  func inputs(ofCheck expression: String, on table: Table) throws -> ColumnSet {
    let inputs = try evaluate(check: expression, over: [], in: table) { _ in }
    guard inputs.tables.isEmpty else { throw Refusal(.checkReadsOtherRows) }
    return ColumnSet(
      inputs.row.compactMap {
        table.field(named: $0)?.column ?? table.stored.column(calledInSQL: $0)
      })
  }

  /// Calls `fail` with each row for which it is false. NULL passes, as it does in a CHECK.
  @discardableResult
  func evaluate(
    check expression: String, over rows: [Row], in table: Table, fail: (Row) -> Void
  ) throws -> Inputs {
    var inputs = Inputs()
    try transaction.evaluate(
      "NOT (\(expression)\n)", for: .verdict, over: rows, in: table, through: self,
      start: { inputs = $0 }
    ) { row, cell in
      if case .integer(1) = cell { fail(row) }
    }
    return inputs
  }
}
