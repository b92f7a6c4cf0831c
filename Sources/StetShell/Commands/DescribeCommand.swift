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
    let comments = rules.remarks.columnComments
    let rows = table.fields.map { field in
      let labels = rules.remarks.labels[field.column].map {
        "one of " + ValueText.choices($0, joinedBy: "or")
      }
      let notes = field.notes(in: table) + [labels].compactMap(\.self)
      let comment = comments.isEmpty ? [] : [comments[field.column] ?? ""]
      return ([field.name, field.typeName, notes.commaSeparated] + comment).map(Value.init)
    }
    try session.printTable(
      ["field", "type", "rules"] + (comments.isEmpty ? [] : ["comment"]), rows)
    if let comment = rules.remarks.comment { try session.say("comment: " + comment) }
    for line in rules.lines { try session.say(line) }
    if let editable = try session.store.editableView(table) {
      try session.say("\(table.name) is a view; editing it changes \(editable.base.name)")
    } else if let restriction = rules.restriction {
      try session.say("\(table.name) \(restriction)")
    }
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
  fileprivate var lines: [String] {
    func line(_ start: String, _ reference: Reference) -> String {
      ([start] + reference.actions).commaSeparated
    }
    return checks.map { "check: \($0)" } + uniqueKeys.map { "unique: \($0)" }
      + references.map { line("\($0.fields) refers to \($0.parent) (\($0.parentFields))", $0) }
      + referrers.map { line("referred to by \($0.table) (\($0.fields))", $0) }
      + (triggers.isEmpty ? [] : ["triggers: \(triggers.commaSeparated)"])
      + others
  }
}
