import StetDrafts
import StetStore

extension Command {
  static let sql: Command = Command(
    name: "sql", aliases: ["select", "insert", "update", "with"], group: .bulk,
    syntaxes: [
      Syntax(
        "sql STATEMENT",
        "Run a query that sees pending changes, or stage an INSERT, UPDATE or DELETE. Outside a sandbox, "
          + "staging opens one. These need no sql before them, and may be pasted from an application's log."
      ),
      Syntax(
        "sql",
        "The statement follows, up to a line that ends it with a semicolon. A paste needs neither."),
    ],
    example: [
      "update recipe set prep_time_minutes = 30 where author = 2",
      "select title, prep_time_minutes from recipe",
    ]
  ) { session, arguments in
    let hasPrefix = Arguments(arguments.line).next?.isKeyword("sql") == true
    let isQuery = arguments.line.starts(with: "select".utf8) { $0.asciiLowercased == $1 }
    let line = hasPrefix ? arguments.rest : arguments.line
    guard !LoggedStatement.holdsNoSQL(line) else { return }
    let logged = try LoggedStatement(line, in: session.store.dialect)
    guard !logged.hasValues else { return try session.run(logged) }
    let (text, isBare) = (logged.text, logged.hasPrefix || (!hasPrefix && !isQuery))
    guard text.isEmpty || isBare || session.upcomingLine != nil else {
      return try session.run(statement: text)
    }
    let buffer = StatementBuffer(session.store.dialect, needsSemicolon: text.isEmpty && !isBare)
    buffer.isBare = isBare
    if logged.hasPrefix {
      buffer.loggedText = line
      try session.continueLoggedStatement(in: buffer, with: text)
    } else {
      session.openStatement = buffer
      if !text.isEmpty { try session.continueStatement(with: text) }
    }
    guard session.isInStatement, session.readUpcomingLine == nil, session.upcomingLine == nil else {
      return
    }
    // Someone who types a statement over several lines may not have come to its WHERE yet.
    buffer.needsSemicolon = true
    if session.terminal?.width != nil {
      try session.say(verbatim: "end the statement with ; or give it up with Ctrl-C", style: .faint)
    }
  }

  /// Whether a line is stet's own or starts a statement, and so does not go on with the one before.
  static func starts(_ line: [UInt8]) -> Bool {
    BareSQL.starts(line) || (try? Arguments(line).next.map(named)) != nil
  }
}

extension Session {
  func continueStatement(with line: [UInt8]) throws {
    // Taken out, so that an error ends it.
    guard let buffer = openStatement.take() else { return }
    guard buffer.loggedText == nil else {
      buffer.loggedText?.append(contentsOf: [10] + line.dropLast(line.last == 13 ? 1 : 0))
      return try continueLoggedStatement(in: buffer, with: line)
    }
    let ended = try buffer.add(line)
    if buffer.isBare {
      for statement in ended where statement.line != nil { try run(bare: statement.text) }
      guard buffer.rest.line != nil || buffer.isEnclosed else { return }
    } else if !ended.isEmpty {
      // What follows the semicolon goes along, to be refused if it is more than a comment.
      return try run(statement: ended.flatMap(\.text) + buffer.rest.text)
    }
    guard try goesOn(buffer) else {
      return try buffer.isBare ? run(bare: buffer.rest.text) : run(statement: buffer.rest.text)
    }
    openStatement = buffer
  }

  /// An application logs a statement with the line ends that it has, so its WHERE may be yet to come.
  fileprivate func continueLoggedStatement(in buffer: StatementBuffer, with line: [UInt8]) throws {
    let whole = { try LoggedStatement(buffer.loggedText ?? [], in: self.store.dialect) }
    let mayEndInValues = line.last { !TypedLine.isSpace($0) && $0 != 13 } == UInt8(ascii: "]")
    let isEnded = try !buffer.add(line).isEmpty || (mayEndInValues && whole().hasValues)
    guard try !isEnded && (buffer.rest.line == nil || goesOn(buffer)) else {
      return try run(whole())
    }
    openStatement = buffer
  }

  fileprivate func run(_ logged: LoggedStatement) throws {
    guard let bound = try logged.bound(in: store.dialect, nextLine: nextLine) else {
      return try run(bare: logged.text)
    }
    try run(statement: bound.text, binding: bound.parameters)
  }

  /// A paste or a script may go on with stet's own commands. SET or SELECT can only follow an unfinished statement.
  private func goesOn(_ buffer: StatementBuffer) throws -> Bool {
    if buffer.needsSemicolon || buffer.isEnclosed { return true }
    let text = String(decoding: buffer.rest.text, as: UTF8.self)
    if buffer.isBare && store.dialect.reader.control(in: text) != nil { return false }
    return try nextLine().map(Command.starts) == false || store.dialect.isUnfinished(text)
  }

  func nextLine() throws -> [UInt8]? {
    try upcomingLine ?? readUpcomingLine?()
  }

  /// Tells of the lines that came along with the one about to run, with which a statement may go on.
  func expect(_ lines: some Sequence<[UInt8]>) {
    upcomingLine = lines.lazy.compactMap(Self.meaningful).first
  }

  /// The same for a script.
  func expect(linesOf script: LineReader) {
    readUpcomingLine = { [unowned self] in
      try script.peek(beforeWaiting: settle) { Self.meaningful($0) != nil }.flatMap(Self.meaningful)
    }
  }

  /// Nil for a blank line or a comment.
  static func meaningful(_ line: [UInt8]) -> [UInt8]? {
    TypedLine.command(in: line).flatMap { BareSQL.isComment($0) ? nil : $0 }
  }

  /// For when no more lines will come.
  package func requireNoOpenStatement() throws {
    guard openStatement.take() == nil else { throw Refusal(.unfinishedStatement) }
  }

  fileprivate func run(bare text: [UInt8]) throws {
    guard let control = store.dialect.reader.control(in: String(decoding: text, as: UTF8.self))
    else {
      return try run(statement: text)
    }
    try follow(control)
  }

  fileprivate func run(statement text: [UInt8], binding values: [String: Parameter]) throws {
    let own = store.parameters
    store.parameters = values
    defer { store.parameters = own }
    try run(statement: text)
  }

  fileprivate func run(statement text: [UInt8]) throws {
    let statement = try statement(text)
    guard let table = statement.target else { return try print(resultOf: statement) }
    let (step, returned) = try staging(in: table) { try store.stage(statement, in: table) }
    try returned.map(print)
    try printTally(of: step.warningOfMisfits(in: table.fields))
  }

  func print(_ returned: ReturnedRows) throws {
    let printer = RowPrinter(returned.fields, in: self, showsStates: false)
    for record in returned.records { try printer.add(record) }
    try printer.finish()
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
