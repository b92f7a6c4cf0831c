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
        "import [TABLE] PATH [by FIELD,…] [only FIELD,…] [against OLD]",
        "Stage the rows of a CSV, TSV, JSON, JSON Lines or .xlsx file, matched by field name. A row whose key "
          + "exists is updated, and the others are inserted. Outside a sandbox this opens one. "
          + "If the file was made from an export, what others have saved since is a conflict. "
          + "by matches rows by other fields, and only takes just some columns. against names the export "
          + "that was edited, and stages only the cells that differ from it."),
      Syntax(
        "import [TABLE] PATH [map COLUMN=FIELD,…] [sheet NAME] [raw] [encoding NAME]",
        "map takes a column under another name, and sheet chooses one of a workbook's. raw reads CSV as "
          + "programs write it, with no trimming and no apostrophes. All the options go together, in any order."
      ),
    ],
    example: ["export person people.csv", "import person people.csv", "diff", "done"]
  ) { session, arguments in
    try session.import(session.importRequest(&arguments))
  }

  static let importAnyway: Command = Command(
    name: "import!", group: .bulk,
    syntaxes: [
      Syntax(
        "import! [TABLE] PATH",
        "Import a file as it is, also where it undoes what others have saved since its export. "
          + "It has the options of import.")
    ],
    example: ["export person people.csv", "import! person people.csv"]
  ) { session, arguments in
    var request = try session.importRequest(&arguments)
    request.overwritesNewerWork = true
    try session.import(request)
  }
}

extension Arguments {
  /// Alone at the end of the line, such a word is a path. So is `raw`, right after a table's name.
  fileprivate var startsImportOption: Bool {
    var rest = self
    let takesValue = ["by", "only", "against", "encoding", "map", "sheet"].contains {
      rest.take(keyword: $0)
    }
    return takesValue ? !rest.isEmpty : rest.take(keyword: "raw")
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
    } else if request.sheet == nil, take(keyword: "sheet") {
      request.sheet = try require("the sheet").text
    } else if request.map == nil, take(keyword: "map") {
      request.map = try mappedColumns(for: request)
    } else if !request.isRaw, take(keyword: "raw") {
      request.isRaw = true
    } else {
      throw misfit("\(next?.text ?? "an option") is given twice")
    }
  }

  private mutating func fields(for request: ImportRequest) throws -> [Field] {
    var fields: [Field] = []
    repeat {
      let field = try field(for: request)
      if !fields.contains(where: { $0.column == field.column }) { fields.append(field) }
    } while take(symbol: ",")
    return fields
  }

  private mutating func mappedColumns(for request: ImportRequest) throws -> [(
    column: String, field: Field
  )] {
    usage = Command.import.syntaxes[1].usage
    var pairs: [(column: String, field: Field)] = []
    repeat {
      guard let column = try fieldName()?.text, take(symbol: "=") else {
        throw misfit("each column needs =FIELD, and a name with spaces goes in quotes")
      }
      guard !pairs.contains(where: { $0.column == column }) else {
        throw misfit("\(column) is mapped twice")
      }
      pairs.append((column, try field(for: request)))
    } while take(symbol: ",")
    return pairs
  }

  private mutating func field(for request: ImportRequest) throws -> Field {
    guard let name = try keyPart() else { throw misfit("a field is missing") }
    let field = try request.table.requireField(named: name.text)
    if !request.isKey(field) { try field.requireWritable() }
    return field
  }
}

extension Session {
  fileprivate func importRequest(_ arguments: inout Arguments) throws -> ImportRequest {
    arguments.usage = "import [TABLE] PATH"
    let (table, path) = try tableAndPath(&arguments, before: \.startsImportOption)
    var request = ImportRequest(table: table, path: path, spellingNames: Spelling.name)
    while arguments.startsImportOption {
      arguments.usage = Command.import.syntaxes[0].usage
      try arguments.readOption(into: &request)
    }
    try arguments.endAfterPath()
    try table.requireWritable()
    return request
  }

  fileprivate func `import`(_ request: ImportRequest) throws {
    let table = request.table
    var importer = try Importer(
      request, into: store, recalling: recollections(), opening: openForReading)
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
}
