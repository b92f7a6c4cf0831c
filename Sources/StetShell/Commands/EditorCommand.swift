import StetDrafts
import StetEngine
import StetExchange
import StetStore
import StetValues

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

extension Command {
  static let editor: Command = Command(
    name: "editor", group: .change,
    syntaxes: [
      Syntax("editor", "Open the selected rows in $VISUAL or $EDITOR, and stage what you change."),
      Syntax(
        "editor FIELD",
        "Open one field as a file of its own: text as it is, and JSON laid out. JSON is put back in its stored style."
      ),
    ],
    example: ["edit recipe 1", "editor"]
  ) { session, arguments in
    arguments.usage = "editor [FIELD]"
    let name = try arguments.word()
    try arguments.end()
    try session.requireSandbox()
    let (table, rows) = (try session.store.selectedTable(), session.store.selectedRows)
    guard !rows.isEmpty else { throw Refusal(.selectionDeleted) }
    if let name {
      return try session.edit(
        table.requireField(named: name.text), of: session.onlySelectedRow(for: arguments).row,
        in: table)
    }
    let form = EditorText(rows, of: table, in: session)
    let step = try session.edit(form.text, named: "rows.txt") {
      try session.stage(form.edits(in: $0), in: table)
    }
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

  fileprivate func edit(_ field: Field, of row: Row, in table: Table) throws {
    try field.requireWritable()
    let form = FieldText(field, of: row)
    let step = try edit(form.text, named: form.fileName) { text in
      let value = try form.value(in: text) { try self.value(of: $0, for: field, in: table) }
      return try store.set(field, in: table) { _ in value }
    }
    try print(step, setting: field, in: table)
  }

  /// After a mistake, a person may edit the same text again.
  fileprivate func edit(_ original: [UInt8], named name: String, stage: ([UInt8]) throws -> Step)
    throws -> Step
  {
    guard let runEditor = terminal?.edit ?? runEditor else {
      throw Refusal(.editorInTranscript)
    }
    let folder = try ScratchFolder()
    let path = folder.path + "/" + name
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
          return try stage(text)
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

  fileprivate func stage(_ edits: [EditorText.Edit], in table: Table) throws -> Step {
    try store.changeSelection(in: table) { builder in
      for edit in edits {
        builder.workOut(from: edit.inputs)
        try builder.update(edit.row, with: Record(edit.values), in: edit.columns)
      }
    }
  }
}
