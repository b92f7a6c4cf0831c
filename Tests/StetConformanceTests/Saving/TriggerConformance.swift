import TestSupport
import Testing

/// Triggers fire at the save, once for each write, and what they do to a write is told.
@Suite struct TriggerConformance {
  private static let table: Setup = """
    CREATE TABLE t(id KEY, a INTEGER, b INTEGER); CREATE TABLE audit(id KEY, a INTEGER);
    INSERT INTO t VALUES (1, 1, 2), (2, 2, 2), (3, 3, 2)
    """

  private static func recording(_ event: String) -> Setup {
    table.adding(triggers: [Trigger(event, runs: "INSERT INTO audit(a) VALUES (new.a)")])
  }

  @Test(arguments: Backend.engines)
  func aNewRecordIsInsertedOnceAndWhole(backend: Backend) throws {
    let bench = try Bench(backend, Self.recording("AFTER INSERT ON t"))
    try bench.accept("new t", "set a 7", "check", "done")
    #expect(try bench.rows("SELECT a FROM audit") == ["7"])
  }

  @Test(arguments: Backend.engines)
  func twoChangesToARowAreOneUpdate(backend: Backend) throws {
    let bench = try Bench(backend, Self.recording("AFTER UPDATE ON t"))
    try bench.accept(
      "sql update t set a = 8 where id = 1", "sql update t set a = a + 1 where id = 1", "check",
      "done")
    #expect(try bench.rows("SELECT a FROM audit") == ["9"])
  }

  @Test(arguments: Backend.engines)
  func aTriggerMayInsertIntoATableThatTheDraftAddsTo(backend: Backend) throws {
    let bench = try Bench(backend, Self.recording("AFTER INSERT ON t"))
    let output = try bench.accept("edit", "add t a=7", "add audit a=8", "done")
    #expect(output.contains("new2 is audit 2"))
    let audit = try bench.rows("SELECT a FROM audit ORDER BY id")
    #expect(audit == ["7", "8"])
  }

  @Test(arguments: Backend.engines)
  func onlyChangedColumnsAreWritten(backend: Backend) throws {
    let guarding = Trigger("AFTER UPDATE OF b ON t", .refuse(message: "b was written"))
    let bench = try Bench(backend, Self.table.adding(triggers: [guarding]))
    try bench.accept("edit t 1", "set b 3", "set a 5", "set b 2", "done", "revert", "done")
    #expect(try bench.refuse("edit t 1", "set b 3", "done").contains("b was written"))
  }

  @Test(
    arguments: Backend.engines,
    ["update t set a = a - 1", "insert into t(a) values (0)", "delete from t where id = 1"])
  func aRowThatATriggerSkipsStopsTheWholeSave(backend: Backend, statement: String) throws {
    let bench = try Bench(
      backend,
      Self.table.adding(triggers: [
        Trigger("BEFORE INSERT ON t", when: "new.a = 0", .skipRow),
        Trigger("BEFORE UPDATE ON t", when: "new.a = 1", .skipRow),
        Trigger("BEFORE DELETE ON t", .skipRow),
      ]))
    #expect(try bench.refuse("sql " + statement, "done").contains(#/(dropped|skipped) the change/#))
    #expect(try bench.accept("log") == "no saves yet\n")
  }

  @Test(arguments: Backend.engines, ["check\ncancel", "done"])
  func aTriggerThatReplacesATypedValueIsReported(backend: Backend, command: String) throws {
    let replacing = Trigger(
      "BEFORE UPDATE OF b ON t", .assign(table: "t", column: "b", expression: "9"))
    let bench = try Bench(backend, Self.table.adding(triggers: [replacing]))
    let errors = try bench.run("edit t 1", "set b 5", command).errors
    #expect(errors.contains("a trigger replaces the value that was set for t.b"))
  }

  @Test(arguments: Backend.engines)
  func aChildComesBeforeItsParentUnderATriggerThatReadsChildren(backend: Backend) throws {
    let bench = try Bench(
      backend,
      Self.table.adding(
        "CREATE TABLE part(id KEY, t INTEGER REFERENCES t)",
        triggers: [
          Trigger("AFTER INSERT ON t", runs: "INSERT INTO audit(a) SELECT count(*) FROM part")
        ]))
    try bench.accept("new part", "set id 1", "new t", "set a 7", "done", "set t new2", "done")
    #expect(try bench.rows("SELECT a FROM part JOIN t ON t.id = part.t") == ["7"])

    // With the key typed, the order is the user's, and an engine that checks each statement stops.
    let lines = "edit\nadd part id=2 t=9\nadd t id=9\ndone"
    if backend.has(.acceptsInvalidStateBetweenStatements) {
      try bench.accept(lines)
      #expect(try bench.rows("SELECT max(a) FROM audit") == ["2"])
    } else {
      #expect(try bench.refuse(lines).contains("triggers would notice"))
    }
  }
}
