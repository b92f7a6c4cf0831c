import StetDrafts
import StetEngine
import Testing

@testable import StetSaving
@testable import StetStore

@Suite struct WritePlanTests {
  private static let plain: String = """
    CREATE TABLE t(id INTEGER PRIMARY KEY, a, b); CREATE TABLE e(id INTEGER PRIMARY KEY);
    CREATE TABLE c(id INTEGER PRIMARY KEY, t REFERENCES t ON DELETE CASCADE ON UPDATE SET NULL);
    INSERT INTO t VALUES (1, 0, 0), (2, 0, 0); INSERT INTO c VALUES (7, 2);
    """
  private static let watched: String =
    plain + "CREATE TRIGGER w AFTER INSERT ON e BEGIN SELECT b FROM t; END;"
  private static let around: [String] = [
    "UPDATE t SET a = 1 WHERE id = 1", "INSERT INTO e VALUES (1)",
    "UPDATE t SET b = 2 WHERE id = 1",
  ]

  private func commands(_ schema: String, _ statements: [String]) throws -> [String] {
    let planner = try Planner(schema)
    for statement in statements { try planner.run(statement) }
    return try planner.commands()
  }

  @Test func changesToOneRowAreOneWrite() throws {
    #expect(try commands(Self.plain, Self.around) == ["update t 1 a=1 b=2", "insert e new1"])
  }

  @Test func aTriggerInBetweenKeepsThemApart() throws {
    #expect(
      try commands(Self.watched, Self.around) == [
        "update t 1 a=1", "insert e new1", "update t 1 b=2",
      ])
  }

  @Test func aDeleteTakesItsRowsUpdateToItsOwnPlace() throws {
    let statements = Self.around.dropLast() + ["DELETE FROM t WHERE id = 1"]
    #expect(try commands(Self.plain, Array(statements)) == ["insert e new1", "delete t 1"])
  }

  @Test func cascadesArePredictedAndNotWritten() throws {
    let planner = try Planner(Self.plain, "DELETE FROM t WHERE id = 2")
    #expect(try planner.commands() == ["delete t 2, (delete c 7)"])
    #expect(try planner.withPlan { try $0.writes.count == 1 && $0.setsOffActions() })
  }

  @Test func aKeyThatComesBackHasStillEmptiedItsChildren() throws {
    let statements = ["UPDATE t SET id = 5 WHERE id = 2", "UPDATE t SET id = 2 WHERE id = 5"]
    #expect(
      try commands(Self.plain, statements) == [
        "update t 2 id=5, (update c 7 t=null)", "update t 5 id=2",
      ])
  }

  @Test func aRowThatIsDeletedAgainIsWrittenOnlyIfItLeftATrace() throws {
    let passing = ["INSERT INTO e VALUES (9)", "DELETE FROM e"]
    #expect(try commands(Self.plain, passing) == [])
    let counting = "UPDATE t SET a = (SELECT count(*) FROM e) WHERE id = 1"
    #expect(
      try commands(Self.plain, [passing[0], counting, passing[1]]) == [
        "insert e new1", "update t 1 a=1", "delete e new1",
      ])
  }

  @Test func aTriggersReachFollowsActionsAndFurtherTriggers() throws {
    let planner = try Planner(
      Self.plain + """
        CREATE TRIGGER a AFTER DELETE ON c BEGIN INSERT INTO e VALUES (old.id); END;
        CREATE TRIGGER b AFTER INSERT ON e BEGIN UPDATE t SET b = 1; END;
        """, "DELETE FROM t WHERE id = 2")
    let (t, e, c) = try (
      planner.store.table(named: "t").id, planner.store.table(named: "e").id,
      planner.store.table(named: "c").id
    )
    let reach = try planner.withPlan(\.reach)
    #expect(reach.actionTables == [c] && reach.triggerTables == [e, t] && reach.watchesActions)
    #expect(reach.insertedTables == [e] && reach.updatedColumns == [t: ColumnSet([2])])
  }

  @Test func aStampReachesNoOtherRow() throws {
    let planner = try Planner(
      Self.plain
        + "CREATE TRIGGER s AFTER UPDATE OF a ON t BEGIN UPDATE t SET b = 9 WHERE id = new.id; END;",
      "UPDATE t SET a = 1")
    #expect(try planner.withPlan(\.reach.triggers) == .ownRowOnly)
  }

  // MARK: Copies

  private func cloned() throws -> Planner {
    let planner = try Planner(
      """
      CREATE TABLE p(id INTEGER PRIMARY KEY, slug UNIQUE, n);
      CREATE TABLE c(id INTEGER PRIMARY KEY, p REFERENCES p); CREATE TABLE e(id INTEGER PRIMARY KEY);
      INSERT INTO p VALUES (1, 10, 1); INSERT INTO c VALUES (1, 1);
      CREATE TRIGGER n AFTER INSERT ON c BEGIN UPDATE p SET n = n + 1 WHERE id = new.p; END;
      """)
    let (row, table) = try planner.row(1, of: "p")
    _ = try planner.store.clone(row, in: table, with: [planner.store.table(named: "c")])
    return planner
  }

  @Test func aCopysUniqueValueGoesIntoItsInsertAndAnyOtherComesAfterTheTriggers() throws {
    let planner = try cloned()
    try planner.store.set("n", to: .integer(5))
    try planner.store.set("slug", to: .integer(20))
    #expect(
      try planner.commands() == [
        "insert p new1 slug=20 n=1, insert c new2 p=new1", "update p new1 n=5",
      ])
  }

  @Test func aUniqueValueThatIsChangedAgainAfterOtherWorkIsAnUpdate() throws {
    let planner = try cloned()
    try planner.store.set("slug", to: .integer(20))
    try planner.run("INSERT INTO e VALUES (1)")
    try planner.store.set("slug", to: .integer(30))
    #expect(try planner.commands().last == "update p new1 slug=30")
  }
}
