import TestSupport
import Testing

/// What people type from habit must not quietly do something else.
struct SlipTests {
  private let folder: TemporaryFolder
  private let shell: InProcessShell

  init() throws {
    folder = try TemporaryFolder()
    try PlainDatabase(
      folder.path("t.db"),
      """
      CREATE TABLE t(
        id INTEGER PRIMARY KEY, name TEXT, price REAL, due DATETIME, day TEXT, seen_at INTEGER,
        sent_at INTEGER);
      INSERT INTO t VALUES
        (1, 'a', 1.5, '2026-03-01 00:00:00', '2026-03-01', 1772323200, 1772323200000)
      """)
    shell = try InProcessShell(folder.path("t.db"))
  }

  @Test(arguments: [
    ("due > 2026-1-1", "write '2026-01-01'"), ("due > 1/1/2026", "write a date as"),
    ("due > 20260101", "write a date as"), ("due > 2026", "write a date as"),
    ("due < unixepoch()", "write datetime('now')"), ("seen_at > '2026'", "write a date as"),
    ("seen_at > '1/2/2026'", "write a date as"),
    ("due > '2026'", "write a date as"), ("due < 'now'", "write datetime('now')"),
    ("id in (select id from t where null = name)", "is null"),
    ("id in (select id from t where sent_at < unixepoch())", "write unixepoch() * 1000"),
    ("(id, seen_at) > (0, '2026-01-01')", "row value"), ("seen_at + 0 < '2020-01-01'", "as a date"),
    ("id in (select id from (select id, seen_at s from t) where s < '2020-01-01')", "as a date"),
    ("due > (select seen_at + 0 from t)", "as a date"), ("price < '2020-01-01'", "as a date"),
    ("sent_at < now", "write unixepoch() * 1000"),
    ("sent_at < unixepoch()", "write unixepoch() * 1000"), ("name != null", "is not null"),
    ("sent_at < strftime('%s', 'now')", "write unixepoch() * 1000"),
  ])
  func aFilterThatWouldMatchAllOrNoneShowsTheRightForm(condition: String, advice: String) {
    #expect(shell.error("delete where \(condition)").contains(advice))
    #expect(shell.prompt == "t> ")
  }

  @Test(arguments: [
    "due > '2026-01-01'", "day > 2025", "seen_at < unixepoch()", "seen_at < strftime('%s', 'now')",
    "sent_at < unixepoch() * 1000", "+due > 2026", "due > 0", "due < current_timestamp",
    "'2026-03-01' <= seen_at", "seen_at < current_timestamp", "due = '2026-03-01'", "due = sent_at",
    "seen_at in (select sent_at from t)",
    "day >= '2026-03'", "+seen_at < '2020-01-01'",
  ])
  func theRightFormsWork(condition: String) throws {
    #expect(try shell.run("count where \(condition)") == "1")
  }

  @Test(arguments: [
    ("set name 'b';", "no where or semicolon"), ("set name = 'b' where id = 3", "no where"),
    ("set name = 'b', price = 2", "takes one field"), ("set name = trim(name)", "use set name :="),
    ("sql insert into t(due) values ('03/04/2026')", "due holds dates"),
  ])
  func aValueThatIsAlmostSurelyASlipIsRefused(line: String, advice: String) throws {
    try shell.run("edit 1", "set name Bob (the name)")
    #expect(shell.error(line).contains(advice))
  }

  @Test(arguments: [
    ("set price := 'abc'", "price holds numbers"),
    ("sql update t set price = '1,29'", "price holds numbers, and 1,29 does not"),
  ])
  func textThatSQLStoresAmongNumbersGetsAWarning(line: String, warning: String) throws {
    #expect(try shell.run("edit 1", line).contains(warning))
  }

  @Test func aComparisonWithNullIsRefusedInAStatement() throws {
    #expect(shell.error("sql delete from t where name = null").contains("is null"))
    #expect(shell.error("sql update t set name = null, price = day = null").contains("is null"))
    #expect(
      try shell.run("sql update t set name = null, (price, day) = (null, null)") == "t: 1 updated")
  }

  @Test(arguments: ["patch", "export"]) func anotherDatabaseIsNeverOverwritten(command: String)
    throws
  {
    let twin = try folder.copy(folder.path("t.db"), as: "twin.json")
    try shell.run("edit 1", "set name b")
    #expect(shell.error("\(command) \(twin)").contains("is a database"))
    #expect(try folder.bytes("twin.json") == folder.bytes("t.db"))
    #expect(try folder.names() == ["t.db", "twin.json"])
  }

  @Test(arguments: [
    ("diff;", "semicolon"), ("list t;", "semicolon"), ("show tables", "just tables"),
  ])
  func habitsFromSQLGetAPointer(line: String, pointer: String) {
    #expect(shell.error(line).contains(pointer))
  }
}
