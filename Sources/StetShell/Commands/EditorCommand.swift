import StetDrafts
import StetStore

extension Command {
  static let editor: Command = Command(
    name: "editor", group: .change,
    syntaxes: [
      Syntax("editor", "Open the selected rows in $VISUAL or $EDITOR, and stage what you change.")
    ],
    example: ["edit recipe 1", "editor"]
  ) { session, arguments in
    try arguments.end()
    try session.requireSandbox()
    let (table, rows) = (try session.store.selectedTable(), session.store.selectedRows)
    guard !rows.isEmpty else {
      throw Refusal(.selectionDeleted)
    }
    let step = try session.edit(EditorText(rows, of: table, in: session), of: table)
    guard rows.count == 1, let change = step.changes.first else {
      return try session.printTally(of: step)
    }
    for line in session.fieldLines(of: change, in: table) { try session.say(line) }
    try session.printConsequences(of: step)
  }
}

extension Session {
  /// How much a form may grow in the editor.
  private static let formGrowthLimit: Int = 256 << 20

  fileprivate func edit(_ form: EditorText, of table: Table) throws -> Step {
    guard let runEditor = terminal?.edit ?? runEditor else {
      throw Refusal(.editorInTranscript)
    }
    let folder = try ScratchFolder()
    let path = folder.path + "/rows.txt"
    let original = form.text
    try settle()
    let file = try FileReplacement(path: path)
    try file.append(original)
    try file.finish()
    chmod(path, 0o600)
    var holdsTyping = false
    do {
      while true {
        try runEditor(path)
        holdsTyping = true
        do {
          let text = try InputFile(path: path).contents(
            limit: original.count + Self.formGrowthLimit)
          return try stage(form.edits(in: text), in: table)
        } catch let mistake as Refusal {
          guard let terminal else { throw mistake }
          try say(verbatim: mistake.description, style: .error)
          try settle()
          guard terminal.confirm("Edit it again?") else { throw Refusal(.nothingStaged) }
        }
      }
    } catch  where holdsTyping && access(path, F_OK) == 0 {
      folder.isKept = true
      throw Refusal(.textKept(cause: error, path: path))
    }
  }

  private func stage(_ edits: [EditorText.Edit], in table: Table) throws -> Step {
    try store.changeSelection(in: table) { builder in
      for edit in edits {
        builder.workOut(from: edit.inputs)
        try builder.update(edit.row, with: Record(edit.values), in: edit.columns)
      }
    }
  }
}
