import StetDrafts
import StetStore
import TestSupport
import Testing

/// What the server says that a statement, an expression or a condition reads.
@Suite(.enabled(if: PostgresDatabase.isAvailable)) struct ServerInputsTests {
  private static let schema: String = """
    CREATE TABLE a(id int PRIMARY KEY, v text, rev int, live bool); CREATE INDEX ON a(id) WHERE live;
    CREATE TABLE t(id serial PRIMARY KEY, v text, rev int, live bool);
    CREATE VIEW revs AS SELECT id, rev AS r FROM a; CREATE VIEW outer_revs AS SELECT * FROM revs;
    CREATE VIEW docs AS SELECT to_jsonb(a) AS doc FROM a;
    CREATE VIEW strays AS SELECT id FROM a WHERE rev NOT IN (SELECT id + 5 FROM t);
    CREATE SCHEMA far; CREATE TABLE far."B b"(id int PRIMARY KEY, "N n" int, other int);
    CREATE TABLE log(id int PRIMARY KEY, n int, note text) PARTITION BY RANGE (id);
    CREATE TABLE log_1 PARTITION OF log FOR VALUES FROM (0) TO (10); CREATE TABLE log_2 PARTITION OF log DEFAULT;
    CREATE FUNCTION all_a() RETURNS SETOF a STABLE LANGUAGE sql AS 'SELECT * FROM a';
    INSERT INTO a VALUES (1, 'x', 1, true); INSERT INTO t(v) VALUES ('x'); INSERT INTO far."B b" VALUES (1, 2, 3);
    INSERT INTO log VALUES (1, 1), (11, 2)
    """

  /// Each statement with the columns that it reads of the row that it changes, and then of any row.
  private static let statements: KeyValuePairs<String, String> = [
    "update t set rev = id + 1": "id",
    "update t x set v = to_jsonb(x)": "id live rev v",
    "insert into t select * from a": "; a: id live rev v",
    "insert into t(v) select to_jsonb(a) from a": "; a: *",
    "insert into t(rev) select count(*) from a": "; a:",
    "insert into t(rev) select max(r) from outer_revs": "; a: rev",
    "insert into t(v) select doc from docs": "; a: *",
    "insert into t(rev) select id from strays": "; a: *; t: id",
    "insert into t(rev) select id from a where live and id = 1": "; a: id live",
    "insert into t(rev) select id from a s(x, y, id)": "; a: *",
    "insert into t(rev) select 1 from a natural join t x union select 2":
      "; a: id live rev v; t: id live rev v",
    "insert into t(rev) select x from a, lateral (values (a.rev), (7)) l(x)": "; a: id live rev v",
    "insert into t(rev) values (1), ((select max(rev) from a))": "; a: rev",
    "insert into t(rev) select rev from all_a()": "; a: *",
    "insert into t(rev) select sum(n) from log": "; log: n",
    "insert into t(rev) select n from log_2": "; log: n",
    #"update t set rev = b."N n" from far."B b" b where b.id = t.id"#: "id; far.B b: N n id",
    "update t set rev = (select count(v) from t x where x.id <= t.id)": "id v; t: id v",
    "update log set n = (select max(rev) + 7 from a where a.id <= log.id)": "id; a: id rev",
    "with w as (select * from a) delete from t using w where w.v = t.v": "v; a: v",
  ]

  private static func describe(_ step: Step) -> String {
    guard case .computed(let inputs) = step.changes.first?.origin else { return "nothing" }
    let tables = inputs.tables.sorted { $0.key < $1.key }.map { name, columns in
      (["\(name):"] + columns.sorted()).joined(separator: " ")
    }
    return ([inputs.row.sorted().joined(separator: " ")] + tables).joined(separator: "; ")
  }

  /// The role may only read, and has no TEMP privilege.
  private func open(_ database: PostgresDatabase) throws -> Store {
    var options = Store.Options()
    options.historyPath = database.folder.path("history")
    let store = try Store(path: database.uri(role: "reader"), options: options)
    try store.edit()
    return store
  }

  private func stage(_ sql: String, in store: Store) throws -> Step {
    let typed = try store.statement(sql)
    return try store.stage(typed, in: #require(typed.target)).step
  }

  @Test(arguments: [false, true]) func aStatementTellsTheBaseTablesThatItReads(hasPendingRows: Bool)
    throws
  {
    let database = try PostgresDatabase(Self.schema)
    let store = try open(database)
    if hasPendingRows {
      _ = try stage("update a set rev = 2", in: store)
      _ = try stage("update t set live = true", in: store)
    }
    for (sql, expected) in Self.statements where !hasPendingRows || !sql.contains("all_a()") {
      #expect(try Self.describe(stage(sql, in: store)) == expected, "\(sql)")
      try store.undo()
    }
  }

  @Test func soDoAConditionAndAnExpression() throws {
    let database = try PostgresDatabase(Self.schema)
    let store = try open(database)
    try store.edit(store.table(named: "t"), where: "exists (select from revs where r = 1)")
    let step = try store.set("rev", toExpression: #"length(v) + (select other from far."B b")"#)
    #expect(Self.describe(step) == "v; a: rev; far.B b: other")
  }
}
