import TestSupport
import Testing

/// A draft is held to the schema's rules as a whole, and a broken one is named.
@Suite struct ConstraintConformance {
  @Test(arguments: Backend.engines)
  func aBlankRecordThatBreaksARuleIsRefusedByField(backend: Backend) throws {
    let bench = try Bench(
      backend,
      "CREATE TABLE t(id KEY, d TEXT NOT NULL CHECK(d <> '')); INSERT INTO t VALUES (1, '2')")
    let terminal = try bench.terminal()
    try terminal.enter("new", until: "t[new1!]> ")
    try terminal.enter("done", until: "not saved: t new1: d is required")
    try terminal.enter("set d \"\"", until: "d must satisfy")
    try terminal.wait(for: "t[new1!]> ")
    #expect(try bench.rows("SELECT * FROM t") == ["1|2"])
  }

  @Test(arguments: Backend.engines, ["VIRTUAL", "STORED"])
  func aGeneratedColumnFollowsAndCannotBeSet(backend: Backend, kind: String) throws {
    if kind == "VIRTUAL" { try backend.require([.hasVirtualColumns]) }
    let bench = try Bench(
      backend,
      "CREATE TABLE t(id KEY, a INTEGER, b INTEGER GENERATED ALWAYS AS (a * 2) \(kind) UNIQUE CHECK (b < 20), c INTEGER); INSERT INTO t(a, c) VALUES (1, 0), (2, 0)"
    )
    #expect(
      try bench.accept("edit 1", "set a 4", "show", "cancel", flags: ["--json"]).contains("\"b\":8")
    )
    #expect(try bench.refuse("edit 1", "set b 1").contains("is generated"))
    #expect(try bench.refuse("edit 1", "set a 2", "done").contains("b must be unique"))
    #expect(try bench.refuse("edit 1", "set a 10", "done").contains("b < 20"))
    try bench.accept("edit where true", "set a := 3 - a", "done")
    #expect(try bench.rows("SELECT b FROM t ORDER BY id") == ["4", "2"])
  }

  @Test(
    arguments: Backend.each(with: [
      ("(u COLLATE caseless)", "A", "b "),
      ("(lower(u) DESC)", "A", "c"), ("(u) WHERE u <> 'z'", "a", "z"),
      ("(substr(u, 1, 1), live)", "ab", "zz"),
    ]))
  func aUniqueIndexIsJudgedByItsOwnTerms(
    backend: Backend, index: String, taken: String, free: String
  ) throws {
    let bench = try Bench(
      backend,
      """
      CREATE TABLE t(id KEY, u TEXT, live INTEGER); CREATE UNIQUE INDEX i ON t\(index);
      INSERT INTO t(u, live) VALUES ('a', 1), ('b', 1), ('z', 0)
      """)
    #expect(
      try bench.refuse("edit 2", "set u \(taken)", "done").contains("must be unique, and t 1"))
    try bench.accept("edit 2", "set u \(free)", "done")
  }

  @Test(arguments: Backend.engines)
  func newRowsMayReferToEachOther(backend: Backend) throws {
    let bench = try Bench(
      backend,
      """
      CREATE TABLE a(id KEY, b INTEGER NOT NULL REFERENCES LATER b ON DELETE CASCADE);
      CREATE TABLE b(id KEY, a INTEGER NOT NULL REFERENCES a ON DELETE CASCADE)
      """)
    try bench.accept("new a", "add b a=new1", "set b new2", "done")
    #expect(try bench.rows("SELECT * FROM a, b") == ["1|1|1|1"])
    try bench.accept("edit a 1", "delete", "done")
    #expect(try bench.contents() == [])
  }

  @Test(arguments: Backend.engines)
  func anOldOrphanHindersNothingAndHidesNoNewOne(backend: Backend) throws {
    try backend.require([.holdsOrphans])
    let bench = try Bench(
      backend,
      """
      CREATE TABLE p(id KEY); CREATE TABLE c(id KEY, p INTEGER REFERENCES p, q INTEGER REFERENCES p, v INTEGER);
      INSERT INTO p VALUES (1); INSERT INTO c VALUES (1, 9, 1, 0)
      """)
    let before = try bench.contents()
    #expect(try bench.refuse("edit", "delete c 1", "add c p=8", "done").contains("refers to p 8"))
    try bench.accept(
      "edit c 1", "set v 1", "done", "edit c 1", "set p 1", "done", "revert 2", "done")
    try bench.accept("delete c 1", "revert 4", "done", "revert 1", "done")
    #expect(try bench.contents() == before)
  }

  @Test(arguments: Backend.engines)
  func aRowThatRefersToItselfUnderRestrictTakesItsKeyBack(backend: Backend) throws {
    let bench = try Bench(
      backend,
      "CREATE TABLE t(k int PRIMARY KEY, r int REFERENCES t ON DELETE RESTRICT); INSERT INTO t VALUES (2, 2), (3, 3)"
    )
    let before = try bench.contents()
    let result = try bench.run("edit", "delete t 2", "add t k=2 r=3", "done", "revert", "done")
    #expect(result.status == 0, "\(result.errors)")
    #expect(try bench.contents() == before)
  }

  @Test(
    arguments: Backend.engines,
    [
      ["sql update p set u = 3 - u"], ["sql update p set u = u + 1"],
      ["sql update p set code = 'b' where id = 1", "sql update p set code = 'a' where id = 2"],
      ["add c id=9 p=9", "add p id=9 code=z u=9"], ["delete p 1", "delete c 1"],
      ["delete p 1", "add p id=1 code=new u=1"],
      ["sql update p set id = 7 where id = 1", "sql update c set p = 7"],
      ["add p id=5 code=e u=5 c=5", "add c id=5 p=5"],
    ])
  func aDraftThatIsOnlyValidAsAWholeIsSavedAndReverted(backend: Backend, lines: [String]) throws {
    let bench = try Bench(
      backend,
      """
      CREATE TABLE p(id int PRIMARY KEY, code text NOT NULL UNIQUE, u int NOT NULL UNIQUE, c int REFERENCES LATER c);
      CREATE TABLE c(id int PRIMARY KEY, p int NOT NULL REFERENCES p);
      INSERT INTO p(id, code, u) VALUES (1, 'a', 1), (2, 'b', 2); INSERT INTO c VALUES (1, 1)
      """)
    let before = try bench.contents()
    let query = "select p.*, c.* from p left join c on c.p = p.id order by p.id, c.id"
    let commands = lines.joined(separator: "\n")
    let pending = try bench.pendingRows(query, after: commands)
    try bench.accept("edit", commands, "done")
    #expect(try pending == bench.rows(query) && bench.contents() != before)
    try bench.accept("revert", "done")
    #expect(try bench.contents() == before)
  }
}
