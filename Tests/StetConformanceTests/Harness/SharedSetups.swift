import TestSupport

extension Setup {
  static func shop(_ more: String = "", triggers: [Trigger] = []) -> Setup {
    Setup(ShopSchema.sql).adding(more, triggers: triggers)
  }

  /// The tables of stet's sample store.
  static let recipes: Setup = """
    CREATE TABLE item(id KEY, timestamp TIMESTAMP NOT NULL DEFAULT '2026-01-01 09:00:00');
    CREATE TABLE person(id KEY, name TEXT NOT NULL CHECK (trim(name) <> ''));
    CREATE TABLE recipe(
      id KEY, title TEXT, prep_time_minutes INTEGER, tags TEXT NOT NULL DEFAULT '[]',
      author INTEGER REFERENCES person);
    INSERT INTO item(id) VALUES (1), (2), (3), (4), (5);
    INSERT INTO person VALUES (1, 'Julia Child'), (2, 'Edna Lewis'), (3, 'Marcella Hazan');
    INSERT INTO recipe(title, author) VALUES ('Onion soup', 1), ('Biscuits', 2), ('Tomato sauce', 3)
    """

  /// Each row that is added to `e` fires a trigger, which works on `t`.
  static func events(running statements: String) -> Setup {
    Setup(
      """
      CREATE TABLE t(id KEY, v INTEGER); CREATE TABLE e(id KEY, n INTEGER);
      CREATE TABLE k(id KEY, v INTEGER, l TEXT);
      INSERT INTO t VALUES (1, 0), (2, 20), (3, 30); INSERT INTO k VALUES (1, 0, 'zero')
      """, triggers: [Trigger("AFTER INSERT ON e", runs: statements)])
  }

  static let addingEvents: Setup = events(running: "UPDATE t SET v = v + new.n")
  static let renumberingEvents: Setup = events(
    running: (1...3).map { "UPDATE t SET id = id - 1 WHERE id = \($0)" }.joined(separator: "; "))

  /// Project 1 has two tasks and project 2 has one, as `n` says.
  static func projects(onDelete action: String = "NO ACTION") -> Setup {
    """
    CREATE TABLE projects(id KEY, slug TEXT UNIQUE, n INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE tasks(
      id KEY, project INTEGER NOT NULL REFERENCES projects ON DELETE \(action), title TEXT);
    INSERT INTO projects VALUES (1, 'a', 2), (2, NULL, 1);
    INSERT INTO tasks VALUES (1, 1, 'plan'), (2, 1, 'build'), (3, 2, 'ship')
    """
  }

  /// The same, with triggers that keep `n`.
  static func countedProjects(onDelete action: String = "NO ACTION") -> Setup {
    let raise = "UPDATE projects SET n = n + 1 WHERE id = new.project"
    let lower = "UPDATE projects SET n = n - 1 WHERE id = old.project"
    return projects(onDelete: action).adding(triggers: [
      Trigger("AFTER INSERT ON tasks", runs: raise),
      Trigger("AFTER DELETE ON tasks", runs: lower),
      Trigger("AFTER UPDATE OF project ON tasks", runs: "\(lower); \(raise)"),
    ])
  }

  /// Lines are keyed by their order and their number, and refunds refer to them by both.
  static func orders(refundAction action: String = "") -> Setup {
    """
    CREATE TABLE orders(id KEY, who TEXT);
    CREATE TABLE lines(
      order_id INTEGER NOT NULL REFERENCES orders, no INTEGER NOT NULL, what TEXT,
      PRIMARY KEY(order_id, no));
    CREATE TABLE refunds(
      id KEY, order_id INTEGER NOT NULL, no INTEGER NOT NULL,
      FOREIGN KEY(order_id, no) REFERENCES lines \(action));
    INSERT INTO orders VALUES (1, 'Ada'), (2, 'Bo');
    INSERT INTO lines VALUES (1, 1, 'nail'), (1, 2, 'bolt'), (2, 3, 'nut');
    INSERT INTO refunds VALUES (1, 1, 2), (2, 2, 3)
    """
  }

  /// A task is reached from its account both through its project and through its user.
  static func accounts(owner rule: String) -> Setup {
    """
    CREATE TABLE accounts(id KEY);
    CREATE TABLE users(id KEY, account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE);
    CREATE TABLE projects(id KEY, account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE);
    CREATE TABLE tasks(
      id KEY, project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
      owner INTEGER \(rule) REFERENCES users);
    INSERT INTO accounts VALUES (1), (2); INSERT INTO users VALUES (1, 1), (2, 2);
    INSERT INTO projects VALUES (1, 1), (2, 2);
    INSERT INTO tasks VALUES (1, 1, 1), (2, 1, 2), (3, 2, 2)
    """
  }

  /// A tree whose keys are in no order of descent: 2 is the root, above 1 and 4, and 1 is above 3.
  static func tree(onDelete action: String = "NO ACTION") -> Setup {
    """
    CREATE TABLE tasks(id KEY, parent_id INTEGER REFERENCES tasks ON DELETE \(action));
    INSERT INTO tasks VALUES (2, NULL), (1, 2), (3, 1), (4, 2)
    """
  }

  /// Each team has members, one of whom is its captain.
  static let teams: Setup = """
    CREATE TABLE teams(id KEY, name TEXT);
    CREATE TABLE members(id KEY, team INTEGER NOT NULL REFERENCES teams);
    ALTER TABLE teams ADD COLUMN captain INTEGER REFERENCES members;
    INSERT INTO teams(id, name) VALUES (1, 'red'), (2, 'blue');
    INSERT INTO members VALUES (1, 1), (2, 1), (3, 2);
    UPDATE teams SET captain = id * 2 - 1
    """
}
