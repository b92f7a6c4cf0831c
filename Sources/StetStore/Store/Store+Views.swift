import StetDrafts
import StetEngine
import StetValues

/// A sandbox on a view holds rows of the view's table, and is known by the view's name.
extension Store {
  /// Nil for a table, and for a view that cannot be edited.
  package func editableView(_ table: Table) throws -> EditableView? {
    guard table.stored.kind == .view else { return nil }
    return try reading(table) { try EditableView($0, in: catalog, dialect: dialect) }
  }

  /// The view that the innermost sandbox was opened on, if it was.
  package func selectedView() throws -> EditableView? {
    guard let selection = view.stack.selection,
      catalog.schema.entry(named: selection.tableName)?.kind == .view
    else { return nil }
    return try editableView(table(named: selection.tableName))
  }

  /// The rows of the view's table that the view shows, and that meet a condition there.
  package func matches(through editable: EditableView, where condition: String) throws -> Matches {
    // Alone, a stray parenthesis is an error, and a slip is worded by the view's names.
    _ = try rows(in: editable.view, RowQuery(where: condition, limit: 0))
    return try matches(in: editable.base, where: editable.condition(forRowsWhere: condition))
  }

  /// An EXPR on the view for one row of its table.
  package func condition(for row: Row, in editable: EditableView) -> String {
    dialect.condition(matching: row.record, in: editable.keyFields)
  }
}
