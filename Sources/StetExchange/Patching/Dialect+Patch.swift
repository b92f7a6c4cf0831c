import StetDrafts
import StetEngine
import StetValues

/// The parts of a script that are SQL.
extension Dialect {
  /// An EXPR that matches only this row.
  package func condition(for visit: Patch.Visit) -> String {
    condition(
      matching: visit.row.record, in: visit.table.keyFields + visit.tellingFields)
  }

  /// An UPDATE of this row, or with no assignments a DELETE.
  package func statement(for visit: Patch.Visit, _ assignments: [Patch.Assignment]) -> String {
    let name = spelling(of: visit.table)
    let terms = assignments.map { "\(spelling(ofName: $0.field.name)) = \(literal($0.value))" }
    return (terms.isEmpty ? "delete from \(name)" : "update \(name) set \(terms.commaSeparated)")
      + " where \(condition(for: visit))"
  }

  /// For values that only SQL can spell.
  package func statement(inserting assignments: [Patch.Assignment], into table: Table) -> String {
    insert([assignments.map(\.value)], in: assignments.map(\.field), into: table)
  }

  package func statement(_ joint: Patch.JointStatement, in table: Table) -> String {
    switch joint {
    case .insert(let records, let fields):
      let rows = records.map { record in fields.map { record[$0.column] } }
      return insert(rows, in: fields, into: table)
    case .update(let changes, let fields, let key, let condition):
      let terms = fields.map { field in assignment(of: field, in: changes, foundBy: key) }
      return "update \(spelling(of: table)) set \(terms.commaSeparated) where \(condition)"
    case .delete(let condition):
      return "delete from \(spelling(of: table)) where \(condition)"
    }
  }

  private func insert(_ rows: [[Value]], in fields: [Field], into table: Table) -> String {
    let names = fields.map { spelling(ofName: $0.name) }
    let tuples = rows.map { values in "(\(values.map(literal).commaSeparated))" }
    return
      "insert into \(spelling(of: table)) (\(names.commaSeparated)) values \(tuples.commaSeparated)"
  }

  /// `a = case when id = 1 then 11 when id = 2 then 12 else a end`.
  private func assignment(of field: Field, in changes: [RowChange], foundBy key: [Field]) -> String
  {
    let name = spelling(ofName: field.name)
    let branches = changes.compactMap { change -> String? in
      guard let old = change.baseline, let value = change.current?[field.column],
        value != old[field.column]
      else { return nil }
      return "when \(condition(matching: old, in: key)) then \(literal(value))"
    }
    return "\(name) = case \(branches.joined(separator: " ")) else \(name) end"
  }

  private func spelling(of table: Table) -> String {
    table.stored.spelling ?? spelling(ofName: table.name)
  }
}
