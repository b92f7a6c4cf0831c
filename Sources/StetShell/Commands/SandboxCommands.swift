import StetDrafts
import StetEngine
import StetStore
import StetValues

extension Command {
  static let edit: Command = Command(
    name: "edit", group: .open,
    syntaxes: [
      Syntax("edit [TABLE] KEY", "Open a sandbox on one record. Sandboxes nest."),
      Syntax("edit [TABLE] where EXPR", "Open a sandbox on all the rows that match now."),
      Syntax("edit", "Open a sandbox on no record, to group other changes."),
    ],
    example: ["edit 3", "set timestamp now", "done"]
  ) { session, arguments in
    guard !arguments.isEmpty else { return try session.openGroup() }
    if let (table, condition) = try session.filter(&arguments) {
      return try session.opening { try session.store.edit(table, where: condition) }
    }
    let viewName = try session.editableView(ofKeyIn: arguments)?.view.name
    let (table, row) = try session.row(&arguments)
    try session.opening { try session.store.edit(table, rows: [row], named: viewName) }
  }

  static let new: Command = Command(
    name: "new", group: .open,
    syntaxes: [
      Syntax("new [TABLE]", "Open a sandbox on a blank record that has the schema's defaults.")
    ],
    example: ["new person", "set name Ada Lovelace", "done"]
  ) { session, arguments in
    let table = try session.table(arguments.word())
    try arguments.end()
    try session.printConsequences(of: session.opening { try session.store.new(table) })
  }

  static let done: Command = Command(
    name: "done", group: .finish,
    syntaxes: [
      Syntax(
        "done [NOTE]",
        "Save this sandbox's changes in one transaction, with the note in the log. In a nested sandbox, only pass them to the outer one."
      )
    ],
    example: ["edit 3", "set timestamp now", "done the clock was wrong"]
  ) { session, arguments in
    try session.finish(with: arguments, acceptingRisks: false)
  }

  static let doneAnyway: Command = Command(
    name: "done!", group: .finish,
    syntaxes: [
      Syntax(
        "done! [NOTE]",
        "Save although done has stopped at a risk, such as a change that could not be reverted. The log "
          + "says what was accepted. It never passes a broken rule, a conflict or a stale value.")
    ],
    example: ["edit 3", "set timestamp now", "done! checked by hand"]
  ) { session, arguments in
    try session.finish(with: arguments, acceptingRisks: true)
  }

  static let cancel: Command = Command(
    name: "cancel", group: .finish,
    syntaxes: [
      Syntax(
        "cancel [all]",
        "Drop this sandbox, or all of them, unsaved. undo takes back just its last command, and revert a save."
      )
    ],
    example: ["edit 3", "set timestamp now", "cancel"]
  ) { session, arguments in
    let depth = arguments.take(keyword: "all") ? session.floor : session.store.depth - 1
    try arguments.end()
    try session.requireSandbox()
    try session.cancel(to: depth)
  }
}

extension Session {
  fileprivate func finish(with arguments: Arguments, acceptingRisks: Bool) throws {
    try requireSandbox()
    try finish(note: note(in: arguments), acceptingRisks: acceptingRisks)
  }

  /// The rest of the line.
  func note(in arguments: Arguments) throws -> String? {
    guard !arguments.rest.holdsLineEndInside else { throw Refusal(.carriageReturns) }
    return arguments.isEmpty ? nil : Word(typed: try resolving(arguments.rest)).text
  }

  /// The same, for the rows that it chooses to change. Those of a view are rows of its table.
  func matches(_ arguments: inout Arguments) throws -> (table: Table, matches: Matches)? {
    guard let (table, condition) = try filter(&arguments) else { return nil }
    if let editable = try store.editableView(table) {
      return (editable.base, try store.matches(through: editable, where: condition))
    }
    try table.requireWritable()
    return (table, try store.matches(in: table, where: condition))
  }

  /// Reads `[TABLE] where EXPR`, if that is what the line holds.
  func filter(_ arguments: inout Arguments) throws -> (table: Table, condition: String)? {
    if let condition = try arguments.condition() { return (try table(nil), condition) }
    guard try arguments.isSecond(keyword: "where") else { return nil }
    var ahead = arguments
    let name = try ahead.word()
    return try ahead.condition().map { (try table(name), $0) }
  }
}
