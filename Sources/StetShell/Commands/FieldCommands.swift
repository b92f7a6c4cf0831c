import StetDrafts
import StetEngine
import StetStore
import StetValues

extension Command {
  static let set: Command = Command(
    name: "set", group: .change,
    syntaxes: [
      Syntax(
        "set FIELD VALUE",
        "Change a field of the selected rows. The rest of the line is read by the field's type; "
          + "null, \"\", x'C0C1', true, now, today, now+3d and 2026-03-01 14:30 are values too."),
      Syntax(
        "set FIELD := EXPR", "Set it to a SQL expression, evaluated for each selected row."),
      Syntax("set FIELD := default", "Give it the column's default."),
      Syntax(
        "set FIELD.PATH VALUE",
        "Change one member of a JSON value, as in settings.theme.size or tags[0]. The value is JSON if it reads as JSON, and else a string."
      ),
    ],
    example: [
      "edit recipe 1", "set title Leek soup", "set prep_time_minutes := prep_time_minutes + 5",
      "set tags[1] spring",
    ]
  ) { session, arguments in
    var whole = arguments
    let (table, field): (Table, Field)
    do { (table, field) = try session.selectedField(&arguments) } catch let refusal as Refusal
      where !session.isAtTopLevel
    {
      let table = try session.store.selectedTable()
      guard let (field, path) = try whole.member(of: table) else { throw refusal }
      return try session.set(path, of: field, in: table, &whole)
    }
    let step =
      try arguments.expression().map { try session.set(field, in: table, toExpression: $0) }
      ?? session.set(field, in: table, to: arguments.value())
    try session.print(step, setting: field, in: table)
  }

  static let reset: Command = Command(
    name: "reset", group: .change,
    syntaxes: [
      Syntax(
        "reset FIELD",
        "Put a field back to what it was when this sandbox opened. undo takes back a whole command."
      )
    ],
    example: ["edit 3", "set timestamp now", "reset timestamp"]
  ) { session, arguments in
    let (table, field) = try session.selectedField(&arguments)
    try arguments.end()
    try session.print(session.store.reset(field, in: table), setting: field, in: table)
  }

  static let expect: Command = Command(
    name: "expect", group: .script,
    syntaxes: [
      Syntax(
        "expect FIELD VALUE", "Fail unless every selected row has that value. It may be := EXPR."),
      Syntax("expect N rows", "Fail unless that many rows are selected."),
      Syntax("expect N rows in TABLE where EXPR", "Fail unless that many rows match."),
      Syntax(
        "expect N changed", "Fail unless this sandbox changes that many rows, cascades included."),
      Syntax("expect at most N changed", "Fail if this sandbox changes more rows than that."),
    ],
    example: ["edit person 2", "expect name Edna Lewis"]
  ) { session, arguments in
    if let most = try session.mostChanges(in: arguments) {
      try session.requireSandbox()
      let found = session.store.stack.topTally
      guard found.total > most else { return }
      throw Refusal(.tooManyChanges(most: most, found: found))
    }
    var ahead = arguments
    let isCount = try ["rows", "row", "changed"].contains(where: { try ahead.isSecond(keyword: $0) }
    )
    let wanted = isCount ? try session.number(&ahead) : nil
    if let wanted, ahead.take(keyword: "changed") {
      if (try? session.store.selectedTable())?.field(named: arguments.next?.text ?? "") == nil {
        try ahead.end()
        try session.requireSandbox()
        let found = session.store.stack.topTally
        guard found.total != wanted else { return }
        throw Refusal(.unexpectedChanges(wanted: wanted, found: found))
      }
    } else if let wanted, ahead.take(keyword: "rows") || ahead.take(keyword: "row") {
      if ahead.take(keyword: "in"), let (table, condition) = try session.filter(&ahead) {
        let count = try session.store.count(table, where: condition)
        guard count != wanted else { return }
        throw Refusal(
          .unexpectedMatches(wanted: wanted, table: table.name, condition: condition, found: count))
      }
      try ahead.end()
      try session.requireSandbox()
      let count = session.store.selectedRows.count
      guard count != wanted else { return }
      throw Refusal(.unexpectedSelection(wanted: wanted, found: count))
    }
    let (table, field) = try session.selectedField(&arguments)
    try session.expect(field, in: table, &arguments)
  }
}

extension Arguments {
  /// The EXPR after `:=`, if that comes next.
  fileprivate mutating func expression() throws -> String? {
    guard take(symbol: ":=") else { return nil }
    guard !isEmpty else { throw misfit("nothing follows :=") }
    return restText
  }

  /// The rest of the line, after an optional `=`.
  fileprivate mutating func value() -> [UInt8] {
    _ = take(symbol: "=")
    return rest
  }
}

extension Session {
  /// The N of `at most N changed`. A field may be named `at`, so all four words must be there.
  fileprivate func mostChanges(in arguments: Arguments) throws -> Int? {
    var rest = arguments
    guard rest.take(keyword: "at"), rest.take(keyword: "most") else { return nil }
    if let most = try number(&rest), rest.take(keyword: "changed"), rest.isEmpty { return most }
    guard (try? store.selectedTable())?.field(named: "at") == nil else { return nil }
    rest.usage = "expect at most N changed"
    throw rest.misfit("a number and the word changed must follow")
  }

  fileprivate func selectedField(_ arguments: inout Arguments) throws -> (Table, Field) {
    try requireSandbox()
    let table = try store.selectedTable()
    guard let name = try arguments.fieldName() else {
      throw arguments.misfit("the field is missing")
    }
    return (
      table,
      try store.selectedView()?.field(named: name.text) ?? table.requireField(named: name.text)
    )
  }

  /// What a typed value means for each row. Typing back what `show` printed is always no change.
  private func reader(of typed: [UInt8], for field: Field, as read: () throws -> Value) -> (Row)
    throws
    -> Value
  {
    let value = Result(catching: read)
    let (column, form) = (field.column, field.form)
    return { row in
      let current = row.record[column]
      return ValueReader.spells(typed, current, as: form) ? current : try value.get()
    }
  }

  fileprivate func set(_ field: Field, in table: Table, to typed: [UInt8]) throws -> Step {
    let given = try typed.first == UInt8(ascii: ":") ? parameters.value(of: typed) : nil
    let read = reader(of: given ?? typed, for: field) {
      try storedValue(of: given ?? typed, for: field, in: table, isParameter: given != nil)
    }
    return try store.set(field, in: table, read)
  }

  fileprivate func set(_ field: Field, in table: Table, toExpression expression: String) throws
    -> Step
  {
    // Unix seconds are a plausible date here too, only 31 years late.
    if field.form.date?.unit == .appleSeconds, case let words = expression.lowercased(),
      words.hasPrefix("unixepoch") || words.hasPrefix("strftime('%s'"), !words.holds("978307200"),
      !words.holds("2001")
    {
      throw Refusal(.otherEpoch(field: field.name))
    }
    return try store.set(field, in: table, toExpression: expression).warningOfMisfits(in: [field])
  }

  fileprivate func expect(_ field: Field, in table: Table, _ arguments: inout Arguments) throws {
    let rows = store.selectedRows
    guard !rows.isEmpty else {
      throw Refusal(.expectOnDeletedRows)
    }
    var settled: [Value: Value] = [:]
    func compare(_ row: Row, _ value: Value) throws {
      let found = row.record[field.column]
      guard found != value else { return }
      let wanted =
        try settled[value]
        ?? store.stored(
          [Record([store.dialect.stored(value, as: field.affinity)])], in: [field], of: table)[0][0]
      settled[value] = wanted
      let shown = try store.shown([row], in: table)[0].record[field.column]
      guard found != wanted, shown != wanted else { return }
      let texts = [wanted, shown].map {
        DisplayWidth.shortened(ValueText.text($0, as: field.form), to: 60)
      }
      throw Refusal(
        .unexpectedValue(
          field: field.name, wanted: texts[0], table: table.name,
          key: key(row.id, row.record, in: table), found: texts[1]))
    }
    if let expression = try arguments.expression() {
      return try store.evaluate(expression, for: field, over: rows, in: table) {
        try compare($0, Value($1))
      }
    }
    let typed = try resolving(arguments.value())
    let read = reader(of: typed, for: field) { try value(of: typed, for: field, in: table) }
    for row in rows { try compare(row, read(row)) }
  }
}
