import TestSupport
import Testing

@testable import StetShell

/// What applications have only on PostgreSQL: enums, comments, and names with their schema.
@Suite(.enabled(if: PostgresDatabase.isAvailable)) struct ServerHabitTests {
  private let database: PostgresDatabase
  private let shell: InProcessShell

  init() throws {
    database = try PostgresDatabase(
      """
      CREATE TYPE plan AS ENUM ('free', 'pro');
      CREATE TABLE u(id int PRIMARY KEY, plan plan, n int CONSTRAINT one_each UNIQUE);
      COMMENT ON COLUMN u.plan IS 'What they pay for'; COMMENT ON TABLE u IS 'Accounts';
      INSERT INTO u VALUES (1, 'free', 1), (2, 'free', 5);
      CREATE TABLE django_content_type(id int PRIMARY KEY, app_label text, model text);
      CREATE TABLE shop_order(id uuid PRIMARY KEY);
      CREATE TABLE tag(id int PRIMARY KEY, content_type_id int REFERENCES django_content_type, object_id varchar(255));
      INSERT INTO django_content_type VALUES (1, 'shop', 'order');
      INSERT INTO shop_order VALUES ('00112233-4455-6677-8899-aabbccddeeff');
      INSERT INTO tag VALUES (1, 1, '00112233-4455-6677-8899-aabbccddeeff'), (2, 1, 'no uuid')
      """)
    shell = try InProcessShell("--history", database.folder.path("history"), database.uri())
  }

  @Test func anEnumsLabelsAndTheCommentsAreShown() throws {
    #expect(
      try shell.run("describe u").hasPrefix(
        """
        field  type     rules               comment
        id     integer  key, required
        plan   plan     one of free or pro  What they pay for
        n      integer
        comment: Accounts
        """))
    try shell.run("edit u 1")
    #expect(shell.error("set plan Pro") == #"plan cannot be "Pro"; its values are free and pro"#)
    #expect(shell.session.completion(of: "set plan ")?.choices == ["null", "free", "pro"])
  }

  @Test func aColumnMayHaveItsSchemaInFront() throws {
    for _ in 0..<2 {
      try shell.run(
        #"UPDATE "public"."u" SET n = "public"."u"."n" + 1 WHERE "public"."u"."id" = 1 RETURNING "public"."u"."n""#
      )
    }
    #expect(
      try shell.run(#"SELECT "public"."u"."n" FROM "public"."u" WHERE "public"."u"."id" = 1"#)
        == "n\n3")
    try shell.run("done")
    #expect(try database.rows("SELECT n FROM u ORDER BY id") == ["3", "5"])
  }

  @Test func anUpsertMayNameItsConstraint() throws {
    try shell.run(
      "INSERT INTO u VALUES (9, 'pro', 5) ON CONFLICT ON CONSTRAINT one_each DO UPDATE SET plan = excluded.plan",
      "done")
    #expect(try database.rows("SELECT id, plan FROM u ORDER BY id") == ["1|free", "2|pro"])
  }

  @Test func aTextMayPointAtAUUID() throws {
    let erasure = "erase shop_order where true"
    let rule = try #require(shell.error(erasure).firstMatch(of: /declare .*/)).0
    try shell.run(String(rule), erasure, "done")
    #expect(try database.rows("SELECT id FROM tag") == ["2"])
  }
}
