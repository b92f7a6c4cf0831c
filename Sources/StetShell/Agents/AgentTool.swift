/// The tools that an agent is offered. These words are all that it knows of stet at first.
enum AgentTool: String, CaseIterable {
  case run, propose

  static let instructions: String = """
    stet edits one database through sandboxes. Use run to look at rows and to make changes in a sandbox, and \
    then propose to hand them to a person. Nothing is ever saved through this server.
    """

  /// Each has one, which is a string.
  var argument: (name: String, description: String) {
    switch self {
    case .run: ("commands", "One or more stet commands, one to a line.")
    case .propose: ("note", "Why these changes are right, in one line, for the reviewer.")
    }
  }

  private var description: String {
    switch self {
    case .run:
      """
      Runs stet commands on the database, and returns their output, cut at 64 KB. It stops at the first command \
      that fails. Nothing is ever saved: changes stay in a sandbox, which lasts between calls, until you hand \
      them to a person with the propose tool.

      Five commands are enough:
        list TABLE [where EXPR] [limit N]   see rows; EXPR is SQL
        edit TABLE KEY                      open a sandbox on one row (or: edit TABLE where EXPR)
        set FIELD VALUE                     change the field there; VALUE needs no quotes (or: set FIELD := EXPR)
        done                                close an inner sandbox, keeping its changes in the one around it
        cancel                              drop the sandbox and its changes

      To change several rows, start with a bare edit, and close each row's own sandbox with done. The outermost \
      sandbox is closed by the propose tool, and never by done. Look at diff all first.

      Also: tables, describe TABLE, show TABLE KEY, find TEXT, select …, add TABLE FIELD=VALUE …, \
      delete TABLE KEY, sql UPDATE …, undo, status. help COMMAND explains one. Files, other databases and the \
      history are out of reach.
      """
    case .propose:
      """
      Hands the changes in the open sandbox, which you made with the run tool, to a person for review, and closes \
      the sandbox. Nothing is saved until that person approves, so do not report the change as made. It fails, \
      and the sandbox stays open, if the changes break a rule or an inner sandbox is still open.
      """
    }
  }

  var definition: JSON {
    let property = JSON.object([
      ("type", JSON("string")), ("description", JSON(argument.description)),
    ])
    let schema = JSON.object([
      ("type", JSON("object")), ("properties", .object([(argument.name, property)])),
      ("required", .list([JSON(argument.name)])),
    ])
    let hints = JSON.object([("destructiveHint", .flag(false)), ("openWorldHint", .flag(false))])
    return .object([
      ("name", JSON(rawValue)), ("description", JSON(description)), ("inputSchema", schema),
      ("annotations", hints),
    ])
  }
}
