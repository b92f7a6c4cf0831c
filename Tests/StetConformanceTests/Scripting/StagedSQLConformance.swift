import TestSupport
import Testing

/// A staged statement leaves what the engine would, or is refused by name.
@Suite struct StagedSQLConformance {
  private static let schema: Setup = """
    CREATE TABLE p(id KEY, name TEXT UNIQUE, n INT DEFAULT 7, g INT GENERATED ALWAYS AS (n * 2) STORED);
    CREATE TABLE c(id KEY, p INT REFERENCES p ON DELETE CASCADE, v TEXT);
    CREATE TABLE w(a TEXT, b INT, v REAL, PRIMARY KEY(a, b));
    CREATE TABLE k(id KEY, x INT, y TEXT DEFAULT 'y');
    CREATE VIEW sizes AS SELECT name, count(c.id) AS n FROM p LEFT JOIN c ON c.p = p.id GROUP BY 1;
    INSERT INTO p(id, name) VALUES (1, 'a'), (2, 'b'), (3, 'c');
    INSERT INTO c VALUES (1, 1, 'x'), (2, 1, 'y'), (3, 2, NULL);
    INSERT INTO w VALUES ('a', 1, 1), ('a', 2, 2), ('b', 1, NULL); INSERT INTO k(x) VALUES (1), (1)
    """

  private static let statements: [String] = [
    "insert into p(id, name) values (9, 'd')",
    "insert into c(id, p, v) select 10 + id, id, name from p where id > 2",
    "with t(i) as (values (1), (9)) update p set n = (select count(*) from c where c.p = p.id) where id in (select i from t)",
    "update c set v = p.name from p where p.id = c.p and p.n = 2",
    "update p as q set (name, n) = ('two', 0) where q.id = 2;",
    "update p set n = -1 where name in (select name from sizes where n = 2)",
    "insert into k default values", "insert into k(x, y) select x, y from k order by id",
    "delete from k where id = 1", "update w set b = b + 10, v = v / 3 where a = 'a'",
    "delete from w where v is null",
    "with recursive s(i) as (select 1 union all select i + 1 from s where i < 4) insert into w select 'z', i, i from s",
    "delete from p where id = 1",
  ]

  @Test(arguments: Backend.engines)
  func statementsTheirDiffAndTheirPatchGiveWhatTheEngineGives(backend: Backend) throws {
    let example = Example(
      "a script of statements", Self.schema,
      Self.statements.map { "sql " + $0 }.joined(separator: "\n"),
      .saved(as: Self.statements.joined(separator: ";")))
    try example.checkSave(on: backend)
    try example.checkDiffSQL(on: backend)
    try example.checkPatch(on: backend)
    try example.checkProposal(on: backend)
  }

  private static let refusals: [(line: String, message: String)] = [
    ("sql create temp table z(a int)", "cannot be staged"),
    ("sql drop table k", "cannot be staged"),
    ("sql alter table k add z int", "cannot be staged"),
    ("sql create index i on k(x)", "cannot be staged"),
    ("sql commit", "transactions"), ("sql rollback to s", "transactions"),
    ("sql update sizes set n = 1", "view"), ("sql update p set g = 1", "generated"),
    ("select 1; delete from k", "only one statement"),
    ("sql delete from k; delete from k", "only one statement"),
    ("count k where 1); delete from k; --", "has no ("),
    ("sql update nowhere set n = 1", "there is no table"),
    ("sql update p set nme = 1", "did you mean name?"), ("sql update k set x = :x", "parameter"),
    ("sql delete from k where x = null", "write is null"),
    ("sql update k set x = 0 returning (select 1)", "subquery"),
    ("sql insert into p(name) values ('a') on conflict (g) do nothing", "ON CONFLICT"),
    ("select readfile('none')", "check the path"),
  ]

  @Test(arguments: Backend.engines)
  func whatCannotBeStagedIsRefusedAndWritesNothing(backend: Backend) throws {
    let script =
      ["sql delete from k where id = 1"] + Self.refusals.map(\.line) + ["status", "cancel"]
    let bench = try Bench(backend, Self.schema)
    let before = try bench.database.storedBytes()
    let result = try bench.run(script.joined(separator: "\n"), flags: ["--keep-going"])
    let errors = result.errors.split(separator: "\n")
    try #require(errors.count == Self.refusals.count)
    for (error, refusal) in zip(errors, Self.refusals) {
      #expect(error.contains(refusal.message) && error.count { $0 == ";" } == 1, "\(error)")
    }
    #expect(result.status == 1 && result.output.contains("[*]: 1 deleted"))
    #expect(try bench.database.storedBytes() == before)
  }

  @Test(arguments: Backend.engines)
  func aLongDiffOpensWithASummary(backend: Backend) throws {
    let output = try Bench(backend, Self.schema).accept(
      """
      sql insert into k(x) select a.id from p a, p b, p c
      sql update p set n = 0
      diff
      cancel
      """)
    #expect(output.contains("k: 27 inserted\np: 3 updated (n in 3, g in 3)\ninsert k new1"))
  }
}
