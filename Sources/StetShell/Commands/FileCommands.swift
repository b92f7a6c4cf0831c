import StetDrafts
import StetStore

extension Command {
  static let `import`: Command = Command(
    name: "import", group: .bulk,
    syntaxes: [
      Syntax(
        "import [TABLE] PATH",
        "Stage the rows of a CSV, TSV, JSON or JSON Lines file, matched by field name. A row whose key "
          + "exists is updated, and the others are inserted. Outside a sandbox this opens one.")
    ],
    example: ["export person people.csv", "import person people.csv", "diff", "done"]
  ) { session, arguments in
    let (table, path) = try session.tableAndPath(&arguments)
    try arguments.endAfterPath()
    try table.requireWritable()
    try session.import(path, into: table)
  }

  static let export: Command = Command(
    name: "export", group: .keep,
    syntaxes: [
      Syntax(
        "export [TABLE] PATH [where EXPR]",
        "Write rows, as the sandbox sees them, to a .csv, .tsv, .json or .jsonl file.")
    ],
    example: ["export recipe quick.csv where prep_time_minutes < 60"]
  ) { session, arguments in
    let (table, path) = try session.tableAndPath(&arguments)
    let condition = try arguments.condition()
    try arguments.endAfterPath()
    try session.export(table, where: condition, to: path)
  }
}

extension Arguments {
  fileprivate func endAfterPath() throws {
    guard isEmpty else { throw misfit("too many words (a path with spaces goes in quotes)") }
  }
}

extension Session {
  /// Reads `[TABLE] PATH`.
  fileprivate func tableAndPath(_ arguments: inout Arguments) throws -> (Table, String) {
    let first = try arguments.require("the path")
    if arguments.next?.isKeyword("where") != true, let second = try arguments.word() {
      return (try table(first), second.text)
    }
    if FileFormat(path: first.text) == nil, try store.hasTable(named: first.text) {
      throw arguments.misfit("\(first.text) is a table, and the path is missing")
    }
    return (try table(nil), first.text)
  }

  fileprivate func `import`(_ path: String, into table: Table) throws {
    let input = try openForReading(path)
    let (file, step): (ImportedRows, Step)
    do {
      file = try ImportedRows(
        reading: InputWindow(input.fill), as: FileFormat(path: path),
        fields: Importer.fields(of: table), explain: table.refusal(ofAbsentField:))
      var importer = try Importer(file, into: table, in: self)
      step = try staging(in: table) { try importer.stage() }
    } catch let refusal as Refusal where refusal.namesLine {
      throw Refusal(.inFile(path: path, cause: refusal.cause))
    }
    let tally = Tally(step.changes)
    let unchanged = file.rows.count - tally.total
    try say(
      "\(table.name): \(tally.inserted) inserted, \(tally.updated) updated, \(unchanged) unchanged",
      [("table", JSON(table.name))] + tally.members + [("unchanged", JSON(unchanged))])
    for note in file.notes { try say(note) }
    try printConsequences(of: step)
  }

  fileprivate func export(_ table: Table, where condition: String?, to path: String) throws {
    guard let format = FileFormat(path: path) else {
      throw Refusal(.noFormat(path: path))
    }
    let file = try openForWriting(path)
    var writer = format.writer(fields: table.fields)
    var (bytes, count): ([UInt8], Int) = ([], 0)
    writer.start(&bytes)
    try store.list(table, RowQuery(where: condition)) { row in
      for position in table.fields.indices {
        writer.append(row.cells[position], position: position, to: &bytes)
      }
      writer.endRow(&bytes)
      count += 1
      try file.append(whenFull: &bytes)
    }
    store.rest()
    writer.finish(&bytes)
    try file.append(bytes)
    try file.finish()
    try say(
      "exported \(counted(count, "row")) to \(path)", [("rows", JSON(count)), ("path", JSON(path))])
  }
}
