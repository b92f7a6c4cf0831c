import TestSupport
import Testing

/// A sandbox predicts a cascade, the engine makes it, and a difference stops the save.
@Suite struct CascadeConformance {
  private static let schema: Setup = """
    CREATE TABLE p(id KEY, name TEXT);
    CREATE TABLE c(id KEY, p INTEGER REFERENCES p ON DELETE CASCADE ON UPDATE CASCADE, v TEXT);
    INSERT INTO p VALUES (1, 'one'), (2, 'two');
    INSERT INTO c VALUES (1, 1, 'a'), (2, 1, 'b'), (3, 2, 'c')
    """

  @Test(arguments: Backend.allCases)
  func aCascadeShowsInTheSandboxAndIsReverted(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let before = try bench.contents()
    let preview = try bench.accept("edit p 1", "delete", "list c", "cancel", flags: ["--json"])
    #expect(preview.contains("\"v\":\"c\"") && !preview.contains("\"v\":\"a\""))
    #expect(try bench.accept("edit p 1", "delete", "diff", "cancel").contains("delete c 2"))
    let output = try bench.accept("edit p 1", "delete", "check", "done")
    #expect(output.contains("would save: 3 deleted\nby cascade in c: 2 deleted"))
    #expect(output.contains("saved #1: 3 deleted\nby cascade in c: 2 deleted"))
    #expect(try bench.rows("SELECT id FROM c") == ["3"])
    try bench.accept("revert", "done")
    #expect(try bench.contents() == before)
  }

  @Test(
    arguments: Backend.allCases,
    ["INSERT INTO c VALUES (4, 1, 'd')", "UPDATE c SET p = 1 WHERE id = 3"])
  func aGrownCascadeStopsTheSave(backend: Backend, growth: String) throws {
    let bench = try Bench(backend, Self.schema)
    // Row 3 is selected, and so held by the draft, but is not changed by it.
    let shell = try bench.start("edit c 3", "delete p 1", flags: ["--merge"])
    let grown = try bench.contents(after: growth)
    let result = try shell.finish(with: "done")
    #expect(result.status == 3 && result.errors.contains("its cascade now reaches other rows"))
    #expect(try bench.contents() == grown)
  }

  @Test(arguments: Backend.each(with: [("mine", ["3"]), ("theirs", ["1", "2", "3", "4"])]))
  func aGrownCascadeIsTakenWholeOrNotAtAll(backend: Backend, side: String, children: [String])
    throws
  {
    let bench = try Bench(backend, Self.schema)
    let shell = try bench.start("edit p 1", "delete")
    try bench.application("INSERT INTO c VALUES (4, 1, 'd')")
    #expect(try shell.finish(with: "refresh", "resolve \(side)", "done").errors == "")
    #expect(try bench.rows("SELECT id FROM c ORDER BY id") == children)
  }

  @Test(arguments: Backend.engines)
  func aCascadeThatGrewBehindAnotherConflictIsStillFound(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let shell = try bench.start("edit p 1", "delete")
    try bench.application(
      "UPDATE p SET name = 'uno' WHERE id = 1; INSERT INTO c VALUES (4, 1, 'd')")
    let result = try shell.finish(with: "refresh", "resolve mine", "done")
    #expect(result.status == 3 && result.errors.contains("its cascade now reaches other rows"))
  }

  @Test(
    arguments: Backend.each(with: [
      ([], ""), (["edit c 3", "set p 1", "done"], ""), (["delete c 150"], ""),
      ([], "UPDATE c SET v = 'theirs' WHERE id = 150"), ([], "UPDATE c SET p = 2 WHERE id = 150"),
      ([], "DELETE FROM c WHERE id = 150"),
    ]))
  func aLargeCascadeDeletesAndRecordsWhatTheEngineWould(
    backend: Backend, first: [String], theirs: String
  ) throws {
    let schema =
      Self.schema.adding(
        """
        CREATE INDEX c_p ON c(p);
        WITH RECURSIVE n(i) AS (SELECT 4 UNION ALL SELECT i + 1 FROM n WHERE i < 200)
        INSERT INTO c SELECT i, 1, 'v' || i FROM n
        """)
    let bench = try Bench(backend, schema)
    let shell = try bench.start((["edit"] + first + ["delete p 1"]).joined(separator: "\n"))
    let before = try bench.contents(after: theirs)
    let settle = theirs.isEmpty ? [] : ["refresh", "resolve mine"]
    #expect(try shell.finish(with: (settle + ["done"]).joined(separator: "\n")).errors == "")
    let moved = first.contains("set p 1") ? "UPDATE c SET p = 1 WHERE id = 3;" : ""
    let sql = "\(theirs); \(moved) DELETE FROM p WHERE id = 1"
    #expect(try bench.contents() == bench.contentsOfTwin(after: sql))
    try bench.accept("revert", "done")
    #expect(try bench.contents() == before)
  }

  @Test(arguments: Backend.engines)
  func aChildThatWasPointedBackIsNoGrownCascade(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let shell = try bench.start(
      "edit p 2", "set id 9", "add p id=2 name=heir", "sql update c set p = 2 where id = 3")
    try bench.application("UPDATE c SET v = 'z' WHERE id = 1")
    #expect(try shell.finish(with: "done").errors == "")
    #expect(try bench.rows("SELECT p FROM c WHERE id = 3") == ["2"])
    try bench.accept("revert", "done")
    #expect(try bench.rows("SELECT name FROM c JOIN p ON p.id = p WHERE c.id = 3") == ["two"])
  }

  @Test(arguments: Backend.engines)
  func aParentThatOthersDeletedGetsNoNewChild(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let shell = try bench.start("edit", "add c p=2")
    try bench.application("DELETE FROM p WHERE id = 2")
    #expect(try shell.finish(with: "done").errors.contains("refers to p 2, which does not exist"))
    #expect(try bench.rows("SELECT * FROM c WHERE p NOT IN (SELECT id FROM p)") == [])
  }

  @Test(arguments: Backend.engines)
  func revertingAnInsertDoesNotSilentlyTakeLaterChildren(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept("add p name=three")
    try bench.application("INSERT INTO c VALUES (4, 3, 'later')")
    #expect(try bench.run("revert", "done").errors.contains("its cascade now reaches other rows"))
    #expect(try bench.rows("SELECT count(*) FROM c") == ["4"])
  }

  @Test(
    arguments: Backend.each(
      with: [
        ("CASCADE", ["7"], []), ("SET NULL", ["NULL"], ["NULL"]), ("SET DEFAULT", ["2"], ["2"]),
        ("RESTRICT", nil, nil), ("NO ACTION", nil, nil),
      ] as [(String, [String]?, [String]?)]))
  func everyForeignKeyActionIsTaken(
    backend: Backend, action: String, updated: [String]?, deleted: [String]?
  ) throws {
    let bench = try Bench(
      backend,
      """
      CREATE TABLE p(id KEY); INSERT INTO p VALUES (1), (2);
      CREATE TABLE c(id KEY, p INTEGER DEFAULT 2 REFERENCES p ON DELETE \(action) ON UPDATE \(action));
      INSERT INTO c VALUES (1, 1)
      """)
    for (line, children) in [("set id 7", updated), ("delete", deleted)] {
      guard let children else {
        #expect(try bench.refuse("edit p 1", line, "done").contains("1 row of c still refers"))
        continue
      }
      try bench.accept("edit p 1", line, "done")
      #expect(try bench.rows("SELECT p FROM c ORDER BY id") == children)
      try bench.accept("revert", "done")
      #expect(try bench.rows("SELECT p FROM c") == ["1"])
    }
  }
}
