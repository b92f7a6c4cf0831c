import Foundation
import TestSupport
import Testing

@Suite struct HistoryTests {
  private static let schema: String = """
    CREATE TABLE t(id INTEGER PRIMARY KEY, a, b);
    INSERT INTO t VALUES (1, 'a', 'b'), (2, 'c', 'd')
    """

  /// SQLite's pre-update hook gets the old values of both these columns wrong.
  @Test(arguments: ["", "WITHOUT ROWID"])
  func whatTriggersDeletedIsPutBackExactly(storage: String) throws {
    let bench = try Workbench(
      """
      \(Self.schema);
      CREATE TABLE note(g AS (v || '!'), v, t INT, k TEXT PRIMARY KEY) \(storage);
      CREATE TABLE tag(note REFERENCES note ON DELETE CASCADE);
      INSERT INTO note VALUES ('one', 1, 'k1'), ('two', 2, 'k2');
      INSERT INTO tag VALUES ('k1');
      ALTER TABLE note ADD late DEFAULT 'default';
      CREATE TRIGGER d AFTER DELETE ON t BEGIN DELETE FROM note WHERE t = old.id; END
      """)
    let before = try bench.contents()
    let output = try bench.accept("delete t 1")
    #expect(output.contains("by triggers in note: 1 deleted\nby triggers in tag: 1 deleted"))
    try bench.accept("revert", "done")
    #expect(try bench.contents() == before)
  }

  @Test(arguments: [0o600, 0o640]) func theHistoryFollowsADatabaseThatIsClosedLater(mode: Int)
    throws
  {
    let bench = try Workbench(Self.schema)
    chmod(bench.path, 0o666)
    let shell = try bench.start("delete 2")
    chmod(bench.path, mode_t(mode))
    try shell.pause(after: ["delete 1"])
    let names = try bench.folder.names()
    #expect(names.contains("app.db-stet-wal"))
    for name in names {
      let attributes = try FileManager.default.attributesOfItem(atPath: bench.folder.path(name))
      #expect(attributes[.posixPermissions] as? Int == mode, "\(name)")
    }
  }

  @Test(arguments: [0o600, 0o640, 0o666])
  func theHistoryHasTheDatabasesPermissions(mode: Int) throws {
    let bench = try Workbench(Self.schema)
    chmod(bench.path, mode_t(mode))
    let shell = try bench.start("delete 1")
    for name in try bench.folder.names() {
      let attributes = try FileManager.default.attributesOfItem(atPath: bench.folder.path(name))
      #expect(attributes[.posixPermissions] as? Int == mode, "\(name)")
    }
    #expect(try shell.finish().status == 0 && bench.folder.contains("app.db-stet"))
  }

  @Test func aLinkToTheDatabaseSharesItsHistory() throws {
    let bench = try Workbench(Self.schema)
    symlink(bench.path, bench.folder.path("link.db"))
    try StetProcess.run([bench.folder.path("link.db")], input: "delete 1")
    #expect(try bench.accept("log 1").contains("delete t 1"))
  }

  @Test(arguments: [
    ("PRAGMA user_version = 5", "use a newer stet"), ("PRAGMA application_id = 1", "move it away"),
  ])
  func aHistoryOfAnotherKindIsRefusedAndLeftAlone(change: String, advice: String) throws {
    let bench = try Workbench(Self.schema)
    try bench.accept("delete 1")
    try PlainDatabase(bench.path + "-stet", change)
    let before = try bench.folder.bytes("app.db-stet")
    #expect(try bench.refuse("log").contains(advice))
    #expect(try bench.refuse("delete 2").contains("--no-history"))
    #expect(try bench.accept("delete 2", flags: ["--no-history"]) == "saved: 1 deleted\n")
    #expect(try bench.folder.bytes("app.db-stet") == before)
  }

  @Test func aDamagedHistoryRefusesTheSave() throws {
    let bench = try Workbench(Self.schema)
    try bench.folder.write("app.db-stet", String(repeating: "not a database ", count: 20))
    #expect(try bench.refuse("delete 2").contains("--no-history"))
    #expect(try bench.refuse("log").contains("app.db-stet"))
  }

  @Test func noHistoryMakesNoFileEvenAtATerminal() throws {
    let bench = try Workbench(Self.schema)
    let terminal = try bench.terminal(flags: ["--no-history"])
    try terminal.enter("edit 1", until: "t[1]> ")
    try terminal.enter("set a x", until: "t[1*]> ")
    try terminal.enter("done", until: "saved: 1 updated")
    #expect(try bench.folder.names() == ["app.db"])
  }

  @Test func aDiscardedHistoryStartsAgainEvenUnderARunningShell() throws {
    let bench = try Workbench(Self.schema)
    let shell = try bench.start("delete 1")
    for name in try bench.folder.names().dropFirst() { unlink(bench.folder.path(name)) }
    #expect(try shell.finish(with: "delete 2").status == 0)
    #expect(try bench.accept("log 1").contains("delete t 2"))
  }

  /// The manual's page on the format shows the same bytes. A file of version 3 must come to be like a new one.
  @Test func savesAreStoredAsTheManualSays() throws {
    let schema = "CREATE TABLE t(id INTEGER PRIMARY KEY, v, w)"
    let types = "0516000000" + "0407000000494E5445474552" + "0400000000" + "0400000000"
    let layout =
      "04020000006964" + "040100000076" + "040100000077" + "0100000000" + types + "0500000000"
      + "0500000000"
    let update = "010C000000" + "0101000000040100000061" + "00" + "0101000000040100000062" + "00"
    let delete = "0104000000" + "020000000001000000" + "03000000000000F83F" + "0501000000FF"
    let fixture = """
      PRAGMA application_id = 0x73746574; PRAGMA user_version = 3;
      CREATE TABLE save(number INTEGER PRIMARY KEY, token, state, time, user, note, reverts, draft,
        inserted, updated, deleted, place, role, marks, history_file, accepted, unrecorded, proposal, patch);
      CREATE TABLE save_rows(save, position, table_name, layout, rows, PRIMARY KEY(save, position));
      CREATE TABLE draft(number INTEGER PRIMARY KEY, token UNIQUE, time, user, summary, place, role, marks, history_file);
      CREATE TABLE draft_event(position INTEGER PRIMARY KEY, draft, event);
      CREATE TABLE proposal(number INTEGER PRIMARY KEY, token UNIQUE, state, time, user, note, details,
        place, role, marks, history_file);
      INSERT INTO save(number, token, state, time, user, note, inserted, updated, deleted)
        VALUES (1, 5, 'saved', 1772323200000000, 'ada', 'why', 0, 1, 1);
      INSERT INTO save_rows VALUES (1, 1, 't', x'\(layout)', x'\(update)\(delete)')
      """
    let bench = try Workbench("\(schema); INSERT INTO t VALUES (1, 'b', 'kept')")
    let history = try PlainDatabase(bench.path + "-stet", fixture)
    #expect(try bench.accept("log 1").hasPrefix("save #1 by ada, 2026-03-01 00:00:00"))
    try bench.accept("revert 1", "done")
    #expect(
      try bench.rows("SELECT id, v, quote(w) FROM t") == ["1|a|'kept'", "4294967296|1.5|X'FF'"])

    let fresh = try Workbench(
      "\(schema); INSERT INTO t VALUES (1, 'a', 'kept'), (4294967296, 1.5, x'FF')")
    try fresh.accept("edit 1", "set v b", "delete 4294967296", "done")
    let written = try PlainDatabase(fresh.path + "-stet")
    for sql in [
      "SELECT table_name, hex(layout), hex(rows) FROM save_rows WHERE save = 1",
      "SELECT * FROM pragma_application_id, pragma_user_version",
      "SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c",
    ] {
      #expect(try written.rows(sql) == history.rows(sql))
    }
  }
}
