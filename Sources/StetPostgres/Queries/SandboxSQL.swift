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
  /// What the server has said that the SQL reads. Nil until it has been asked.
  private(set) var tablesRead: [String: Set<String>]?
  private var typesNumbers: Bool = true
  private var groupsByWholeRows: Bool = false
  /// The SQL may be put together several times, and a pipe can be read only once.
  private var files: [String: [UInt8]] = [:]

  init(through view: StackView, in schema: PostgresSchema) throws {
    self.view = view
    self.schema = schema
    standIns = try StandIns(for: view, in: schema)
    shadows = Shadows(of: view, in: schema, standIns: standIns)
  }

  private func freshShadows() -> Shadows {
    let shadows = Shadows(of: view, in: schema, standIns: standIns)
    shadows.groupsByWholeRows = groupsByWholeRows
    return shadows
  }

  func query(_ typed: String, start: ([Field]) throws -> Void, _ body: (Cells) throws -> Void)
    throws
  {
    let sql = try userSQL(typed)
    try sql.refuseComparisonWithNull(in: sql.tokens.indices)
    let isPlan = sql.tokens.has("explain", at: 0)
    let asInPsql = !isPlan && !sql.tokens.has("show", at: 0)
    try running([sql]) {
      let request = try unmistakableRequest(isChecked: !isPlan, asInPsql: asInPsql) {
        let text = try text(of: isPlan ? sql.withoutMentions : sql, over: nil)
        return shadows.isEmpty ? text : "SELECT * FROM (\(text)) s"
      }
      try deliver(request, asInPsql: asInPsql, start: start, body)
    }
  }

  func query(
    list typed: String, in scope: RowScope, start: ([Field]) throws -> Void,
    _ body: (Cells) throws -> Void
  ) throws {
    let sql = try userSQL(typed)
    let relation = try schema.relation(of: scope.table.stored)
    let stars = sql.tokens.items(in: sql.tokens.indices).filter {
      sql.tokens.has("*", at: $0.lowerBound)
    }
    try running([sql]) {
      let request = try unmistakableRequest(isChecked: true, asInPsql: true) {
        let source = shadows.source(of: scope, in: relation)
        var replacements = try replacements(for: sql, over: relation)
        for star in stars { replacements[star.lowerBound] = scope.alias.asName + ".*" }
        let list = sql.tokens.text(sql.tokens.indices, replacing: replacements)
        return "SELECT \(list) FROM \(source.sql) ORDER BY \(source.items.suffix(1).joined())"
      }
      try deliver(request, asInPsql: true, start: start, body)
    }
  }

  private func deliver(
    _ request: Request, asInPsql: Bool, start: ([Field]) throws -> Void,
    _ body: (Cells) throws -> Void
  ) throws {
    try server.stream(request, asInPsql: asInPsql, start: { try start(fields(of: $0)) }) { row in
      guard standIns.usedNumber != nil else { return try body(UnsafeBufferPointer(row.cells)) }
      let values = row.cells.map { cell in
        standIns.number(behind: cell).map { Value(UnsavedName.of($0)) } ?? Value(cell)
      }
      try Record(values).withCells { try $0.withUnsafeBufferPointer(body) }
    }
  }

  private func fields(of reply: Reply) throws -> [Field] {
    try zip(reply.names, reply.types.map { ColumnType(id: $0) }).enumerated().map {
      position, column in
      Field(
        name: column.0, column: position, typeName: "",
        form: try column.1.form.inZone(server.zone()),
        affinity: column.1.affinity)
    }
  }

  /// The request for a query, with stand-ins that it takes no data for. Finding those costs more runs of
  /// the query, so only one that `isChecked` gets them.
  func unmistakableRequest(isChecked: Bool, asInPsql: Bool, for query: () throws -> String) throws
    -> Request
  {
    func request() throws -> Request {
      shadows = freshShadows()
      let sql = try query()
      return shadows.request(sql)
    }
    let first = try request()
    guard isChecked, standIns.mayBeMistaken else { return first }
    try standIns.chooseUnmistakable { body in
      try server.stream(request(), asInPsql: asInPsql, body)
    }
    return try request()
  }

  // MARK: What SQL reads

  /// Puts a query together once more, as it would run on the saved tables alone. Nil if the server has
  /// been asked already.
  func probe(
    of sql: UserSQL, about subject: ReadProbe.Subject? = nil, _ query: () throws -> String
  ) throws -> ReadProbe? {
    guard tablesRead == nil else { return nil }
    return ReadProbe(of: try requestWithoutSandbox(query), from: sql, about: subject, in: schema)
  }

  /// Puts some SQL together as it would run on the saved tables alone.
  func requestWithoutSandbox(_ query: () throws -> String) rethrows -> Request {
    let real = shadows
    defer { shadows = real }
    shadows = Shadows(of: view.branch(), in: schema, standIns: standIns)
    let text = try query()
    return shadows.request(text)
  }

  /// Runs a request, and with it the probe that fills in `tablesRead`.
  func stream(
    _ request: Request, with probe: ReadProbe?, judging assignments: Assignments? = nil,
    asInPsql: Bool = true,
    start: (Reply) throws -> Void = { _ in }, _ body: (RowReader) throws -> Void
  ) throws {
    let probing = probe?.requests ?? []
    let replies = try server.stream(
      request, after: probing + [assignments?.typesRequest].compactMap(\.self), asInPsql: asInPsql,
      start: start, body)
    if let probe { tablesRead = try probe.tables(from: Array(replies.prefix(probing.count))) }
    if let assignments, let types = replies.last?.types {
      try assignments.requireAllowed(from: types, on: server)
    }
  }

  /// Once the SQL has run.
  func inputs(of sql: UserSQL, ofRow columns: [Int], in relation: Relation) throws -> Inputs {
    var inputs = Inputs()
    inputs.row = Set(columns.map { relation.table.columns[$0].name })
    inputs.tables = tablesRead ?? [:]
    for (listed, _) in try FunctionReads(of: sql, in: schema).tables {
      inputs.tables[try schema.editedName(ofTable: listed.id) ?? listed.name] = ["*"]
    }
    return inputs
  }

  // MARK: Putting SQL together

  func userSQL(_ typed: String) throws -> UserSQL {
    let sql = try UserSQL(typed, parameters: view.parameters)
    if schema.server.confinesUsersSQL { try sql.requireConfined(to: schema.listing) }
    try requireFunctionsSeeSandbox(in: sql)
    return sql
  }

  func text(of sql: UserSQL, over relation: Relation?) throws -> String {
    sql.tokens.text(sql.tokens.indices, replacing: try replacements(for: sql, over: relation))
  }

  func replacements(for sql: UserSQL, over relation: Relation?) throws -> [Int: String] {
    let readFile = view.readFile.map { read in
      { [self] (path: String) throws -> [UInt8] in
        let content = try files[path] ?? read(path)
        files[path] = content
        return content
      }
    }
    let stored = try DeclaredComparisons(in: sql, over: relation, of: view.catalog, in: schema)
      .storedValues()
    let spellings = try sql.replacements(
      in: view, over: relation, shadows.bindings, standIns: standIns, typesNumbers: typesNumbers,
      storing: stored, readFile: readFile)
    let shadowed = try shadows.replacements(for: sql.mentions, in: sql.tokens)
    // The row at hand has an alias, which a name with a schema would not find.
    let unqualified = relation.map { sql.tokens.withoutSchema(beforeColumnsOf: $0.listed) } ?? [:]
    return spellings.merging(unqualified) { _, bare in bare }.merging(shadowed) { _, new in new }
  }

  /// Runs `body` with fresh shadows, and words the server's errors. A parameter's digits are a number,
  /// and where that does not fit, whatever stands beside them.
  func running<Result>(_ pieces: [UserSQL], _ body: () throws -> Result) throws -> Result {
    shadows = freshShadows()
    do { return try body() } catch let error as DatabaseError {
      if error.isAboutOperandTypes && typesNumbers && pieces.contains(where: \.hasNumerals) {
        typesNumbers = false
        return try running(pieces, body)
      }
      if error.isAboutWriting { throw Refusal(.writes(message: error.message)) }
      if error.isAboutGrouping && error.message.holds("\"stet ") { throw Refusal(.aggregate) }
      if error.isAboutGrouping && !shadows.isEmpty {
        guard !groupsByWholeRows else { throw Refusal(.ungrouped(message: error.message)) }
        groupsByWholeRows = true
        return try running(pieces, body)
      }
      if error.sqlState == "22P02",
        case let labels = try Enums.labels(ofTypeNamedIn: error.message, on: server),
        !labels.isEmpty
      {
        throw Refusal(.notALabelInSQL(message: error.message, labels: labels))
      }
      throw error.isAboutValues ? Refusal(.badSQL(cause: error.message)) : error
    }
  }
}
