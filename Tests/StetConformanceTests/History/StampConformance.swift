import TestSupport
import Testing

/// A field that moves as a stamp or a version does, and is data all the same.
@Suite struct StampConformance {
  private static func setup(
    _ event: String, when condition: String? = nil, _ column: String, _ value: String
  ) -> Setup {
    Setup(
      """
      CREATE TABLE t(id KEY, status TEXT, qty INTEGER, n INTEGER, paid TIMESTAMP);
      INSERT INTO t VALUES (1, 'open', 10, 100, NULL), (2, 'paid', 10, 100, '2020-01-01 00:00:00')
      """,
      triggers: [
        Trigger(
          "BEFORE \(event) ON t", when: condition,
          .assign(table: "t", column: column, expression: value))
      ])
  }

  @Test(
    arguments: Backend.engines,
    [
      setup("UPDATE OF status", "n", "old.n + 1"),
      setup("UPDATE", when: "new.status = 'paid'", "n", "old.n + 1"),
      setup("UPDATE", when: "new.status = 'paid'", "paid", "current_timestamp"),
    ])
  func whatOnlySomeWritesSetGoesBack(backend: Backend, setup: Setup) throws {
    let bench = try Bench(backend, setup)
    let before = try bench.contents()
    try bench.accept("edit t 1", "set status paid", "done", "revert", "done")
    #expect(try bench.contents() == before)
  }

  @Test(
    arguments: Backend.engines,
    [
      setup("UPDATE", "n", "old.n + new.qty"),
      setup("UPDATE", "paid", "CASE WHEN new.status = 'paid' THEN current_timestamp END"),
    ])
  func whatCannotGoBackStopsTheRevert(backend: Backend, setup: Setup) throws {
    let bench = try Bench(backend, setup)
    try bench.accept("edit t 2", "set status open", "done")
    let saved = try bench.contents()
    #expect(try bench.refuse("revert", "done").contains("go back to what it was"))
    #expect(try bench.contents() == saved)
  }

  @Test(
    arguments: Backend.engines,
    [
      setup("UPDATE", "n", "old.n + 1"), setup("UPDATE", "paid", "current_timestamp"),
      setup("UPDATE", when: "new.id > 0", "n", "old.n + 1"),
      setup("UPDATE", when: "new.id > 0", "paid", "current_timestamp"),
    ])
  func whatEveryWriteSetsIsAStampByAnyName(backend: Backend, setup: Setup) throws {
    let bench = try Bench(backend, setup)
    try bench.accept("edit t 2", "set status open", "done", "revert", "done")
    #expect(
      try bench.rows("SELECT status FROM t WHERE id = 2 AND (n > 101 OR paid > '2021-01-01')") == [
        "paid"
      ])
  }
}
