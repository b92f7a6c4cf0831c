import StetDrafts
import StetEngine
import StetValues

extension WriteTarget {
  /// Changes as SQL for people, in an order that SQLite accepts.
  func statements(for changes: [RowChange], of view: StackView, _ body: (String) throws -> Void)
    throws
  {

    // A nested sandbox can refer to a new row that is not among its own changes.
    let all = view.stack.openChanges
    let keyOrder =
      try catalog.keyOrder(of: catalog.groups(of: all), commands: view.stack.commands) ?? all
    let keyed = try WrittenChanges(
      catalog.groups(of: changes), keyedInOrderOf: keyOrder, in: self)
    let order = try WriteOrder(byKind: keyed.all, in: saved)
    try order.forEachMove { move in
      guard case .write(let index) = move else {
        return try body("-- These rows exchange unique values: give one a temporary value first.")
      }
      let change = order.changes[index]
      try statement(for: change, in: catalog.stored(change.address.table)).map(body)
    }
  }

  private func statement(for change: RowChange, in table: StoredTable) -> String? {
    let name = { (column: Int) in table.columns[column].name.enclosed(in: "\"") }
    let target = table.name.enclosed(in: "\"")
    guard let old = change.baseline else {
      let columns = table.writableColumns.filter {
        !table.hasHiddenRowid || $0 != table.rowidColumn
      }
      let values = columns.map { change.current?[$0].sqlLiteral ?? "NULL" }
      return
        "INSERT INTO \(target) (\(columns.map(name).commaSeparated)) VALUES (\(values.commaSeparated));"
    }
    let key =
      table.hasStableKey(change.address.id)
      ? table.keyColumns : [table.rowidColumn].compactMap(\.self)
    let condition = key.map { "\(name($0)) = \(old[$0].sqlLiteral)" }.joined(separator: " AND ")
    guard let new = change.current else { return "DELETE FROM \(target) WHERE \(condition);" }
    let assignments = change.changedColumns.ascending.filter { table.columns[$0].generator == nil }
      .map { "\(name($0)) = \(new[$0].sqlLiteral)" }
    return assignments.isEmpty
      ? nil : "UPDATE \(target) SET \(assignments.commaSeparated) WHERE \(condition);"
  }
}
