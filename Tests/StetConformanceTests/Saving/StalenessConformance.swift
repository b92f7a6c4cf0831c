import TestSupport
import Testing

/// A sandbox does not show what triggers will do, so what was worked out in it can be stale by the
/// time that its turn comes in the save. Such a value is never saved.
@Suite struct StalenessConformance {
  private static let snapshots: Setup = """
    CREATE TABLE a(id KEY, v TEXT, rev INTEGER NOT NULL DEFAULT 0, seen INTEGER);
    CREATE TABLE snap(id INTEGER PRIMARY KEY, v TEXT, rev INTEGER, seen INTEGER);
    CREATE VIEW latest AS SELECT * FROM a;
    CREATE VIEW newest AS SELECT id, v, rev + 0 AS version, seen FROM latest;
    INSERT INTO a(v) VALUES ('x'); INSERT INTO snap(id) VALUES (9)
    """
  private static let versioned: Setup = snapshots.adding(triggers: [.raising("rev", of: "a")])

  /// Stages the statements, which the engine runs too.
  private static func statements(_ name: String, _ setup: Setup, _ sql: String...) -> Example {
    Example(
      name, setup, sql.map { "sql " + $0 }.joined(separator: "\n"),
      .savedOrStopped(as: sql.joined(separator: ";")))
  }

  private static let edit: String = "update a set v = 'y'"
  private static let event: String = "insert into e(n) values (5)"

  private static let staleValues: [Example] = [
    statements("a raised version is copied", versioned, edit, "insert into snap select * from a"),
    statements(
      "a raised version is copied through a view", versioned, edit,
      "insert into snap select * from latest"),
    statements(
      "a raised version is copied through nested views", versioned, edit,
      "insert into snap select * from newest"),
    statements(
      "a raised version is copied through WITH", versioned, edit,
      "with now as (select * from a) insert into snap select * from now"),
    statements(
      "a raised version is read by a subquery", versioned, edit,
      "update snap set rev = (select max(rev) from a)"),
    statements(
      "a raised version is read by UPDATE FROM", versioned, edit,
      "update snap set rev = a.rev from a"),
    // Two changes to one row are one write, so its trigger fires once.
    Example(
      "a version is read in its own row", versioned, "sql \(edit)\nsql update a set seen = rev",
      .savedOrStopped(as: "UPDATE a SET v = 'y', seen = rev")),
    statements(
      "a raised version chooses the rows", versioned, edit,
      "delete from snap where exists (select 1 from newest where version = 0)"),
    statements(
      "a version that a later statement of the trigger raises is copied",
      snapshots.adding(triggers: [
        Trigger("AFTER UPDATE OF v ON a", runs: "UPDATE a SET rev = rev + 1 WHERE id = new.id")
      ]), edit, "insert into snap select * from a"),
    statements(
      "a field that a trigger fills in a new row is copied",
      snapshots.adding(triggers: [
        Trigger("BEFORE INSERT ON a", .assign(table: "a", column: "rev", expression: "7"))
      ]), "insert into a(id, v) values (2, 'y')", "insert into snap select * from a"),
    statements(
      "a view sums what a trigger changes",
      Setup.addingEvents.adding("CREATE VIEW total AS SELECT sum(v) AS v FROM t"), event,
      "update k set v = (select v from total)"),
    statements(
      "rows that a trigger adds are counted", .events(running: "INSERT INTO t(v) VALUES (new.n)"),
      event, "update k set v = (select count(*) from t)"),
    statements(
      "a row that a trigger deletes is copied", .events(running: "DELETE FROM t WHERE id = 2"),
      event, "insert into k(v) select v from t order by id"),
    statements(
      "a key that a trigger changes is copied", .renumberingEvents, event,
      "update k set v = (select id from t where v = 30)"),
    statements(
      "a trigger's trigger changes what is copied",
      Setup.addingEvents.adding(triggers: [
        Trigger("AFTER UPDATE ON t", runs: "UPDATE k SET v = v + 1")
      ]), event, "insert into t select 9, v from k"),
    statements(
      "a cascade's trigger changes what is copied",
      Setup.projects(onDelete: "CASCADE").adding(triggers: [
        Trigger("AFTER DELETE ON tasks", runs: "UPDATE projects SET n = n + 10 WHERE id = 2")
      ]), "delete from projects where id = 1", "update projects set n = n + 1"),
    statements(
      "a kept count is raised by hand", .countedProjects(), "delete from tasks where id = 2",
      "update projects set n = n + 10 where id = 1"),
  ]

  private static let staleCopies: [Example] = [
    Example(
      "clone copies a count that a trigger lowered", .countedProjects(),
      "delete tasks 3\nclone projects 2",
      .savedOrStopped(as: "DELETE FROM tasks WHERE id = 3; INSERT INTO projects(n) VALUES (0)")),
    Example(
      "clone copies a count that a trigger lowered, and is edited", .countedProjects(),
      "delete tasks 2\nclone projects 1\nset slug b",
      .savedOrStopped(
        as: "DELETE FROM tasks WHERE id = 2; INSERT INTO projects(slug, n) VALUES ('b', 1)")),
    Example(
      "clone copies a raised version", versioned, "sql \(edit)\nclone a 1",
      .savedOrStopped(as: "\(edit); INSERT INTO a(v, rev) VALUES ('y', 1)")),
    Example(
      "clone copies children that a trigger changed",
      Setup.projects().adding(triggers: [
        Trigger("AFTER UPDATE ON projects", runs: "UPDATE tasks SET title = 'redo'")
      ]), "sql update projects set n = 5 where id = 2\nclone projects 2 with tasks",
      .savedOrStopped(
        as: """
          UPDATE projects SET n = 5 WHERE id = 2; INSERT INTO projects(n) VALUES (5);
          INSERT INTO tasks(project, title) VALUES (3, 'redo')
          """)),
    Example(
      "clone copies children that a trigger deleted",
      Setup.projects().adding(triggers: [
        Trigger("AFTER UPDATE ON projects", runs: "DELETE FROM tasks WHERE project = new.id")
      ]), "sql update projects set n = 5 where id = 2\nclone projects 2 with tasks",
      .savedOrStopped(
        as: "UPDATE projects SET n = 5 WHERE id = 2; INSERT INTO projects(n) VALUES (5)")),
  ]

  private static let stops: [Example] = [
    Example(
      "a value rests on what a trigger changes", .addingEvents,
      "add e n=5\nedit t 1\nset v := v + 1\ndone",
      .stopped(saying: "changes v of t 1 after its change was worked out from that")),
    Example(
      "a value rests on other rows that a trigger changes", .addingEvents,
      "add e n=5\nsql insert into t select 9, sum(v) from t",
      .stopped(saying: "a trigger of this save changes t, from which")),
    Example(
      "a delete's condition rests on it", .addingEvents, "add e n=5\ndelete t where v = 0",
      .stopped(saying: "changes v of t 1")),
    Example(
      "a selection rests on it", .addingEvents, "add e n=5\nedit t where v = 0\nset v 50\ndone",
      .stopped(saying: "changes v of t 1")),
    Example(
      "a join rests on it", .addingEvents,
      "add e n=5\nsql insert into k(v, l) select 1, l from t join k using (v)",
      .stopped(saying: "changes t, from which")),
    Example(
      "a natural join rests on it", .addingEvents,
      "add e n=5\nsql insert into k(v, l) select 1, l from t natural join k",
      .stopped(saying: "changes t, from which")),
    Example(
      "a value passes through a row that is deleted again",
      Setup.addingEvents.adding("CREATE TABLE m(id KEY, v INTEGER); DELETE FROM k"),
      """
      add e n=5
      sql insert into k(v) select max(v) from t
      sql insert into m(v) select v from k
      sql delete from k
      """, .stopped(saying: "changes t, from which")),
    Example(
      "a trigger renumbers a row before its edit", .renumberingEvents,
      "add e n=1\nedit t 2\nset v 7\ndone", .stopped(saying: "gives another key to t 2")),
    Example(
      "a trigger renumbers a row before its delete", .renumberingEvents, "add e n=1\ndelete t 2",
      .stopped(saying: "gives another key to t 2")),
    Example(
      "a trigger deletes a row before its edit", .events(running: "DELETE FROM t"),
      "add e n=1\nedit t 2\nset v 7\ndone", .stopped(saying: "deletes t 2")),
  ]

  /// A stop in an ordinary case is a fault too.
  private static let freshValues: [Example] = [
    Example(
      "a value is worked out before the trigger fires", .addingEvents,
      "sql update k set v = (select sum(v) from t)\nsql \(event)",
      .saved(as: "UPDATE k SET v = 50; \(event)")),
    Example(
      "a value rests on a table that the trigger leaves alone", .addingEvents,
      "sql \(event)\nsql update k set v = v + (select count(*) from k)",
      .saved(as: "\(event); UPDATE k SET v = 1")),
    Example(
      "a value rests on a field that the trigger leaves alone", .countedProjects(),
      "delete tasks 2\nedit projects 1\nset slug := slug || 'b'\ndone",
      .saved(as: "DELETE FROM tasks WHERE id = 2; UPDATE projects SET slug = 'ab' WHERE id = 1")),
    Example(
      "a value rests on an audited table", snapshots.auditing("a"),
      "sql \(edit)\nsql insert into snap select * from newest",
      .saved(as: "\(edit); INSERT INTO snap SELECT * FROM a")),
    Example(
      "a value rests on its own row, whose version is raised with it", versioned,
      "edit a 1\nset seen := rev + 5\ndone", .saved(as: "UPDATE a SET seen = rev + 5")),
  ]

  @Test(arguments: Backend.engines, staleValues + staleCopies + stops + freshValues)
  func aStaleValueIsNeverSaved(backend: Backend, example: Example) throws {
    try example.checkSave(on: backend)
  }

  @Test(arguments: Backend.engines, [staleValues[0], staleValues[1]] + staleCopies)
  func aStaleValueIsNeverHandedOver(backend: Backend, example: Example) throws {
    try example.checkPatch(on: backend)
    try example.checkProposal(on: backend)
  }

  @Test(arguments: Backend.engines)
  func aResumedSelectionStillRestsOnItsCondition(backend: Backend) throws {
    let bench = try Bench(backend, .addingEvents)
    let terminal = try bench.terminal()
    for line in ["edit", "add e n=5", "edit t where v = 0"] {
      try terminal.enter(line, until: "]> ")
    }
    terminal.kill()
    try terminal.finish()
    #expect(try bench.refuse("resume", "delete", "done", "done").contains("changes v of t 1"))
  }
}
