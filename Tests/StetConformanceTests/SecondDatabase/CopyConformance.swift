import TestSupport
import Testing

@Suite struct CopyConformance {
  /// A loss, and the copy from a twin that makes it good.
  struct Restoration: Sendable, CustomTestStringConvertible {
    let testDescription: String
    let setup: Setup
    let loss: String
    let record: String

    /// With no `loss`, the record is erased.
    init(_ name: String, _ setup: Setup, _ record: String, after loss: String? = nil) {
      testDescription = name
      self.setup = setup
      self.record = record
      self.loss = loss ?? "erase " + record
    }
  }

  private static let people: Setup = """
    CREATE TABLE users(id KEY, name TEXT, logins INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE profiles(id KEY, owner INTEGER NOT NULL UNIQUE REFERENCES users, bio TEXT);
    CREATE TABLE folders(id KEY, owner INTEGER NOT NULL REFERENCES users, name TEXT);
    INSERT INTO users VALUES (1, 'Ada', 7), (2, 'Bo', 1);
    INSERT INTO profiles VALUES (1, 1, 'first'), (2, 2, NULL);
    INSERT INTO folders VALUES (1, 1, 'renamed'), (2, 2, 'inbox')
    """

  private static let shop: Setup = """
    CREATE TABLE city(id KEY, name TEXT);
    CREATE TABLE customer(id KEY, name TEXT, city INTEGER REFERENCES city);
    CREATE TABLE film(id KEY, title TEXT);
    CREATE TABLE rental(
      id KEY, customer INTEGER NOT NULL REFERENCES customer, film INTEGER NOT NULL REFERENCES film);
    CREATE TABLE payment(id KEY, rental INTEGER NOT NULL REFERENCES rental, amount INTEGER);
    CREATE TABLE review(id KEY, rental INTEGER REFERENCES rental, stars INTEGER);
    INSERT INTO city VALUES (1, 'Oslo'), (2, 'Rome'); INSERT INTO film VALUES (1, 'Up'), (2, 'Jaws'), (3, 'Ran');
    INSERT INTO customer VALUES (1, 'Ada', 1), (2, 'Bo', 1);
    INSERT INTO rental VALUES (1, 2, 1), (2, 1, 2), (3, 1, 3);
    INSERT INTO payment VALUES (1, 1, 10), (2, 2, 20), (3, 3, 30);
    INSERT INTO review VALUES (1, 2, 4), (2, 3, 5)
    """

  private static let restorations: [Restoration] = [
    Restoration("dependants and optional references", shop, "customer 1"),
    Restoration("several records", shop, "customer where name <> 'nobody'"),
    Restoration(
      "a record that has changed", shop, "customer 1",
      after: "sql UPDATE customer SET name = NULL, city = 2 WHERE id = 1"),
    Restoration("only some dependants", shop, "customer 1", after: "erase rental 3"),
    Restoration("a cycle", .teams, "teams 1"),
    Restoration("a reference within one table", .tree(onDelete: "CASCADE"), "tasks 2"),
    Restoration("an optional one", .tree(), "tasks 1"),
    Restoration("composite keys", .orders(), "orders 1"),
    Restoration("a record with a composite key", .orders(), "lines 1,2"),
    Restoration("two ways to one row", .accounts(owner: "NOT NULL"), "accounts 1"),
    Restoration("the count of its own children", .countedProjects(), "projects 1"),
    Restoration("a count in its parent", .countedProjects(), "tasks 1"),
    Restoration(
      "a count in the record, which is here", .countedProjects(), "projects 1",
      after: "delete tasks 2"),
    Restoration(
      "a count that was overwritten", .countedProjects(), "projects 1",
      after: "sql UPDATE projects SET n = 9 WHERE id = 1"),
    Restoration(
      "a count that still includes lost children", .countedProjects(), "projects where id > 0",
      after: "delete tasks 3\ndelete tasks 1\ndone\nedit projects 1\nset n 2"),
    Restoration(
      "the same in a parent", .countedProjects(), "tasks where id > 0",
      after: "delete tasks 3\ndelete tasks 1\ndone\nedit projects 1\nset n 2"),
    Restoration(
      "the same in one of two parents",
      Setup.countedProjects().adding(
        """
        CREATE TABLE people(id KEY, n INTEGER); INSERT INTO people VALUES (1, 3);
        ALTER TABLE tasks ADD COLUMN doer INTEGER REFERENCES people; UPDATE tasks SET doer = 1
        """,
        triggers: [
          Trigger("AFTER INSERT ON tasks", runs: "UPDATE people SET n = n + 1 WHERE id = new.doer"),
          Trigger("AFTER DELETE ON tasks", runs: "UPDATE people SET n = n - 1 WHERE id = old.doer"),
        ]), "tasks 1", after: "delete tasks 1\ndone\nedit projects 1\nset n 2"),
    Restoration(
      "a count that only goes up",
      people.adding(triggers: [
        Trigger(
          "AFTER INSERT ON folders",
          runs: "UPDATE users SET logins = logins + 1 WHERE id = new.owner")
      ]), "folders 1"),
    Restoration(
      "children that triggers make",
      people.adding(triggers: [
        Trigger("AFTER INSERT ON users", runs: "INSERT INTO profiles(owner) VALUES (new.id)"),
        Trigger(
          "AFTER INSERT ON users", runs: "INSERT INTO folders(owner, name) VALUES (new.id, 'inbox')"
        ),
      ]), "users 1"),
    Restoration(
      "a value that a trigger gives",
      people.adding(triggers: [
        Trigger(
          "BEFORE INSERT ON users", .assign(table: "users", column: "logins", expression: "0"))
      ]), "users 1"),
    Restoration(
      "a reference that went back to its default",
      """
      CREATE TABLE p(id KEY); CREATE TABLE c(id KEY, p INTEGER DEFAULT 1 REFERENCES p ON DELETE SET DEFAULT);
      INSERT INTO p VALUES (1), (2); INSERT INTO c VALUES (1, 1), (2, 2)
      """, "p 2"),
    Restoration(
      "rows without a key",
      Setup(
        """
        CREATE TABLE p(id KEY); CREATE TABLE tag(p INTEGER NOT NULL REFERENCES p, word TEXT);
        CREATE TABLE seen(p INTEGER REFERENCES p, n INTEGER);
        INSERT INTO p VALUES (1), (2); INSERT INTO tag VALUES (1, 'a'), (2, 'a'), (2, 'a'), (2, 'b');
        INSERT INTO seen VALUES (2, 5)
        """, needs: [.editsTablesWithoutKey]), "p 2"),
  ]

  @Test(arguments: Backend.engines, restorations)
  func aCopyLeavesWhatTheTwinHolds(backend: Backend, restoration: Restoration) throws {
    let bench = try Bench(backend, restoration.setup)
    let twin = try bench.twin()
    let whole = try twin.contents()
    try bench.accept("edit", restoration.loss, "done")
    let damaged = try bench.contents()
    try #require(damaged != whole)
    let copy = "copy from \(twin.asSource) \(restoration.record)"

    #expect(try bench.accept(copy, "undo", "done").hasSuffix("no changes; nothing was written\n"))
    try bench.accept(copy, "patch fix.stet", "cancel", copy, "done")
    #expect(try bench.contents() == whole)
    #expect(try bench.accept(copy, "done").hasPrefix("no changes\n"))
    try bench.accept("revert", "done")
    #expect(try bench.contents() == damaged)
    try bench.accept("source fix.stet")
    #expect(try bench.contents() == whole)
    #expect(try twin.contents() == whole)
  }

  @Test(arguments: Backend.pairs)
  func anEmptyDatabaseGetsTheParentsAndNotTheirOtherChildren(here: Backend, there: Backend) throws {
    let source = try Bench(there, Self.shop)
    let bench = try Bench(
      here,
      Setup(
        String(
          Self.shop.sql.prefix(upTo: #require(Self.shop.sql.firstRange(of: "INSERT")).lowerBound))))
    try bench.accept("copy from \(source.asSource) customer 1", "done")
    let keys = try ["city", "customer", "film", "rental", "payment", "review"].map {
      try bench.rows("SELECT id FROM \($0) ORDER BY id").joined(separator: ",")
    }
    #expect(keys == ["1", "1", "2,3", "2,3", "2,3", ""])
    try bench.application("INSERT INTO rental(customer, film) VALUES (1, 2)")
    #expect(try bench.rows("SELECT max(id) FROM rental") == ["4"])
  }

  @Test(arguments: Backend.engines)
  func laterWorkIsKeptAndCounted(backend: Backend) throws {
    let bench = try Bench(backend, .countedProjects())
    let twin = try bench.twin()
    try bench.application(
      """
      INSERT INTO tasks(project) VALUES (1), (1); DELETE FROM tasks WHERE id = 1;
      UPDATE tasks SET title = 'built' WHERE id = 2
      """)
    let output = try bench.accept("copy from \(twin.asSource) projects 1", "done")
    #expect(output.contains("projects.n is kept by triggers"))
    #expect(try bench.rows("SELECT n FROM projects WHERE id = 1") == ["4"])
    #expect(
      try bench.rows("SELECT title FROM tasks WHERE id < 3 ORDER BY id") == ["plan", "built"])
  }

  /// Each is the work on either side since they were alike, the payment to copy, and the balance afterwards.
  @Test(
    arguments: Backend.each(with: [
      ("SELECT 1", "INSERT INTO pay VALUES (2, 1, 5)", 2, "15"),
      ("SELECT 1", "INSERT INTO pay VALUES (2, 1, 5), (3, 1, 7)", 2, "15"),
      ("SELECT 1", "INSERT INTO pay VALUES (2, 1, -4), (3, 1, -1)", 2, "6"),
      ("DELETE FROM pay", "SELECT 1", 1, "10"),
      ("DELETE FROM pay; INSERT INTO pay VALUES (9, 1, 30)", "SELECT 1", 1, "40"),
      ("DELETE FROM pay", "INSERT INTO pay VALUES (2, 1, 5)", 1, "10"),
    ]))
  func aLedgerCountsEachPaymentOnce(
    backend: Backend, here: String, there: String, key: Int, balance: String
  ) throws {
    let ledger = Setup(
      """
      CREATE TABLE c(id KEY, balance INTEGER); CREATE TABLE pay(id KEY, c INTEGER NOT NULL REFERENCES c, amount INTEGER);
      INSERT INTO c VALUES (1, 10); INSERT INTO pay VALUES (1, 1, 10)
      """,
      triggers: [
        Trigger(
          "AFTER INSERT ON pay",
          runs: "UPDATE c SET balance = balance + new.amount WHERE id = new.c")
      ])
    let bench = try Bench(backend, ledger)
    let source = try bench.twin()
    try source.application(there)
    let before = try bench.contents(after: here)
    if there != "SELECT 1" {
      let errors = try bench.refuse(
        "copy from \(source.asSource) pay \(key)", flags: ["--read-only"])
      #expect(errors.contains("what triggers should make of c.balance"))
    }
    let result = try bench.run("copy from \(source.asSource) pay \(key)", "done")
    #expect(try result.status == 0 && bench.rows("SELECT balance FROM c") == [balance], "\(result)")
    #expect(
      result.errors.contains("c.balance for the copied rows, and that was undone") == (key == 1))
    try bench.accept("revert", "done")
    #expect(try bench.contents() == before)
  }

  @Test(arguments: Backend.engines)
  func aRecordThatCameAsAParentIsCountedOnceWhenItsRestFollows(backend: Backend) throws {
    let bench = try Bench(backend, .countedProjects())
    let twin = try bench.twin()
    let output = try bench.accept(
      "erase projects 1", "done", "copy from \(twin.asSource) tasks 1", "done")
    #expect(
      output.contains("projects.n is as the source has it, and may count rows that are not copied"))
    try bench.accept("copy from \(twin.asSource) projects 1", "done")
    #expect(try bench.contents() == twin.contents())
  }

  @Test(arguments: Backend.engines)
  func aRowIsNotAttachedToALaterRecordWithItsParentsKey(backend: Backend) throws {
    let bench = try Bench(
      backend,
      """
      CREATE TABLE u(login TEXT PRIMARY KEY, name TEXT, email TEXT); CREATE TABLE post(id KEY, login TEXT NOT NULL REFERENCES u);
      INSERT INTO u VALUES ('b', 'Bo', 'bo@example.org'); INSERT INTO post VALUES (1, 'b')
      """)
    let twin = try bench.twin()
    let copy = "copy from \(twin.asSource) post 1"
    let later = try bench.contents(
      after: "DELETE FROM post; UPDATE u SET name = 'Bea', email = 'bea@example.org'")
    #expect(try bench.run(copy, "done").errors.contains("conflict in u b"))
    try bench.accept(copy, "resolve theirs", "done")
    #expect(try bench.contents() == later)
    try bench.accept(copy + " skip u.email", "done")
    #expect(try bench.rows("SELECT name FROM u JOIN post USING (login)") == ["Bea"])
  }

  @Test(arguments: Backend.engines)
  func whatTriggersLogStays(backend: Backend) throws {
    let bench = try Bench(backend, Setup.projects().auditing("tasks"))
    let twin = try bench.twin()
    try bench.accept("delete tasks 3", "copy from \(twin.asSource) tasks 3", "done")
    #expect(
      try bench.rows("SELECT what FROM audit ORDER BY id") == ["delete tasks 3", "insert tasks 3"])
  }

  @Test(arguments: Backend.engines)
  func aKeyThatHasPassedToAnotherParentsRowIsAConflict(backend: Backend) throws {
    let bench = try Bench(backend, Self.shop)
    let twin = try bench.twin()
    try bench.accept("erase customer 1", "done")
    try bench.application("DELETE FROM film WHERE id = 3; INSERT INTO rental VALUES (3, 2, 1)")
    let copy = "copy from \(twin.asSource) customer 1"
    let before = try bench.contents()
    for lines in ["", "undo\nredo", "resolve theirs\nundo"] {
      let result = try bench.run(copy, lines, "done")
      #expect(result.status == 3 && result.errors.contains("conflict in rental 3"), "\(lines)")
    }
    try bench.accept(copy, "undo", "done")
    #expect(try bench.contents() == before)

    try bench.accept(copy, "resolve theirs", "done")
    let rest = """
      DELETE FROM payment WHERE id = 3; UPDATE review SET rental = NULL WHERE id = 2;
      UPDATE rental SET customer = 2, film = 1 WHERE id = 3; DELETE FROM film WHERE id = 3
      """
    #expect(try bench.contents() == bench.contentsOfTwin(after: rest))
    try bench.accept(copy, "resolve mine", "done")
    #expect(try bench.contents() == twin.contents())
  }

  @Test(arguments: Backend.engines)
  func aLaterRecordUnderTheSameKeyIsAConflict(backend: Backend) throws {
    let bench = try Bench(
      backend,
      """
      CREATE TABLE u(login TEXT PRIMARY KEY, created_at TIMESTAMP);
      CREATE TABLE post(id KEY, login TEXT NOT NULL REFERENCES u);
      INSERT INTO u VALUES ('ada', '2020-01-01 09:00:00'); INSERT INTO post VALUES (1, 'ada')
      """)
    let twin = try bench.twin()
    let copy = "copy from \(twin.asSource) u ada"
    let later = try bench.contents(
      after: "DELETE FROM post; UPDATE u SET created_at = '2026-05-05 10:00:00'")
    #expect(try bench.run(copy, "done").errors.contains("conflict in u ada"))
    try bench.accept(copy, "resolve theirs", "done")
    #expect(try bench.contents() == later)
    try bench.accept(copy, "resolve mine", "done")
    #expect(try bench.contents() == twin.contents())
  }

  @Test(arguments: Backend.engines, ["projects 1", "tasks 2"])
  func aRowThatTheSandboxHasDeletedIsCountedAgain(backend: Backend, record: String) throws {
    let bench = try Bench(backend, .countedProjects())
    let twin = try bench.twin()
    try bench.accept("edit", "delete tasks 2", "copy from \(twin.asSource) \(record)", "done")
    #expect(try bench.contents() == twin.contents())
  }

  @Test(arguments: Backend.engines)
  func aCopySeesTheSandboxAndCanBeAmended(backend: Backend) throws {
    let bench = try Bench(backend, .countedProjects())
    let twin = try bench.twin()
    let lines =
      "erase projects 1\ncopy from \(twin.asSource) projects 1\nedit tasks 2\nset title x\ndone"
    let expected = try bench.contentsOfTwin(after: "UPDATE tasks SET title = 'x' WHERE id = 2")
    try bench.accept(lines, "done")
    #expect(try bench.contents() == expected)
  }

  @Test(arguments: Backend.pairs)
  func declaredReferencesAreFollowed(here: Backend, there: Backend) throws {
    let setup: Setup = """
      CREATE TABLE p(id KEY); CREATE TABLE c(id KEY, p INTEGER NOT NULL);
      INSERT INTO p VALUES (1), (2); INSERT INTO c VALUES (1, 1), (2, 2)
      """
    let (bench, source) = try (Bench(here, setup), Bench(there, setup))
    try bench.application("DELETE FROM c; DELETE FROM p")
    try bench.accept("declare c.p references p", "copy from \(source.asSource) p 2", "done")
    #expect(try bench.rows("SELECT * FROM c") == ["2|2"])
  }

  @Test(arguments: Backend.pairs)
  func whatOnlyOneSideHas(here: Backend, there: Backend) throws {
    let source = try Bench(
      there,
      """
      CREATE TABLE t(id KEY, name TEXT, old TEXT, unused TEXT); CREATE TABLE gone(id KEY, t INTEGER NOT NULL REFERENCES t);
      INSERT INTO t VALUES (1, 'Ada', 'x', NULL), (2, 'Bo', NULL, NULL); INSERT INTO gone VALUES (1, 1)
      """)
    let bench = try Bench(
      here,
      "CREATE TABLE t(id KEY, name TEXT, tier TEXT NOT NULL DEFAULT 'free'); CREATE TABLE own(id KEY)"
    )
    let copy = "copy from \(source.asSource)"
    let refusals = [
      "t 1":
        "gone 1 is part of the copy, and there is no table gone here; to leave it out, add skip gone",
      "t 1 skip gone":
        "only the source has t.old, and t 1 holds a value there; to leave it out, add skip t.old",
      "t 1 skip t.id": "t.id is part of its table's key", "t 1 skip t.olde": "did you mean old?",
      "t 9": "in the source: there is no t 9",
      "t where id > 2": "no row of t in the source matches",
      "t where tier = 'free'": "in the source: ", "own 1": "the source has no table own",
      "t 2 skip tt.name": "no field or table tt.name to skip", "gone 1": "there is no table gone",
      "t": "the key is missing",
    ]
    for (rest, words) in refusals {
      #expect(try bench.refuse("\(copy) \(rest)", "done").contains(words))
    }
    try bench.accept("\(copy) t 2", "\(copy) t skip t.old, t.name,gone where id = 1", "done")
    #expect(try bench.rows("SELECT * FROM t ORDER BY id") == ["1|NULL|free", "2|Bo|free"])
  }

  @Test(arguments: Backend.allCases)
  func aSourceThatWillNotDoStagesNothing(backend: Backend) throws {
    let shell = try Bench(backend, Self.shop)
    for command in ["copy from %@ customer 1", "compare with %@"] {
      let same = try shell.refuse(command.replacing("%@", with: shell.asSource))
      #expect(same.contains("the source is this very database; name another"))
      let missing = try shell.refuse(command.replacing("%@", with: "nothing.db"))
      #expect(missing.contains("cannot open nothing.db as the source: no such file"))
    }
    #expect(!shell.folder.contains("nothing.db"))
  }
}
