import StetDrafts
import StetEngine
import StetStore

extension Command {
  static let list: Command = Command(
    name: "list", group: .look,
    syntaxes: [
      Syntax(
        "list [TABLE] [(FIELD, …)] [where EXPR] [order by EXPR] [limit N]",
        "List rows in key order, with all fields or just these. In a sandbox * marks a changed row, + a new one and ! an invalid one."
      ),
      Syntax(
        "list NAME of TABLE KEY [where EXPR]",
        "List the rows of the table NAME that refer to a record, directly or through a junction table. Fields, order and limit work here too."
      ),
    ],
    example: [
      "list recipe (id, title) where prep_time_minutes < 60 order by title",
      "list recipe of person 2",
    ]
  ) { session, arguments in
    let (table, choice) = try session.listing(&arguments)
    var query = try session.query(arguments)
    (query.candidates, query.keepsOrder, query.fields) = (
      choice.candidates, choice.keepsOrder, choice.fields
    )
    let printer = RowPrinter(
      query.fields ?? table.fields, in: session, showsStates: session.store.depth > 0)
    printer.remedy =
      table.keyFields.isEmpty ? "list (FIELD, …) picks" : "list (FIELD, …) picks, show KEY has all"
    try session.store.list(table, query, printer.add)
    try printer.finish()
  }

  static let count: Command = Command(
    name: "count", group: .look,
    syntaxes: [
      Syntax("count [TABLE] [where EXPR]", "Count rows."),
      Syntax("count NAME of TABLE KEY [where EXPR]", "Count those that refer to a record."),
    ],
    example: ["count item where timestamp > '2026-01-03'", "count recipe of person 2"]
  ) { session, arguments in
    var (table, query) = try session.listing(&arguments)
    guard query.fields == nil else { throw arguments.misfit("count takes no fields") }
    query.condition = try arguments.condition()
    try arguments.end()
    let count =
      try query.candidates == nil
      ? session.store.count(table, where: query.condition)
      : session.store.rows(in: table, query).count
    try session.printsJSON ? session.print(json: [("count", JSON(count))]) : session.say("\(count)")
  }

  static let links: Command = Command(
    name: "links", group: .look,
    syntaxes: [
      Syntax(
        "links [[TABLE] KEY]", "Say what refers to a record, or to the selected one, with counts.")
    ],
    example: ["links person 2"]
  ) { session, arguments in
    let (table, row) =
      try arguments.isEmpty ? session.onlySelectedRow(for: arguments) : session.row(&arguments)
    let rows = try session.store.links(to: row, in: table).map {
      [Value($0.table), Value($0.fields), .integer(Int64($0.count))]
    }
    try session.warn(ofUnplaced: table.unplacedReference.map { [$0] } ?? [])
    let unreadable = try session.store.unreadableReferrers(to: table)
    if !unreadable.isEmpty {
      try session.warn(
        "rows of \(unreadable.joined(separator: ", ")) may refer to it too, by fields that this role may not read"
      )
    }
    let undeclared = try session.store.undeclaredReferences(to: row, in: table)
    for warning in undeclared { try session.warn(warning) }
    guard !rows.isEmpty || session.printsJSON else {
      let isAll = unreadable.isEmpty && undeclared.isEmpty
      return try session.say("nothing\(isAll ? "" : " else") refers to it")
    }
    try session.printTable(["table", "field", "count"], rows)
  }
}

extension Session {
  /// Reads `[TABLE] [(FIELD, …)] [of TABLE KEY]`. The fields may also come last.
  fileprivate func listing(_ arguments: inout Arguments) throws -> (Table, RowQuery) {
    let chosen = try nameAndFields(&arguments)
    let name = try chosen.map(\.name) ?? (arguments.startsClause ? nil : arguments.word())
    var names = chosen?.fields
    var (table, query): (Table, RowQuery)
    if let name, arguments.take(keyword: "of") {
      arguments.usage = Command.list.syntaxes[1].usage
      let first = try arguments.require("the record")
      let second =
        arguments.startsClause || arguments.next?.typed.first == UInt8(ascii: "(")
        ? nil : try arguments.word()
      let (parent, row) = try row(first, second)
      (table, query) = try store.rows(named: name.text, of: row, in: parent)
      names = try names ?? arguments.fieldList()
    } else {
      (table, query) = (try self.table(name), RowQuery())
    }
    query.fields = try names.map { try fields(named: $0, in: table) }
    return (table, query)
  }
}
