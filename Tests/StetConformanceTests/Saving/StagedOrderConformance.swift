import TestSupport
import Testing

/// A save leaves what the engine would after the same changes in the same order, or saves nothing.
@Suite struct StagedOrderConformance {
  private static func family(_ actions: String, _ triggers: Trigger...) -> Setup {
    Setup(
      """
      CREATE TABLE p(id KEY, v INTEGER); CREATE TABLE log(id KEY, what INTEGER);
      CREATE TABLE c(id KEY, p INTEGER REFERENCES p \(actions), v INTEGER);
      CREATE TABLE job(id KEY); INSERT INTO job VALUES (1);
      INSERT INTO p VALUES (1, 0), (2, 0); INSERT INTO c VALUES (1, 1, 0)
      """, triggers: triggers)
  }

  private static let audited: Setup = Setup(
    "CREATE TABLE t(id KEY, u TEXT UNIQUE); INSERT INTO t VALUES (1, 'a'), (5, 'b')"
  ).auditing("t")

  private static let rescuing: Setup = family(
    "ON DELETE CASCADE", Trigger("BEFORE DELETE ON p", runs: "UPDATE c SET p = 2 WHERE p = old.id"))

  private static let examples: [Example] = [
    Example(
      "a trigger adds to a value that was set before", .addingEvents,
      "edit t 1\nset v 100\ndone\nadd e n=5",
      .saved(as: "UPDATE t SET v = 100 WHERE id = 1; INSERT INTO e(n) VALUES (5)")),
    Example(
      "a typed value replaces a trigger's", .addingEvents, "add e n=5\nedit t 1\nset v 100\ndone",
      .saved(as: "INSERT INTO e(n) VALUES (5); UPDATE t SET v = 100 WHERE id = 1")),
    Example(
      "a row is written on both sides of a trigger",
      .events(running: "INSERT INTO t SELECT 9, v FROM t WHERE id = 1"),
      "edit t 1\nset v 7\nadd e n=1\nset v 8\ndone",
      .saved(
        as: """
          UPDATE t SET v = 7 WHERE id = 1; INSERT INTO e(n) VALUES (1);
          UPDATE t SET v = 8 WHERE id = 1
          """)),
    Example(
      "a trigger rescues the children", rescuing, "delete p 1",
      .saved(as: "DELETE FROM p WHERE id = 1")),
    Example(
      "a trigger renumbers a row after its edit", .renumberingEvents,
      "edit t 2\nset v 7\ndone\nadd e n=1",
      .saved(as: "UPDATE t SET v = 7 WHERE id = 2; INSERT INTO e(n) VALUES (1)")),
    Example(
      "a trigger's delete cascades at once",
      family(
        "ON DELETE CASCADE",
        Trigger(
          "AFTER DELETE ON job",
          runs: "DELETE FROM p WHERE id = 1; INSERT INTO log(what) SELECT count(*) FROM c")),
      "delete job 1", .saved(as: "DELETE FROM job")),
    Example(
      "a delete comes before an insert", audited, "delete t 1\nadd t id=2",
      .saved(as: "DELETE FROM t WHERE id = 1; INSERT INTO t(id) VALUES (2)")),
    Example(
      "keys are assigned in order", audited, "add t\nadd t id=100\nadd t",
      .saved(
        as: """
          INSERT INTO t(u) VALUES (NULL); INSERT INTO t(id) VALUES (100);
          INSERT INTO t(u) VALUES (NULL)
          """)),
    Example(
      "a delete's trigger reads an earlier update",
      family("", Trigger("AFTER DELETE ON c", runs: "INSERT INTO log(what) VALUES (old.v)")),
      "edit c 1\nset v 9\ndelete\ndone", .saved(as: "UPDATE c SET v = 9; DELETE FROM c")),
    Example(
      "reset takes the cascade back", family("ON UPDATE SET NULL"),
      "edit p 1\nset id 5\nset v 1\nreset id\ndone", .saved(as: "UPDATE p SET v = 1 WHERE id = 1")),
    Example(
      "a guard sees the children",
      family(
        "ON DELETE SET NULL",
        Trigger(
          "BEFORE DELETE ON p", when: "EXISTS (SELECT 1 FROM c WHERE p = old.id)",
          .refuse(message: "has children"))),
      "delete p 1", .stopped(saying: "has children")),
    Example(
      "only another order would do", audited, "add t u=a\ndelete t 1",
      .stopped(saying: "triggers would notice another order")),
  ]

  @Test(arguments: Backend.engines, examples)
  func theSaveIsTheEngines(backend: Backend, example: Example) throws {
    try example.checkSave(on: backend)
  }

  @Test(arguments: Backend.engines)
  func aCascadeThatCameOutOtherwiseIsReportedRecordedAndReverted(backend: Backend) throws {
    let bench = try Bench(backend, Self.rescuing)
    let before = try bench.contents()
    for command in ["check\ncancel", "done"] {
      let errors = try bench.run("edit", "delete p 1", command).errors
      #expect(
        errors.contains("the cascade in c is not as the sandbox showed it: c 1 ends otherwise"))
    }
    #expect(try bench.accept("log 1").contains("update c 1 (trigger)\n  p: 1 → 2\n"))
    try bench.accept("revert", "done")
    #expect(try bench.contents() == before)
  }

  @Test(arguments: Backend.engines)
  func anOldOrphanThatATriggersCascadeTookIsPutBack(backend: Backend) throws {
    let setup = Self.family(
      "ON DELETE CASCADE", Trigger("AFTER DELETE ON job", runs: "DELETE FROM p WHERE id = 1")
    ).adding(
      "ALTER TABLE c ADD COLUMN other INTEGER REFERENCES p; UPDATE c SET other = 99",
      needs: [.holdsOrphans])
    let bench = try Bench(backend, setup)
    let before = try bench.contents()
    try bench.accept("delete job 1")
    #expect(try bench.rows("SELECT * FROM c") == [])
    try bench.accept("revert", "done")
    #expect(try bench.contents() == before)
  }

  @Test(arguments: Backend.engines)
  func aPatchDoesWhatADraftDoesThatWasInvalidOnTheWay(backend: Backend) throws {
    let bench = try Bench(backend, Self.family("ON UPDATE SET NULL NOT NULL"))
    let twin = try bench.twin()
    let patch = bench.folder.path("p.stet")
    try bench.accept(
      "edit p 1", "set id 5", "edit c 1", "set p 2", "done", "patch \(patch)", "done")
    try twin.accept("source \(patch)")
    #expect(try bench.rows("SELECT * FROM c") == ["1|2|0"])
    #expect(try twin.contents() == bench.contents())
  }

  @Test(arguments: Backend.engines)
  func givingUpADeleteKeepsOtherEditsOfItsChildren(backend: Backend) throws {
    let bench = try Bench(backend, Self.family("ON DELETE SET NULL"))
    let terminal = try bench.terminal()
    for line in ["edit", "edit c 1", "set v 7", "done", "delete p 1"] {
      try terminal.enter(line, until: "]> ")
    }
    try bench.application("UPDATE p SET v = 8")
    try terminal.enter("done", until: "stet[!]> ")
    try terminal.enter("resolve theirs", until: "stet[*]> ")
    try terminal.enter("done", until: "saved #1")
    #expect(try bench.rows("SELECT * FROM c") == ["1|1|7"])
  }
}
