import TestSupport
import Testing

/// SQL is taken as a colleague, or an application's log, has it.
@Suite struct PastedSQLConformance {
  private static let setup: Setup = """
    CREATE TABLE users(id KEY, name TEXT NOT NULL, n INTEGER NOT NULL DEFAULT 0);
    INSERT INTO users VALUES (1, 'Ann', 1), (2, 'Bob', 2)
    """

  private static let script: String = """
    -- Ticket 7: it's urgent
    BEGIN;
    SET LOCAL lock_timeout = '5s';
    UPDATE users
       SET name = 'Al; -- not a comment'  -- a comment
     WHERE id = 1;
    WITH chosen AS (SELECT 2 AS id)
    DELETE FROM users
     WHERE id IN (SELECT id FROM chosen);
    INSERT INTO users (id, name) VALUES (5, 'Eve'); update users set n = 9 where id = 5;
    """
  private static let outcome: [String] = ["1|Al; -- not a comment|1", "5|Eve|9"]

  @Test(arguments: Backend.engines)
  func statementsNeedNoPrefix(backend: Backend) throws {
    let bench = try Bench(backend, Self.setup)
    #expect(try bench.refuse(Self.script, "COMMIT;").contains("type done to save them"))
    #expect(try bench.accept(Self.script, "ROLLBACK;").hasSuffix("cancelled: 3 changes dropped\n"))
    try bench.accept(Self.script, "done")
    #expect(try bench.rows("SELECT * FROM users ORDER BY id") == Self.outcome)
  }

  @Test(arguments: Backend.engines, [true, false])
  func theyCanBePastedOrTyped(backend: Backend, isPasted: Bool) throws {
    let bench = try Bench(backend, Self.setup)
    let terminal = try bench.terminal()
    if isPasted {
      try terminal.paste(Self.script)
      try terminal.send(PseudoTerminal.Key.enter)
    } else {
      try terminal.send(
        "UPDATE users SET name = 'Al; -- not a comment' WHERE id = 1\r"
          + "DELETE FROM users WHERE id IN (\r2);\rinsert into users values (5, 'Eve', 9);\r")
    }
    try terminal.wait(for: "users: 1 inserted")
    try terminal.enter("done", until: "saved #1")
    #expect(try bench.rows("SELECT * FROM users ORDER BY id") == Self.outcome)
  }

  /// Its first line alone would be a whole statement, and change every row.
  @Test(
    arguments: Backend.engines, ["WHERE id = 1;", "  where id = 1", "\n-- only Ann\nWHERE id = 1;"])
  func aConditionOnTheNextLineIsNeverLost(backend: Backend, rest: String) throws {
    let bench = try Bench(backend, Self.setup)
    let result = try bench.run("UPDATE users SET n = 7", rest, "done")
    let values = try bench.rows("SELECT n FROM users ORDER BY id")
    #expect(values == (result.status == 0 ? ["7", "2"] : ["1", "2"]))
    #expect(result.status == 0 || !rest.hasSuffix(";"), "\(result)")
  }

  @Test(arguments: Backend.engines)
  func aRollbackKeepsWhatCameBeforeItsBegin(backend: Backend) throws {
    let bench = try Bench(backend, Self.setup)
    try bench.accept("edit users 1", "set n 5", "BEGIN;", "delete from users;", "ROLLBACK;", "done")
    #expect(try bench.rows("SELECT n FROM users ORDER BY id") == ["5", "2"])
  }

  @Test(
    arguments: Backend.engines,
    [
      #"  User Update (0.4ms)  UPDATE "users" SET "name" = $1 WHERE "users"."id" = $2  [["name", "O'\"é"], ["id", 1]]"#
        + "\n  ↳ app/models/user.rb:7:in `rename'",
      "\u{1B}[1m\u{1B}[36mUser Update (0.4ms)\u{1B}[0m  \u{1B}[1m\u{1B}[33m"
        + #"UPDATE "users" SET "name" = $1 WHERE "users"."id" = $2"# + "\u{1B}[0m"
        + #"  [["name", "O'\"\u00E9"], ["id", 1]]"#,
      #"(0.001) UPDATE "users" SET "name" = 'O''"é' WHERE "users"."id" = 1; args=('O\'"é', 1); alias=default"#,
      #"Query: UPDATE "users" SET "name" = $1 WHERE ("users"."id" = $2 AND 1=1)"#
        + "\n" + #"Params: ["O'\"é",1]"# + "\nDuration: 1ms",
    ])
  func whatRailsDjangoAndPrismaLog(backend: Backend, lines: String) throws {
    let bench = try Bench(backend, Self.setup)
    try bench.accept(lines, "done")
    #expect(try bench.rows("SELECT name FROM users ORDER BY id") == ["O'\"é", "Bob"])
  }

  @Test(
    arguments: Backend.engines,
    [
      "(0.001) UPDATE users SET name = 'two\ndone'\nWHERE id = 1; args=('two\\ndone',); alias=default",
      "(0.001) \n  UPDATE users\n  SET name = 'two\ndone'\n  WHERE id = 1\n  ; args=None; alias=default",
      "  SQL (0.4ms)  UPDATE users SET name = 'two\ndone'\n  WHERE id = 1\n  ↳ lib/fix.rb:3",
      "  SQL (0.4ms)  UPDATE users SET name = $1\r\n  WHERE id = $2  [[nil, \"two\\ndone\"], [nil, 1]]\r",
      "Query: UPDATE users SET name = $1\nWHERE id = $2\nParams: [\"two\\ndone\",1]",
    ])
  func aLoggedStatementMayHaveSeveralLines(backend: Backend, lines: String) throws {
    let bench = try Bench(backend, Self.setup)
    try bench.accept(lines, "expect 1 changed", "done")
    #expect(
      try bench.rows("SELECT replace(name, '\n', '+') FROM users ORDER BY id") == [
        "two+done", "Bob",
      ])
  }

  @Test(arguments: Backend.engines, [#"["10","20"]"#, #"["a",null]"#, "[]", #"{"a":["]"]}"#])
  func prismasArraysAndObjectsStayWhole(backend: Backend, json: String) throws {
    let bench = try Bench(backend, Self.setup)
    try bench.accept(
      "Query: UPDATE users SET name = $1 WHERE id = $2", "Params: [\(json),1]", "done")
    #expect(try bench.rows("SELECT name FROM users ORDER BY id") == [json, "Bob"])
  }

  @Test(arguments: Backend.engines)
  func otherSpellingsOfTheSameAreKnown(backend: Backend) throws {
    let errors = try Bench(backend, Self.setup).refuse(
      "SET statement_timeout TO 0;", "SET lock_timeout = '2s';", "update users set n = 0;", "END;")
    #expect(errors.hasPrefix("error: line 4: COMMIT saves nothing here"))
  }

  @Test(
    arguments: Backend.engines,
    [
      #"User Update (0.4ms)  UPDATE "users" SET "name" = $1  [["name", "[FILTERED]"]]"#,
      #"User Update (0.4ms)  UPDATE "users" SET "name" = $1  [["name", "<9 bytes of binary data>"]]"#,
      #"prisma:query UPDATE "users" SET "name" = $1"#,
    ])
  func aValueThatTheLogLeavesOutIsNotMadeUp(backend: Backend, line: String) throws {
    #expect(try Bench(backend, Self.setup).refuse(line, "done").contains("log"))
  }

  @Test(arguments: Backend.engines)
  func aQueryMayGroupByTheKeyOfPendingRows(backend: Backend) throws {
    #expect(
      try Bench(backend, Self.setup).pendingRows(
        "select u.*, count(*) from users u, users v where v.n <= u.n group by u.id order by u.id",
        after: "update users set n = 3 where id = 1") == ["1|Ann|3|2", "2|Bob|2|1"])
  }

  @Test(arguments: Backend.engines)
  func expectAtMostGuardsAJob(backend: Backend) throws {
    let bench = try Bench(backend, Self.setup)
    #expect(
      try bench.refuse("update users set n = 0", "expect at most 1 changed", "done")
        .contains("expected at most 1 row changed, but found 2"))
    try bench.accept("update users set n = 0", "expect at most 2 changed", "done")
    try bench.accept("update users set n = 0", "expect at most 2 changed", "done")
  }
}
