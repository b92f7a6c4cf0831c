import StetDrafts
import StetEngine
import StetStore
import StetValues

extension Command {
  static let declare: Command = Command(
    name: "declare", group: .script,
    syntaxes: [
      Syntax(
        DeclarationParser.formUsage,
        "Say how a field stores its values: \(FormName.all.map(\.description).commaSeparated)."),
      Syntax(
        DeclarationParser.referenceUsage,
        "Add a foreign key that the schema lacks. With where, it holds only in the rows that match, as for "
          + "Rails's record_type and record_id."),
      Syntax(
        "declare suggest",
        "Print declare lines for the foreign keys that the schema seems to lack, to keep as a rules file."
      ),
      Syntax("declare TABLE check EXPR", "Add a rule for the rows that you change."),
      Syntax(
        "declare TABLE as log",
        "Mark the table as an audit log. revert keeps the rows that triggers added to it, and erase keeps those that refer to a record by a type and an id."
      ),
      Syntax("declare", "List the declarations. They last for the run, and write nothing."),
    ],
    example: ["declare recipe check prep_time_minutes < 600", "declare"]
  ) { session, arguments in
    if arguments.take(keyword: "suggest") && arguments.isEmpty {
      let lines = try session.store.suggestedReferences().map(\.description)
      for line in lines.isEmpty ? ["# no foreign key seems to be missing"] : lines {
        try session.say(line)
      }
    } else if let step = try session.store.declare(command: arguments.line) {
      try session.printConsequences(of: step)
    } else {
      for line in session.store.declarations { try session.say(line.description) }
    }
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
}
