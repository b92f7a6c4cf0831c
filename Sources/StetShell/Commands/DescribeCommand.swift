import StetDrafts
import StetEngine
import StetStore
import StetValues

extension Command {
  static let describe: Command = Command(
    name: "describe", group: .look,
    syntaxes: [
      Syntax("describe [TABLE]", "Show a table's fields, types, rules and relationships.")
    ],
    example: ["describe recipe"]
  ) { session, arguments in
    let table = try session.table(arguments.word())
    try arguments.end()
    let rules = try session.store.rules(of: table)
    let rows = table.fields.map { field in
      [
        field.name, field.typeName,
        field.notes(in: table).commaSeparated,
      ].map(Value.init)
    }
    try session.printTable(["field", "type", "rules"], rows)
    for line in rules.lines(for: table) { try session.say(line) }
  }
}

extension Field {
  fileprivate func notes(in table: Table) -> [String] {
    var notes: [String] = []
    if table.keyFields.contains(where: { $0.column == column }) { notes.append("key") }
    if isRequired { notes.append("required") }
    if let defaultText { notes.append("default \(defaultText)") }
    if let words = form.words, !isFormGivenByType || declaredForm != nil {
      notes.append(words)
    }
    if let declaredForm { notes.append("declared as \(declaredForm)") }
    if let restriction { notes.append(restriction.cause) }
    return notes
  }
}

extension Form {
  fileprivate var words: String? {
    switch self {
    case .date(let form): "a date (\(form))"
    case .boolean(let form): "true or false (as \(form))"
    case .uuid(let form): form.description
    case .json(let form): form.description
    case .integer, .real, .numeric, .text, .blob, .untyped, .native: nil
    }
  }
}

extension TableRules {
  fileprivate func lines(for table: Table) -> [String] {
    func line(_ start: String, _ reference: Reference) -> String {
      ([start] + reference.actions).commaSeparated
    }
    return checks.map { "check: \($0)" } + uniqueKeys.map { "unique: \($0)" }
      + references.map { line("\($0.fields) refers to \($0.parent) (\($0.parentFields))", $0) }
      + referrers.map { line("referred to by \($0.table) (\($0.fields))", $0) }
      + (triggers.isEmpty ? [] : ["triggers: \(triggers.commaSeparated)"])
      + others + [restriction].compactMap { $0.map { "\(table.name) \($0)" } }
  }
}
