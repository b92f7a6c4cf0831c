import TestSupport
import Testing

@Suite(.enabled(if: PostgresDatabase.isAvailable)) struct ServerStatementTests {
  private static let schema: String = """
    CREATE SCHEMA far; CREATE TABLE far.t(id int PRIMARY KEY, n int); INSERT INTO far.t VALUES (1, 100), (2, 200);
    CREATE TABLE t(id serial PRIMARY KEY, n int DEFAULT 7, code varchar(5), price numeric(6,2), tags text[], doc jsonb);
    INSERT INTO t(n, code, price) VALUES (1, '007', 1), (2, 'b', 2), (3, 'c', 3)
    """

  @Test func eachStatementLeavesWhatPsqlDoes() throws {
    let statements = [
      "update far.t set n = n + 1",
      "update t set n = 2.6, price = price / 3 where code is distinct from 'b'",
      "update t as a set n = f.n from far.t f where f.id = a.id",
      "update t set (n, code) = (default, E'a\\'b') where id = 3",
      "update t x set (n, price) = (select max(n), min(n) from far.t where t.id <= x.id)",
      "update t set tags = array['a', code], doc = to_jsonb(t) - 'doc' /* a /* nested */ ; */ where id between 1 and 2",
      "update public.t set code = $x$;'$x$ where tags[1:1] = '{a}' and doc ? 'n' and extract(year from now()) > 2000",
      "with big as (select id from far.t where n > 150) delete from t using big where big.id = t.id",
      "insert into t values (default, 1), (9, default)", "insert into t default values",
      "insert into t(code, n) (select code, n from t where code is not null order by id limit 1)",
      "insert into far.t select id + 10, n from t where id < 4",
      "delete from only far.t where id in (select id from t)",
    ]
    let (database, twin) = (try PostgresDatabase(Self.schema), try PostgresDatabase(Self.schema))
    try database.folder.write(
      "all.sql", "begin;\n" + statements.joined(separator: ";\n") + ";\ncommit;")
    try database.accept("source all.sql", "done")
    try twin.rows(statements.joined(separator: ";"))
    let query = "SELECT t::text FROM t UNION ALL SELECT t::text FROM far.t ORDER BY 1"
    #expect(try database.rows(query) == twin.rows(query))
  }

  @Test(arguments: [
    ("update t set code = 'toolong'", "too long"),
    ("update t set n = f.n from far.t f", "two different values"),
    ("truncate t", "TRUNCATE cannot be staged"),
    ("merge into t using far.t f on true when matched then delete", "MERGE cannot"),
    ("set role owner", "SET cannot"),
    ("update t set tags[1] = 'a'", "a part of tags"),
    ("with gone as (delete from t returning id) select * from gone", "would write outside"),
    ("select nextval('t_id_seq')", "would write outside"),
    ("select * from t for update", "would write outside"),
    ("explain analyze delete from t", "would write outside"),
    ("select pg_advisory_lock(1)", "has effects"),
    ("delete from t where", "syntax error"), ("delete from t wher n = 1", "WHERE after the table"),
    ("update t set n = 1,", "an item between"),
    ("insert into t(n) values (1, 2)", "2 values for 1 field"),
    ("insert into t(n) select 1, 2", "2 values for 1 field"),
    ("select $1", "marks a parameter"),
  ])
  func whatCannotBeStagedIsRefusedByName(statement: String, message: String) throws {
    #expect(try PostgresDatabase(Self.schema).refuse("sql " + statement, "done").contains(message))
  }

  @Test func parametersAreBoundAndComparedAsLiteralsWouldBe() throws {
    let database = try PostgresDatabase(Self.schema)
    try database.folder.write("note", "hi")
    let output = try database.accept(
      "param code", "param a 10", "param b 9", "param evil x'); --", "count t where code = :code",
      "count t where code = :a or n < :b",
      "count t where :a > :b and code <> :evil and n::text regexp '^[12]$'",
      "count t where code not regexp '[a-z]' and length(readfile('note')) = 2",
      flags: ["--set", "code=007"])
    #expect(output == "1\n3\n2\n1\n")
  }

  @Test func findLooksAtValuesAsTheyAreShown() throws {
    let database = try PostgresDatabase(
      "CREATE TABLE t(id int PRIMARY KEY, name text, tags text[], data bytea); INSERT INTO t VALUES (1, 'ŁÓDŹ (x)', NULL, NULL), (2, NULL, '{łódź}', NULL), (3, NULL, NULL, 'in Łódź'), (4, 'lodz', NULL, NULL)"
    )
    #expect(
      try database.accept("find łódź", "find ź (")
        == "t 1 name: ŁÓDŹ (x)\nt 2 tags: {łódź}\nt 3 data: in Łódź\nt 1 name: ŁÓDŹ (x)\n")
  }
}
