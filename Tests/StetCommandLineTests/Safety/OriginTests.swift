import TestSupport
import Testing

/// A history belongs to its database, wherever the two go, and to no other file.
@Suite struct OriginTests {
  private static func schema(_ names: String, isWAL: Bool) -> String {
    (isWAL ? "PRAGMA journal_mode = WAL;" : "")
      + "CREATE TABLE p(id INTEGER PRIMARY KEY, name TEXT, n INTEGER); INSERT INTO p(name) VALUES \(names)"
  }

  /// `app.db` has a save, and `other.db` is an unrelated database with the same table.
  private func folder(isWAL: Bool, then commands: String) throws -> TemporaryFolder {
    let folder = try TemporaryFolder()
    for (name, rows) in [("app.db", "('Ada'), ('Bo'), ('Cy')"), ("other.db", "('Xi'), ('Yo')")] {
      let sql = Self.schema(rows, isWAL: isWAL)
      try #require(
        try StetProcess.run(
          [name], input: sql + ";", directory: folder.root, program: "/usr/bin/sqlite3"
        ).status == 0)
    }
    try #require(try stet("delete p 3", on: "app.db", in: folder).status == 0)
    let result = try StetProcess.run(
      ["-ec", commands], input: "", directory: folder.root, program: "/bin/sh")
    try #require(result.status == 0, "\(result.errors)")
    return folder
  }

  private func stet(
    _ lines: String, on name: String, in folder: TemporaryFolder, flags: [String] = []
  ) throws -> StetProcess.Result {
    try StetProcess.run(flags + [name], input: lines, directory: folder.root)
  }

  @Test(
    arguments: ["mv other.db app.db", "cp other.db app.db", "rm app.db; cp other.db app.db"],
    [false, true])
  func anUnrelatedFileUnderTheSameNameIsNoticed(commands: String, isWAL: Bool) throws {
    let folder = try folder(isWAL: isWAL, then: commands)
    let result = try stet("log\nrevert\ndone", on: "app.db", in: folder)
    #expect(result.status == 1 && result.errors.contains("another database that was at"))
    #expect(result.output.contains("(made elsewhere, on another database at"))
    #expect(try stet("revert\ndone!\ncount p", on: "app.db", in: folder).output.hasSuffix("\n3\n"))
  }

  @Test(
    arguments: [
      ("mv app.db b.db; mv app.db-stet b.db-stet", "b.db"),
      ("cp app.db b.db; cp app.db-stet b.db-stet", "b.db"),
      ("sqlite3 app.db 'VACUUM; UPDATE p SET n = 1'", "app.db"),
      ("sqlite3 app.db \"VACUUM INTO 'b.db'\"; mv b.db app.db", "app.db"),
      ("sqlite3 app.db \"UPDATE p SET name = 'Al' WHERE id = 1\"", "app.db"),
    ], [false, true])
  func aFileThatWasMovedCopiedOrUsedIsTheSame(change: (commands: String, name: String), isWAL: Bool)
    throws
  {
    let folder = try folder(isWAL: isWAL, then: change.commands)
    let result = try stet("log\nrevert\ndone", on: change.name, in: folder)
    #expect(result.errors == "" && !result.output.contains("elsewhere"))
  }

  @Test func aCopyThatOnlySharesTheHistoryIsAnother() throws {
    let folder = try folder(isWAL: false, then: "cp app.db copy.db")
    let result = try stet(
      "revert 1\ndone", on: "copy.db", in: folder, flags: ["--history", "app.db-stet"])
    #expect(result.status == 1 && result.errors.contains("app.db, and not here"))
  }
}
