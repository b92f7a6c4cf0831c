import TestSupport
import Testing

/// Erases a random record of a random database, and copies it back from a twin.
@Suite struct RestoreProperty {
  private static let tables: [String] = ["account", "member", "project", "task", "step", "remark"]

  /// Each is there or not by chance. A count is kept both ways, or only as rows come.
  private static let triggerSets: [[Trigger]] = [
    [
      Trigger(
        "AFTER INSERT ON task", runs: "UPDATE project SET tasks = tasks + 1 WHERE id = new.project"),
      Trigger(
        "AFTER DELETE ON task", runs: "UPDATE project SET tasks = tasks - 1 WHERE id = old.project"),
    ],
    [
      Trigger(
        "AFTER INSERT ON member",
        runs: "UPDATE account SET joins = joins + 1 WHERE id = new.account")
    ],
    [Trigger("AFTER INSERT ON task", runs: "INSERT INTO step VALUES (new.id, 1, 'start')")],
    [
      Trigger(
        "AFTER INSERT ON project", runs: "INSERT INTO remark(project, body) VALUES (new.id, 'made')"
      )
    ],
  ]

  @Test(arguments: Backend.pairs)
  func theDatabaseEqualsItsTwinAgain(here: Backend, there: Backend) throws {
    var changedCount = 0
    for seed in Dice.seeds(count: here == there ? 6 : 2) {
      let dice = Dice(seed: seed)
      let setup = Self.randomSetup(dice)
      let (bench, source) = try (Bench(here, setup), Bench(there, setup))
      let whole = try bench.contents()
      let shell = try bench.shell()
      for _ in 0..<4 {
        let table = dice.pick(from: Self.tables)
        let keys = try bench.rows(
          "SELECT \(table == "step" ? "task, no" : "id") FROM \(table) ORDER BY 1")
        let record = "\(table) \(dice.pick(from: keys).replacing("|", with: ","))"
        try shell.run("erase \(record)", "done")
        if try bench.contents() != whole { changedCount += 1 }
        let outcome = ["copy from \(source.asSource) \(record)", "done"].map(shell.outcome)
        try #require(try bench.contents() == whole, "seed \(seed), \(record): \(outcome)")
        try #require(try shell.run("compare with \(source.asSource)") == "no differences")
      }
    }
    #expect(changedCount > 0)
  }

  private static func randomSetup(_ dice: Dice) -> Setup {
    func required(_ parent: String) -> String {
      "INTEGER NOT NULL REFERENCES \(parent) \(dice.pick("", "ON DELETE CASCADE"))"
    }
    func optional(_ parent: String) -> String {
      "INTEGER REFERENCES \(parent) \(dice.pick("", "ON DELETE SET NULL", "ON DELETE CASCADE"))"
    }
    func key(upTo count: Int) -> Int { dice.number(1...count) }
    func keyOrNull(upTo count: Int) -> String {
      count == 0 || dice.oneIn(3) ? "NULL" : "\(key(upTo: count))"
    }
    func rows(of table: String, count: Int, _ values: (_ id: Int) -> String) -> String {
      "INSERT INTO \(table) VALUES "
        + (1...count).map { "(\($0), \(values($0)))" }.joined(separator: ", ")
    }
    let text = { dice.pick("NULL", "''", "'Ada'", "'Łódź '", "'007'", "'it''s'") }
    let statements = [
      "CREATE TABLE account(id KEY, name TEXT, joins INTEGER NOT NULL DEFAULT 0)",
      "CREATE TABLE member(id KEY, account \(required("account")), mentor \(optional("member")), name TEXT DEFAULT 'x')",
      "ALTER TABLE account ADD COLUMN owner INTEGER REFERENCES member \(dice.pick("", "ON DELETE SET NULL"))",
      "CREATE TABLE project(id KEY, account \(required("account")), tasks INTEGER NOT NULL DEFAULT 0)",
      "CREATE TABLE task(id KEY, project \(required("project")), doer \(optional("member")), cost NUMERIC(6,2))",
      "CREATE TABLE step(task \(required("task")), no INTEGER NOT NULL, what TEXT, PRIMARY KEY(task, no))",
      "CREATE TABLE remark(id KEY, project \(required("project")), author \(optional("member")), body TEXT)",
      rows(of: "account", count: 3) { _ in "\(text()), 5, NULL" },
      rows(of: "member", count: 7) { "\(key(upTo: 3)), \(keyOrNull(upTo: $0)), \(text())" },
      rows(of: "project", count: 4) { _ in "\(key(upTo: 3)), 0" },
      rows(of: "task", count: 9) { _ in
        "\(key(upTo: 4)), \(keyOrNull(upTo: 7)), \(dice.pick("1.5", "20", "NULL"))"
      },
      rows(of: "step", count: 7) { _ in "\(key(upTo: 2)), \(text())" },
      rows(of: "remark", count: 6) { _ in "\(key(upTo: 4)), \(keyOrNull(upTo: 7)), \(text())" },
      "UPDATE account SET owner = (SELECT min(id) FROM member WHERE account = account.id)",
      "UPDATE project SET tasks = (SELECT count(*) FROM task WHERE project = project.id)",
    ]
    return Setup(
      statements.joined(separator: ";\n"),
      triggers: Array(triggerSets.filter { _ in dice.oneIn(2) }.joined()))
  }
}
