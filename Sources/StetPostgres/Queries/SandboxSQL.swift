import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// Runs what users type, so that it sees one view's pending rows and can change nothing.
final class SandboxSQL {
  let view: StackView
  let schema: PostgresSchema
  let standIns: StandIns
  var server: Server { schema.server }
  /// Those of the statement that is being put together.
  private(set) var shadows: Shadows
  private var typesNumbers: Bool = true

  init(through view: StackView, in schema: PostgresSchema) throws {
    (self.view, self.schema, standIns) = (view, schema, try StandIns(for: view, in: schema))
    shadows = Shadows(of: view, in: schema, standIns: standIns)
  }

  func rows(in table: Table, _ query: RowQuery, _ body: (Row) throws -> Void) throws -> Inputs {
    let width = table.stored.columns.count
    return try select({ $0.commaSeparated }, from: table, query) { row, pending in
      if let place = row.number(at: width) { return try body(pending[place]) }
      let record = row.record(0..<width)
      try body(Row(table.stored.id(of: record), record))
    }
  }

  func list(_ table: Table, _ query: RowQuery, _ body: (Cells) throws -> Void) throws {
    let columns = (query.fields ?? table.fields).map(\.column)
    let isWhole =
      query.condition == nil && query.order == nil && query.limit == nil && query.soughtText == nil
      && !view.stack.holdsRows(of: table.id)
    let types =
      isWhole && table.stored.kind != .view ? try schema.relation(of: table.stored).types : nil
    try select(
      { items in columns.map { items[$0] }.commaSeparated }, from: table, query,
      copying: types.map { types in columns.map { types[$0].id } }
    ) {
      row, _ in
      try body(UnsafeBufferPointer(row.cells))
    }
  }

  func count(_ table: Table, where condition: String?) throws -> Int {
    var (query, count) = (RowQuery(where: condition), 0)
    query.needsOrder = false
    try select({ _ in "count(*)" }, from: table, query) { row, _ in count = row.number(at: 0) ?? 0 }
    return count
  }

  /// `list` makes the select list from the source's items. Returns what the condition read.
  @discardableResult
  private func select(
    _ list: ([String]) -> String, from table: Table, _ query: RowQuery,
    copying types: [UInt32]? = nil, _ body: (RowReader, _ pending: [Row]) throws -> Void
  ) throws -> Inputs {
    let relation = try schema.relation(of: table.stored)
    let (condition, order) = (try query.condition.map(userSQL), try query.order.map(userSQL))
    try condition.map { try $0.refuseComparisonWithNull(in: $0.tokens.indices) }
    let alias = relation.listed.ownName.asName
    try running([condition, order].compactMap(\.self)) {
      let source =
        try query.candidates.map {
          shadows.source($0, of: relation, columns: relation.readableColumns, as: alias)
        }
        ?? shadows.source(relation, as: alias)
      let search = query.soughtText.flatMap { filter(for: $0, in: table, items: source.items) }
      let filters = try [condition.map { try text(of: $0, over: relation) }, search].compactMap {
        $0.map { "(\($0))" }
      }
      let keys =
        query.keepsOrder
        ? source.items.suffix(1) : table.stored.primaryKey.map { source.items[$0] }[...]
      let terms =
        try (order.map { [try text(of: $0, over: relation)] } ?? [])
        + (query.needsOrder || search != nil ? keys : [])
      var sql = "SELECT \(list(source.items)) FROM \(source.sql)"
      if !filters.isEmpty { sql += " WHERE " + filters.joined(separator: " AND ") }
      if !terms.isEmpty { sql += " ORDER BY " + terms.commaSeparated }
      if let limit = query.limit { sql += " LIMIT \(limit)" }
      if let types { return try server.copy(sql, types: types) { try body($0, []) } }
      let isUsers = condition != nil || order != nil || table.stored.kind == .view
      try server.stream(shadows.request(sql), inOwnZone: isUsers) { try body($0, source.pending) }
    }
    return condition?.inputs(of: relation, in: schema.listing) ?? Inputs()
  }

  /// Keeps on the server the rows that cannot hold a text. The pattern spells out each letter's cases,
  /// so that the database's locale has no say.
  private func filter(for spellings: [[[UInt8]]], in table: Table, items: [String]) -> String? {
    guard server.holdsUTF8, !view.stack.holdsRows(of: table.id),
      !spellings.joined().joined().contains(0)
    else { return nil }
    let pattern = spellings.prefix(64).map { cases in
      let choices = cases.map {
        String(decoding: $0, as: UTF8.self).unicodeScalars.map {
          "\\U" + withUnsafeBytes(of: $0.value.bigEndian) { $0.hexDigits }
        }.joined()
      }
      return "(?:\(choices.joined(separator: "|")))"
    }
    let isShownOtherwise = { (field: Field) in field.affinity == .blob || field.declaredForm != nil
    }
    let texts = table.fields.filter { !isShownOtherwise($0) }.map { items[$0.column] }
    let marker = shadows.bindings.add(text: pattern.joined().utf8, as: TypeID.text)
    // A function takes at most a hundred arguments.
    let searches = stride(from: 0, through: texts.count, by: 90).map { start in
      "concat(\((["''"] + texts[start...].prefix(90).map { "concat(\($0)) COLLATE \"C\"" }).commaSeparated)) ~ \(marker)"
    }
    return
      (searches + table.fields.filter(isShownOtherwise).map { "\(items[$0.column]) IS NOT NULL" })
      .joined(separator: " OR ")
  }

  func query(_ typed: String, start: ([Field]) throws -> Void, _ body: (Cells) throws -> Void)
    throws
  {
    let sql = try userSQL(typed)
    try sql.refuseComparisonWithNull(in: sql.tokens.indices)
    try running([sql]) {
      let isPlan = sql.tokens.has("explain", at: 0)
      let text = try text(of: isPlan ? sql.withoutMentions : sql, over: nil)
      let request = shadows.request(shadows.isEmpty ? text : "SELECT * FROM (\(text)) s")
      try server.stream(
        request, inOwnZone: !isPlan && !sql.tokens.has("show", at: 0),
        start: { try start(Self.fields(of: $0)) }
      ) { row in
        guard standIns.usedNumber != nil else { return try body(UnsafeBufferPointer(row.cells)) }
        let values = row.cells.map { cell in
          standIns.number(behind: cell).map { Value(UnsavedName.of($0)) } ?? Value(cell)
        }
        try Record(values).withCells { try $0.withUnsafeBufferPointer(body) }
      }
    }
  }

  private static func fields(of reply: Reply) -> [Field] {
    zip(reply.names, reply.types.map { ColumnType(id: $0) }).enumerated().map { position, column in
      Field(
        name: column.0, column: position, typeName: "", form: column.1.form,
        affinity: column.1.affinity)
    }
  }

  func userSQL(_ typed: String) throws -> UserSQL {
    try UserSQL(typed, parameters: view.parameters)
  }

  func text(of sql: UserSQL, over relation: Relation?) throws -> String {
    sql.tokens.text(sql.tokens.indices, replacing: try replacements(for: sql, over: relation))
  }

  func replacements(for sql: UserSQL, over relation: Relation?) throws -> [Int: String] {
    try sql.replacements(
      in: view, over: relation, shadows.bindings, standIns: standIns, typesNumbers: typesNumbers
    )
    .merging(shadows.replacements(for: sql.mentions, in: sql.tokens)) { $1 }
  }

  /// Runs `body` with fresh shadows, and words the server's errors. A parameter's digits are a number,
  /// and where that does not fit, whatever stands beside them.
  func running<Result>(_ pieces: [UserSQL], _ body: () throws -> Result) throws -> Result {
    shadows = Shadows(of: view, in: schema, standIns: standIns)
    do { return try body() } catch let error as DatabaseError {
      if error.isAboutOperandTypes && typesNumbers && pieces.contains(where: \.hasNumerals) {
        typesNumbers = false
        return try running(pieces, body)
      }
      if error.isAboutWriting { throw Refusal(.writes(message: error.message)) }
      if error.isAboutGrouping && error.message.holds("\"stet ") { throw Refusal(.aggregate) }
      if error.isAboutGrouping && !shadows.isEmpty {
        throw Refusal(.ungrouped(message: error.message))
      }
      throw error.isAboutValues ? Refusal(.badSQL(cause: error.message)) : error
    }
  }
}
