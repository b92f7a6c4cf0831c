internal import StetDrafts
internal import StetEngine
internal import StetStore

/// Which records of a model are wanted, and in what order.
@usableFromInline struct Query {
  /// The record that they must belong to.
  struct Owner {
    let model: any Model.Type
    let key: RawKey
    /// The name of the relationship, junction table or foreign key, if one is given.
    let way: String?
  }

  let condition: SQL?
  let order: SQL?
  let limit: Int?
  let offset: Int
  var owner: Owner?

  @usableFromInline init(
    where condition: SQL? = nil, orderBy order: SQL? = nil, limit: Int? = nil, offset: Int = 0
  ) {
    self.condition = condition
    self.order = order
    self.limit = limit
    self.offset = offset
  }

  func of<Subject: Model>(_ key: Key<Subject>, through way: String?) -> Query {
    var query = self
    query.owner = Owner(model: Subject.self, key: key.raw, way: way)
    return query
  }
}

extension Workspace {
  private struct LackingColumns: Error {}

  /// Returns false if it must start again, because the model asked for more columns than it was known to.
  func forEach<Subject: Model>(
    _ model: Subject.Type, _ query: Query, _ body: (consuming Subject) -> Void
  ) throws -> Bool {
    let table = try table(of: model)
    let columns = table.usedColumns
    let decoder = RowDecoder(table, tree: tree, columns: columns)
    do {
      try binding(query, over: table) { rowQuery in
        try store.forEachCells(in: table.table, rowQuery, needing: columns) {
          body(try decoder.decode(model, from: $0))
          if decoder.lacksColumns { throw LackingColumns() }
        }
      }
    } catch _ where decoder.lacksColumns {
      return false
    }
    return true
  }

  /// The names of the stored tables on which a query's result depends. Nil if it could be any.
  func tables(readBy query: Query, of model: (some Model).Type) throws -> Set<String>? {
    let table = try table(of: model)
    let joining = try query.owner.map { owner in
      try store.tables(joining: self.table(of: owner.model).table, to: table.table)
    }
    return try binding(Query(where: query.condition, orderBy: query.order), over: table) {
      try store.tables(readBy: $0, from: table.table)?.union(joining ?? [])
    }
  }

  /// Calls `body` with the text of a query's SQL, while the store has its parameters.
  func binding<Result>(
    _ query: Query, over table: ModelTable, _ body: (RowQuery) throws -> Result
  ) throws -> Result {
    guard query.limit ?? 0 >= 0 else { throw StetError(.negativeLimit) }
    guard query.offset >= 0 else { throw StetError(.negativeOffset) }
    var rowQuery =
      try query.owner.map { owner in
        try store.rows(
          in: table.table, of: placedRow(owner.key, of: owner.model), through: owner.way)
      } ?? RowQuery()
    var binder = SQLBinder(over: table.table, in: self)
    if let condition = query.condition {
      try KeyComparisons(in: condition, over: table, in: self).requireMatching()
      rowQuery.condition = try binder.text(of: condition)
    }
    rowQuery.order = try query.order.map { try binder.text(of: $0, isOrder: true) }
    rowQuery.limit = query.limit
    rowQuery.offset = query.offset
    store.parameters = binder.parameters
    defer { store.parameters = [:] }
    return try body(rowQuery)
  }
}
