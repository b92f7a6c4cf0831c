import StetDrafts
import StetValues

/// A command, declared once. Dispatch, help, completion and the man page all come from this.
package final class Command: Sendable {
  package enum Group: String, CaseIterable, Sendable {
    case look = "Look"
    case open = "Open a sandbox"
    case change = "Change"
    case bulk = "Change in bulk"
    case record = "Whole records"
    case finish = "Review and finish"
    case script = "Runbooks"
    case keep = "Keep and share"
    case team = "With a team"
  }

  /// One way to use a command.
  package struct Syntax: Sendable {
    /// Capitals stand for what the user fills in: TABLE, KEY, FIELD, VALUE, EXPR, PATH, N.
    package let usage: String
    package let summary: String

    init(_ usage: String, _ summary: String) {
      (self.usage, self.summary) = (usage, summary)
    }
  }

  package let name: String
  package let aliases: [String]
  package let group: Group
  package let syntaxes: [Syntax]
  /// Command lines that work in this order: on the sample store, if it has what they need.
  package let example: [String]
  let run: @Sendable (Session, inout Arguments) throws -> Void

  init(
    name: String, aliases: [String] = [], group: Group, syntaxes: [Syntax], example: [String],
    run: @escaping @Sendable (Session, inout Arguments) throws -> Void
  ) {
    (self.name, self.aliases, self.group) = (name, aliases, group)
    (self.syntaxes, self.example, self.run) = (syntaxes, example, run)
  }

  package static let all: [Command] = [
    .tables, .use, .describe, .list, .count, .show, .find, .links, .compare, .help, .quit,
    .edit, .new,
    .set, .reset, .add, .delete, .undo, .redo, .editor,
    .sql, .import, .importAnyway, .revert,
    .erase, .copy, .merge, .clone, .link, .unlink, .move,
    .status, .diff, .check, .done, .doneAnyway, .cancel, .refresh, .resolve, .batch,
    .source, .param, .expect, .guard, .declare,
    .log, .forget, .drafts, .resume, .export, .exportAnyway, .patch, .patchAnyway,
    .propose, .review, .reject,
  ]

  /// Those that reach no file, no program, no other database and nothing that the history holds. A new command
  /// is closed to agents until it is listed here.
  static let forAgents: [Command] = [
    .tables, .use, .describe, .list, .count, .show, .find, .links, .help,
    .edit, .new,
    .set, .reset, .add, .delete, .undo, .redo, .sql,
    .erase, .merge, .clone, .link, .unlink, .move,
    .status, .diff, .check, .done, .doneAnyway, .cancel, .refresh, .resolve,
    .param, .expect, .declare, .propose,
  ]

  /// What people type from other shells, and what to say here.
  private static let habits: [String: String] = [
    ".tables": "tables", "\\dt": "tables", "\\d": "describe", ".schema": "describe",
    "desc": "describe", "ls": "list", "cd": "use", "cat": "show", "save": "done",
    "abort": "cancel", "rm": "delete", ".read": "source",
    "\\i": "source", ".import": "import", ".quit": "quit", ".exit": "quit", "\\q": "quit",
    "q": "quit", ":q": "quit", ".help": "help", "\\?": "help", "?": "help", "history": "log",
    "approve": "review", "proposals": "review",
  ]

  private static let typedNames: [[UInt8]] = all.map { Array($0.name.utf8) }

  /// The command of a line, which is `sql` for a statement or a line of a log. Nil for an empty one.
  static func starting(_ arguments: inout Arguments) throws -> Command? {
    var rest = arguments
    let name = try? rest.word()
    // Most lines are settled by their first word.
    if let place = name.flatMap({ typedNames.firstIndex(of: $0.typed) }), all[place] !== delete,
      all[place] !== set || rest.rest(startsWithAnyOf: "lL") == false
    {
      arguments = rest
      return all[place]
    }
    if BareSQL.starts(arguments.line) || arguments.line.starts(with: "/*".utf8) { return sql }
    return try arguments.word().map(named)
  }

  static func named(_ word: Word) throws -> Command {
    if let place = typedNames.firstIndex(of: word.typed) { return all[place] }
    let lowercased = word.text.lowercased()
    if let command = all.first(where: { $0.name == lowercased || $0.aliases.contains(lowercased) })
    {
      return command
    }
    let name = String(word.text.lowercased().prefix(40))
    let bare = name.hasSuffix(";") ? String(name.dropLast()) : name
    guard bare != "where" else { throw Refusal(.strayWhere) }
    guard !all.contains(where: { $0.name == bare }) else { throw Refusal(.semicolon) }
    throw Refusal(
      .noSuchCommand(
        name: String(word.text.prefix(40)), equivalent: habits[bare],
        nearest: nearest(to: bare, among: all.map(\.name))))
  }
}
