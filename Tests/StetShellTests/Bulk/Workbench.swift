import TestSupport
import Testing

/// A folder with a database and its twin, on which scripts are run.
struct Workbench {
  let folder: TemporaryFolder
  let database: PlainDatabase
  let twin: PlainDatabase

  init(_ sql: String, twin twinSQL: String? = nil) throws {
    folder = try TemporaryFolder()
    let fast = "PRAGMA synchronous = OFF;"
    database = try PlainDatabase(folder.path("a.db"), fast + sql)
    twin = try PlainDatabase(folder.path("twin.db"), fast + (twinSQL ?? sql))
  }

  func attempt(
    _ script: String, on file: String = "a.db", _ options: [String] = [], editor: String = ""
  ) throws -> StetProcess.Result {
    try StetProcess.run(
      options + ["--no-history", file], input: script,
      environment: ["VISUAL": editor, "TMPDIR": folder.root, "XDG_STATE_HOME": folder.root],
      directory: folder.root)
  }

  /// The output of a script that must succeed.
  @discardableResult
  func run(
    _ script: String, on file: String = "a.db", _ options: [String] = [], editor: String = "",
    sourceLocation: SourceLocation = #_sourceLocation
  ) throws -> String {
    let result = try attempt(script, on: file, options, editor: editor)
    try #require(result.status == 0, "\(result.errors)\(script)", sourceLocation: sourceLocation)
    return result.output
  }
}
