import TestSupport
import Testing

/// `merge` points every reference to one record at another, and loses nothing on the way.
@Suite struct MergeConformance {
  @Test(arguments: Backend.engines)
  func mergesAndDropsOnlyRepeatedJunctionRows(backend: Backend) throws {
    let shop = try Bench(backend, .shop())
    let result = try shop.run("merge customer 1 into 2", "done")
    #expect(result.errors.contains("customer 2 now refers to itself, by referrer"))
    #expect(try shop.rows("SELECT * FROM tagging ORDER BY tag") == ["2|1", "2|2"])
    #expect(try shop.rows("SELECT DISTINCT customer FROM orders") == ["2"])
  }

  @Test(
    arguments: Backend.each(with: [
      ("qty INTEGER", "1", "1", false), ("role TEXT", "'a'", "'b'", false),
      ("role TEXT", "'a'", "'a'", true),
      ("qty INTEGER", "NULL", "4", true),
      ("updated_at TIMESTAMP", "'2026-01-01'", "'2026-02-02'", true),
      ("expires TIMESTAMP", "'2026-01-01'", "'2026-02-02'", false),
    ]))
  func aJunctionRowThatSaysMoreIsAClash(
    backend: Backend,
    column: String, first: String, second: String, isDropped: Bool
  ) throws {
    let shop = try Bench(
      backend,
      .shop(
        """
        CREATE TABLE j(id KEY, a INTEGER REFERENCES customer, b INTEGER REFERENCES tag, \(column), UNIQUE(a, b));
        INSERT INTO j VALUES (1, 1, 3, \(first)), (2, 3, 3, \(second))
        """))
    let result = try shop.run("merge customer 1 into 3", "done")
    #expect(try shop.rows("SELECT id FROM j ORDER BY id") == (isDropped ? ["2"] : ["1", "2"]))
    #expect(result.errors.contains("must be unique") != isDropped)
  }

  @Test(arguments: Backend.engines, ["", "ON UPDATE CASCADE", "ON UPDATE SET NULL"])
  func aMergeCarriesAlongWhatRefersToAMovedKey(backend: Backend, action: String) throws {
    let shop = try Bench(
      backend,
      .shop(
        """
        CREATE TABLE parcel(id KEY, orders INTEGER, n INTEGER, FOREIGN KEY(orders, n) REFERENCES line \(action)); INSERT INTO parcel VALUES (1, 10, 1)
        """))
    try shop.accept("merge orders 10 into 11", "done")
    #expect(
      try shop.rows(
        "SELECT orders, n FROM parcel UNION ALL SELECT orders, n FROM remark ORDER BY n") == [
          "11|1", "11|2",
        ])
  }

  @Test(
    arguments: Backend.each(with: [
      ("", "(1, 3), (3, 3)", 1), ("", "(1, 3), (3, 3), (3, 3)", 3),
      (", created_at TIMESTAMP", "(1, 3), (3, 3)", 2),
    ]))
  func withNoRuleARepeatIsKeptWhereEachRowMayCount(
    backend: Backend, extra: String, rows: String, count: Int
  ) throws {
    let shop = try Bench(
      backend,
      .shop(
        "CREATE TABLE vote(id KEY, a INTEGER REFERENCES customer, b INTEGER REFERENCES tag\(extra)); INSERT INTO vote(a, b) VALUES \(rows)"
      ))
    #expect(
      try shop.run("merge customer 1 into 3", "done").errors.contains("all are kept") == (count > 1)
    )
    #expect(try shop.rows("SELECT count(*) FROM vote WHERE a = 3") == ["\(count)"])
  }

  @Test(arguments: Backend.engines)
  func aClashIsMendedByTheKeyThatNamesItUnlessDependantsWouldMix(backend: Backend) throws {
    let shop = try Bench(backend, .shop())
    #expect(try shop.run("merge orders 12 into 10").output.contains("invalid: line 12,1: "))

    for parent in [10, 12] {
      #expect(
        try shop.refuse("edit", "add remark orders=\(parent) n=1", "merge orders 12 into 10")
          .contains("line 12,1 would get the key of line 10,1"))
    }
    try shop.accept("merge orders 12 into 10", "edit line 12,1", "set n 3", "done", "done")
    #expect(
      try shop.rows("SELECT * FROM line ORDER BY n") == ["10|1|nail", "10|2|bolt", "10|3|nut"])
  }

  @Test(arguments: Backend.engines)
  func warnsOfATreeThatAMergeClosesIntoARing(backend: Backend) throws {
    let shop = try Bench(
      backend,
      .shop(
        "UPDATE customer SET referrer = 2 WHERE id = 3"))
    #expect(
      try shop.run("merge customer 1 into 3", "cancel").errors.contains(
        "by referrer, through 1 other row"))
    #expect(try shop.run("merge customer 3 into 1", "cancel").errors == "")
  }
}
