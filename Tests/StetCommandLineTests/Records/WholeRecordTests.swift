import TestSupport
import Testing

struct WholeRecordTests {
  @Test func erasesThroughCyclesAndCompositeKeys() throws {
    let shop = try Workbench.shop()
    #expect(
      try shop.accept(
        "declare visit.customer references customer", "erase customer 1", "expect 10 changed",
        "done") == """
          customer: 1 updated, 1 deleted
          line: 2 deleted
          orders: 2 deleted
          remark: 1 deleted
          tagging: 2 deleted
          visit: 1 updated
          saved #1: 2 updated, 8 deleted

          """)
    #expect(
      try shop.rows("SELECT * FROM customer") == ["2|Émile|NULL|NULL|NULL", "3|Cy|NULL|NULL|NULL"])
    #expect(try shop.rows("SELECT * FROM visit") == ["1|NULL|/ada"])
  }

  @Test func erasesDependantsBeforeATriggerCanMissThem() throws {
    let shop = try Workbench.shop(
      """
      CREATE TRIGGER guard BEFORE DELETE ON orders WHEN EXISTS (SELECT 1 FROM line WHERE orders = old.id)
      BEGIN SELECT RAISE(ABORT, 'has lines'); END;
      CREATE TRIGGER tidy AFTER DELETE ON customer BEGIN DELETE FROM tagging WHERE customer = old.id; END
      """)
    try shop.accept("erase customer 1", "done")
    #expect(try shop.rows("SELECT id FROM orders") == ["12"])
  }

  @Test func emptiesOnlyThePartOfAReferenceThatIsItsOwn() throws {
    let bench = try Workbench(
      """
      CREATE TABLE site(id INTEGER PRIMARY KEY); CREATE TABLE desk(site, n, PRIMARY KEY(site, n));
      CREATE TABLE staff(site REFERENCES site, desk, FOREIGN KEY(site, desk) REFERENCES desk);
      INSERT INTO site VALUES (1); INSERT INTO desk VALUES (1, 5); INSERT INTO staff VALUES (1, 5)
      """)
    try bench.accept("erase desk 1,5", "done")
    #expect(try bench.rows("SELECT * FROM staff") == ["1|NULL"])
  }

  @Test func mergesAndDropsOnlyRepeatedJunctionRows() throws {
    let shop = try Workbench.shop()
    let result = try shop.run("merge customer 1 into 2", "done")
    #expect(result.errors.contains("customer 2 now refers to itself, by referrer"))
    #expect(try shop.rows("SELECT * FROM tagging ORDER BY tag") == ["2|1", "2|2"])
    #expect(try shop.rows("SELECT DISTINCT customer FROM orders") == ["2"])
  }

  @Test(arguments: [
    ("qty INTEGER", "1", "1", false), ("role TEXT", "'a'", "'b'", false),
    ("role TEXT", "'a'", "'a'", true),
    ("qty INTEGER", "NULL", "4", true),
    ("updated_at DATETIME", "'2026-01-01'", "'2026-02-02'", true),
    ("expires DATETIME", "'2026-01-01'", "'2026-02-02'", false),
  ])
  func aJunctionRowThatSaysMoreIsAClash(
    column: String, first: String, second: String, isDropped: Bool
  ) throws {
    let shop = try Workbench.shop(
      """
      CREATE TABLE j(id INTEGER PRIMARY KEY, a REFERENCES customer, b REFERENCES tag, \(column), UNIQUE(a, b));
      INSERT INTO j VALUES (1, 1, 3, \(first)), (2, 3, 3, \(second))
      """)
    let result = try shop.run("merge customer 1 into 3", "done")
    #expect(try shop.rows("SELECT id FROM j") == (isDropped ? ["2"] : ["1", "2"]))
    #expect(result.errors.contains("must be unique") != isDropped)
  }

  @Test(arguments: ["", "ON UPDATE CASCADE", "ON UPDATE SET NULL"])
  func aMergeCarriesAlongWhatRefersToAMovedKey(action: String) throws {
    let shop = try Workbench.shop(
      """
      CREATE TABLE parcel(orders, n, FOREIGN KEY(orders, n) REFERENCES line \(action)); INSERT INTO parcel VALUES (10, 1)
      """)
    try shop.accept("merge orders 10 into 11", "done")
    #expect(
      try shop.rows("SELECT orders, n FROM parcel UNION ALL SELECT orders, n FROM remark") == [
        "11|1", "11|2",
      ])
  }

  @Test func clonesWithFreshKeysAndSelectsTheCopy() throws {
    let shop = try Workbench.shop()
    #expect(try shop.refuse("clone customer 1", "done").contains("email must be unique"))
    try shop.accept("clone customer 1 with remark, line,orders", "set email null", "done")
    #expect(try shop.rows("SELECT * FROM customer WHERE id = 4") == ["4|Ada|NULL|NULL|13"])
    #expect(try shop.rows("SELECT * FROM orders WHERE customer = 4") == ["13|4|9.5", "14|4|20.0"])
    #expect(try shop.rows("SELECT * FROM line WHERE orders > 12") == ["13|1|nail", "13|2|bolt"])
    #expect(try shop.rows("SELECT * FROM remark") == ["1|10|2|rusty", "2|13|2|rusty"])
  }

  @Test func undoingACloneBringsBackTheSelectionEvenAfterACrash() throws {
    let shop = try Workbench.shop()
    let first = try shop.terminal()
    try first.enter("edit tag 1", until: "tag[1]> ")
    try first.enter("clone 2", until: "tag[new1*]> ")
    first.kill()
    try first.finish()
    try shop.accept(
      "resume", "undo", "expect word new", "redo", "expect word paid", "undo", "set word old",
      "undo", "redo", "expect id 1", "done")
    #expect(try shop.rows("SELECT word FROM tag") == ["old", "paid", "late"])
  }

  @Test(arguments: [
    ("INT PRIMARY KEY", "7", ""),
    ("TEXT PRIMARY KEY", "'6f9619ff-8b86-4011-b42d-00c04fc964ff'", ""),
    ("TEXT PRIMARY KEY DEFAULT (hex(randomblob(4)))", "'AB'", ""),
    ("TEXT PRIMARY KEY", "'ALFKI'", "set k BONAP"),
  ])
  func copiedChildrenFollowAnyKindOfKey(type: String, key: String, mend: String) throws {
    let bench = try Workbench(
      """
      CREATE TABLE p(k \(type)); CREATE TABLE c(k \(type.prefix { $0 != " " }) REFERENCES p, n, PRIMARY KEY(k, n));
      CREATE TABLE g(id INTEGER PRIMARY KEY, k \(type.prefix { $0 != " " }), n, FOREIGN KEY(k, n) REFERENCES c);
      INSERT INTO p VALUES (\(key)); INSERT INTO c VALUES (\(key), 1); INSERT INTO g VALUES (1, \(key), 1)
      """)
    try bench.accept("clone p \(key) with c,g", mend, "done")
    #expect(
      try bench.rows(
        "SELECT id, k = \(key), length(k) = length(\(key)) OR k GLOB '[0-9A-F]*' FROM p JOIN c USING (k) JOIN g USING (k, n) ORDER BY id"
      ) == ["1|1|1", "2|0|1"])
  }

  @Test func aChildWhoseKeyIsItsParentsIsCopiedWithIt() throws {
    let shop = try Workbench.shop(
      "CREATE TABLE extra(id INTEGER PRIMARY KEY REFERENCES tag, v); INSERT INTO extra VALUES (2, 'x')"
    )
    #expect(try shop.refuse("clone extra 2", "done").contains("must be unique"))
    try shop.accept("clone tag 2 with extra", "done")
    #expect(try shop.rows("SELECT * FROM extra") == ["2|x", "4|x"])
  }

  @Test(arguments: [
    ("", "(1, 3), (3, 3)", 1), ("", "(1, 3), (3, 3), (3, 3)", 3),
    (", created_at DATETIME", "(1, 3), (3, 3)", 2),
  ])
  func withNoRuleARepeatIsKeptWhereEachRowMayCount(extra: String, rows: String, count: Int) throws {
    let shop = try Workbench.shop(
      "CREATE TABLE vote(id INTEGER PRIMARY KEY, a REFERENCES customer, b REFERENCES tag\(extra)); INSERT INTO vote(a, b) VALUES \(rows)"
    )
    #expect(
      try shop.run("merge customer 1 into 3", "done").errors.contains("all are kept") == (count > 1)
    )
    #expect(try shop.rows("SELECT count(*) FROM vote WHERE a = 3") == ["\(count)"])
  }

  @Test func aClashIsMendedByTheKeyThatNamesItUnlessDependantsWouldMix() throws {
    let shop = try Workbench.shop()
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

  @Test func warnsOfATreeThatAMergeClosesIntoARing() throws {
    let shop = try Workbench.shop("UPDATE customer SET referrer = 2 WHERE id = 3")
    #expect(
      try shop.run("merge customer 1 into 3", "cancel").errors.contains(
        "by referrer, through 1 other row"))
    #expect(try shop.run("merge customer 3 into 1", "cancel").errors == "")
  }

  @Test func aLinkGetsItsTimeStamp() throws {
    let shop = try Workbench.shop(
      "CREATE TABLE seen(a REFERENCES visit, b REFERENCES tag, last_update TIMESTAMP NOT NULL, PRIMARY KEY(a, b))"
    )
    try shop.accept("edit visit 1", "link tag 1", "done", flags: ["--now", "2026-03-01T14:30:00Z"])
    #expect(try shop.rows("SELECT * FROM seen") == ["1|1|2026-03-01 14:30:00"])
  }

  @Test func linksAndUnlinksEverySelectedRow() throws {
    let shop = try Workbench.shop()
    try shop.accept(
      "edit customer where id < 3", "link tag 1", "unlink tag 2", "done", "new tag",
      "link customer 3", "done")
    #expect(try shop.rows("SELECT * FROM tagging ORDER BY 1") == ["1|1", "2|1", "3|4"])
  }

  @Test func aJunctionOfOneTableNeedsItsFieldNamed() throws {
    let shop = try Workbench.shop(
      "CREATE TABLE follows(fan REFERENCES customer, star REFERENCES customer)")
    #expect(
      try shop.refuse("edit customer 1", "link customer 2").contains("follows.star or follows.fan"))
    try shop.accept("edit customer 1", "link star 2", "link follows.fan 3", "done")
    #expect(try shop.rows("SELECT * FROM follows") == ["1|2", "3|1"])
  }

  @Test(arguments: [
    ("erase", "the key is missing"), ("erase customer 9", "list shows the keys"),
    ("merge customer 1 2", "into between"),
    ("merge customer 1 into 1", "give two records"),
    ("merge customer 1 into 9", "there is no customer 9"),
    ("clone customer 1 with line", "copied with it"), ("clone customer 1 with tag", "name tagging"),
    ("clone customer 1 with", "a table is missing"), ("link tag 1", "no sandbox"),
    ("edit customer 3\nunlink tag 1", "is not linked"),
    ("edit orders 10\nlink visit 1", "no junction"),
  ])
  func refuses(script: String, advice: String) throws {
    #expect(try Workbench.shop().refuse(script).contains(advice))
  }

  @Test(arguments: [
    "erase customer where id < 3", "erase customer 1", "merge customer 1 into 3",
    "merge orders 10 into 11",
    "clone orders 10 with line, remark",
  ])
  func eachIsOneStepThatPatchesAndReverts(line: String) throws {
    let (shop, twin) = try (Workbench.shop(), Workbench.shop())
    let (before, patch) = (try shop.contents(), shop.folder.path("p"))
    try shop.accept(line, "undo", "expect 0 changed", "redo", "patch \(patch)", "done")
    try twin.accept("source \(patch)")
    #expect(try shop.contents() == twin.contents() && shop.contents() != before)
    try shop.accept("revert", "done")
    #expect(try shop.contents() == before)
  }

  @Test(arguments: ["erase customer 1", "merge customer 1 into 3"])
  func aDependantThatComesMeanwhileStopsTheSave(line: String) throws {
    let shop = try Workbench.shop()
    let stet = try shop.start(line)
    try shop.application("INSERT INTO orders VALUES (13, 1, 0)")
    #expect(try stet.finish(with: "done").status != 0)
    #expect(try shop.rows("SELECT count(*) FROM customer") == ["3"])
  }
}
