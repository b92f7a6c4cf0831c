import StetDrafts
import StetStore
import StetValues

extension Command {
  static let tables: Command = Command(
    name: "tables", group: .look, syntaxes: [Syntax("tables", "List the tables and views.")],
    example: ["tables"]
  ) { session, arguments in
    try arguments.end()
    let rows = try session.store.tableSummaries().map { [Value($0.name), Value($0.kind)] }
    try session.printTable(["name", "kind"], rows)
  }

  static let use: Command = Command(
    name: "use", group: .look, syntaxes: [Syntax("use TABLE", "Make a table the current one.")],
    example: ["use person"]
  ) { session, arguments in
    let table = try session.table(arguments.require("the table"))
    try arguments.end()
    if session.store.depth > 0 {
      session.store.use(table.name)
    } else {
      session.baseTable = table.name
    }
  }

  static let quit: Command = Command(
    name: "quit", aliases: ["exit"], group: .look,
    syntaxes: [
      Syntax("quit", "Leave; so do exit and Ctrl-D. With pending changes, a terminal asks first.")
    ],
    example: ["quit"]
  ) { session, arguments in
    try arguments.end()
    if let terminal = session.terminal, session.scriptDepth == 0, session.hasPendingChanges {
      try session.settle()
      let pending = counted(session.store.stack.changeCount, "pending change")
      guard terminal.confirm("Drop \(pending) and quit?") else { return }
      session.dropSandboxes()
    }
    session.hasEnded = true
  }
}
