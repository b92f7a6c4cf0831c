import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// The rows of one table, chosen and ordered by users' clauses.
extension SandboxSQL {
  func rows(in table: Table, _ query: RowQuery, _ body: (Row) throws -> Void) throws -> Inputs {
    let width = table.stored.columns.count
    try select(\.commaSeparated, from: table, query, asksWhatIsRead: true) { row, pending in
      if let place = row.number(at: width) { return try body(pending[place]) }
      let record = row.record(0..<width)
      try body(Row(table.stored.id(of: record), record))
    }
    guard let condition = try query.condition.map(userSQL) else { return Inputs() }
    let relation = try schema.relation(of: table.stored)
    return try inputs(
      of: condition, ofRow: condition.columns(readOf: relation, as: relation.listed.ownName),
      in: relation)
  }

  func list(_ table: Table, _ query: RowQuery, _ body: (Cells) throws -> Void) throws {
    let columns = (query.fields ?? table.fields).map(\.column)
    let isWhole =
      query.condition == nil && query.order == nil && query.limit == nil && query.soughtText == nil
      && query.offset == 0 && !view.stack.holdsRows(of: table.id)
    let types =
      isWhole && table.stored.kind != .view ? try schema.relation(of: table.stored).types : nil
    try select(
      { items in columns.map { items[$0] }.commaSeparated }, from: table, query,
      copying: types.map { types in columns.map { types[$0].id } }
    ) { row, _ in
      try body(UnsafeBufferPointer(row.cells))
    }
  }

  func count(_ table: Table, where condition: String?) throws -> Int {
    var query = RowQuery(where: condition)
    query.needsOrder = false
    var count = 0
    try select({ _ in "count(*)" }, from: table, query) { row, _ in count = row.number(at: 0) ?? 0 }
    return count
  }

  /// `list` makes the select list from the source's items.
  private func select(
    _ list: ([String]) -> String, from table: Table, _ query: RowQuery,
    asksWhatIsRead: Bool = false, copying types: [UInt32]? = nil,
    _ body: (RowReader, _ pending: [Row]) throws -> Void
  ) throws {
    let relation = try schema.relation(of: table.stored)
    let condition = try query.condition.map(userSQL)
    let order = try query.order.map(userSQL)
    if let condition { try condition.refuseComparisonWithNull(in: condition.tokens.indices) }
    if table.stored.kind == .view {
      try requireFunctionsSeeSandbox(
        in: UserSQL("SELECT FROM " + relation.listed.sql, parameters: [:]))
    }
    let isUsers =
      condition != nil || order != nil || table.stored.kind == .view || relation.hasRowSecurity
    let comparesKeys = condition?.mayCompareUnsavedKey(in: table) == true

    try running([condition, order].compactMap(\.self)) {
      var pending: [Row] = []
      let request = try unmistakableRequest(isChecked: comparesKeys, asInPsql: isUsers) {
        let source = try source(relation, among: query.candidates)
        pending = source.pending
        let clauses = try clauses(
          of: query, where: condition, orderBy: order, over: source, of: table)
        return "SELECT \(list(source.items)) FROM \(source.sql)\(clauses)"
      }
      if let types, !isUsers {
        return try server.copy(request.sql, types: types) { try body($0, []) }
      }

      var probe: ReadProbe?
      if asksWhatIsRead, let condition, condition.mayReadTables {
        let hasCandidates = query.candidates != nil
        let subject = ReadProbe.Subject(relation: relation, alias: relation.listed.ownName)
        probe = try self.probe(of: condition, about: hasCandidates ? nil : subject) {
          let source = try source(relation, among: hasCandidates ? [] : nil)
          return "SELECT FROM \(source.sql) WHERE (\(try text(of: condition, over: relation)))"
        }
      }
      try stream(request, with: probe, asInPsql: isUsers) { try body($0, pending) }
    }
  }

  private func source(_ relation: Relation, among candidates: [Row]?) throws -> Shadows.Source {
    let alias = relation.listed.ownName.asName
    guard let candidates else { return try shadows.source(relation, as: alias) }
    return shadows.source(candidates, of: relation, columns: relation.readableColumns, as: alias)
  }

  /// WHERE, ORDER BY and LIMIT.
  private func clauses(
    of query: RowQuery, where condition: UserSQL?, orderBy order: UserSQL?,
    over source: Shadows.Source, of table: Table
  ) throws -> String {
    let relation = try schema.relation(of: table.stored)
    let search = query.soughtText.flatMap { filter(for: $0, in: table, items: source.items) }
    let filters = try [condition.map { try text(of: $0, over: relation) }, search].compactMap(
      \.self)
    var terms = try order.map { [try text(of: $0, over: relation)] } ?? []
    if query.needsOrder || search != nil {
      let keys = table.stored.primaryKey.map { source.items[$0] }
      terms += query.keepsOrder ? source.items.suffix(1) : keys
    }
    var sql = ""
    if !filters.isEmpty { sql += " WHERE " + filters.map { "(\($0))" }.joined(separator: " AND ") }
    if !terms.isEmpty { sql += " ORDER BY " + terms.commaSeparated }
    if let limit = query.limit { sql += " LIMIT \(limit)" }
    if query.offset > 0 { sql += " OFFSET \(query.offset)" }
    return sql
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
    let fitsTime = spellings.joined().joined().allSatisfy("0123456789-+:. ".utf8.contains)
    let isShownOtherwise = { [server] (field: Field) in
      field.affinity == .blob || field.declaredForm != nil
        || (fitsTime && server.settings.zoneName != nil && field.form.date?.shownZone != nil)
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
}
