import TestSupport
import Testing

@Suite struct DefaultConformance {
  private static let setup: Setup = """
    CREATE TABLE t(id KEY, state TEXT NOT NULL DEFAULT 'open', n INTEGER DEFAULT (2 + 3), note TEXT);
    INSERT INTO t VALUES (1, 'shut', 0, 'a'), (2, 'shut', 1, 'b')
    """

  @Test(arguments: Backend.engines)
  func aFieldTakesItsDefaultOrNull(backend: Backend) throws {
    let bench = try Bench(backend, Self.setup)
    try bench.accept(
      "edit t where id > 0", "set state := default", "set n := DEFAULT", "set note := default",
      "done")
    #expect(try bench.rows("SELECT * FROM t ORDER BY id") == ["1|open|5|NULL", "2|open|5|NULL"])
  }

  @Test(arguments: Backend.engines)
  func onlyANewRowTakesAnAssignedKey(backend: Backend) throws {
    let bench = try Bench(backend, Self.setup)
    #expect(try bench.refuse("edit t 1", "set id := default").contains("only as a row is inserted"))
    try bench.accept("new t", "set id 50", "set id := default", "done")
    #expect(try bench.rows("SELECT max(id) FROM t") == ["3"])
  }
}
