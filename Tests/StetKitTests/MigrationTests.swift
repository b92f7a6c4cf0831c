import StetKit
import TestSupport
import Testing

struct MigrationTests {
  private static let first: String = """
    CREATE TABLE maker(id INTEGER PRIMARY KEY, name TEXT NOT NULL); INSERT INTO maker VALUES (1, 'Acme');
    CREATE TABLE tool(maker INTEGER REFERENCES maker ON DELETE CASCADE); INSERT INTO tool VALUES (1)
    """
  private static let second: String = "ALTER TABLE maker ADD city TEXT NOT NULL DEFAULT 'Oslo'"

  private let folder: TemporaryFolder
  private var path: String { folder.path("app.db") }

  init() throws {
    folder = try TemporaryFolder()
  }

  private func rows(_ sql: String) throws -> [String] { try PlainDatabase(path).rows(sql) }

  @Test func eachRunsOnceAndANewerFileIsRefused() throws {
    for count in [1, 2, 2] {
      _ = try Context(path: path, migrations: Array([Self.first, Self.second].prefix(count)))
      #expect(try rows("PRAGMA user_version") == ["\(count)"])
    }
    #expect(try rows("SELECT * FROM maker") == ["1|Acme|Oslo"])
    #expect(
      refusal { try Context(path: path, migrations: [Self.first]) }
        .hasPrefix("the file is at version 2, and this program knows 1 migration"))
  }

  @Test(arguments: [
    ("\(second); DROP TABLE absent", "migration 2 failed, and changed nothing: no such table"),
    ("\(second); UPDATE maker SET name = NULL", "NOT NULL"),
    ("\(second); COMMIT; DROP TABLE absent", "has BEGIN, COMMIT"),
    ("DELETE FROM maker", "would leave rows of tool without their parent"),
  ])
  func oneThatFailsLeavesTheFileAsItWas(sql: String, words: String) throws {
    _ = try Context(path: path, migrations: [Self.first])
    let before = try folder.bytes("app.db")
    #expect(refusal { try Context(path: path, migrations: [Self.first, sql]) }.contains(words))
    #expect(try folder.bytes("app.db") == before && folder.names() == ["app.db"])
  }

  @Test func aFirstOneThatFailsLeavesNoFile() throws {
    #expect(
      refusal { try Context(path: path, migrations: ["CREATE TABLE"]) }.contains("migration 1"))
    #expect(try folder.names() == [])
  }

  @Test func aReadOnlyContextRunsNone() throws {
    _ = try Context(path: path, migrations: [Self.first])
    let options = Context.Options(isReadOnly: true)
    #expect(
      try Context(path: path, migrations: [Self.first], options: options).count(Maker.self) == 1)
    #expect(
      refusal { try Context(path: path, migrations: [Self.first, Self.second], options: options) }
        .contains("lacks 1 migration"))
  }

  @Test func rebuildingATableKeepsItsChildren() throws {
    let rebuilding = """
      CREATE TABLE next(id INTEGER PRIMARY KEY, name TEXT UNIQUE); INSERT INTO next SELECT * FROM maker;
      DROP TABLE maker; ALTER TABLE next RENAME TO maker;
      CREATE TRIGGER t AFTER DELETE ON tool BEGIN SELECT 1; END
      """
    _ = try Context(path: path, migrations: [Self.first, rebuilding])
    #expect(try rows("SELECT name FROM tool JOIN maker ON maker = id") == ["Acme"])
  }

  @Test(arguments: [
    (second, nil), ("ALTER TABLE maker RENAME name TO title", "name"),
    ("ALTER TABLE maker RENAME TO firm", "maker"),
  ])
  func theHistoryRevertsAcrossOneOrSaysWhyNot(sql: String, missing: String?) throws {
    try Context(path: path, migrations: [Self.first]).save(Key<Maker>(1)) { $0.name = "Apex" }
    let sandbox = try Context(path: path, migrations: [Self.first, sql]).sandbox()
    let outcome = refusal {
      try sandbox.revert(1)
      return try sandbox.done()
    }
    guard let missing else { return #expect(try rows("SELECT name FROM maker") == ["Acme"]) }
    #expect(!outcome.hasPrefix("not refused") && outcome.contains(missing), "\(outcome)")
  }
}
