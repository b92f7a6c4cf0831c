/// The man page, made from the same tables as `help` and `--help`.
enum ManPage {
  static var lines: [String] {
    let usages = About.usages.flatMap { [roff($0), ".br"] }.dropLast()
    let head = [
      ".TH STET 1 \"\" \"stet \(About.version)\"", ".nh", ".ad l", ".SH NAME",
      "stet \\- edit a SQLite or PostgreSQL database in sandboxes", ".SH SYNOPSIS",
    ]
    let description = [".SH DESCRIPTION"] + [About.purpose, introduction].map(roff)
    let flags = Flag.all.map { ($0.usage, $0.summary) }
    let sections: [[String]] = [
      head, Array(usages), description, [".SH OPTIONS"], items(flags), [".SH COMMANDS"], commands,
      [".SH EXIT STATUS"], items(exitCodes), [".SH ENVIRONMENT"], items(environment),
      [".SH FILES"], items(files), [".SH SEE ALSO", "sqlite3(1), psql(1), editrc(5)"],
    ]
    return sections.flatMap(\.self)
  }

  private static let introduction: String = """
    With no FILE it opens a sample store in memory. Changes reach the file only at the outermost \
    done, all together or not at all. Commands come from a terminal, from standard input or from -c.
    """

  private static let exitCodes: [(String, String)] = [
    ("0", "All went well."),
    ("1", "A command failed, input ended with pending changes, or a transcript differs."),
    ("2", "Bad arguments, or the file cannot be opened as a database."),
    ("3", "A conflict or a lock stopped a save, and nothing was saved before. Run it again."),
  ]

  private static let environment: [(String, String)] = [
    ("PAGER", "Shows output that is taller than the window. The default is less, or else more."),
    ("VISUAL, EDITOR", "The program for the editor command. The default is vi."),
    ("PGHOST, PGPASSFILE, …", "libpq's own, for what a postgres:// URI leaves out."),
    ("STET_DATABASES", "The file of named databases, in place of the usual one."),
    ("NO_COLOR", "Any value turns colour off."),
    ("TERM", "dumb turns off colour, the pager and the progress line."),
  ]

  private static let files: [(String, String)] = [
    ("FILE-stet", "The saves made to FILE, with their old values, and unfinished drafts."),
    ("$XDG_STATE_HOME/stet/postgres-*", "The same for each PostgreSQL database."),
    ("$XDG_STATE_HOME/stet/history", "The lines typed. The default place is ~/.local/state."),
    (
      "$XDG_STATE_HOME/stet/exports",
      "Digests of recent exports and patches, by which stet knows them again."
    ),
    ("$XDG_CONFIG_HOME/stet/databases", "What each @NAME opens. The default place is ~/.config."),
    ("~/.editrc", "Key bindings."),
  ]

  private static var commands: [String] {
    Command.Group.allCases.flatMap { group in
      [".SS \(group.rawValue)"] + Command.all.filter { $0.group == group }.flatMap(entry)
    }
  }

  private static func entry(of command: Command) -> [String] {
    let forms: [String] = items(command.syntaxes.map { ($0.usage, $0.summary) })
    let example: [String] = command.example.map { roff("> " + $0) }
    return [forms, [".IP", ".EX"], example, [".EE"]].flatMap(\.self)
  }

  private static func items(_ items: [(String, String)]) -> [String] {
    items.flatMap { [".TP", "\\fB\(roff($0))\\fR", roff($1)] }
  }

  /// Text that prints as it would be typed, and is never taken for a request.
  private static func roff(_ text: String) -> String {
    let escapes: [Character: String] = [
      "\\": "\\e", "-": "\\-", "'": "\\(aq", "\"": "\\(dq", "~": "\\(ti", "…": "...",
    ]
    return (text.first == "." ? "\\&" : "") + text.map { escapes[$0] ?? String($0) }.joined()
  }
}
