import Testing

/// Rows may exchange unique values, though an engine checks each row as it is written.
@Suite struct SwapConformance {
  private static func places(_ column: String, _ first: String = "1", _ second: String = "2")
    -> Setup
  {
    """
    CREATE TABLE t(id KEY, pos \(column));
    INSERT INTO t VALUES (1, \(first)), (2, \(second))
    """
  }

  /// The rules leave a temporary value little room, or none.
  @Test(
    arguments: Backend.engines,
    [
      ("INTEGER UNIQUE CHECK (pos BETWEEN 1 AND 2)", "1", "2"),
      ("INTEGER NOT NULL UNIQUE CHECK (pos BETWEEN 1 AND 2)", "1", "2"),
      ("INTEGER NOT NULL UNIQUE CHECK (pos > 0 AND pos < 4)", "1", "2"),
      ("TEXT NOT NULL UNIQUE CHECK (pos IN ('a', 'b'))", "'a'", "'b'"),
      ("VARCHAR(1) NOT NULL UNIQUE", "'a'", "'b'"),
      ("SMALLINT NOT NULL UNIQUE", "32767", "-32768"),
    ])
  func aTemporaryValueIsNeverBlamedOnTheUser(
    backend: Backend, column: (definition: String, first: String, second: String)
  ) throws {
    let bench = try Bench(backend, Self.places(column.definition, column.first, column.second))
    let query = "SELECT pos FROM t ORDER BY id"
    let before = try bench.rows(query)
    let result = try bench.run(
      "sql update t set pos = \(column.second) where id = 1",
      "sql update t set pos = \(column.first) where id = 2", "done")
    #expect(result.status == 0 || result.errors.contains("rows of t exchange unique values"))
    #expect(try bench.rows(query) == (result.status == 0 ? before.reversed() : before))
  }

  private static let examples: [Example] = [
    Example(
      "a swap under a deferrable key needs no temporary value",
      places("INTEGER NOT NULL CHECK (pos BETWEEN 1 AND 2) UNIQUE DEFERRABLE")
        .adding(needs: [.hasDeferrableUniqueKeys]).auditing("t", inOrder: false),
      "sql update t set pos = 3 - pos", .saved(as: "UPDATE t SET pos = 3 - pos")),
    Example(
      "an audit trigger would see a swap's temporary value",
      places("INTEGER UNIQUE").auditing("t"), "sql update t set pos = 3 - pos",
      .stopped(saying: "trigger would see the temporary value")),
    Example(
      "audited rows move up one place", places("INTEGER NOT NULL UNIQUE").auditing("t"),
      "sql update t set pos = pos + 1",
      .saved(as: "UPDATE t SET pos = 3 WHERE id = 2; UPDATE t SET pos = 2 WHERE id = 1")),
    Example(
      "a swap by way of a value of the user's is audited",
      places("INTEGER NOT NULL UNIQUE").auditing("t"),
      """
      sql update t set pos = 9 where id = 1
      sql update t set pos = 1 where id = 2
      sql update t set pos = 2 where id = 1
      """,
      .saved(
        as: """
          UPDATE t SET pos = 9 WHERE id = 1; UPDATE t SET pos = 1 WHERE id = 2;
          UPDATE t SET pos = 2 WHERE id = 1
          """)),
    Example(
      "a swap fires no insert or delete trigger",
      places("INTEGER NOT NULL UNIQUE").adding(triggers: [
        Trigger("BEFORE INSERT ON t", .refuse(message: "inserted")),
        Trigger("BEFORE DELETE ON t", .refuse(message: "deleted")),
      ]), "sql update t set pos = 3 - pos",
      .saved(as: "UPDATE t SET pos = pos + 10; UPDATE t SET pos = 13 - pos")),
    Example(
      "a swap within a composite unique key",
      """
      CREATE TABLE t(id KEY, list INTEGER NOT NULL, pos INTEGER NOT NULL, UNIQUE(list, pos));
      INSERT INTO t VALUES (1, 1, 1), (2, 1, 2), (3, 1, 3), (4, 2, 1)
      """, "sql update t set pos = pos % 3 + 1 where list = 1",
      .saved(
        as: """
          UPDATE t SET pos = pos + 30 WHERE list = 1; UPDATE t SET pos = pos % 3 + 1 WHERE list = 1
          """)),
  ]

  @Test(arguments: Backend.engines, examples)
  func valuesChangePlaces(backend: Backend, example: Example) throws {
    try example.checkSave(on: backend)
  }

  @Test(
    arguments: Backend.each(with: [
      ("INTEGER", "UNIQUE, PRIMARY KEY(name)"),
      ("TEXT", "NOT NULL UNIQUE CHECK (length(pos) = 1), PRIMARY KEY(name)"),
      ("INTEGER", "PRIMARY KEY"),
    ]))
  func childrenFollowExchangedValues(backend: Backend, type: String, rules: String) throws {
    if rules.contains("CHECK") { try backend.require([.acceptsInvalidStateBetweenStatements]) }
    let bench = try Bench(
      backend,
      """
      CREATE TABLE t(name TEXT, pos \(type) \(rules));
      CREATE TABLE c(name TEXT PRIMARY KEY, pos \(type) REFERENCES t(pos) ON UPDATE CASCADE);
      INSERT INTO t VALUES ('a', 1), ('b', 2), ('c', 3); INSERT INTO c SELECT * FROM t
      """)
    let before = try bench.contents()
    try bench.accept(
      "edit t where name = 'a'", "set pos 2", "edit t where name = 'b'", "set pos 1", "done", "done"
    )
    try bench.accept("edit t where true", "set pos := cast(pos as integer) % 3 + 1", "done")
    #expect(try bench.rows("SELECT * FROM t NATURAL JOIN c ORDER BY 1") == ["a|3", "b|2", "c|1"])
    try bench.accept("revert 2", "done", "revert 1", "done")
    #expect(try bench.contents() == before)
  }
}
