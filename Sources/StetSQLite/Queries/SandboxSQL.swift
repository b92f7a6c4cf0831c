import StetDrafts
import StetEngine
import StetValues

/// Runs what users type, so that it sees one view's pending rows and can change nothing.
struct SandboxSQL {
  let overlays: Overlays
  let listing: SchemaListing
  let functions: FormFunctions
  let feed: RowFeed
  var view: StackView { overlays.view }
  var catalog: Catalog { overlays.catalog }
  var connection: Connection { overlays.connection }

  func rows(in table: Table, _ query: RowQuery, _ body: (Row) throws -> Void) throws -> Inputs {
    if let candidates = query.candidates {
      return try select(overlays.batch(of: table).virtualColumns.handle, from: table, query) {
        try body(candidates[Int($0.integer(0))])
      }
    }
    guard overlays.needsOverlay(table) else {
      return try select(table.stored.selectList, from: table, query) {
        let record = $0.record
        try body(Row(table.stored.id(of: record), record))
      }
    }
    let overlay = overlays.overlay(of: table)
    return try select(overlay.virtualColumns.handle, from: table, query) {
      try overlay.row(from: $0.cell(0)).map(body)
    }
  }

  func list(_ table: Table, _ query: RowQuery, _ body: (Cells) throws -> Void) throws {
    let names = (query.fields ?? table.fields).map(\.name.asName)
    guard query.condition == nil, query.order == nil, query.limit == nil, query.offset == 0,
      names.count <= RowFeed.mostColumns,
      table.stored.kind == .table, table.isKeyedByRowid || !query.needsOrder,
      !overlays.needsOverlay(table)
    else {
      try select(names.commaSeparated, from: table, query) { try $0.withCells(body) }
      return
    }
    // Without an index, SQLite reads a table in the order of its rowids.
    let sql =
      "SELECT 1 FROM \(table.stored.qualifiedName) NOT INDEXED WHERE \(RowFeed.name)(\(names.commaSeparated))"
    try running([], over: table) {
      try feed.run(Statement(sql, on: connection), count: names.count, body)
    }
  }

  func count(_ table: Table, where condition: String?) throws -> Int {
    var count = 0
    try select("count(*)", from: table, RowQuery(where: condition), isOrdered: false) {
      count = Int($0.integer(0))
    }
    return count
  }

  /// Returns what the condition read.
  @discardableResult
  private func select(
    _ list: String, from table: Table, _ query: RowQuery, isOrdered: Bool = true,
    _ body: (Statement) throws -> Void
  ) throws -> Inputs {
    let condition = try query.condition.map { try userSQL($0, over: table) }
    let order = try query.order.map { try userSQL($0, over: table) }
    let pieces = [condition, order].compactMap(\.self)
    let stored = table.stored
    let isView = stored.kind == .view
    let batch = query.candidates.map { _ in overlays.batch(of: table) }
    let overlay = batch == nil && overlays.needsOverlay(table) ? overlays.overlay(of: table) : nil
    let source = batch?.name ?? overlay?.name ?? (isView ? table.name.asName : stored.qualifiedName)
    try (batch?.virtualColumns ?? overlay?.virtualColumns)?.refuseRowid(
      among: pieces.flatMap(\.words))
    let start = "SELECT \(list) FROM \(source) AS \(table.name.asName)"
    func clause(_ piece: UserSQL, _ spell: @escaping (String) -> String) throws -> String {
      let frame = OperandColumns.Frame(table: table, alias: source) { start + spell($0) }
      return spell(try text(of: piece, in: frame))
    }
    let watcher = SQLGuard()
    try running(
      pieces, over: table, alsoShadowing: stored.kind == .table ? [] : [table.name],
      watcher: watcher
    ) {
      var sql = try start + (condition.map { try clause($0) { " WHERE (\($0))" } } ?? "")
      let keys = query.keepsOrder ? [list] : table.keyFields.map(\.name.asName)
      if let order {
        sql += try clause(order) { " ORDER BY " + ([$0] + keys).commaSeparated }
      } else if isOrdered && !keys.isEmpty {
        sql += " ORDER BY " + keys.commaSeparated
      }
      if query.limit != nil || query.offset > 0 { sql += " LIMIT \(query.limit ?? -1)" }
      if query.offset > 0 { sql += " OFFSET \(query.offset)" }
      let statement = try Statement(sql, on: connection).binding(view.parameters)
      guard let batch, let candidates = query.candidates else {
        return try statement.forEachRow([], body)
      }

      try batch.run(statement, over: view.shown(candidates, in: table).map(\.record)[...], body)
    }
    guard let condition else { return Inputs() }
    return condition.inputs(ofRow: condition.words, reading: watcher.reads, in: catalog.schema)
  }

  /// `stores` is for SQL whose results go into a draft.
  func userSQL(_ typed: String, over table: Table?, stores: Bool = false) throws -> UserSQL {
    let context = UserSQL.Context(
      usesOverlays: stores || catalog.mapping != nil || !view.stack.tables.isEmpty,
      repeats: stores && view.hasUnsavedKeys, parameters: view.parameters,
      standIn: { [self] in connection.standIns.shown($0) },
      unsavedKey: { [self] in try view.reference(to: $0, from: nil, in: nil) })
    return try UserSQL(typed, over: table, in: context)
  }

  /// What to hand to SQLite, once the tables that it names are shadowed.
  func text(of sql: UserSQL, in frame: OperandColumns.Frame = OperandColumns.Frame()) throws
    -> String
  {
    // What is read to learn the forms is no input of the user's SQL.
    try connection.authorizing({ _ in true }) {
      try ShownComparisons.rewording(sql.text, in: frame, of: self) ?? sql.text
    }
  }

  /// Runs `body` while the tables that some SQL names show pending rows.
  func shadowing<Result>(
    _ pieces: [UserSQL], and others: [String] = [], including target: Table? = nil,
    _ body: () throws -> Result
  ) throws -> Result {
    try overlays.shadowing(
      pieces.flatMap(\.names) + others, namesCollation: pieces.contains(where: \.namesCollation),
      including: target
    ) { try connection.supplyingRegexp(to: pieces, body) }
  }

  /// The same, where it can do nothing but read.
  func running<Result>(
    _ pieces: [UserSQL], over table: Table?, alsoShadowing names: [String] = [],
    watcher: SQLGuard = SQLGuard(), _ body: () throws -> Result
  ) throws -> Result {
    do {
      return try shadowing(pieces, and: names) { try watcher.watch(connection, body) }
    } catch let error as DatabaseError {
      throw UserSQL.explain(error, in: pieces, table: table)
    }
  }
}
