import TestSupport
import Testing

/// Runs random saves through stet, and their SQL through the engine on a twin, under triggers that keep
/// counters, make children and delete rows. Then it reverts them all, and nothing of them may be left.
@Suite struct TriggerDifferential {
  private static let tables: Setup = """
    CREATE TABLE team(id KEY, label TEXT, size INTEGER NOT NULL DEFAULT 0, points INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE player(id KEY, team INTEGER NOT NULL REFERENCES team ON DELETE CASCADE, score INTEGER);
    CREATE TABLE locker(player INTEGER PRIMARY KEY REFERENCES player ON DELETE CASCADE, coins INTEGER);
    CREATE TABLE photo(id KEY, player INTEGER); CREATE TABLE audit(id KEY, what TEXT);
    INSERT INTO team VALUES (1, 'a', 2, 7), (2, 'b', 2, 11), (3, 'c', 1, 9), (4, 'd', 0, 0);
    INSERT INTO player VALUES (1, 1, 3), (2, 1, 4), (3, 2, 5), (4, 2, 6), (5, 3, 9);
    INSERT INTO locker VALUES (1, 10), (3, 30), (4, 40); INSERT INTO photo VALUES (1, 1), (2, 1), (3, 4)
    """

  /// Each is there or not by chance, so many counters are kept in one direction only.
  private static let triggers: [Trigger] = [
    Trigger("AFTER INSERT ON player", runs: "UPDATE team SET size = size + 1 WHERE id = new.team"),
    Trigger("AFTER DELETE ON player", runs: "UPDATE team SET size = size - 1 WHERE id = old.team"),
    Trigger(
      "AFTER UPDATE OF team ON player",
      runs: """
        UPDATE team SET size = size - 1 WHERE id = old.team; UPDATE team SET size = size + 1 WHERE id = new.team
        """),
    Trigger(
      "AFTER UPDATE OF score ON player",
      runs: "UPDATE team SET points = points + new.score - old.score WHERE id = new.team"),
    Trigger("BEFORE DELETE ON player", runs: "DELETE FROM photo WHERE player = old.id"),
    Trigger(
      "AFTER INSERT ON player", when: "new.score > 2",
      runs: "INSERT INTO locker VALUES (new.id, 0)"),
    Trigger("AFTER UPDATE OF label ON team", runs: "INSERT INTO audit(what) VALUES (new.label)"),
  ]

  @Test(arguments: Backend.engines)
  func savesMatchTheEngineAndRevertsLeaveNothing(backend: Backend) throws {
    var revertCount = 0
    for seed in Dice.seeds(count: 8) {
      let dice = Dice(seed: seed)
      let chosen = Self.triggers.filter { _ in !dice.oneIn(4) }
      let bench = try Bench(backend, Self.tables.adding(triggers: chosen))
      let twin = try bench.twin()
      let shell = try bench.shell()
      var states = [try bench.contents()]
      for round in 0..<3 {
        let statements = try (0..<dice.number(1...3)).map { step in
          let statement = try Self.statement(numbered: 10 * round + step, for: twin, dice: dice)
          try twin.application(statement)
          return statement
        }
        for line in ["edit"] + statements.map({ "sql " + $0 }) + ["done"] { try shell.run(line) }
        try #require(try bench.contents() == twin.contents(), "seed \(seed): \(statements)")
        if try shell.session.store.log().count == states.count {
          states.append(try bench.contents())
        }
      }
      for number in states.indices.dropFirst().reversed() {
        try shell.run("revert \(number)", "done")
        let (found, expected) = (try bench.contents(), states[number - 1])
        try #require(
          found.filter { !$0.hasPrefix("audit") } == expected.filter { !$0.hasPrefix("audit") },
          "seed \(seed), save \(number)")
        revertCount += 1
      }
    }
    #expect(revertCount > 0)
  }

  /// A draft writes each row once, so no row is chosen twice in one save. `number` is in what it has set.
  private static func statement(numbered number: Int, for twin: Bench, dice: Dice) throws -> String
  {
    let fresh = 100 + number
    let untouched = "SELECT id FROM player WHERE score < \(100 + number / 10 * 10) ORDER BY id"
    let team = try dice.pick(from: twin.rows("SELECT id FROM team ORDER BY id"))
    let players = try twin.rows(untouched)
    let adding = "INSERT INTO player VALUES (\(-fresh), \(team), \(fresh))"
    guard !players.isEmpty else { return adding }
    let player = dice.pick(from: players)
    return dice.pick(
      adding, "DELETE FROM player WHERE id = \(player)",
      "UPDATE player SET score = \(fresh) WHERE id = \(player)",
      "UPDATE player SET team = \(team), score = \(fresh) WHERE id = \(player)",
      number.isMultiple(of: 10)
        ? dice.pick(
          "UPDATE team SET label = 'v\(number)' WHERE id = \(team)",
          "DELETE FROM team WHERE id = \(team)") : adding)
  }
}
