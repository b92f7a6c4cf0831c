import Foundation
import TestSupport
import Testing

/// stet is a guest on the server, and keeps its password to itself.
@Suite(.enabled(if: PostgresDatabase.isAvailable)) struct ServerConnectionTests {
  private static let items: String =
    "CREATE TABLE item(id serial PRIMARY KEY, qty int CHECK (qty >= 0)); INSERT INTO item(qty) SELECT generate_series(1, 3)"

  @Test(arguments: [
    "postgres://u:hunter2@/db?host=/nowhere", "postgres://u:hun@ter2@nowhere/db",
    "postgres://u:hun/ter2@nowhere/db",
    "postgres:///db?host=/nowhere&password=hunter2", "postgres:///db?password=hun&ter2",
    "postgres://u:hunter2%zz@h/db",
    "postgres://nowhere?password=hun@ter2", "postgres://u:hunter2@[::1/db",
    "postgres:///db?sslpassword=hunter2%",
    "Postgres://u:hunter2@h/db", "host=/nowhere password=hunter2", "postgres:/u:hunter2@/db",
    "postgres:u:hunter2@/db",
    "host=/nowhere password=hun ter2",
  ])
  func noFailureToOpenShowsThePassword(uri: String) throws {
    for arguments in [
      [uri], [uri, "other"], ["--create", uri], ["--verify", uri], ["--json", uri],
    ] {
      let result = try StetProcess.run(arguments)
      #expect(result.status == 2 && result.errors.contains("error"))
      #expect(!result.errors.contains("hun") && !result.errors.contains("ter2"), "\(arguments)")
    }
  }

  @Test func aPasswordIsTakenFromTheURIOrAskedForAndKeptNowhere() throws {
    let database = try PostgresDatabase(Self.items)
    let uri = database.uri(role: "guarded")
    #expect(try database.run("count", at: uri).status == 2)
    try database.accept("delete 1", at: uri + "&password=se%2Fcr%40et")

    let terminal = try PseudoTerminal([uri], environment: database.environment)
    try terminal.wait(for: "Password: ")
    try terminal.enter("se/cr@et", until: "item> ")
    try terminal.enter("connect postgres://guarded:se/cr@et@host", until: "item> ")
    try terminal.enter("delete 2", until: "saved #2")
    try terminal.enter("quit", until: "quit")
    #expect(try terminal.finish() == 0)
    let names = try FileManager.default.contentsOfDirectory(atPath: database.folder.path("stet"))
    #expect(names.count == 2)
    for name in names {
      #expect(try !database.folder.read("stet/" + name).contains("cr@et"))
      #expect(
        try FileManager.default.attributesOfItem(atPath: database.folder.path("stet/" + name))[
          .posixPermissions] as? Int == 0o600)
    }
  }

  @Test func withoutLibpqOnlyServersAreRefused() throws {
    let folder = try TemporaryFolder()
    try folder.write("libpq.so.5", "not a library")
    let environment = ["LD_LIBRARY_PATH": folder.root]
    let result = try StetProcess.run(["postgres:///db"], environment: environment)
    #expect(result.status == 2 && result.errors.contains("apt install libpq5"))
    #expect(try StetProcess.run(["-c", "count"], environment: environment).output == "5\n")
  }

  @Test func oneDatabaseHasOneHistoryUnderAnySpellingAndSearchPath() throws {
    let database = try PostgresDatabase(
      Self.items
        + "; CREATE SCHEMA other; CREATE TABLE other.item AS TABLE item; ALTER TABLE other.item ADD PRIMARY KEY (id)"
    )
    try database.accept(
      "edit item 1", "set qty 9", "done", "edit other.item 1", "set qty 9", "done")
    let elsewhere =
      database.uri(role: "owner").replacing("postgres:", with: "postgresql:")
      + "&options=-csearch_path%3Dother"
    #expect(
      try database.accept("revert 1", "done", at: elsewhere).contains("public.item: 1 updated"))
    #expect(
      try database.rows("SELECT a.qty, b.qty FROM item a, other.item b WHERE a.id = 1 AND b.id = 1")
        == ["1|9"])
    #expect(try database.accept("log", flags: ["--history", "own"]) == "no saves yet\n")
    #expect(
      try database.accept("delete item 3", flags: ["--history", "own"]).hasPrefix("saved #1"))
    #expect(database.folder.contains("own"))
  }

  @Test func nothingIsHeldAtThePromptOrForASlowReaderAndNothingIsLeft() throws {
    let database = try PostgresDatabase(
      Self.items + "; INSERT INTO item(qty) SELECT generate_series(1, 50000)")
    let catalog =
      "SELECT (SELECT count(*) FROM pg_class) + (SELECT count(*) FROM pg_namespace) + (SELECT count(*) FROM pg_proc)"
    let before = try database.rows(catalog)
    let isIdle = """
      SELECT 1 FROM \(PostgresDatabase.stetsBackends) AND state = 'idle' AND backend_xmin IS NULL
      AND pid NOT IN (SELECT pid FROM pg_locks WHERE pid IS NOT NULL)
      """
    let process = try database.start(
      "edit 1", "set qty 5", "sql update item set qty = 6 where id = 2", "check", "list limit 1")
    try database.wait(until: isIdle)
    // Nobody reads this, and it is more than a pipe holds.
    let since = try database.rows("SELECT query_start FROM \(PostgresDatabase.stetsBackends)")[0]
    try process.send("select repeat('x', 100), * from item\n")
    try database.wait(until: isIdle + " AND query_start > '\(since)'")
    try database.rows("BEGIN; SET LOCAL lock_timeout = '60s'; LOCK TABLE item; COMMIT")
    #expect(try process.finish(with: "done").status == 0)
    #expect(try database.rows(catalog) == before)
  }

  @Test func aReadOnlyRoleBrowsesAndDraftsAndHandsOverAPatch() throws {
    let database = try PostgresDatabase(Self.items)
    let lines = [
      "edit", "sql update item set qty = qty + 1", "add item qty=7",
      "sql delete from item where qty = 2", "select sum(qty) from item", "patch fix", "done",
    ]
    let result = try database.run(lines.joined(separator: "\n"), at: database.uri(role: "reader"))
    #expect(
      result.status == 1 && result.output.contains("\n 14\n")
        && result.errors.contains("permission denied"))
    try database.accept("source fix")
    #expect(try database.rows("SELECT * FROM item ORDER BY id") == ["2|3", "3|4", "4|7"])
    try database.rows("ALTER DATABASE \(database.name) SET default_transaction_read_only = on")
    #expect(try database.refuse("delete 2").contains("read-only"))
  }

  @Test func roundTripsDoNotGrowWithRows() throws {
    func trips(rows: Int) throws -> [Int] {
      let database = try PostgresDatabase(
        """
        CREATE TABLE p(id int GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY, code text UNIQUE, tags text[], n int CHECK (n > 0), d int GENERATED ALWAYS AS (n * 2) STORED);
        CREATE TABLE c(id serial PRIMARY KEY, p int NOT NULL REFERENCES p ON DELETE CASCADE, at timestamptz DEFAULT now());
        INSERT INTO p(code) VALUES ('first'), ('second')
        """)
      try database.addTrigger("AFTER UPDATE ON p", "PERFORM 1")
      try database.folder.write(
        "p.csv", "code,tags,n\n" + (1...rows).map { "c\($0),{a },\($0)\n" }.joined())
      let relay = try Relay()
      let process = try database.start(
        "describe p", "describe c", at: database.uri(host: relay.folder.root))
      return try [
        "import p p.csv", "sql insert into c(p) select id from p", "done", "edit p where n > 0",
        "set n := n + 1", "set tags {b}",
        "patch a", "done", "show c where true", "export c c.csv", "find c1",
        "sql update c set p = 1", "done", "clone p 1 with c", "set code copy", "done",
        "merge p 1 into 2", "done", "erase p where n > 0", "patch b", "done", "revert", "done",
      ].map { line in
        let before = relay.syncCount
        try process.pause(after: [line])
        return relay.syncCount - before
      }
    }
    // Defaults come in batches that double, and a slow command looks at the schema once more.
    for (place, (few, many)) in zip(try trips(rows: 100), try trips(rows: 2000)).enumerated() {
      #expect(few > 0 && many <= few + 16 && many < 120, "command \(place)")
    }
  }

  @Test func atATerminalCtrlCStopsAQueryAndALostConnectionKeepsTheDraft() throws {
    let database = try PostgresDatabase(Self.items)
    let terminal = try database.terminal()
    try terminal.enter("edit 1", until: "[1]> ")
    try terminal.send("set q" + PseudoTerminal.Key.tab)
    try terminal.enter("8", until: "[1*]> ")
    try terminal.send("select pg_sleep(1000)" + PseudoTerminal.Key.enter)
    try database.wait(
      until: "SELECT 1 FROM \(PostgresDatabase.stetsBackends) AND wait_event = 'PgSleep'")
    try terminal.send(PseudoTerminal.Key.control("c"))
    try terminal.wait(for: "interrupted")
    try database.rows("SELECT pg_terminate_backend(pid) FROM \(PostgresDatabase.stetsBackends)")
    try terminal.enter("done", until: "saved #1")
    #expect(try database.rows("SELECT qty FROM item WHERE id = 1") == ["8"])
  }

  @Test func aConnectionStringOpensAndAForeignParameterIsNamed() throws {
    let database = try PostgresDatabase(Self.items)
    let string =
      "host=\(PostgresDatabase.socketFolder) port=5432 dbname=\(database.name) user=clerk"
    #expect(try database.accept("count", at: string) == "3\n")
    #expect(
      try database.run(at: database.uri() + "&schema=public").errors.contains("no parameter schema")
    )
  }

  @Test func aCommitIsSyncedButWaitsForNoStandby() throws {
    let database = try PostgresDatabase(
      "CREATE TABLE t(id serial PRIMARY KEY, mode text)")
    try database.rows("ALTER DATABASE \(database.name) SET synchronous_commit = off")
    try database.addTrigger(
      "BEFORE INSERT ON t", "new.mode = current_setting('synchronous_commit')")
    try database.accept("add")
    #expect(try database.rows("SELECT mode FROM t") == ["local"])
  }
}
