import StetDrafts
import StetEngine
import StetExchange
import StetStore
import StetValues

extension Command {
  static let export: Command = Command(
    name: "export", group: .keep,
    syntaxes: [
      Syntax(
        "export [TABLE] [(FIELD, …)] PATH [bom] [raw] [where EXPR]",
        "Write rows, as the sandbox sees them, to a .csv, .tsv, .json, .jsonl or .xlsx file, or as INSERT "
          + "statements to a .sql file. bom starts CSV or TSV with the mark that tells a spreadsheet that it "
          + "is UTF-8. raw writes it for programs, with no apostrophes. A file that has been edited is not replaced."
      )
    ],
    example: ["export recipe quick.csv where prep_time_minutes < 60"]
  ) { session, arguments in
    try session.export(&arguments, replacesAny: false)
  }

  static let exportAnyway: Command = Command(
    name: "export!", group: .keep,
    syntaxes: [
      Syntax(
        "export! [TABLE] [(FIELD, …)] PATH [bom] [raw] [where EXPR]",
        "Export, and replace the file whatever it holds. It never replaces a database.")
    ],
    example: ["export! recipe recipes.csv"]
  ) { session, arguments in
    try session.export(&arguments, replacesAny: true)
  }
}

extension Session {
  fileprivate func export(_ arguments: inout Arguments, replacesAny: Bool) throws {
    arguments.usage = "export [TABLE] PATH [where EXPR]"
    let chosen = try nameAndFields(&arguments)
    let (table, path) =
      try chosen.map { (try self.table($0.name), try arguments.require("the path").text) }
      ?? tableAndPath(&arguments) {
        $0.next?.isKeyword("bom") == true || $0.next?.isKeyword("raw") == true
      }
    var isRaw = arguments.take(keyword: "raw")
    let hasMark = arguments.take(keyword: "bom")
    isRaw = isRaw || arguments.take(keyword: "raw")
    var query = RowQuery(where: try arguments.condition())
    query.fields = try chosen.map { try fields(named: $0.fields, in: table) }
    try arguments.endAfterPath()

    let exporter = try Exporter(path: path, hasByteOrderMark: hasMark, isRaw: isRaw)
    let file = try openForWriting(
      path, for: "export", ownKinds: [.export, .rawExport], replacesAny: replacesAny)
    let report = try exporter.write(table, query, from: store, to: file, notingIn: recollections())
    if query.fields == nil { try warn(ofUnplaced: table.unplacedNames) }
    try report.warning.map(warn)
    try say(
      "exported \(counted(report.rowCount, "row")) to \(path)",
      [("rows", JSON(report.rowCount)), ("path", JSON(path))])
  }
}
