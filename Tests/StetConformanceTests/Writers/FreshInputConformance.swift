import TestSupport
import Testing

/// No value and no choice of rows is saved whose inputs others have changed.
@Suite struct FreshInputConformance {
  struct Race: Sendable, CustomTestStringConvertible {
    let commands: String
    /// What the application commits before `done`.
    let theirs: String
    /// What the first `done` shows as it stops. Nil if it saves.
    let shown: String?
    /// What comes of it in the end, as SQL that follows theirs.
    let outcome: String

    init(_ commands: String, meanwhile theirs: String, shows shown: String?, gives outcome: String)
    {
      self.commands = commands
      self.theirs = theirs
      self.shown = shown
      self.outcome = outcome
    }

    var testDescription: String { commands + " beside " + theirs }
  }

  private static let shop: Setup = """
    CREATE TABLE cust(id KEY, kind TEXT, flag INTEGER); CREATE TABLE ord(id KEY, cust INTEGER);
    CREATE TABLE inv(id KEY, cust INTEGER NOT NULL REFERENCES cust, total INTEGER, note TEXT);
    CREATE TABLE line(id KEY, inv INTEGER REFERENCES inv, qty INTEGER, price INTEGER, total INTEGER);
    INSERT INTO cust VALUES (1, 'a', 0), (2, 'a', 0), (3, 'b', 0), (4, 'b', 0);
    INSERT INTO ord VALUES (1, 1), (2, 2); INSERT INTO inv VALUES (1, 1, 0, NULL), (2, 1, 0, NULL);
    INSERT INTO line VALUES (1, 1, 2, 10, 0), (2, 1, 1, 5, 0)
    """
  private static let idle: String = "where id not in (select cust from ord)"
  private static let order: String = "INSERT INTO ord(cust) VALUES (3)"
  private static let sum: String = "(select sum(qty) from line where line.inv = inv.id)"
  private static let moreOfLine: String = "UPDATE line SET qty = 7 WHERE id = 1"

  private static let races: [Race] =
    ["delete", "erase", "sql delete from"].map { verb in
      Race(
        "\(verb) cust \(idle)", meanwhile: order, shows: "left out now: cust 3",
        gives: "DELETE FROM cust WHERE id = 4")
    } + [
      Race(
        "edit cust \(idle)\nadd ord cust=4\nset flag 1\nset kind c\ndone", meanwhile: order,
        shows: "left out now: cust 3",
        gives: "INSERT INTO ord(cust) VALUES (4); UPDATE cust SET flag = 1, kind = 'c' WHERE id = 4"
      ),
      Race(
        "edit cust where kind = 'b'\nset flag 1\ndone",
        meanwhile: "UPDATE cust SET kind = 'x' WHERE id = 3", shows: "left out now: cust 3",
        gives: "UPDATE cust SET flag = 1 WHERE id = 4"),
      Race(
        "edit inv 1\nset total := \(sum)\nset note := 'of ' || total\ndone", meanwhile: moreOfLine,
        shows: "total: 3 → 8", gives: "UPDATE inv SET total = 8, note = 'of 8' WHERE id = 1"),
      Race(
        "sql update inv set total = \(sum) where id = 1", meanwhile: moreOfLine,
        shows: "total: 3 → 8",
        gives: "UPDATE inv SET total = 8 WHERE id = 1"),
      Race(
        "edit line where true\nset total := qty * price\ndone", meanwhile: moreOfLine,
        shows: "total: 20 → 70", gives: "UPDATE line SET total = qty * price"),
      Race(
        "sql insert into ord(cust) select qty from line order by id", meanwhile: moreOfLine,
        shows: "cust: 2 → 7", gives: "INSERT INTO ord(cust) VALUES (7), (1)"),
      Race(
        "clone inv 1 with line", meanwhile: moreOfLine, shows: "qty: 2 → 7",
        gives: """
          INSERT INTO inv(cust, total) VALUES (1, 0);
          INSERT INTO line(inv, qty, price, total) VALUES (3, 7, 10, 0), (3, 1, 5, 0)
          """),
      Race(
        "erase cust 2", meanwhile: "INSERT INTO inv(cust) VALUES (2)",
        shows: "deleted too now: inv 3",
        gives: "DELETE FROM inv WHERE cust = 2; DELETE FROM cust WHERE id = 2"),
      Race(
        "delete cust \(idle)", meanwhile: "DELETE FROM ord WHERE cust = 2", shows: nil,
        gives: "DELETE FROM cust WHERE id > 2"),
      Race(
        "edit inv 1\nset total := \(sum)\ndone", meanwhile: "UPDATE line SET price = 0", shows: nil,
        gives: "UPDATE inv SET total = 3 WHERE id = 1"),
    ]

  @Test(arguments: Backend.engines, races)
  func theSaveStopsOnceAndThenHasTheNewInputs(backend: Backend, race: Race) throws {
    let bench = try Bench(backend, Self.shop)
    let script = try bench.start("edit", race.commands, flags: ["--merge"])
    let shell = try bench.shell()
    try shell.run("edit")
    for line in race.commands.split(separator: "\n") { try shell.run(String(line)) }
    let before = try bench.contents(after: race.theirs)
    if let shown = race.shown {
      #expect(try script.finish(with: "done!").status == 3)
      #expect(shell.outcome(of: "done").contains(shown))
      #expect(try bench.contents() == before)
    }
    #expect(shell.outcome(of: "done").contains("saved #1"))
    #expect(try bench.contents() == bench.contentsOfTwin(after: race.theirs + ";" + race.outcome))
  }

  @Test(arguments: Backend.engines)
  func chanceAndTheClockAreNotDrawnAgain(backend: Backend) throws {
    let bench = try Bench(backend, Self.shop)
    let shell = try bench.shell()
    try shell.run("edit inv where true")
    try shell.run("set note := coalesce(\(Self.sum), 0) || ' ' || random() || current_timestamp")
    let drawn = try shell.run("select note from inv where id = 2").split(separator: "\n")[1]
    try bench.application(Self.moreOfLine)
    let stop = shell.outcome(of: "done")
    #expect(stop.contains("worked out again: inv 1") && !stop.contains("inv 2"))
    #expect(shell.outcome(of: "done").contains("saved #1"))
    let notes = try bench.rows("SELECT note FROM inv ORDER BY id")
    #expect(notes[0].hasPrefix("8 ") && notes[1] == drawn)
  }

  @Test(arguments: Backend.engines, ["mine", "theirs"])
  func anInvoiceThatMovedAwayIsNotErased(backend: Backend, side: String) throws {
    let bench = try Bench(backend, Self.shop)
    let shell = try bench.start("erase cust 1")
    try bench.application("UPDATE inv SET cust = 2 WHERE id = 1")
    #expect(try shell.finish(with: "refresh", "resolve " + side, "done").errors == "")
    #expect(
      try bench.rows("SELECT inv.id, count(*) FROM inv JOIN line ON inv = inv.id GROUP BY 1") == [
        "1|2"
      ])
    #expect(try bench.rows("SELECT id FROM inv") == ["1"])
  }

  @Test(arguments: Backend.engines)
  func aValueThatTheUserChoseInAConflictStands(backend: Backend) throws {
    let bench = try Bench(backend, Self.shop)
    let shell = try bench.start("edit line where qty = 2", "set qty := qty + 1")
    try bench.application(Self.moreOfLine)
    #expect(try shell.finish(with: "refresh", "resolve mine", "done").errors == "")
    #expect(try bench.rows("SELECT qty FROM line WHERE id = 1") == ["3"])
  }

  @Test(arguments: Backend.engines)
  func aValueThatKeepsChangingIsLeftToTheUser(backend: Backend) throws {
    let bench = try Bench(backend, Self.shop)
    let shell = try bench.shell()
    try shell.run("edit inv 1")
    try shell.run("set total := (select count(*) from ord)")
    for words in ["total: 2 → 3", "total: 3 → 4", "resolve mine"] {
      try bench.application(Self.order)
      #expect(shell.outcome(of: "done").contains(words))
    }
    try shell.run("resolve mine")
    #expect(shell.outcome(of: "done").contains("saved #1"))
    #expect(try bench.rows("SELECT total FROM inv WHERE id = 1") == ["4"])
  }

  @Test(arguments: Backend.engines)
  func aResumedDraftStillKnowsWhatItRestsOn(backend: Backend) throws {
    let bench = try Bench(backend, Self.shop)
    let terminal = try bench.terminal(flags: ["--set", "least=3"])
    try terminal.enter("param least", until: "> ")
    try terminal.enter("erase cust \(Self.idle) and id >= :least", until: "*]> ")
    try terminal.enter("clone inv 1 with line", until: "new1*]> ")
    terminal.kill()
    try bench.application(Self.order + ";" + Self.moreOfLine)
    let result = try bench.run("resume", "done", flags: ["--keep-going"])
    #expect(result.errors.contains("left out now: cust 3") && result.errors.contains("qty: 2 → 7"))
  }

  @Test(
    arguments: Backend.engines,
    [
      "sql update profile set bio = 'x' where usr = (select id from usr where name = 'Cy')",
      "sql update profile set bio = 'x'", "delete profile where bio is null",
      "sql insert into usr(name) select 'of ' || count(*) from profile having count(*) > 1",
    ])
  func aCommandThatWouldMissATriggersRowsStopsTheSave(backend: Backend, command: String) throws {
    let setup = Setup(
      """
      CREATE TABLE usr(id KEY, name TEXT); CREATE TABLE profile(id KEY, usr INTEGER REFERENCES usr, bio TEXT);
      INSERT INTO usr VALUES (1, 'Ada'); INSERT INTO profile VALUES (1, 1, 'old')
      """,
      triggers: [Trigger("AFTER INSERT ON usr", runs: "INSERT INTO profile(usr) VALUES (new.id)")])
    let bench = try Bench(backend, setup)
    #expect(
      try bench.refuse("edit", "add usr name=Cy", command, "done!").contains(
        "save the earlier changes first"))
    try bench.accept(
      "edit", "add usr name=Cy", "sql update profile set bio = 'new' where bio = 'old'", "done")
    try bench.accept("edit", command, "add usr name=Di", "done")
  }
}
