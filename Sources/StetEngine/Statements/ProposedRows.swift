import StetDrafts
import StetValues

/// The rows that an upsert would insert if nothing were in their way, whole, as its keys and `excluded` see them.
struct ProposedRows {
  let edits: [RowEdit]
  /// One insert for each edit. A key that only the save gives is an unsaved one that no row has.
  let inserts: [RowChange]

  init(_ edits: [RowEdit], in table: Table, through view: StackView) throws {
    self.edits = edits
    let stored = table.stored
    let firstNumber = view.stack.lastUnsavedNumber + 1
    guard firstNumber + edits.count < Limits.unsavedNumber else { throw Refusal(.tooManyRows) }
    let defaulted = stored.columns.indices.filter { column in
      stored.columns[column].defaultExpression != nil && column != stored.rowidColumn
        && edits.contains { !$0.columns.contains(column) }
    }
    let defaults =
      defaulted.isEmpty
      ? [] : try view.transaction.defaults(of: defaulted, in: stored, count: edits.count)
    let inserts = try edits.enumerated().map { place, edit in
      var values = stored.columns.indices.map { table.presets[$0] ?? .null }
      for (position, column) in defaulted.enumerated() {
        values[column] = defaults[place][position]
      }
      for (column, value) in zip(edit.columns, edit.values?.exactValues ?? []) {
        values[column] = try view.storing(value, in: column, of: table)
      }
      let number = firstNumber + place
      if let column = stored.rowidColumn, values[column].isNull {
        values[column] = .unsavedKey(number)
      }
      return RowChange(RowAddress(stored.id, .unsaved(number)), from: nil, to: Record(values))
    }
    self.inserts = try view.generatingColumns(ChangeGroup(table: stored, changes: inserts)).changes
  }

  /// The field that a row has no value in yet, if any of these is one.
  func awaitedField(among fields: [Field], at place: Int) -> Field? {
    fields.first { field in
      guard let value = inserts[place].current?[field.column] else { return false }
      if let number = value.unsavedNumber { return inserts[place].address.id == .unsaved(number) }
      return value.isNull && !edits[place].columns.contains(field.column)
        && field.defaultText?.holds("(") == true
    }
  }
}

extension StackView {
  /// What a column will hold for a value that SQL has given.
  func storing(_ value: Value, in column: Int, of table: Table) throws -> Value {
    let fitted = try table.field(at: column).flatMap { field in
      try value.withCell { try catalog.fitting($0, to: field, in: table) }
    }
    return try dialect.stored(fitted ?? value, as: table.stored.columns[column].affinity)
  }
}
