import TestSupport
import Testing

/// `log` tells each save, and `revert` takes one back and keeps later work.
@Suite struct RevertConformance {
  private static let schema: Setup = """
    CREATE TABLE t(id KEY, a TEXT, b TEXT);
    INSERT INTO t VALUES (1, 'a', 'b'), (2, 'c', 'd')
    """

  @Test(arguments: Backend.histories)
  func theLogTellsSavesAndOneRowsPast(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept("edit 1", "set a x", "done ticket 12", "delete 2", "edit 1", "set b y", "done")
    #expect(try bench.accept("log").contains("ticket 12"))
    #expect(try bench.accept("log 2").contains("delete t 2"))
    let past = try bench.accept("log t 1")
    #expect(past.contains("a: a → x") && past.contains("b: b → y") && !past.contains("#2"))
  }

  @Test(arguments: Backend.histories)
  func revertKeepsLaterWorkAndConflictsWithItInTheSameField(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept("sql update t set a = 'wrong'", "done")
    try bench.application("UPDATE t SET b = 'later'; UPDATE t SET a = 'right' WHERE id = 2")
    #expect(try bench.run("revert", "done").errors.contains("original wrong, mine c, theirs right"))
    try bench.accept("revert", "resolve theirs", "done")
    #expect(try bench.rows("SELECT a, b FROM t ORDER BY id") == ["a|later", "right|later"])
    #expect(try bench.refuse("revert").contains("itself a revert"))
  }

  @Test(
    arguments: Backend.each(with: [
      ("delete 2", "INSERT INTO t VALUES (2, 'stranger', 0)", "another row has its key"),
      ("add a=new", "UPDATE t SET b = 'used' WHERE id = 3", "this draft deletes it"),
      ("edit 2\nset a x\ndone", "DELETE FROM t WHERE id = 2", "deleted meanwhile"),
    ]))
  func revertStopsAtARowThatIsNoLongerTheSame(
    backend: Backend, save: String, later: String, reason: String
  ) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept(save)
    let before = try bench.contents(after: later)
    #expect(try bench.run("revert", "done").errors.contains(reason))
    try bench.accept("revert", "resolve theirs", "done")
    #expect(try bench.contents() == before)
  }

  @Test(arguments: Backend.histories)
  func aSecondRevertSaysSo(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept("delete 1", "revert", "done")
    #expect(try bench.run("revert 1", "cancel").errors.contains("already reverted by #2"))
  }

  @Test(arguments: Backend.histories)
  func revertFollowsColumnsThatWereAddedOrDropped(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept("edit 1", "set b x", "done", "delete 2")
    try bench.application("ALTER TABLE t ADD c INTEGER DEFAULT 7")
    try bench.accept("revert 2", "done")
    try bench.application("ALTER TABLE t DROP a")
    try bench.accept("revert 1", "done")
    #expect(try bench.rows("SELECT * FROM t ORDER BY id") == ["1|b|7", "2|d|7"])
    try bench.application("ALTER TABLE t DROP b")
    #expect(try bench.refuse("revert 1").contains("which t no longer has"))
    try bench.application("DROP TABLE t")
    #expect(try bench.accept("log 2").contains("b: d"))
  }

  /// Inserting a row of `t` makes its row of `extra`, which a cascade or a trigger deletes with it.
  @Test(
    arguments: Backend.each(
      with: [false, true].flatMap { cascades in
        [
          ("t INTEGER PRIMARY KEY", "custom", cascades),
          ("id KEY, t INTEGER UNIQUE", "custom", cascades),
          ("id KEY, t INTEGER", "default", cascades), ("t INTEGER", "default", cascades),
        ]
      }))
  func aRowThatTriggersMakeAgainIsPutBackOnceAndAsItWas(
    backend: Backend, columns: String, value: String, cascades: Bool
  ) throws {
    let making = Trigger("AFTER INSERT ON t", runs: "INSERT INTO extra(t) VALUES (new.id)")
    let removal = Trigger("AFTER DELETE ON t", runs: "DELETE FROM extra WHERE t = old.id")
    let setup = Setup(
      """
      CREATE TABLE t(id KEY);
      CREATE TABLE extra(\(columns) \(cascades ? "REFERENCES t ON DELETE CASCADE" : ""), v TEXT DEFAULT 'default');
      INSERT INTO t VALUES (1), (2), (3); INSERT INTO extra(t, v) SELECT id, '\(value)' FROM t
      """, triggers: cascades ? [making] : [making, removal],
      needs: columns == "t INTEGER" ? [.editsTablesWithoutKey] : [])
    let bench = try Bench(backend, setup)
    let before = try bench.contents()
    for lines in ["delete t where id = 1\ndone", "delete t where true\ndone", "add t"] {
      #expect(try bench.run(lines, "revert", "done").errors == "", "\(lines)")
      #expect(try bench.contents() == before, "\(lines)")
    }
  }
}
