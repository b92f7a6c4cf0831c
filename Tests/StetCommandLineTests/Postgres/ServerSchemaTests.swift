import TestSupport
import Testing

@Suite(.enabled(if: PostgresDatabase.isAvailable)) struct ServerSchemaTests {
  @Test func aRowMovesBetweenPartitionsAndBack() throws {
    let database = try PostgresDatabase(
      """
      CREATE TABLE owner(id int PRIMARY KEY); INSERT INTO owner VALUES (1), (2);
      CREATE TABLE t(id serial, day date, owner int, PRIMARY KEY (day, id)) PARTITION BY RANGE (day);
      CREATE TABLE t25 PARTITION OF t FOR VALUES FROM ('2025-01-01') TO ('2026-01-01');
      CREATE TABLE t26 PARTITION OF t FOR VALUES FROM ('2026-01-01') TO ('2027-01-01');
      ALTER TABLE t25 ADD FOREIGN KEY (owner) REFERENCES owner ON DELETE CASCADE;
      INSERT INTO t(day, owner) VALUES ('2025-05-05', 1), ('2025-06-06', 2)
      """)
    let before = try database.contents()
    let output = try database.accept(
      "edit t 2025-05-05,1", "set day 2026-05-05", "add t day=2026-01-01", "erase owner 2", "done")
    #expect(!output.contains("warning") && output.contains("new1 is t 2026-01-01,3"))
    #expect(try database.contents() == ["owner(1)", "t26(1,2026-05-05,1)", "t26(3,2026-01-01,)"])
    try database.accept("revert", "done")
    #expect(try database.contents() == before)
    #expect(try database.refuse("delete t25 2025-05-05,1").contains("t25 is a partition of t"))
    #expect(
      try database.refuse("sql delete from t", "count t25").contains(
        "would not show the pending changes"))
    #expect(try database.refuse("add t day=2030-01-01").contains("no partition"))
  }

  @Test(arguments: [
    "set label := concat('INV-', no)", "set label := 'INV-' || no",
    "sql update inv set label = coalesce(no, 0)",
    "sql insert into note select 1, max(no) from inv",
  ])
  func nothingIsWorkedOutFromANumberThatIsYetToCome(line: String) throws {
    let database = try PostgresDatabase(
      "CREATE TABLE inv(id serial PRIMARY KEY, no serial, label text); CREATE TABLE note(id int PRIMARY KEY, no int)"
    )
    #expect(
      try database.refuse("new inv", line).contains(
        "reads inv.no, which a new row gets only at the save"))
    try database.accept("new inv", "set no 7", line, "done")
  }

  @Test func aUniqueNumberThatIsGivenMovesItsSequenceOn() throws {
    let database = try PostgresDatabase("CREATE TABLE inv(id serial PRIMARY KEY, no serial UNIQUE)")
    try database.accept("add inv no=2")
    #expect(try database.rows("INSERT INTO inv DEFAULT VALUES RETURNING no") == ["3"])
  }

  @Test func theDatabaseGivesIdentitiesAndGeneratedValues() throws {
    let database = try PostgresDatabase(
      """
      CREATE SEQUENCE invoices; CREATE TABLE t(
        id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, up int REFERENCES t, n int, twice int GENERATED ALWAYS AS (n * 2 + id) STORED,
        number text NOT NULL UNIQUE DEFAULT 'INV-' || nextval('invoices'), token uuid DEFAULT gen_random_uuid());
      REVOKE ALL ON SEQUENCE t_id_seq FROM clerk
      """)
    try database.accept(
      "edit", "add t n=1", "add t n=2 up=new1",
      "sql insert into t(n, up) select 3, id from t where n = 2", "done", "clone t 3", "done")
    let query = "SELECT id, up, twice, number FROM t ORDER BY id"
    let saved = ["1|NULL|3|INV-1", "2|1|6|INV-2", "3|2|9|INV-3", "4|2|10|INV-4"]
    #expect(try database.rows(query) == saved)
    try database.accept("erase t where true", "done", "revert", "done")
    #expect(try database.rows(query) == saved)
    #expect(try database.refuse("edit t 1", "set id 9").contains("always given by the database"))
    #expect(try database.refuse("edit t 1", "set twice 9").contains("is generated"))
    #expect(try database.refuse("new t", "set up new1", "done").contains("may not draw it"))
    #expect(try database.refuse("new t", "set n := id + 1").contains("worked out from the key"))
  }

  @Test func tablesWithNoUsableKeyAndViewsAreReadOnly() throws {
    let database = try PostgresDatabase(
      """
      CREATE TABLE keyed(code text NOT NULL UNIQUE, n int); INSERT INTO keyed VALUES ('a', 1);
      CREATE TABLE loose(code text UNIQUE REFERENCES keyed(code) ON DELETE CASCADE); INSERT INTO loose VALUES ('a');
      CREATE SCHEMA "Far"; CREATE VIEW "Far".sums AS SELECT sum(n) FROM keyed; CREATE VIEW outer_sums AS SELECT sum * 2 AS sum FROM "Far".sums
      """)
    for line in ["add loose code=b", "sql delete from loose", "sql delete from keyed"] {
      #expect(try database.refuse(line).contains("loose has no key"))
    }
    #expect(try database.refuse("sql update outer_sums set sum = 1").contains("is a view"))
    let output = try database.accept(
      "edit keyed a", "set n 21", "list outer_sums", "list Far.sums",
      "select public.keyed.n from public.keyed", "count loose", "done", flags: ["--json"])
    #expect(output.contains(#"{"sum":42}\#n{"sum":21}\#n{"n":21}\#n{"count":1}"#))
  }

  @Test func aRoleWithSomeColumnsEditsThose() throws {
    let database = try PostgresDatabase(
      """
      CREATE TABLE t(id int PRIMARY KEY, name text, secret text DEFAULT 'fresh'); INSERT INTO t VALUES (1, 'a', 'kept');
      REVOKE ALL ON t FROM clerk; GRANT SELECT (id, name), UPDATE (name), INSERT (id, name), DELETE ON t TO clerk;
      CREATE TABLE closed(id int PRIMARY KEY, t int REFERENCES t); REVOKE ALL ON closed FROM clerk
      """)
    let output = try database.accept(
      "edit t 1", "set name b", "add t id=2", "list", "links", "done", "find b")
    #expect(
      try !output.contains("secret") && output.contains("closed is not searched")
        && database.contents() == ["t(1,b,kept)", "t(2,,fresh)"])
    #expect(try database.refuse("delete t 1").contains("may not read secret"))
  }

  @Test(arguments: [
    ("set year 1800", "year must satisfy year >= 1901"), ("set year null", "year is required"),
    ("set mail BO@x", "mail must be unique, and t 2 has the same"),
    ("set stay [3,12)", "stay must not clash with t 2"),
    ("set price 2.0", "price must be unique"), ("set ratio 0", "division by zero"),
  ])
  func aRuleIsNamedAsItIsBroken(line: String, message: String) throws {
    let database = try PostgresDatabase(
      """
      CREATE EXTENSION citext; CREATE DOMAIN base AS int NOT NULL CHECK (VALUE >= 1901); CREATE DOMAIN year AS base CHECK (VALUE < 2156);
      CREATE TABLE t(id int PRIMARY KEY, year year, mail citext UNIQUE, stay int4range, price numeric UNIQUE, ratio int CHECK (10 / ratio > 0), EXCLUDE USING gist (stay WITH &&));
      INSERT INTO t VALUES (1, 2000, 'al@x', '[1,5)', 1, 1), (2, 2000, 'bo@x', '[10,15)', 2.00, 1)
      """)
    let output = try database.accept(
      "edit 1", line, "count where year > 0 or true", "undo", "set stay [2,6)", "done")
    #expect(output.ranges(of: "invalid: ").count == 1 && output.contains(message))
  }

  @Test func aCascadeFollowsKeysAsTheServerComparesThem() throws {
    let database = try PostgresDatabase(
      """
      CREATE EXTENSION citext; CREATE TABLE p(id citext PRIMARY KEY); INSERT INTO p VALUES ('Ab');
      CREATE TABLE c(id int PRIMARY KEY, p citext REFERENCES p ON DELETE CASCADE); INSERT INTO c VALUES (1, 'aB')
      """)
    let before = try database.contents()
    #expect(
      try !database.accept("erase p AB", "expect 2 changed", "done", "revert", "done").contains(
        "warning"))
    #expect(try database.contents() == before)
  }

  @Test func columnsThatDifferOnlyInCaseAreKeptApart() throws {
    let database = try PostgresDatabase(
      #"CREATE TABLE t(id int PRIMARY KEY, a int, "A" int); INSERT INTO t VALUES (1, 1, 2)"#)
    try database.accept(
      "edit 1", "set A 3", "done", "delete 1", "revert", "done", "revert 1", "done")
    #expect(try database.contents() == ["t(1,1,2)"])
  }
}
