import StetDrafts
import StetStore

extension Command {
  static let sql: Command = Command(
    name: "sql", aliases: ["select"], group: .bulk,
    syntaxes: [
      Syntax(
        "sql STATEMENT",
        "Run a query that sees pending changes, or stage an INSERT, UPDATE or DELETE. "
          + "Outside a sandbox, staging opens one. A line that starts with select needs no sql."),
      Syntax(
        "sql",
        "The statement follows, up to a line that ends it with a semicolon. A paste needs neither."),
    ],
    example: [
      "sql update recipe set prep_time_minutes = 30 where author = 2",
      "select title, prep_time_minutes from recipe",
    ]
  ) { session, arguments in
    let isBare = Arguments(arguments.line).next?.isKeyword("select") == true
    let text = isBare ? arguments.line : arguments.rest
    guard text.isEmpty || session.upcomingLine != nil else {
      return try session.run(statement: text)
    }
    session.openStatement = StatementBuffer(session.store.dialect, needsSemicolon: text.isEmpty)
    guard text.isEmpty else { return try session.continueStatement(with: text) }
    if session.terminal?.width != nil && session.scriptDepth == 0 && session.upcomingLine == nil {
      try session.say(verbatim: "end the statement with ; or give it up with Ctrl-C", style: .faint)
    }
  }

  /// Whether a line is stet's own, and no SQL.
  static func starts(_ line: [UInt8]) -> Bool {
    (try? Arguments(line).next.map(named)) != nil
  }
}

extension Session {
  func continueStatement(with line: [UInt8]) throws {
    // Taken out, so that an error ends it.
    guard let buffer = openStatement.take() else { return }
    let ended = try buffer.add(line)
    // What follows the semicolon goes along, to be refused if it is more than a comment.
    if !ended.isEmpty { return try run(statement: ended.flatMap(\.text) + buffer.rest.text) }
    // A paste may go on with stet's own commands, and SET or SELECT can only follow an unfinished statement.
    guard
      buffer.needsSemicolon || buffer.isEnclosed || upcomingLine.map(Command.starts) == false
        || store.dialect.isUnfinished(String(decoding: buffer.rest.text, as: UTF8.self))
    else { return try run(statement: buffer.rest.text) }
    openStatement = buffer
  }

  /// Tells of the lines that came along with the one about to run, with which a statement may go on.
  func expect(_ lines: some Sequence<[UInt8]>) {
    upcomingLine = lines.lazy.compactMap(TypedLine.command).first { !$0.starts(with: "--".utf8) }
  }

  /// For when no more lines will come.
  package func requireNoOpenStatement() throws {
    guard openStatement.take() == nil else { throw Refusal(.unfinishedStatement) }
  }

  fileprivate func run(statement text: [UInt8]) throws {
    let statement = try statement(text)
    guard let table = statement.target else { return try print(resultOf: statement) }
    let step = try staging(in: table) { try store.stage(statement, in: table) }
    try printTally(of: step.warningOfMisfits(in: table.fields))
  }

  func statement(_ text: [UInt8]) throws -> TypedStatement {
    guard
      let text = String(
        validating: text.withUnsafeBufferPointer { Array($0.withoutPadding) }, as: UTF8.self)
    else { throw Refusal(.lineNotUTF8) }
    return try store.statement(text)
  }

  func print(resultOf query: TypedStatement) throws {
    var printer: RowPrinter?
    try store.query(query) { fields in
      printer = RowPrinter(fields, in: self, showsStates: false)
    } _: { row in
      try printer?.add(row)
    }
    try printer?.finish()
  }
}
