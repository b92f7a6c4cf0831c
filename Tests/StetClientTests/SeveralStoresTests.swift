import StetDrafts
import StetStore
import Testing

@Suite struct SeveralStoresTests {
  private let mine: Store
  private let other: Store

  init() throws {
    let shared = "CREATE TABLE t(id INTEGER PRIMARY KEY, v);"
    mine = try Store(
      schema:
        "CREATE TABLE u(id INTEGER PRIMARY KEY, a, b); \(shared) INSERT INTO t VALUES (1, 'mine')")
    other = try Store(
      schema: """
        \(shared) INSERT INTO t VALUES (1, 'other'), (2, 'other');
        CREATE TABLE u(id INTEGER PRIMARY KEY, b, a); CREATE TABLE w(id)
        """)
    // The two stores now number their tables differently.
    _ = try mine.table(named: "u")
  }

  @Test func aTableFromAnotherStoreIsLookedUpAgainByName() throws {
    let table = try other.table(named: "t")
    #expect(try mine.rows(in: table).map { $0.record[1] } == [Value("mine")])
    try mine.new(table)
    try mine.add(to: table, ["v": Value("added")])
    try mine.delete(mine.rows(in: table, RowQuery(where: "id = 1")), from: table)
    try mine.done()
    #expect(try mine.count(mine.table(named: "t")) == 2 && mine.count(mine.table(named: "u")) == 0)
    #expect(try other.count(table, where: "v = 'other'") == 2 && other.count(table) == 2)
  }

  @Test(arguments: ["u", "w"]) func oneThatIsDifferentOrMissingHereIsRefused(name: String) throws {
    let table = try other.table(named: name)
    try mine.edit()
    #expect(throws: Refusal.self) { try mine.rows(in: table) }
    #expect(throws: Refusal.self) { try mine.row(in: table, key: [.integer(1)]) }
    #expect(throws: Refusal.self) { try mine.new(table) }
    #expect(throws: Refusal.self) { try mine.add(to: table, [:]) }
    #expect(mine.depth == 1 && mine.draft?.hasChanges == false)
  }

  @Test func aRowFromAnotherStoreDeletesNothing() throws {
    let table = try other.table(named: "t")
    try mine.edit()
    try mine.delete(other.rows(in: table, RowQuery(limit: 1)), from: table)
    #expect(throws: SaveStop.self) { try mine.done() }
    try other.new(table)
    #expect(throws: Refusal.self) { try mine.delete(other.selectedRows, from: table) }
  }

  @Test func siblingsShareADatabaseAndNotTheirSandboxes() throws {
    let (sibling, table) = (mine.sibling(), try mine.table(named: "t"))
    try sibling.new(table)
    #expect(try mine.depth == 0 && mine.count(table) == 1 && sibling.count(table) == 2)
    try sibling.done()
    #expect(try mine.count(table) == 2)
  }
}
