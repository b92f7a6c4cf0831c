import StetDrafts
import StetEngine
import StetStore
import StetValues

extension Command {
  static let declare: Command = Command(
    name: "declare", group: .script,
    syntaxes: [
      Syntax(
        "declare TABLE.FIELD as FORM",
        "Say how a field stores its values: \(FormName.all.map(\.description).commaSeparated)."),
      Syntax(
        "declare TABLE.FIELD references PARENT",
        "Add a foreign key that the schema lacks, for the rows that you change."),
      Syntax("declare TABLE check EXPR", "Add a rule for the rows that you change."),
      Syntax("declare", "List the declarations. They last for the run, and write nothing."),
    ],
    example: ["declare recipe check prep_time_minutes < 600", "declare"]
  ) { session, arguments in
    guard !arguments.isEmpty else {
      for line in session.store.declarations { try session.say(line.description) }
      return
    }
    try session.printConsequences(of: session.declare(&arguments))
  }
}

extension Session {
  /// Reads the declarations in a file, which must hold nothing else.
  func readRules(at path: String) throws {
    let lines = LineReader(try openForReading(path))
    do {
      while let line = try lines.next(beforeWaiting: settle) {
        try run(line: line, allowing: .declare)
      }
    } catch {
      var failure = Failure(error, in: self)
      failure.places = [(path, lines.number)]
      throw failure
    }
    store.rest()
  }

  fileprivate func declare(_ arguments: inout Arguments) throws -> Step {
    let (table, field) = try tableAndField(&arguments)
    if field == nil, arguments.take(keyword: "check") {
      guard !arguments.isEmpty else { throw arguments.misfit("nothing follows check") }
      return try store.declare(table, check: arguments.restText)
    }
    guard let field else {
      throw arguments.misfit("a table alone takes check EXPR")
    }
    if arguments.take(keyword: "references") {
      arguments.usage = Command.declare.syntaxes[1].usage
      let (parent, parentField) = try tableAndField(&arguments)
      try arguments.end()
      return try store.declare(field, in: table, references: parent, parentField)
    }
    guard arguments.take(keyword: "as") else {
      throw arguments.misfit("a field takes as FORM, or references PARENT")
    }
    let name = try arguments.require("the form").text.lowercased()
    try arguments.end()
    guard let form = FormName.all.first(where: { $0.description == name }) else {
      throw Refusal(.noSuchForm(name: String(name.prefix(40))))
    }
    return try store.declare(field, in: table, as: form)
  }

  /// Reads `TABLE` or `TABLE.FIELD`. Either name may be in quotes, and may have dots of its own.
  private func tableAndField(_ arguments: inout Arguments) throws -> (Table, Field?) {
    guard !arguments.isEmpty else { throw arguments.misfit("a table is missing") }
    return try store.tableAndField(arguments.dottedName())
  }
}
