import TestSupport
import Testing

/// `link` and `unlink` add and delete the rows of a junction table.
@Suite struct LinkConformance {
  @Test(arguments: Backend.engines)
  func aLinkGetsItsTimeStamp(backend: Backend) throws {
    let shop = try Bench(
      backend,
      .shop(
        "CREATE TABLE seen(a INTEGER REFERENCES visit, b INTEGER REFERENCES tag, last_update TIMESTAMP NOT NULL, PRIMARY KEY(a, b))"
      ))
    try shop.accept("edit visit 1", "link tag 1", "done", flags: ["--now", "2026-03-01T14:30:00Z"])
    #expect(try shop.rows("SELECT * FROM seen") == ["1|1|2026-03-01 14:30:00"])
  }

  @Test(arguments: Backend.engines)
  func linksAndUnlinksEverySelectedRow(backend: Backend) throws {
    let shop = try Bench(backend, .shop())
    try shop.accept(
      "edit customer where id < 3", "link tag 1", "unlink tag 2", "done", "new tag",
      "link customer 3", "done")
    #expect(try shop.rows("SELECT * FROM tagging ORDER BY 1") == ["1|1", "2|1", "3|4"])
  }

  @Test(arguments: Backend.engines)
  func aJunctionOfOneTableNeedsItsFieldNamed(backend: Backend) throws {
    let shop = try Bench(
      backend,
      .shop(
        "CREATE TABLE follows(id KEY, fan INTEGER REFERENCES customer, star INTEGER REFERENCES customer)"
      ))
    #expect(
      try shop.refuse("edit customer 1", "link customer 2").contains("follows.star or follows.fan"))
    try shop.accept("edit customer 1", "link star 2", "link follows.fan 3", "done")
    #expect(try shop.rows("SELECT fan, star FROM follows ORDER BY id") == ["1|2", "3|1"])
  }
}
