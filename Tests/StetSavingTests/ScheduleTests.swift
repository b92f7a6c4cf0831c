import StetDrafts
import StetEngine
import Testing

@testable import StetSaving
@testable import StetStore

@Suite struct ScheduleTests {
  private static let ranked: String =
    "CREATE TABLE t(id INTEGER PRIMARY KEY, u UNIQUE); INSERT INTO t VALUES (1, 1), (2, 2), (3, 3);"
  private static let orders: String = """
    CREATE TABLE o(id INTEGER PRIMARY KEY); CREATE TABLE note(id INTEGER PRIMARY KEY);
    CREATE TABLE line(o INTEGER REFERENCES o, no INTEGER, PRIMARY KEY (o, no));
    CREATE TABLE refund(id INTEGER PRIMARY KEY, o INTEGER, no INTEGER, FOREIGN KEY (o, no) REFERENCES line);
    INSERT INTO o VALUES (1), (2); INSERT INTO line VALUES (1, 5); INSERT INTO refund VALUES (8, 1, 5);
    """

  @Test func aRowComesAfterTheOneWhoseValueItTakes() throws {
    let planner = try Planner(Self.ranked, "UPDATE t SET u = u + 1")
    #expect(try planner.rounds() == ["update t 3 u=4", "update t 2 u=3", "update t 1 u=2"])
  }

  @Test func aCircleOfUniqueValuesIsBrokenByOneTemporaryValue() throws {
    let planner = try Planner(Self.ranked, "UPDATE t SET u = u % 3 + 1")
    let steps = try planner.withPlan { plan in
      let writer = plan.view.transaction.writer(for: plan.view.catalog)
      return try Script(plan.commands, of: plan, knowsAllKeys: true, writer: writer).commands[0]
        .steps
    }
    #expect(steps.map(\.kind) == [.temporary, .plain])
    #expect(
      try steps.map { try planner.describe($0.writes) } == [
        "update t 1 u=null", "update t 3 u=1, update t 2 u=3, update t 1 u=2",
      ])
  }

  @Test func aMergeIsOneCommandWhoseMovedKeysAreAKnot() throws {
    let planner = try Planner(Self.orders)
    let (source, table) = try planner.row(1, of: "o")
    _ = try planner.store.merge(source, into: planner.row(2, of: "o").row, in: table)
    #expect(try planner.commands().count == 1)
    #expect(try planner.rounds() == ["[update line 1,5 o=2, update refund 8 o=2]", "delete o 1"])
  }

  @Test func cascadesThatWouldBlockEachOtherAreWrittenFirst() throws {
    let planner = try Planner(
      """
      CREATE TABLE account(id INTEGER PRIMARY KEY);
      CREATE TABLE person(id INTEGER PRIMARY KEY, a REFERENCES account ON DELETE CASCADE);
      CREATE TABLE task(id INTEGER PRIMARY KEY, a REFERENCES account ON DELETE CASCADE, p REFERENCES person);
      INSERT INTO account VALUES (1); INSERT INTO person VALUES (2, 1); INSERT INTO task VALUES (3, 1, 2);
      """, "DELETE FROM account")
    #expect(
      try planner.rounds { try $0.commandsMendedForForeignKeys()?.last } == [
        "delete task 3", "(delete person 2)", "delete account 1",
      ])
  }

  // MARK: Drafts that are invalid on the way

  private static let childFirst: [String] = [
    "INSERT INTO note VALUES (1)", "INSERT INTO line VALUES (9, 1)", "INSERT INTO note VALUES (2)",
    "INSERT INTO o VALUES (9)", "INSERT INTO note VALUES (3)",
  ]

  private func planner(_ schema: String, _ statements: [String]) throws -> Planner {
    let planner = try Planner(schema)
    for statement in statements { try planner.run(statement) }
    return planner
  }

  private func stretches(_ schema: String, _ statements: [String]) throws -> InvalidStretches {
    try planner(schema, statements).withPlan {
      try InvalidStretches(in: $0.commands, over: $0.view)
    }
  }

  @Test func aStretchLastsUntilTheReferenceIsWholeAgain() throws {
    #expect(try stretches(Self.orders, Self.childFirst).brokenReferences == [1..<4])
    #expect(try stretches(Self.orders, Self.childFirst.reversed()).brokenReferences == [])
  }

  @Test func aKeyThatIsAwayForAWhileMattersOnlyIfItHasChildren() throws {
    for (key, expected) in [(1, [0..<2]), (2, [])] {
      let statements = ["DELETE FROM o WHERE id = \(key)", "INSERT INTO o VALUES (\(key))"]
      #expect(try stretches(Self.orders, statements).brokenReferences == expected)
    }
  }

  @Test func aSharedUniqueValueIsFound() throws {
    let statements = ["INSERT INTO t VALUES (4, 1)", "DELETE FROM t WHERE id = 1"]
    #expect(try stretches(Self.ranked, statements).breaksUniqueKey)
    #expect(try !stretches(Self.ranked, statements.reversed()).breaksUniqueKey)
  }

  @Test(arguments: [("INSERT INTO log VALUES (new.o)", true), ("SELECT * FROM o", false)])
  func aStretchIsJoinedUnlessATriggerCouldTell(body: String, isJoined: Bool) throws {
    let schema =
      Self.orders + "CREATE TABLE log(o); CREATE TRIGGER t AFTER INSERT ON line BEGIN \(body); END;"
    let mended = try planner(schema, Self.childFirst).withPlan {
      try $0.commandsMendedForForeignKeys()
    }
    #expect(mended?.map(\.writes.count) == (isJoined ? [1, 3, 1] : nil))
  }
}
