import Testing

/// One command may change rows that refer to each other, in an order that no engine takes row by row.
/// Its patch still applies, and fires each trigger as often as the command does.
@Suite struct JointPatchConformance {
  private static func audited(_ setup: Setup) -> Setup { setup.auditing("tasks", inOrder: false) }

  private static func statement(_ name: String, _ setup: Setup, _ sql: String) -> Example {
    Example(name, setup, "sql " + sql, .saved(as: sql))
  }

  private static let tree: Setup = audited(.tree())

  private static let chapters: Setup = Setup(
    """
    CREATE TABLE chapters(book TEXT, no INTEGER, follows INTEGER, PRIMARY KEY(book, no),
      FOREIGN KEY(book, follows) REFERENCES chapters);
    INSERT INTO chapters VALUES ('it''s', 1, NULL), ('it''s', 2, 1), ('it''s', 3, 2), ('b', 1, NULL)
    """
  ).auditing("chapters(book, no)", inOrder: false)

  private static let examples: [Example] = [
    Example(
      "an erased project's member goes only by a later cascade",
      Setup(
        """
        CREATE TABLE accounts(id KEY); CREATE TABLE users(id KEY, account INTEGER REFERENCES accounts ON DELETE CASCADE);
        CREATE TABLE projects(id KEY, account INTEGER NOT NULL REFERENCES accounts, n INTEGER);
        CREATE TABLE members(id KEY, project INTEGER NOT NULL REFERENCES projects,
          person INTEGER REFERENCES users ON DELETE CASCADE);
        INSERT INTO accounts VALUES (1); INSERT INTO users VALUES (1, 1); INSERT INTO projects VALUES (1, 1, 1);
        INSERT INTO members VALUES (1, 1, 1)
        """,
        triggers: [Trigger("AFTER DELETE ON members", runs: "UPDATE projects SET n = n - 1")]),
      "erase accounts 1",
      .saved(as: "DELETE FROM members; DELETE FROM projects; DELETE FROM accounts")),
    statement(
      "a circle is deleted", audited(.tree().adding("UPDATE tasks SET parent_id = 3 WHERE id = 2")),
      "DELETE FROM tasks"),
    statement(
      "a chain with a composite key is deleted", chapters, "DELETE FROM chapters WHERE book <> 'b'"),
    statement(
      "children come before their parents", tree, "INSERT INTO tasks VALUES (7, 8), (8, 9), (9, 1)"),
    statement("new rows form a circle", tree, "INSERT INTO tasks VALUES (7, 8), (8, 7)"),
    statement(
      "a tree is renumbered", tree, "UPDATE tasks SET id = id + 10, parent_id = parent_id + 10"),
    statement(
      "a chain with a composite key is renamed", chapters,
      "UPDATE chapters SET book = 'c' WHERE book <> 'b'"),
    Example(
      "a root that is its own parent is copied",
      audited(
        .tree().adding(
          "UPDATE tasks SET parent_id = 2 WHERE id = 2; DELETE FROM tasks WHERE id IN (3, 4)")),
      "clone tasks 2 with tasks",
      .saved(
        as: """
          INSERT INTO tasks(parent_id) VALUES (3); INSERT INTO tasks(parent_id) VALUES (3)
          """)),
  ]

  @Test(arguments: Backend.engines, examples)
  func thePatchApplies(backend: Backend, example: Example) throws {
    try example.checkPatch(on: backend)
    try example.checkProposal(on: backend)
  }

  @Test(arguments: Backend.engines)
  func rowsThatShareAStatementAreStillChecked(backend: Backend) throws {
    let bench = try Bench(backend, Self.audited(.tree(onDelete: "CASCADE")))
    try bench.accept("edit", "sql delete from tasks", "patch fix.stet", "cancel")
    try bench.application("UPDATE tasks SET parent_id = 4 WHERE id = 2")
    let before = try bench.contents()
    #expect(try bench.refuse(bench.folder.read("fix.stet")).contains("expected"))
    #expect(try bench.contents() == before)
  }
}
