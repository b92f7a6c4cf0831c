/// What the user and the database say about a file that is to be read.
struct ReadingOptions {
  /// What the path's extension names. Without one, the file's first bytes tell.
  var format: FileFormat?
  /// A JSON file may hold its rows under this name, and a workbook in a sheet of this name.
  var tableName: String = ""
  var sheet: String?
  var encoding: String?
  /// Whether it is CSV or TSV as programs write it.
  var isRaw: Bool = false
  /// Whether the engine's own client writes files that it reads back exactly, as psql's `\copy` does.
  var hasExactClient: Bool = false
}
