import StetDrafts
import StetValues

/// Terms by which rows are matched: those of a unique index, or of one side of a foreign key.
package final class KeyPattern {
  package struct Term {
    /// Nil for an expression.
    package let column: Int?
    /// As the engine spells it, where there is no column.
    package let expression: String?
    package let collation: Collation
    /// Applied before comparing, as a parent key's affinity is to a child's value.
    package let affinity: Affinity?
    /// Set where a UUID in any spelling stands for the one in this form.
    var uuidForm: UUIDForm?

    package init(column: Int, collation: Collation, affinity: Affinity? = nil) {
      self.column = column
      expression = nil
      self.collation = collation
      self.affinity = affinity
    }

    package init(expression: String, collation: Collation) {
      column = nil
      self.expression = expression
      self.collation = collation
      affinity = nil
    }
  }

  package let table: TableID
  package let terms: [Term]
  /// The WHERE clause of a partial index.
  package let predicate: String?
  /// A row that does not meet it has no key. Engines leave it to the view.
  package let condition: RowCondition?
  /// The columns on which a row's key depends.
  package let inputs: ColumnSet
  /// The terms' columns, if the key can be read straight from a record.
  package let columns: [Int]?
  /// Whether two rows may share a key until the end of the save.
  package var isDeferrable: Bool = false
  /// That of its index, where statements can name it.
  package var name: String?
  /// Whether only the engine can say which values of some term are equal.
  package let hasAskedCollation: Bool

  /// `reads` are the columns that the expressions and the predicate use.
  package init(
    terms: [Term], predicate: String? = nil, reads: [Int] = [], in table: TableID,
    where condition: RowCondition? = nil
  ) {
    self.table = table
    self.condition = condition
    self.terms = terms
    self.predicate = predicate
    hasAskedCollation = terms.contains(where: \.collation.isAsked)
    let plain = terms.compactMap(\.column)
    columns = plain.count == terms.count && predicate == nil ? plain : nil
    inputs = ColumnSet(plain + reads + (condition?.columns ?? []))
  }

  package convenience init(columns: [Int], in table: StoredTable) {
    self.init(
      terms: columns.map { Term(column: $0, collation: table.columns[$0].collation) }, in: table.id)
  }

  /// Equal for values that match, and nil if one is NULL, which matches nothing. `storing` gives what a
  /// column of some affinity makes of a value.
  package func key(
    from values: [Value], builder: RecordBuilder, storing: (Value, Affinity) throws -> Value
  ) rethrows -> Record? {
    if values.contains(where: \.isNull) { return nil }
    let coerced = try zip(terms, values).map { term, value in
      if let respelled = term.uuidForm?.respelling(value) { return respelled }
      return try term.affinity.map { try storing(value, $0) } ?? value
    }
    for (term, value) in zip(terms, coerced) { builder.append(term.collation.fold(value)) }
    return builder.finish()
  }
}
