import TestSupport
import Testing

/// stet works out what an upsert does, and what RETURNING gives. The engine runs the same on a twin.
@Suite struct UpsertProperty {
  private static let setup: Setup = """
    CREATE TABLE t(id INTEGER PRIMARY KEY, code TEXT UNIQUE, part INTEGER, n INTEGER NOT NULL DEFAULT 5 CHECK (n <> 13));
    CREATE UNIQUE INDEX t_part ON t(part) WHERE n > 3
    """
  private static let reset: String = """
    DELETE FROM t; INSERT INTO t VALUES (1, 'a', 1, 1), (2, 'b', 1, 4), (3, NULL, 2, 6), (4, 'd', NULL, 8)
    """

  @Test(arguments: Backend.engines)
  func statementsComeOutAsInTheEngine(backend: Backend) throws {
    let (bench, twin) = (try Bench(backend, Self.setup), try Bench(backend, Self.setup))
    let shell = try bench.shell()
    var (compared, refused) = (0, 0)
    for seed in Dice.seeds(count: 40) {
      let dice = Dice(seed: seed)
      try bench.application(Self.reset)
      try twin.application(Self.reset)
      var story: [String] = []
      try shell.run("edit")
      for _ in 0..<5 {
        let statement = Self.statement(dice)
        story.append(statement)
        // A draft may be invalid for a while, so only what the engine takes can be compared.
        let before = try twin.rows("SELECT * FROM t ORDER BY id")
        guard let returned = try? twin.rows(statement) else { continue }
        guard let output = try? shell.run(statement) else {
          refused += 1
          try twin.application(Self.restoring(before))
          continue
        }
        compared += 1
        #expect(Self.rows(in: output) == returned.sorted(), "seed \(seed): \(story)")
        try #require(
          try Self.rows(in: shell.run("select * from t")) == twin.rows("SELECT * FROM t").sorted(),
          "seed \(seed): \(story)")
      }
      try shell.run("done")
      try #require(try bench.contents() == twin.contents(), "seed \(seed): \(story)")
    }
    #expect(compared > 20 * refused, "\(compared), \(refused)")
  }

  private static func statement(_ dice: Dice) -> String {
    let returning = dice.pick("", "", " RETURNING *", " RETURNING id, n + 1 AS next")
    if dice.oneIn(4) {
      let change = dice.pick("DELETE FROM t", "UPDATE t SET n = n + 1", "UPDATE t SET code = 'z'")
      return "\(change) WHERE id = \(dice.number(1...7))\(returning)"
    }
    let givesN = !dice.oneIn(4)
    let rows = (0..<dice.number(1...3)).map { _ in
      let values = [
        "\(dice.number(1...9))", dice.pick("'a'", "'b'", "'c'", "'e'", "'f'", "NULL"),
        dice.pick("1", "2", "3", "4", "NULL", "NULL"), "\(dice.number(0...9))",
      ]
      return "(\(values.dropLast(givesN ? 0 : 1).joined(separator: ", ")))"
    }
    let target = dice.pick("(id)", "(id)", "(code)", "(part) WHERE n > 3")
    let update =
      dice.pick(
        "n = excluded.n", "n = t.n + excluded.n", "code = excluded.code, n = 0",
        "part = coalesce(excluded.part, t.part)", "id = excluded.id")
      + dice.pick("", "", " WHERE excluded.n > t.n")
    let clause = dice.pick(
      "DO NOTHING", "\(target) DO NOTHING", "\(target) DO UPDATE SET \(update)",
      "\(target) DO UPDATE SET \(update)")
    return
      "INSERT INTO t(id, code, part\(givesN ? ", n" : "")) VALUES \(rows.joined(separator: ", ")) "
      + "ON CONFLICT \(clause)\(returning)"
  }

  /// The lines of a printed table, whose first column is a number.
  private static func rows(in output: String) -> [String] {
    output.split(separator: "\n").map { $0.split(separator: " ") }
      .filter { $0.first.flatMap { Int($0) } != nil }
      .map { $0.map { $0 == "null" ? "NULL" : $0 }.joined(separator: "|") }.sorted()
  }

  private static func restoring(_ rows: [String]) -> String {
    let inserts = rows.map { row in
      let values = row.split(separator: "|").map { $0 == "NULL" ? "NULL" : "'\($0)'" }
      return "INSERT INTO t VALUES (\(values.joined(separator: ", ")))"
    }
    return (["DELETE FROM t"] + inserts).joined(separator: "; ")
  }

  @Test(arguments: Backend.engines, ["DO NOTHING", "(id) DO UPDATE SET n = t.n + 1"])
  func aRowThatComesOrGoesMeanwhileStopsTheSave(backend: Backend, clause: String) throws {
    for rival in ["INSERT INTO t VALUES (7, NULL, NULL, 0)", "DELETE FROM t WHERE id = 1"] {
      let bench = try Bench(backend, Self.setup.adding(Self.reset))
      let upsert = "INSERT INTO t(id) VALUES (1), (7) ON CONFLICT \(clause)"
      let process = try bench.start(upsert, flags: ["--merge"])
      let written = try bench.contents(after: rival)
      let isSaved = try process.finish(with: "done").status == 0
      // Saved, it is as if the statement had run just before the rival's.
      #expect(isSaved == (clause == "DO NOTHING" && rival.hasPrefix("DELETE")), "\(rival)")
      #expect(
        try bench.contents()
          == (isSaved ? bench.contentsOfTwin(after: "\(upsert); \(rival)") : written))
    }
  }
}
