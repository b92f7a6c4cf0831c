import TestSupport
import Testing

struct StagedSQLTests {
  private static let schema: String = """
    CREATE TABLE p(id INTEGER PRIMARY KEY, name TEXT UNIQUE, n INT DEFAULT 7, g AS (n * 2));
    CREATE TABLE c(id INTEGER PRIMARY KEY, p INT REFERENCES p ON DELETE CASCADE, v);
    CREATE TABLE w(a TEXT COLLATE NOCASE, b INT, v REAL, PRIMARY KEY(a, b)) WITHOUT ROWID;
    CREATE TABLE k(x, y DEFAULT 'y');
    CREATE VIEW sizes AS SELECT name, count(c.id) AS n FROM p LEFT JOIN c ON c.p = p.id GROUP BY 1;
    CREATE VIEW parents AS SELECT * FROM sizes WHERE n > 0;
    INSERT INTO p(id, name) VALUES (1, 'a'), (2, 'b'), (3, 'c');
    INSERT INTO c VALUES (1, 1, 'x'), (2, 1, 'y'), (3, 2, x'00');
    INSERT INTO w VALUES ('a', 1, 1), ('a', 2, 2), ('b', 1, NULL);
    INSERT INTO k VALUES (1, 2), (1, 2);
    """

  private static let statements: [String] = [
    "insert into p(id, name) values (9, 'd')", "insert into p values (10, 'e', '3')",
    "insert into c(id, p, v) select 10 + id, id, name from p where id > 2",
    "with t(i) as (values (1), (9)) update p set n = (select count(*) from c where c.p = p.id) where id in t",
    "update c set v = p.name from p where p.id = c.p and p.n = 2",
    "update p as q set (name, n) = ('two' || char(10, 8232), 1e-320) where q.id = 2;",
    "update p set n = -1 where name in (select name from parents where n = 2)",
    "insert into k default values", "insert into k select * from k",
    "delete from k where rowid = 1",
    "update w set b = b + 10, v = v / 3 where a = 'A'", "delete from w where v is null",
    "with recursive s(i) as (select 1 union all select i + 1 from s where i < 4) insert into w select 'z', i, i from s",
    "delete from p where id = 1",
  ]

  @Test func stagedStatementsAndTheirDiffGiveWhatSQLiteGives() throws {
    let bench = try Workbench(Self.schema)
    let script = Self.statements.map { "sql \($0)\n" }.joined()
    try bench.twin.execute("PRAGMA foreign_keys = ON;" + Self.statements.joined(separator: ";"))
    let diff = try bench.run(script + "count p\ndiff sql\ncancel").split(separator: "\n")
    let replayed = try PlainDatabase(
      bench.folder.path("c.db"), Self.schema + diff.filter { $0.hasSuffix(";") }.joined())
    try bench.run(script + "done")
    #expect(try bench.database.contents() == bench.twin.contents())
    #expect(try replayed.contents() == bench.twin.contents())
  }

  @Test func queriesSeePendingRowsThroughJoinsAndViews() throws {
    let output = try Workbench(Self.schema).run(
      """
      sql insert into p(name) values ('d')
      sql insert into c(p) values (new1), (new1)
      delete p where id = 1
      select group_concat(name || n) as v from parents
      select count(*) as joined from c join p on c.p = p.id
      select count(*) as saved from main.c where p = 1
      select type from pragma_table_info('p') where name = 'n'
      cancel
      """, ["--json"])
    #expect(output.contains(#"{"v":"b1,d2"}\#n{"joined":3}\#n{"saved":2}\#n{"type":"INT"}"#))
  }

  @Test func whatCannotBeStagedIsRefusedAndWritesNothing() throws {
    let refusals: [(line: String, message: String)] = [
      ("sql analyze", "schema"), ("sql attach 'o.db' as o", "one file"),
      ("sql vacuum into 'o.db'", "only INSERT"),
      ("sql pragma user_version = 3", "could change"),
      ("sql pragma journal_mode = wal", "could change"),
      ("select * from pragma_optimize", "could change"),
      ("sql delete from sqlite_master", "may not be modified"),
      ("select load_extension('x')", "effects"),
      ("sql replace into p(name) values ('a')", "cannot be staged"),
    ]
    let bench = try Workbench(Self.schema)
    let before = try bench.folder.bytes("a.db")
    let script =
      ["sql delete from k where rowid = 1"] + refusals.map(\.line) + ["status", "cancel"]
    let result = try bench.attempt(script.joined(separator: "\n"), ["--keep-going"])
    let errors = result.errors.split(separator: "\n")
    try #require(errors.count == refusals.count)
    for (error, refusal) in zip(errors, refusals) {
      #expect(error.contains(refusal.message) && error.count { $0 == ";" } == 1)
    }
    #expect(result.output.contains("k[*]: 1 deleted"))
    #expect(
      try bench.folder.bytes("a.db") == before && bench.folder.names() == ["a.db", "twin.db"])
  }
}
