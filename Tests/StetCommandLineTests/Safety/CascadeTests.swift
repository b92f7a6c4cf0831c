import TestSupport
import Testing

@Suite struct CascadeTests {
  private static let schema: String = """
    CREATE TABLE p(id INTEGER PRIMARY KEY, name);
    CREATE TABLE c(id INTEGER PRIMARY KEY, p REFERENCES p ON DELETE CASCADE ON UPDATE CASCADE, v);
    INSERT INTO p VALUES (1, 'one'), (2, 'two');
    INSERT INTO c VALUES (1, 1, 'a'), (2, 1, 'b'), (3, 2, 'c')
    """

  @Test(arguments: Workbench.Journal.allCases)
  func aCascadeShowsInTheSandboxAndIsReverted(journal: Workbench.Journal) throws {
    let bench = try Workbench(Self.schema, journal: journal)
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
    arguments: Workbench.Journal.allCases,
    ["INSERT INTO c VALUES (4, 1, 'd')", "UPDATE c SET p = 1 WHERE id = 3"])
  func aGrownCascadeStopsTheSave(journal: Workbench.Journal, growth: String) throws {
    let bench = try Workbench(Self.schema, journal: journal)
    // Row 3 is selected, and so held by the draft, but is not changed by it.
    let shell = try bench.start("edit c 3", "delete p 1", flags: ["--merge"])
    let grown = try bench.application(growth).contents()
    let result = try shell.finish(with: "done")
    #expect(result.status == 3 && result.errors.contains("its cascade now reaches other rows"))
    #expect(try bench.contents() == grown)
  }

  @Test(arguments: [("mine", ["3"]), ("theirs", ["1", "2", "3", "4"])])
  func aGrownCascadeIsTakenWholeOrNotAtAll(side: String, children: [String]) throws {
    let bench = try Workbench(Self.schema)
    let shell = try bench.start("edit p 1", "delete")
    try bench.application("INSERT INTO c VALUES (4, 1, 'd')")
    #expect(try shell.finish(with: "refresh", "resolve \(side)", "done").errors == "")
    #expect(try bench.rows("SELECT id FROM c") == children)
  }

  @Test func aCascadeThatGrewBehindAnotherConflictIsStillFound() throws {
    let bench = try Workbench(Self.schema)
    let shell = try bench.start("edit p 1", "delete")
    try bench.application(
      "UPDATE p SET name = 'uno' WHERE id = 1; INSERT INTO c VALUES (4, 1, 'd')")
    let result = try shell.finish(with: "refresh", "resolve mine", "done")
    #expect(result.status == 3 && result.errors.contains("its cascade now reaches other rows"))
  }

  @Test(arguments: [
    ([], ""), (["edit c 3", "set p 1", "done"], ""), (["delete c 150"], ""),
    ([], "UPDATE c SET v = 'theirs' WHERE id = 150"), ([], "UPDATE c SET p = 2 WHERE id = 150"),
    ([], "DELETE FROM c WHERE id = 150"),
  ])
  func aLargeCascadeDeletesAndRecordsWhatSQLiteWould(first: [String], theirs: String) throws {
    let schema =
      Self.schema + """
        ; CREATE INDEX c_p ON c(p);
        WITH RECURSIVE n(i) AS (SELECT 4 UNION ALL SELECT i + 1 FROM n WHERE i < 200)
        INSERT INTO c SELECT i, 1, 'v' || i FROM n
        """
    let (bench, twin) = try (Workbench(schema), Workbench(schema))
    let shell = try bench.start((["edit"] + first + ["delete p 1"]).joined(separator: "\n"))
    let before = try bench.application(theirs).contents()
    let settle = theirs.isEmpty ? [] : ["refresh", "resolve mine"]
    #expect(try shell.finish(with: (settle + ["done"]).joined(separator: "\n")).errors == "")
    let moved = first.contains("set p 1") ? "UPDATE c SET p = 1 WHERE id = 3;" : ""
    try twin.application("PRAGMA foreign_keys = ON; \(theirs); \(moved) DELETE FROM p WHERE id = 1")
    #expect(try bench.contents() == twin.contents())
    try bench.accept("revert", "done")
    #expect(try bench.contents() == before)
  }

  @Test func aChainTooDeepForSQLiteIsSavedUnlessATriggerCouldTell() throws {
    let bench = try Workbench(
      """
      CREATE TABLE n(id INTEGER PRIMARY KEY, p INT REFERENCES n ON DELETE CASCADE); CREATE INDEX n_p ON n(p);
      WITH RECURSIVE i(v) AS (SELECT 1 UNION ALL SELECT v + 1 FROM i WHERE v < 1100)
      INSERT INTO n SELECT v, nullif(v - 1, 0) FROM i
      """)
    let before = try bench.contents()
    #expect(try bench.accept("erase n 1", "done", "count n").hasSuffix("\n0\n"))
    try bench.accept("revert", "done")
    #expect(try bench.contents() == before)
    try bench.application(
      "CREATE TABLE audit(n); CREATE TRIGGER t AFTER DELETE ON n BEGIN INSERT INTO audit VALUES (old.id); END"
    )
    #expect(try bench.refuse("erase n 1", "done").contains("cascades or triggers run deeper"))
  }

  @Test func aChildThatWasPointedBackIsNoGrownCascade() throws {
    let bench = try Workbench(Self.schema)
    let shell = try bench.start(
      "edit p 2", "set id 9", "add p id=2 name=heir", "sql update c set p = 2 where id = 3")
    try bench.application("UPDATE c SET v = 'z' WHERE id = 1")
    #expect(try shell.finish(with: "done").errors == "")
    #expect(try bench.rows("SELECT p FROM c WHERE id = 3") == ["2"])
    try bench.accept("revert", "done")
    #expect(try bench.rows("SELECT name FROM c JOIN p ON p.id = p WHERE c.id = 3") == ["two"])
  }

  @Test func aParentThatOthersDeletedGetsNoNewChild() throws {
    let bench = try Workbench(Self.schema)
    let shell = try bench.start("edit", "add c p=2")
    try bench.application("PRAGMA foreign_keys = ON; DELETE FROM p WHERE id = 2")
    #expect(try shell.finish(with: "done").errors.contains("refers to p 2, which does not exist"))
    #expect(try bench.rows("PRAGMA foreign_key_check") == [])
  }

  @Test func revertingAnInsertDoesNotSilentlyTakeLaterChildren() throws {
    let bench = try Workbench(Self.schema)
    try bench.accept("add p name=three")
    try bench.application("INSERT INTO c VALUES (4, 3, 'later')")
    #expect(try bench.run("revert", "done").errors.contains("its cascade now reaches other rows"))
    #expect(try bench.rows("SELECT count(*) FROM c") == ["4"])
  }
}
