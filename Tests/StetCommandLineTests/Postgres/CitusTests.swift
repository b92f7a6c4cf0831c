import Foundation
import TestSupport
import Testing

/// `STET_TEST_CITUS` is the URI of a coordinator's database, as a role that may create tables there.
@Suite(.serialized, .enabled(if: ProcessInfo.processInfo.environment["STET_TEST_CITUS"] != nil))
final class CitusTests {
  private let uri: String = ProcessInfo.processInfo.environment["STET_TEST_CITUS"] ?? ""
  private let folder: TemporaryFolder
  private let application: PostgresSession
  private static let dropping: String =
    "DROP TABLE IF EXISTS stet_line, stet_order, stet_kind, stet_event CASCADE"

  init() throws {
    folder = try TemporaryFolder()
    application = try PostgresSession(uri)
    try application.rows(
      """
      \(Self.dropping);
      CREATE TABLE stet_kind(code text PRIMARY KEY); SELECT create_reference_table('stet_kind');
      CREATE TABLE stet_order(id bigserial PRIMARY KEY, n int, v text); SELECT create_distributed_table('stet_order', 'id');
      CREATE TABLE stet_line(tenant int8 REFERENCES stet_order ON DELETE CASCADE, no int, v text, PRIMARY KEY(tenant, no));
      SELECT create_distributed_table('stet_line', 'tenant');
      INSERT INTO stet_kind VALUES ('a'), ('b'); INSERT INTO stet_order(n) SELECT generate_series(1, 40);
      INSERT INTO stet_line SELECT id, no FROM stet_order, generate_series(1, 2) no
      """)
  }

  deinit { _ = try? application.rows(Self.dropping) }

  private func contents() throws -> [String] {
    try application.rows(
      "TABLE stet_order ORDER BY 1; TABLE stet_line ORDER BY 1, 2; TABLE stet_kind ORDER BY 1")
  }

  private func start(_ lines: String...) throws -> StetProcess {
    let process = try StetProcess(
      ["--timeout", "1", uri], environment: ["XDG_STATE_HOME": folder.root])
    try process.pause(after: lines)
    return process
  }

  @Test func aSaveOverManyShardsIsMadeAndReverted() throws {
    let before = try contents()
    let shell = try start(
      "edit", "sql update stet_order set n = n + 1",
      "sql update stet_line set v = 'x' where no = 1",
      "delete stet_order where id > 30", "add stet_order n=7", "add stet_line tenant=new1 no=1",
      "delete stet_kind where true")
    #expect(try shell.finish(with: "done").errors == "")
    #expect(
      try application.rows(
        "SELECT sum(n) FROM stet_order; SELECT count(*), count(v) FROM stet_line") == [
          "502", "61|30",
        ])
    #expect(try start().finish(with: "revert", "done").errors == "")
    #expect(try contents() == before)
  }

  @Test func anotherWritersChangeOrLockStopsIt() throws {
    let shell = try start("sql update stet_order set v = 'mine'")
    try application.rows("UPDATE stet_order SET v = 'theirs' WHERE id = 17")
    #expect(try shell.finish(with: "done").errors.contains("conflict in stet_order 17"))
    try application.rows("BEGIN; UPDATE stet_order SET n = 0 WHERE id = 23")
    let result = try start("sql update stet_order set v = 'mine'").finish(with: "done")
    try application.rows("ROLLBACK")
    #expect(result.status == 3)
    #expect(try application.rows("SELECT count(v) FROM stet_order") == ["1"])
  }

  @Test func aTriggersWorkOnTheWorkersCannotBeRecorded() throws {
    try application.rows(
      """
      CREATE TABLE stet_event(id int PRIMARY KEY);
      CREATE OR REPLACE FUNCTION stet_clear() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN DELETE FROM stet_line; RETURN NULL; END$$;
      CREATE TRIGGER clear AFTER INSERT ON stet_event FOR EACH ROW EXECUTE FUNCTION stet_clear()
      """)
    let before = try contents()
    #expect(
      try start().finish(with: "add stet_event id=1").errors.contains(
        "its rows are on another server"))
    #expect(try contents() == before)
  }

  @Test func itsOwnRelationsAreLeftOut() throws {
    let output = try start("tables", "find zzz").finish()
    #expect(
      output.errors == "" && !output.output.contains("citus") && !output.output.contains("pg_dist"))
  }
}
