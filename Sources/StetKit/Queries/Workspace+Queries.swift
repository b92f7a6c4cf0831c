internal import StetDrafts
internal import StetEngine
internal import StetStore

extension Workspace {
  private struct LackingColumns: Error {}

  /// Returns false if it must start again, because the model asked for more columns than it was known to.
  func forEach<Subject: Model>(
    _ model: Subject.Type, where condition: SQL?, orderBy order: SQL?, limit: Int?,
    _ body: (consuming Subject) -> Void
  ) throws -> Bool {
    guard limit ?? 0 >= 0 else { throw StetError(.negativeLimit) }
    let table = try table(of: model)
    let columns = table.usedColumns
    let decoder = RowDecoder(table, tree: tree, columns: columns)
    do {
      try binding(condition, order, over: table) { query in
        var query = query
        query.limit = limit
        try store.forEachCells(in: table.table, query, needing: columns) {
          body(try decoder.decode(model, from: $0))
          if decoder.lacksColumns { throw LackingColumns() }
        }
      }
    } catch _ where decoder.lacksColumns {
      return false
    }
    return true
  }

  /// Calls `body` with the text of some SQL, while the store has its parameters.
  func binding<Result>(
    _ condition: SQL?, _ order: SQL? = nil, over table: ModelTable,
    _ body: (RowQuery) throws -> Result
  ) throws -> Result {
    var binder = SQLBinder(over: table.table, in: self)
    let query = RowQuery(
      where: try condition.map { try binder.text(of: $0) },
      orderBy: try order.map { try binder.text(of: $0, isOrder: true) })
    store.parameters = binder.parameters
    defer { store.parameters = [:] }
    return try body(query)
  }
}
