import TestSupport
import Testing

/// Shown values in whole statements, and beside operands that are no literals.
struct ShownFilterTests {
  private static let uuid: String = "0f8fad5b-d9cb-469f-a165-70867728950e"

  private let bench: Workbench

  init() throws {
    bench = try Workbench(
      """
      CREATE TABLE t(id INTEGER PRIMARY KEY, ref UUID, created_at INTEGER, ok BOOLEAN);
      INSERT INTO t VALUES (1, x'0f8fad5bd9cb469fa16570867728950e', 1700000000, 'Y'),
        (2, x'7c9e6679742540de944be07fc1f90ae7', 1772323200, 'N');
      CREATE TABLE settings(name TEXT, v TEXT, loose);
      INSERT INTO settings VALUES ('cut', '2026-03-01', '2026-03-01'), ('keep', '\(Self.uuid)', '\(Self.uuid)'),
        ('theme', 'dark', 'dark');
      CREATE TABLE found(id INTEGER PRIMARY KEY)
      """)
  }

  @Test(arguments: [
    "created_at < (select v from settings where name = 'cut')",
    "created_at not in (select loose from settings)",
    "created_at < (select c from (select v c from settings where name = 'cut'))",
    "exists (select 1 from json_each('[\"2023-11-14 22:13:20\"]') where value = created_at)",
    "ref in (select v from settings)", "ref in (select loose from settings)",
    "ref in (select value from json_each('[\"\(uuid)\"]'))",
    "substr(created_at, 1, 7) = '2023-11'", "substr(created_at, 1, 4) in ('2023', '2024')",
    "substr(created_at, 1, 10) = '2023-11-14'", "substr(created_at, 1, 3) = '170'",
    "cast(created_at as text) like '2023-%'", "upper(ref) = '\(uuid.uppercased())'",
    "substr(lower(ref), 1, 8) = '0f8fad5b'", "nullif(created_at, '2026-03-01') is not null",
    "max(created_at, '2025-01-01') <> created_at", "nullif(ref, '\(uuid)') is null",
  ])
  func aConditionFindsTheFirstRowAlone(condition: String) throws {
    #expect(
      try bench.accept("count t where \(condition)", "count t where id = 1 and \(condition)")
        == "1\n1\n")
  }

  @Test(arguments: [
    "with p(c) as (select '2026-01-01') insert into found select id from t where created_at < (select c from p)",
    "with p as not materialized (select 1) insert into found select id from t where created_at < '2026-01-01'",
    "with keep(u) as (values ('\(uuid)')) insert into found select id from t where ref in (select u from keep)",
    "with recursive d(day) as (select '2023-11-01' union all select date(day, '+1 day') from d limit 30) "
      + "insert into found select id from t, d where created_at >= day and created_at < date(day, '+1 day')",
    "with p as (select 1) insert into found select id from t where ok",
  ])
  func aStatementFindsTheFirstRowAlone(statement: String) throws {
    try bench.accept("sql " + statement, "done")
    #expect(try bench.rows("SELECT id FROM found") == ["1"])
  }

  @Test(arguments: [
    ("insert or ignore", ""), ("replace", ""), ("insert", "on conflict do nothing"),
  ])
  func aRefusalIsTheSameWithShownValues(verb: String, ending: String) throws {
    let start = "sql \(verb) into found select id from t where"
    #expect(
      try bench.refuse("\(start) ok and created_at < '2026-01-01' \(ending)")
        == bench.refuse("\(start) 1 \(ending)"))
  }
}
