import TestSupport
import Testing

/// A fresh `ClubStore`, with ways to run `stet` on it and to see what the file then holds.
struct Club {
  let folder: TemporaryFolder
  let path: String
  /// A connection for one use, since stet does not save while another process has the store open.
  var database: PlainDatabase { get throws { try PlainDatabase(path) } }

  init(
    rules: [String: Archived.DeleteRule] = [:], traits: ClubStore.Traits = [:],
    then sql: String = ""
  ) throws {
    folder = try TemporaryFolder()
    path = folder.path("club.store")
    _ = try ClubStore.make(at: path, rules: rules, traits: traits, then: sql)
  }

  func attempt(_ commands: [String], options: [String] = []) throws -> StetProcess.Result {
    let input = commands.joined(separator: "\n") + "\n"
    return try StetProcess.run(options + ["--now", "2026-06-01T12:00:00Z", path], input: input)
  }

  /// The output of commands that must succeed.
  @discardableResult
  func run(
    _ commands: String..., options: [String] = [], at location: SourceLocation = #_sourceLocation
  ) throws -> String {
    let result = try attempt(commands, options: options)
    try #require(result.status == 0, "\(result.output)\(result.errors)", sourceLocation: location)
    return result.output
  }

  /// All that is printed by commands that must fail and leave the file as it was.
  func refusal(
    _ commands: String..., options: [String] = [], at location: SourceLocation = #_sourceLocation
  ) throws -> String {
    let before = try folder.bytes("club.store")
    let result = try attempt(commands, options: options)
    #expect(result.status == 1, "\(result.output)", sourceLocation: location)
    #expect(try folder.bytes("club.store") == before, sourceLocation: location)
    return result.output + result.errors
  }

  /// The rows of `SELECT sql`, with spaces between them.
  func select(_ sql: String) throws -> String {
    try database.rows("SELECT " + sql).joined(separator: " ")
  }

  /// Every record and membership, without the counters that never go back.
  func contents() throws -> [String] {
    let tables = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'Z_PRIMARYKEY'"
    return try database.rows(tables).flatMap { table in
      let columns = try database.rows(
        "SELECT 'quote(' || name || ')' FROM pragma_table_info('\(table)') WHERE name <> 'Z_OPT'")
      let sql = "SELECT '\(table)', \(columns.joined(separator: ", ")) FROM \(table)"
      return try database.rows(sql).sorted()
    }
  }
}
