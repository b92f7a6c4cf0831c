import TestSupport
import Testing

/// `erase` deletes a record and all that cannot exist without it.
@Suite struct EraseConformance {
  @Test(arguments: Backend.engines)
  func erasesThroughCyclesAndCompositeKeys(backend: Backend) throws {
    let shop = try Bench(backend, .shop())
    #expect(
      try shop.accept(
        "declare visit.customer references customer", "erase customer 1", "expect 10 changed",
        "done"
      ).replacing(/.* (reached from|also belongs?)[ ,].*\n/, with: "") == """
        customer: 1 updated, 1 deleted
        line: 2 deleted
        orders: 2 deleted
        remark: 1 deleted
        tagging: 2 deleted
        visit: 1 updated
        saved #1: 2 updated, 8 deleted

        """)
    #expect(
      try shop.rows("SELECT * FROM customer ORDER BY id") == [
        "2|Émile|NULL|NULL|NULL", "3|Cy|NULL|NULL|NULL",
      ])
    #expect(try shop.rows("SELECT * FROM visit") == ["1|NULL|/ada"])
  }

  @Test(arguments: Backend.engines)
  func erasesDependantsBeforeATriggerCanMissThem(backend: Backend) throws {
    let shop = try Bench(
      backend,
      .shop(triggers: [
        Trigger(
          "BEFORE DELETE ON orders", when: "EXISTS (SELECT 1 FROM line WHERE orders = old.id)",
          .refuse(message: "has lines")),
        Trigger("AFTER DELETE ON customer", runs: "DELETE FROM tagging WHERE customer = old.id"),
      ]))
    try shop.accept("erase customer 1", "done")
    #expect(try shop.rows("SELECT id FROM orders") == ["12"])
  }

  @Test(arguments: Backend.engines)
  func emptiesOnlyThePartOfAReferenceThatIsItsOwn(backend: Backend) throws {
    let bench = try Bench(
      backend,
      """
      CREATE TABLE site(id KEY); CREATE TABLE desk(site INTEGER, n INTEGER, PRIMARY KEY(site, n));
      CREATE TABLE staff(id KEY, site INTEGER REFERENCES site, desk INTEGER, FOREIGN KEY(site, desk) REFERENCES desk);
      INSERT INTO site VALUES (1); INSERT INTO desk VALUES (1, 5); INSERT INTO staff VALUES (1, 1, 5)
      """)
    try bench.accept("erase desk 1,5", "done")
    #expect(try bench.rows("SELECT site, desk FROM staff") == ["1|NULL"])
  }
}
