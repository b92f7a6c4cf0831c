import StetDrafts
import StetEngine
import StetValues

/// The rules that one row can break by itself: NOT NULL, CHECK, and those of its domains.
struct RowRules {
  let group: ChangeGroup
  let expressions: SchemaExpressions
  private var relation: Relation { expressions.relation }
  private var table: StoredTable { group.table }

  /// Past these, the save names the next row for which a rule cannot be evaluated.
  private static let mostFailures: Int = 3

  func violations() throws -> [Violation] {
    try missingValues() + table.checks.flatMap(violations) + lastingDeletes()
  }

  private func missingValues() throws -> [Violation] {
    let required = ColumnSet(relation.readableColumns.filter { table.columns[$0].isNotNull })
    var violations: [Violation] = []
    let changes = group.writing(required)
    for position in changes.indices {
      try changes[position].current?.forEachCell { column, cell in
        guard cell.isNull, required.contains(column), case let change = changes[position],
          change.baseline?[column] != .null,
          try !isLeftToSave(ColumnSet([column]), in: change)
        else { return }
        violations.append(
          Violation(change.address, breaking: .required(field: table.columns[column].name)))
      }
    }
    return violations
  }

  private func violations(of check: CheckRule) throws -> [Violation] {
    let changes = group.writing(check.inputs)
    let records = changes.compactMap(\.current)
    var broken: [(position: Int, failure: String?)] = []
    let failures = try records.indices.failures(atMost: Self.mostFailures) { part in
      try expressions.leavingToSaveIfDenied {
        try expressions.evaluate(
          [], where: "NOT (\(check.expression))", reading: check.inputs, over: records[part]
        ) { position, _ in
          broken.append((position, nil))
        }
      }
    }
    let fields =
      check.inputs.isEmpty
      ? nil : check.inputs.ascending.map { table.columns[$0].name }.commaSeparated
    return try (broken + failures.map { ($0.position, $0.error.message) }).compactMap {
      position, failure in
      guard try !isLeftToSave(check.inputs, in: changes[position]) else { return nil }
      return Violation(
        changes[position].address,
        breaking: .check(
          fields: fields, expression: check.expression, name: check.name, failure: failure))
    }
  }

  /// Whether a trigger, a sequence or an unsaved key has yet to give one of these columns its value.
  private func isLeftToSave(_ columns: ColumnSet, in change: RowChange) throws -> Bool {
    let sources = table.withSources(of: columns)
    if sources.intersects(change.isInsert ? relation.setOnInsert : relation.setOnUpdate) {
      return true
    }
    return try table.dependsOnUnsavedKey(columns, in: change.current)
      || (change.isInsert
        && sources.ascending.contains {
          try change.current?[$0] == .null && expressions.isFilledBySave($0)
        })
  }

  private func lastingDeletes() -> [Violation] {
    guard group.hasDeletes,
      let hidden = table.columns.first(where: { !$0.isReadable && $0.generator == nil })
    else { return [] }
    return group.changes.filter(\.isDelete).map {
      Violation($0.address, breaking: .unreadable(field: hidden.name))
    }
  }
}
