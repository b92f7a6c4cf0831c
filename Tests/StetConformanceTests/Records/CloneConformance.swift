import TestSupport
import Testing

/// `clone` copies a record, and its children follow the copy's key.
@Suite struct CloneConformance {
  @Test(arguments: Backend.engines)
  func clonesWithFreshKeysAndSelectsTheCopy(backend: Backend) throws {
    let shop = try Bench(backend, .shop())
    #expect(try shop.refuse("clone customer 1", "done").contains("email must be unique"))
    try shop.accept("clone customer 1 with remark, line,orders", "set email null", "done")
    #expect(try shop.rows("SELECT * FROM customer WHERE id = 4") == ["4|Ada|NULL|NULL|13"])
    #expect(
      try shop.rows("SELECT * FROM orders WHERE customer = 4 ORDER BY id") == [
        "13|4|9.5", "14|4|20",
      ])
    #expect(
      try shop.rows("SELECT * FROM line WHERE orders > 12 ORDER BY n") == [
        "13|1|nail", "13|2|bolt",
      ])
    #expect(try shop.rows("SELECT * FROM remark ORDER BY id") == ["1|10|2|rusty", "2|13|2|rusty"])
  }

  @Test(arguments: Backend.engines)
  func undoingACloneBringsBackTheSelectionEvenAfterACrash(backend: Backend) throws {
    let shop = try Bench(backend, .shop())
    let first = try shop.terminal()
    try first.enter("edit tag 1", until: "tag[1]> ")
    try first.enter("clone 2", until: "tag[new1*]> ")
    first.kill()
    try first.finish()
    try shop.accept(
      "resume", "undo", "expect word new", "redo", "expect word paid", "undo", "set word old",
      "undo", "redo", "expect id 1", "done")
    #expect(try shop.rows("SELECT word FROM tag ORDER BY id") == ["old", "paid", "late"])
  }

  private static let uuid: String = "6f9619ff-8b86-4011-b42d-00c04fc964ff"
  private static let anyUUID: String = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"

  @Test(
    arguments: Backend.each(
      with: [
        ("INT PRIMARY KEY", "7", "", "8", []), ("UUID PRIMARY KEY", uuid, "", anyUUID, []),
        ("TEXT PRIMARY KEY", uuid, "", anyUUID, [.infersForms]),
        ("TEXT PRIMARY KEY DEFAULT ('R' || random())", "AB", "", "R[-+.e0-9]+", []),
        ("TEXT PRIMARY KEY", "ALFKI", "set k BONAP", "BONAP", []),
      ] as [(String, String, String, String, Set<Capability>)]))
  func copiedChildrenFollowAnyKindOfKey(
    backend: Backend, column: String, key: String, mend: String, pattern: String,
    needs: Set<Capability>
  ) throws {
    let type = column.prefix { $0 != " " }
    let sql = """
      CREATE TABLE p(k \(column)); CREATE TABLE c(k \(type) REFERENCES p, n INTEGER, PRIMARY KEY(k, n));
      CREATE TABLE g(id KEY, k \(type), n INTEGER, FOREIGN KEY(k, n) REFERENCES c);
      INSERT INTO p VALUES ('\(key)'); INSERT INTO c VALUES ('\(key)', 1); INSERT INTO g VALUES (1, '\(key)', 1)
      """
    let bench = try Bench(backend, Setup(sql, needs: needs))
    try bench.accept("clone p \(key) with c,g", mend, "done")
    let keys = try bench.rows("SELECT k FROM p JOIN c USING (k) JOIN g USING (k, n) ORDER BY id")
    try #require(keys.count == 2)
    #expect(keys[0] == key && keys[1] != key)
    #expect(try keys[1].wholeMatch(of: Regex(pattern)) != nil, "\(keys)")
  }

  @Test(arguments: Backend.engines)
  func aChildWhoseKeyIsItsParentsIsCopiedWithIt(backend: Backend) throws {
    let shop = try Bench(
      backend,
      .shop(
        "CREATE TABLE extra(id INTEGER PRIMARY KEY REFERENCES tag, v TEXT); INSERT INTO extra VALUES (2, 'x')"
      ))
    #expect(try shop.refuse("clone extra 2", "done").contains("must be unique"))
    try shop.accept("clone tag 2 with extra", "done")
    #expect(try shop.rows("SELECT * FROM extra ORDER BY id") == ["2|x", "4|x"])
  }
}
