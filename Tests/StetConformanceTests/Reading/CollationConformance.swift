import Testing

/// Whether two keys are equal is for the engine to say. Here `Ada` equals `ADA`.
@Suite struct CollationConformance {
  private static func people(_ actions: String = "") -> Setup {
    """
    CREATE TABLE p(name TEXT COLLATE caseless PRIMARY KEY, mail TEXT COLLATE caseless UNIQUE);
    CREATE TABLE c(id KEY, p TEXT COLLATE caseless REFERENCES p \(actions));
    INSERT INTO p VALUES ('Ada', 'ada@x'), ('Bo', 'bo@x');
    INSERT INTO c VALUES (1, 'Ada'), (2, 'ADA'), (3, 'bo')
    """
  }

  @Test(
    arguments: Backend.engines,
    [
      ("ON DELETE CASCADE", "delete p Ada"), ("ON DELETE SET NULL", "delete p ADA"),
      ("ON UPDATE CASCADE", "sql update p set name = 'Cy' where name = 'ada'"),
      ("", "erase p Ada"), ("", "merge p Ada into Bo"),
    ])
  func childrenInEitherCaseAreShownAndReturn(
    backend: Backend, change: (actions: String, line: String)
  ) throws {
    let bench = try Bench(backend, Self.people(change.actions))
    let before = try bench.contents()
    let diff = try bench.output(of: "diff", after: "edit", change.line)
    #expect(diff.contains(" c 1") && diff.contains(" c 2") && !diff.contains(" c 3"))
    #expect(try bench.run("edit", change.line, "done").errors == "")
    #expect(try bench.rows("SELECT id FROM c WHERE p = 'ada'") == [])
    try bench.accept("revert", "done")
    #expect(try bench.contents() == before)
  }

  private static let examples: [Example] = [
    Example(
      "a row is found by its key in another case", people(), "edit p aDA\nset mail a@x\ndone",
      .saved(as: "UPDATE p SET mail = 'a@x' WHERE name = 'Ada'")),
    Example(
      "a reference in another case finds a saved parent", people(), "add c p=BO",
      .saved(as: "INSERT INTO c(p) VALUES ('BO')")),
    Example(
      "a reference in another case finds a later parent", people(), "add c p=CY\nadd p name=Cy",
      .saved(as: "INSERT INTO p(name) VALUES ('Cy'); INSERT INTO c(p) VALUES ('CY')")),
    Example(
      "a pending child in another case goes with its parent", people("ON DELETE CASCADE"),
      "sql update c set p = 'aDa' where id = 3\ndelete p Ada\nexpect 4 changed",
      .saved(as: "DELETE FROM c; DELETE FROM p WHERE name = 'Ada'")),
    Example(
      "a key is respelled under its children", people(), "edit p Bo\nset name BO\ndone",
      .saved(as: "UPDATE p SET name = 'BO' WHERE name = 'Bo'")),
    Example(
      "a key changes only its letter case", people("ON UPDATE CASCADE"),
      "edit p Bo\nset name j\nset name J\ndone",
      .saved(
        as: "UPDATE p SET name = 'j' WHERE name = 'Bo'; UPDATE p SET name = 'J' WHERE name = 'j'")),
    Example(
      "unique values are exchanged and respelled", people(),
      "sql update p set mail = case name when 'Ada' then 'BO@x' else 'ADA@x' end",
      .saved(
        as: """
          UPDATE p SET mail = NULL;
          UPDATE p SET mail = CASE name WHEN 'Ada' THEN 'BO@x' ELSE 'ADA@x' END
          """)),
    Example(
      "a value is taken in another case before it is freed", people(),
      "add p name=Cy mail=BO@X\nsql update p set mail = null where name = 'Bo'",
      .saved(as: "UPDATE p SET mail = NULL WHERE name = 'Bo'; INSERT INTO p VALUES ('Cy', 'BO@X')")),
    Example(
      "clone copies children in either case", people(),
      "clone p Ada with c\nset name Cy\nset mail null",
      .saved(as: "INSERT INTO p(name) VALUES ('Cy'); INSERT INTO c(p) VALUES ('Cy'), ('Cy')")),
    Example(
      "a key is taken in another case", people(), "add p name=ADA",
      .stopped(saying: "name must be unique")),
    Example(
      "a unique value is taken in another case", people(), "add p name=Cy mail=BO@X",
      .stopped(saying: "mail must be unique, and p Bo has the same")),
    Example(
      "two pending rows differ only in case", people(), "add p name=Cy\nadd p name=CY",
      .stopped(saying: "name must be unique")),
    Example(
      "a child in another case still refers to its parent", people(), "delete p Bo",
      .stopped(saying: "1 row of c still refers")),
    Example(
      "the parent's index has another collation",
      """
      CREATE TABLE p(id KEY, code TEXT); INSERT INTO p VALUES (1, 'a');
      CREATE UNIQUE INDEX loose ON p(code COLLATE caseless); CREATE UNIQUE INDEX exact ON p(code);
      CREATE TABLE c(id KEY, code TEXT REFERENCES p(code))
      """, "add c code=A", .stopped(saying: "refers to p A, which does not exist")),
  ]

  @Test(arguments: Backend.engines, examples)
  func keysAreComparedAsTheEngineDoes(backend: Backend, example: Example) throws {
    try example.checkSave(on: backend)
  }

  @Test(arguments: Backend.engines)
  func aQueryComparesPendingRowsByTheirCollation(backend: Backend) throws {
    let bench = try Bench(backend, Self.people())
    try bench.accept(
      "edit", "add p name=Cy", "add c p=CY", "expect 1 row in p where name = 'cy'",
      "expect 2 rows in c where p = 'ada'", "expect 4 rows in c where p in (select name from p)",
      "cancel")
    #expect(
      try bench.output(of: "count c of p cy", after: "edit", "add p name=Cy", "add c p=CY")
        == "1\n")
  }
}
