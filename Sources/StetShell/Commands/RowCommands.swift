import StetDrafts
import StetEngine
import StetStore
import StetValues

extension Command {
  static let add: Command = Command(
    name: "add", group: .change,
    syntaxes: [
      Syntax(
        "add [TABLE] [FIELD=VALUE …]",
        "Insert a row: pending in a sandbox, and saved at once outside one. A value with spaces goes in quotes."
      )
    ],
    example: [
      "edit", "add person name=\"Ada Lovelace\"", "add recipe title=Toast author=new1", "done",
    ]
  ) { session, arguments in
    var ahead = arguments
    let namesTable =
      try ahead.fieldName() != nil && !ahead.take(symbol: "=") && !ahead.take(symbol: ":=")
    let named = try session.table(namesTable ? arguments.word() : nil)
    let editable = try session.store.editableView(named)
    let table = editable?.base ?? named
    try table.requireWritable()
    let assignments = try arguments.assignments(
      in: table, through: editable, isInPatch: session.patch != nil)
    func insert() throws -> Step {
      let values = try assignments.map { field, typed in
        let given = try session.resolving(typed)
        return try session.storedValue(
          of: given, for: field, in: table, isParameter: given != typed)
      }
      return try session.store.change(table) {
        try $0.insert(Record(values), into: assignments.map(\.field.column))
      }
    }
    guard !session.savesAtOnce else { return try session.savingAtOnce(insert) }
    let step = try session.staging(in: table, insert)
    for change in step.changes {
      try session.say(
        "added \(session.mention(change, in: table))",
        [("key", JSON(session.key(change.address.id, nil, in: table)))])
    }
    try session.printConsequences(of: step)
  }

  static let delete: Command = Command(
    name: "delete", group: .change,
    syntaxes: [
      Syntax(
        "delete [TABLE] KEY",
        "Delete a row: pending in a sandbox, and saved at once outside one, unless others refer to it. "
          + "To delete those too, use erase."
      ),
      Syntax(
        "delete [TABLE] where EXPR", "Delete the rows that match. Outside a sandbox this opens one."
      ),
      Syntax("delete", "Delete the selected rows."),
    ],
    example: ["delete item where id > 3", "diff", "done"]
  ) { session, arguments in
    let store = session.store
    guard !arguments.isEmpty else {
      try session.requireSandbox()
      return try session.printTally(
        of: store.delete(store.selectedMatches, from: store.selectedTable()))
    }
    if let (table, matches) = try session.matches(&arguments) {
      return try session.printTally(
        of: session.staging(in: table) { try store.delete(matches, from: table) })
    }
    let (table, row) = try session.row(&arguments)
    guard session.savesAtOnce else {
      return try session.printTally(
        of: session.staging(in: table) { try store.delete([row], from: table) })
    }
    let referrers = try store.referrers(to: row, in: table).map {
      "\(counted($0.count, "row")) of \($0.table)"
    }
    guard referrers.isEmpty else {
      let name = "\(Spelling.name(table.name)) \(session.key(row.id, row.record, in: table))"
      throw Refusal(.referredTo(row: name, referrers: referrers.commaSeparated))
    }
    try session.savingAtOnce { try store.delete([row], from: table) }
  }

  static let undo: Command = Command(
    name: "undo", group: .change,
    syntaxes: [
      Syntax(
        "undo",
        "Take back this sandbox's last command. A child's done is one step. cancel drops the whole sandbox, and revert takes back a save."
      )
    ],
    example: ["edit 3", "set timestamp now", "undo"]
  ) { session, arguments in
    try arguments.end()
    guard !session.isAtTopLevel else {
      throw Refusal(.nothingToUndoAtTop)
    }
    guard let step = try session.store.undo() else {
      throw Refusal(.nothingToUndo)
    }
    try session.print(travelled: step, verb: "undone")
  }

  static let redo: Command = Command(
    name: "redo", group: .change, syntaxes: [Syntax("redo", "Repeat what undo took back.")],
    example: ["edit 3", "set timestamp now", "undo", "redo"]
  ) { session, arguments in
    try arguments.end()
    try session.requireSandbox()
    guard let step = try session.store.redo() else {
      throw Refusal(.nothingToRedo)
    }
    try session.print(travelled: step, verb: "redone")
  }

}

extension Arguments {
  fileprivate mutating func assignments(
    in table: Table, through view: EditableView?, isInPatch: Bool
  ) throws -> [(
    field: Field, typed: [UInt8]
  )] {
    var assignments: [(field: Field, typed: [UInt8])] = []
    while !isEmpty {
      guard let name = try fieldName(), take(symbol: "=") else {
        throw misfit("each field needs =VALUE, and a value with spaces needs quotes")
      }
      let field = try view?.field(named: name.text) ?? table.requireField(named: name.text)
      // A copied row keeps its key, even one that only the engine may give otherwise.
      let isKeptKey =
        isInPatch && table.isPlain && table.stored.columns[field.column].generator == nil
      if !isKeptKey { try field.requireWritable() }
      guard !assignments.contains(where: { $0.field.column == field.column }) else {
        throw Refusal(.repeatedField(name: field.name))
      }
      assignments.append((field, try adjacentValue().typed))
    }
    return assignments
  }
}

extension Session {
  fileprivate func print(travelled step: Step, verb: String) throws {
    if step.changes.count == 1, let change = step.changes.first, !change.changedColumns.isEmpty {
      let lines = fieldLines(of: change, in: try store.table(showing: change))
      let isOneLine =
        !lines.contains { $0.first == " " }
        && lines.count <= Self.namedRows
      for line in isOneLine
        ? ["\(verb): \(lines.commaSeparated)"] : ["\(verb):"] + lines.map({ "  " + $0 })
      { try say(line) }
    } else {
      try say("\(verb): \(counted(Set(step.changes.map(\.address)).count, "row"))")
    }
    try printConsequences(of: step)
  }
}
