import StetDrafts
import StetEngine
import StetExchange
import StetStore
import StetValues

extension Command {
  static let `import`: Command = Command(
    name: "import", group: .bulk,
    syntaxes: [
      Syntax(
        "import [TABLE] PATH [by FIELD,…] [only FIELD,…] [against OLD] [encoding NAME]",
        "Stage the rows of a CSV, TSV, JSON or JSON Lines file, matched by field name. A row whose key "
          + "exists is updated, and the others are inserted. Outside a sandbox this opens one. "
          + "by matches rows by other fields, and only takes just some columns. against names the export "
          + "that was edited, and stages only the cells that differ from it.")
    ],
    example: ["export person people.csv", "import person people.csv", "diff", "done"]
  ) { session, arguments in
    let usage = arguments.usage
    arguments.usage = "import [TABLE] PATH"
    let (table, path) = try session.tableAndPath(&arguments, before: \.startsImportOption)
    var request = ImportRequest(table: table, path: path, spellingNames: Spelling.name)
    while arguments.startsImportOption {
      arguments.usage = usage
      try arguments.readOption(into: &request)
    }
    try arguments.endAfterPath()
    try table.requireWritable()
    try session.import(request)
  }

  static let export: Command = Command(
    name: "export", group: .keep,
    syntaxes: [
      Syntax(
        "export [TABLE] [(FIELD, …)] PATH [bom] [where EXPR]",
        "Write rows, as the sandbox sees them, to a .csv, .tsv, .json or .jsonl file. "
          + "bom starts CSV or TSV with the mark that tells a spreadsheet that it is UTF-8.")
    ],
    example: ["export recipe quick.csv where prep_time_minutes < 60"]
  ) { session, arguments in
    arguments.usage = "export [TABLE] PATH [where EXPR]"
    let chosen = try session.nameAndFields(&arguments)
    let (table, path) =
      try chosen.map { (try session.table($0.name), try arguments.require("the path").text) }
      ?? session.tableAndPath(&arguments) { $0.next?.isKeyword("bom") == true }
    let hasMark = arguments.take(keyword: "bom")
    var query = RowQuery(where: try arguments.condition())
    query.fields = try chosen.map { try session.fields(named: $0.fields, in: table) }
    try arguments.endAfterPath()
    try session.export(table, query, to: path, hasMark: hasMark)
  }
}

extension Arguments {
  /// Alone at the end of the line, such a word is a path.
  fileprivate var startsImportOption: Bool {
    var rest = self
    let isOption = ["by", "only", "against", "encoding"].contains { rest.take(keyword: $0) }
    return isOption && !rest.isEmpty
  }

  fileprivate mutating func readOption(into request: inout ImportRequest) throws {
    if request.by == nil, take(keyword: "by") {
      request.by = try fields(for: request)
    } else if request.only == nil, take(keyword: "only") {
      request.only = try fields(for: request)
    } else if request.against == nil, take(keyword: "against") {
      request.against = try require("the earlier export").text
    } else if request.encoding == nil, take(keyword: "encoding") {
      request.encoding = try require("the encoding").text
    } else {
      throw misfit("\(next?.text ?? "an option") is given twice")
    }
  }

  private mutating func fields(for request: ImportRequest) throws -> [Field] {
    var fields: [Field] = []
    repeat {
      guard let name = try keyPart() else { throw misfit("a field is missing") }
      let field = try request.table.requireField(named: name.text)
      if !request.isKey(field) { try field.requireWritable() }
      if !fields.contains(where: { $0.column == field.column }) { fields.append(field) }
    } while take(symbol: ",")
    return fields
  }

  fileprivate func endAfterPath() throws {
    guard isEmpty else { throw misfit("too many words (a path with spaces goes in quotes)") }
  }
}

extension Session {
  /// Reads `[TABLE] PATH`, which `where` or an option may follow.
  fileprivate func tableAndPath(_ arguments: inout Arguments, before isOption: (Arguments) -> Bool)
    throws -> (Table, String)
  {
    let first = try arguments.require("the path")
    if arguments.next?.isKeyword("where") != true, !isOption(arguments),
      let second = try arguments.word()
    {
      return (try table(first), second.text)
    }
    if FileFormat(path: first.text) == nil, try store.hasTable(named: first.text) {
      throw arguments.misfit("\(first.text) is a table, and the path is missing")
    }
    return (try table(nil), first.text)
  }

  fileprivate func `import`(_ request: ImportRequest) throws {
    let table = request.table
    var importer = try Importer(request, into: store, opening: openForReading)
    let report = try staging(in: table) { try importer.stage() }
    let tally = Tally(report.step.changes)
    let unchanged = report.rowCount - tally.total
    try say(
      "\(table.name): \(tally.inserted) inserted, \(tally.updated) updated, \(unchanged) unchanged",
      [("table", JSON(table.name))] + tally.members + [("unchanged", JSON(unchanged))])
    for note in report.notes { try say(note) }
    try printConsequences(of: report.step)
    guard report.conflictCount > 0 else { return }
    for line in describe(store.conflicts) { try say(line, style: .error) }
    try say("settle that with resolve mine or resolve theirs")
  }

  fileprivate func export(_ table: Table, _ query: RowQuery, to path: String, hasMark: Bool)
    throws
  {
    let exporter = try Exporter(path: path, hasByteOrderMark: hasMark)
    let count = try exporter.write(table, query, from: store, to: openForWriting(path))
    if query.fields == nil { try warn(ofUnplaced: table.unplacedNames) }
    try say(
      "exported \(counted(count, "row")) to \(path)", [("rows", JSON(count)), ("path", JSON(path))])
  }
}
