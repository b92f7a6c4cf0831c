import TestSupport
import Testing

@Suite struct CompareConformance {
  private static let people: Setup = """
    CREATE TABLE person(id KEY, name TEXT, score NUMERIC(5,2), ok BOOLEAN, born TIMESTAMP);
    INSERT INTO person VALUES
      (1, 'Ada', 1.50, true, '2026-03-04 14:30:00'), (2, 'Bo', 2, false, NULL), (3, 'Cy', NULL, NULL, NULL)
    """

  @Test(arguments: Backend.pairs)
  func tablesFieldsAndRows(here: Backend, there: Backend) throws {
    let (bench, source) = try (Bench(here, Self.people), Bench(there, Self.people))
    let compare = "compare with \(source.asSource)"
    #expect(
      try bench.accept(compare, compare + " person") == "no differences\nperson: no differences\n")
    try bench.application(
      "CREATE TABLE own(id KEY); DELETE FROM person WHERE id = 3; INSERT INTO person(id, name) VALUES (7, 'Di')"
    )
    try source.application(
      "CREATE TABLE zoo(id KEY); ALTER TABLE person ADD COLUMN nick TEXT; UPDATE person SET name = 'Bob' WHERE id = 2"
    )
    let stored = try source.database.storedBytes()
    #expect(
      try bench.accept(compare) == """
        table own: only here
        field person.nick: only there
        person: 1 only here, 1 only there, 1 different
        table zoo: only there

        """)
    #expect(
      try bench.accept(compare + " person") == """
        field person.nick: only there
        person 2: different
          name: here Bo, there Bob
        person 3: only there
          id: 3
          name: Cy
        person 7: only here
          id: 7
          name: Di
        person: 1 only here, 1 only there, 1 different

        """)
    #expect(
      try bench.accept(compare + " person where id between 2 and 3", flags: ["--json"]) == """
        {"table":"person","key":"2","only":null,"here":{"name":"Bo"},"there":{"name":"Bob"}}
        {"table":"person","key":"3","only":"there","here":null,"there":{"id":3,"name":"Cy","score":null,"ok":null,"born":null,"nick":null}}

        """)
    #expect(
      try bench.accept("param who Bob", compare + " person where name = :who").contains(
        "person 2: only there"))
    #expect(try bench.refuse(compare + " own").contains("the source has no table own"))
    #expect(try source.database.storedBytes() == stored)
  }

  @Test(arguments: Backend.pairs)
  func itSeesTheSandbox(here: Backend, there: Backend) throws {
    let (bench, source) = try (Bench(here, Self.people), Bench(there, Self.people))
    try bench.application("DELETE FROM person WHERE id = 1")
    let output = try bench.output(
      of: "compare with \(source.asSource)", after: "copy from \(source.asSource) person 1",
      "delete person 2",
      "add person name=Di", "sql UPDATE person SET score = 3 WHERE id = 3")
    #expect(output == "person: 1 only here, 1 only there, 1 different\n")
  }

  @Test(arguments: Backend.engines)
  func aTableWithoutAKeyIsNamedAndNotCompared(backend: Backend) throws {
    let bench = try Bench(backend, "CREATE TABLE t(n INTEGER); INSERT INTO t VALUES (1)")
    let twin = try bench.twin()
    #expect(
      try bench.accept("compare with \(twin.asSource)").hasPrefix(
        "t: not compared, since it has no primary key"))
    #expect(try bench.refuse("compare with \(twin.asSource) t").contains("t has no primary key"))
  }

  /// The expected rows are worked out here, from the two sets.
  @Test(arguments: Backend.pairs)
  func keysInAnyOrderGiveTheDifferenceOfTheSets(here: Backend, there: Backend) throws {
    let keyKinds: [(columns: String, types: [String], key: (Int) -> String)] = [
      ("k", ["INTEGER"], { "\($0 * 7 - 300)" }),
      ("k", ["TEXT", "TEXT COLLATE caseless"], { "'\(["a", "B", "é", "_", "Z"][$0 % 5])\($0)'" }),
      ("k", ["TEXT", "INTEGER"], { "'\($0)'" }),
      ("k, n", ["TEXT", "TEXT COLLATE caseless"], { "'\(["x", "Y"][$0 % 2])'" }),
    ]
    for seed in Dice.seeds(count: keyKinds.count) {
      let dice = Dice(seed: seed)
      let kind = keyKinds[seed % keyKinds.count]
      let types = dice.oneIn(2) ? kind.types : kind.types.reversed()
      let sides = (0..<2).map { _ in
        Dictionary(
          uniqueKeysWithValues: (1...120).filter { _ in !dice.oneIn(5) }.map {
            ($0, dice.oneIn(6) ? 1 : 0)
          })
      }
      let benches = try zip([here, there], zip(sides, types + types)).map { backend, side in
        let rows = side.0.sorted(by: <).map { "(\(kind.key($0)), \($0), \($1))" }.joined(
          separator: ", ")
        return try Bench(
          backend,
          "CREATE TABLE t(k \(side.1) NOT NULL, n INTEGER NOT NULL, v INTEGER, PRIMARY KEY(\(kind.columns))); INSERT INTO t VALUES \(rows)"
        )
      }
      let onlyHere = sides[0].keys.filter { sides[1][$0] == nil }.sorted()
      let onlyThere = sides[1].keys.filter { sides[0][$0] == nil }.sorted()
      let differentCount = sides[0].count { number, value in
        sides[1][number].map { $0 != value } == true
      }
      let lines = try benches[0].accept("compare with \(benches[1].asSource) t", flags: ["--json"])
        .split(separator: "\n")
      func numbers(only side: String) -> [Int] {
        lines.filter { $0.contains(#""only":"\#(side)""#) }.compactMap {
          $0.firstMatch(of: /"n":(\d+)/).flatMap { Int($0.1) }
        }.sorted()
      }
      #expect(
        numbers(only: "here") == onlyHere && numbers(only: "there") == onlyThere, "seed \(seed)")
      #expect(lines.count { $0.contains(#""only":null"#) } == differentCount, "seed \(seed)")
    }
  }
}
