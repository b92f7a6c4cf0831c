import TestSupport
import Testing

/// Whatever holds rows works within the process's memory or is refused, and never aborts.
@Suite struct MemoryConformance {
  private static let setup: Setup = """
    CREATE TABLE p(id KEY); CREATE TABLE t(id KEY, p INTEGER REFERENCES p ON DELETE CASCADE, name TEXT, body TEXT);
    INSERT INTO p VALUES (1);
    WITH RECURSIVE long(s) AS (SELECT 'abcdefgh' UNION ALL SELECT s || s FROM long WHERE length(s) < 2000000),
      n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 120)
    INSERT INTO t SELECT i, 1, 'a', s FROM n, long WHERE length(s) > 2000000
    """

  @Test(arguments: Backend.engines)
  func tooManyRowsAreRefusedByName(backend: Backend) throws {
    let bench = try Bench(backend, Self.setup)
    for lines in [
      "edit t where true\nset name b", "sql update t set name = 'b'", "erase p 1",
      "clone p 1 with t",
    ] {
      let result = try StetProcess.run(
        ["-c", "ulimit -v 600000; exec \"$0\" \"$1\"", Project.stet, bench.database.address],
        input: lines + "\ndone", environment: bench.environment, program: "sh")
      #expect(result.status == 1 && result.errors.contains("a quarter of the memory"), "\(lines)")
    }
  }
}
