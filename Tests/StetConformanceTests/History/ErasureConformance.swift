import Foundation
import TestSupport
import Testing

/// After `erase` and `forget`, nothing of a record is in any file that stet keeps, and the rest is.
@Suite struct ErasureConformance {
  private static let schema: Setup = """
    CREATE TABLE c(id KEY, name TEXT, api_key TEXT, phone BIGINT, referrer INTEGER REFERENCES c ON UPDATE CASCADE);
    CREATE TABLE invoice(id KEY, c INTEGER NOT NULL REFERENCES c ON UPDATE CASCADE, address TEXT);
    CREATE TABLE line(id KEY, invoice INTEGER NOT NULL REFERENCES invoice ON DELETE CASCADE, what TEXT);
    INSERT INTO c VALUES (1, 'Quillon Zebedee', 'k', 5550123456, NULL), (2, 'Other', 'o', 1, 1), (3, 'Third', 't', 1, NULL);
    INSERT INTO invoice VALUES (1, 1, 'Wharfside 1'), (2, 1, 'Dockyard 2'), (3, 2, 'Kept Street'), (4, 3, 'Third Street');
    INSERT INTO line VALUES (1, 1, 'insulin'), (2, 2, 'hearing aid'), (3, 3, 'pen')
    """

  /// Those of some texts that stet's files hold in any letter case. The database's own files are left out.
  private func traces(of secrets: [String], in bench: Bench) throws -> [String] {
    let own = (bench.database.address as NSString).lastPathComponent
    let names = try bench.folder.files().filter { name in
      !["", "-wal", "-shm", "-journal"].contains { name == "./" + own + $0 }
    }
    let contents = try names.map { try bench.folder.read($0).lowercased() }
    return secrets.filter { secret in contents.contains { $0.contains(secret.lowercased()) } }
  }

  @Test(arguments: Backend.engines)
  func theRecipeLeavesNoByte(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let terminal = try bench.terminal()
    let typed = [
      "tables", "find zebed", "list c where phone = 5550123456",
      "edit invoice 1", "set address Lighthouse 9", "done moved for Quillon",
      "edit line 1", "set what syringes", "done", "edit invoice 2", "delete", "done",
      "edit c 1", "set api_key !TYPO-KEY!", "cancel", "edit c 1", "set api_key REAL-KEY",
      "set id 11", "done",
      "edit invoice 3", "set address Elm Road", "done asked by Quillon Zebedee",
      "edit invoice 4", "set address Oak Lane", "done unrelated",
      "erase c 11", "done gdpr for Zebedee",
    ]
    for line in typed { try terminal.enter(line, until: "> ") }
    let secrets = [
      "Quillon", "zebed", "5550123456", "Wharfside", "Lighthouse", "Dockyard", "insulin",
      "syringes",
      "hearing aid", "TYPO-KEY", "REAL-KEY",
    ]
    #expect(try traces(of: secrets, in: bench) == secrets)
    let said = try terminal.enter("forget c 11", until: "> ")
    #expect(
      said.contains("5 saves: #1, #2, #3, #4, #7") && said.contains("forgot the note of save #5"))
    #expect(try traces(of: secrets, in: bench) == [])

    let kept = try bench.folder.read("stet/history").split(separator: "\n")
    #expect(
      ["tables", "set address Oak Lane", "done unrelated", "forget c 11"].allSatisfy {
        kept.contains($0[...])
      })
    let recalled = try terminal.enter(PseudoTerminal.Key.control("R") + "REAL-K", until: "> ")
    #expect(!recalled.contains("REAL-KEY"))
    try bench.accept("revert 5", "done", "revert 6", "done")
    #expect(
      try bench.rows("SELECT address FROM invoice ORDER BY id") == ["Kept Street", "Third Street"])
  }

  @Test(arguments: Backend.engines)
  func otherRecordsOfTheSameSaveKeepTheirEarlierHistory(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept(
      "edit invoice 1", "set address A", "done", "edit invoice 4", "set address B", "done",
      "erase c where id <> 2", "done", "add invoice id=1 c=2 address=C")
    #expect(try bench.accept("forget c 1") == "forgot the values of 2 saves: #1, #3\n")
  }

  @Test(arguments: Backend.engines)
  func aKeyThatIsPersonalGoesFromTheLineThatForgetsIt(backend: Backend) throws {
    let bench = try Bench(
      backend,
      "CREATE TABLE u(email TEXT PRIMARY KEY); INSERT INTO u VALUES ('quillon@example.org')")
    let terminal = try bench.terminal()
    for line in ["delete u quillon@example.org", "forget u quillon@example.org", "tables"] {
      try terminal.enter(line, until: "> ")
    }
    #expect(try bench.folder.read("stet/history") == "tables\n")
  }

  @Test(arguments: Backend.engines)
  func withNoHistoryNoTypedLineIsWritten(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let terminal = try bench.terminal(flags: ["--no-history"])
    for line in ["edit c 1", "set api_key REAL-KEY", "done"] {
      try terminal.enter(line, until: "> ")
    }
    #expect(try traces(of: ["REAL-KEY"], in: bench) == [])
    #expect(
      try terminal.enter(PseudoTerminal.Key.up + PseudoTerminal.Key.up, until: "> ").contains(
        "REAL-KEY"))
  }
}
