import Testing

/// `erase`, `merge` and `clone` are one command each, so stet chooses the order of their writes. It
/// must be one that the engine accepts, and in which each trigger fires once for each row.
@Suite struct WriteOrderConformance {
  private static let auditedProjects: Setup =
    Setup.projects().auditing("projects", "tasks", inOrder: false)

  private static func auditedOrders(refundAction: String = "") -> Setup {
    Setup.orders(refundAction: refundAction)
      .auditing("orders", "lines(order_id, no)", "refunds", inOrder: false)
  }

  private static func auditedAccounts(owner: String) -> Setup {
    Setup.accounts(owner: owner).auditing("accounts", "users", "projects", "tasks", inOrder: false)
  }

  private static let copyOfProject: String = """
    INSERT INTO projects(slug, n) VALUES ('b', 2);
    INSERT INTO tasks(project, title) VALUES (3, 'plan'), (3, 'build')
    """
  private static let copyOfOrder: String = """
    INSERT INTO orders(who) VALUES ('Ada'); INSERT INTO lines VALUES (3, 1, 'nail'), (3, 2, 'bolt')
    """

  private static let clones: [Example] = [
    Example(
      "a copied line's trigger finds its order",
      Setup.orders().adding(
        "CREATE TABLE seen(who TEXT)",
        triggers: [
          Trigger(
            "AFTER INSERT ON lines",
            runs: "INSERT INTO seen VALUES ((SELECT who FROM orders WHERE id = new.order_id))")
        ]), "clone orders 1 with lines", .saved(as: copyOfOrder)),
    Example(
      "a copied refund's guard finds its line",
      auditedOrders().adding(triggers: [
        Trigger(
          "BEFORE INSERT ON refunds",
          when: "NOT EXISTS (SELECT 1 FROM lines WHERE order_id = new.order_id AND no = new.no)",
          .refuse(message: "no line"))
      ]), "clone orders 1 with refunds, lines",
      .saved(as: copyOfOrder + "; INSERT INTO refunds(order_id, no) VALUES (3, 2)")),
    Example(
      "a copy's unique value is mended, with audited children",
      Setup.projects().auditing("tasks"), "clone projects 1 with tasks\nset slug b",
      .saved(as: copyOfProject)),
    Example(
      "a copy's unique value is mended, with everything audited", auditedProjects,
      "clone projects 1 with tasks\nset slug b", .saved(as: copyOfProject)),
    Example(
      "a copy's unique value is mended, with counted children", .countedProjects(),
      "clone projects 1 with tasks\nset slug b", .saved(as: copyOfProject)),
    Example(
      "a copy's count is set after its children have raised it", .countedProjects(),
      "clone projects 1 with tasks\nset slug b\nset n 0",
      .saved(as: copyOfProject + "; UPDATE projects SET n = 0 WHERE slug = 'b'")),
    Example(
      "a copy's natural key is mended, with audited children",
      Setup(
        """
        CREATE TABLE shops(code TEXT PRIMARY KEY);
        CREATE TABLE tills(shop TEXT REFERENCES shops, no INTEGER, PRIMARY KEY(shop, no));
        INSERT INTO shops VALUES ('a'); INSERT INTO tills VALUES ('a', 1), ('a', 2)
        """
      ).auditing("shops(code)", "tills(shop, no)"), "clone shops a with tills\nset code b",
      .saved(as: "INSERT INTO shops VALUES ('b'); INSERT INTO tills VALUES ('b', 1), ('b', 2)")),
  ]

  private static let erasures: [Example] = [
    Example(
      "erase reaches a row by a cascade and by an optional reference", auditedAccounts(owner: ""),
      "erase accounts 1",
      .saved(as: "DELETE FROM tasks WHERE project = 1; DELETE FROM accounts WHERE id = 1")),
    Example(
      "erase empties the optional reference of another account's row", auditedAccounts(owner: ""),
      "erase accounts 2",
      .saved(
        as: """
          UPDATE tasks SET owner = NULL WHERE id = 2; DELETE FROM tasks WHERE id = 3;
          DELETE FROM accounts WHERE id = 2
          """)),
    Example(
      "erase reaches a row by a cascade and by a required reference",
      auditedAccounts(owner: "NOT NULL"),
      "erase accounts 1",
      .saved(as: "DELETE FROM tasks WHERE project = 1; DELETE FROM accounts WHERE id = 1")),
    Example(
      "erase reaches another account's row by a required reference",
      auditedAccounts(owner: "NOT NULL"),
      "erase accounts 2",
      .saved(as: "DELETE FROM tasks WHERE owner = 2; DELETE FROM accounts WHERE id = 2")),
    Example(
      "erase goes through a composite key", auditedOrders(), "erase orders 1",
      .saved(
        as: """
          DELETE FROM refunds WHERE order_id = 1; DELETE FROM lines WHERE order_id = 1;
          DELETE FROM orders WHERE id = 1
          """)),
    Example(
      "erase takes counted children", .countedProjects(), "erase projects 1",
      .saved(as: "DELETE FROM tasks WHERE project = 1; DELETE FROM projects WHERE id = 1")),
    Example(
      "erase cascades to counted children", .countedProjects(onDelete: "CASCADE"),
      "erase projects 1", .saved(as: "DELETE FROM projects WHERE id = 1")),
    Example(
      "erase leaves a tree's branches", Setup.tree().auditing("tasks", inOrder: false),
      "erase tasks 2",
      .saved(
        as: "UPDATE tasks SET parent_id = NULL WHERE parent_id = 2; DELETE FROM tasks WHERE id = 2")
    ),
    Example(
      "erase goes round a cycle", Setup.teams.auditing("members", inOrder: false), "erase teams 1",
      .saved(
        as: """
          UPDATE teams SET captain = NULL WHERE id = 1; DELETE FROM members WHERE team = 1;
          DELETE FROM teams WHERE id = 1
          """)),
    Example(
      "one statement deletes a whole tree", Setup.tree().auditing("tasks", inOrder: false),
      "sql delete from tasks", .saved(as: "DELETE FROM tasks")),
    Example(
      "one condition deletes a branch", Setup.tree().auditing("tasks", inOrder: false),
      "delete tasks where id in (1, 3)", .saved(as: "DELETE FROM tasks WHERE id IN (1, 3)")),
    Example(
      "one statement deletes a tree that cascades",
      Setup.tree(onDelete: "CASCADE").auditing("tasks", inOrder: false), "sql delete from tasks",
      .saved(as: "DELETE FROM tasks")),
  ]

  private static let merges: [Example] = [
    // No order of plain statements is valid at each step, so the twin writes its audit by hand.
    Example(
      "merge moves keys that others refer to", auditedOrders(), "merge orders 1 into 2",
      .saved(
        as: """
          INSERT INTO lines VALUES (2, 1, 'nail'), (2, 2, 'bolt'); UPDATE refunds SET order_id = 2;
          DELETE FROM lines WHERE order_id = 1; DELETE FROM orders WHERE id = 1; DELETE FROM audit;
          INSERT INTO audit VALUES
            ('update lines 2,1'), ('update lines 2,2'), ('update refunds 1'), ('delete orders 1')
          """)),
    Example(
      "merge moves keys that cascade", auditedOrders(refundAction: "ON UPDATE CASCADE"),
      "merge orders 1 into 2",
      .saved(
        as: "UPDATE lines SET order_id = 2 WHERE order_id = 1; DELETE FROM orders WHERE id = 1")
    ),
    Example(
      "merge moves audited children", auditedProjects, "merge projects 1 into 2",
      .saved(
        as: "UPDATE tasks SET project = 2 WHERE project = 1; DELETE FROM projects WHERE id = 1")),
    Example(
      "merge moves counted children out of a cascade's way", .countedProjects(onDelete: "CASCADE"),
      "merge projects 1 into 2",
      .saved(
        as: "UPDATE tasks SET project = 2 WHERE project = 1; DELETE FROM projects WHERE id = 1")),
  ]

  private static let examples: [Example] = clones + erasures + merges

  @Test(arguments: Backend.engines, examples)
  func theSaveIsAccepted(backend: Backend, example: Example) throws {
    try example.checkSave(on: backend)
  }

  @Test(arguments: Backend.engines, examples)
  func thePatchApplies(backend: Backend, example: Example) throws {
    try example.checkPatch(on: backend)
    try example.checkProposal(on: backend)
  }

  @Test(arguments: Backend.engines, examples)
  func theDiffRunsInTheEnginesClient(backend: Backend, example: Example) throws {
    try example.checkDiffSQL(on: backend)
  }
}
