import Testing

/// `diff sql` runs in the engine's own client as it is printed, and leaves what `done` leaves.
@Suite struct DiffSQLConformance {
  private static func blog(_ action: String = "") -> Setup {
    """
    CREATE TABLE users(id KEY, name TEXT UNIQUE);
    CREATE TABLE posts(id KEY, author INTEGER NOT NULL REFERENCES users \(action), body TEXT);
    INSERT INTO users VALUES (1, 'Ada'), (2, 'Bo');
    INSERT INTO posts VALUES (1, 1, 'one'), (2, 1, 'two'), (3, 2, 'three')
    """
  }

  private static let mentoring: Setup = """
    CREATE TABLE teams(id KEY, name TEXT); CREATE TABLE users(id KEY, team INTEGER REFERENCES teams);
    CREATE TABLE pairs(id KEY, mentor INTEGER REFERENCES users ON UPDATE CASCADE,
      pupil INTEGER REFERENCES users ON UPDATE CASCADE);
    INSERT INTO users VALUES (1, NULL), (2, NULL); INSERT INTO pairs VALUES (1, 1, 2), (2, 2, 1)
    """

  private static let withoutAda: String =
    "DELETE FROM posts WHERE author = 1; DELETE FROM users WHERE id = 1"

  private static let deletes: [Example] = [
    Example(
      "a parent is edited and then erased", blog(), "edit users 1\nset name x\nerase users 1\ndone",
      .saved(as: withoutAda)),
    Example(
      "a parent is deleted before its children", blog(),
      "delete users 1\ndelete posts where author = 1", .saved(as: withoutAda)),
    Example(
      "a parent is deleted before its children are moved", blog("ON DELETE RESTRICT"),
      "delete users 1\nsql update posts set author = 2",
      .saved(as: "UPDATE posts SET author = 2; DELETE FROM users WHERE id = 1")),
    Example(
      "a delete cascades to audited rows", blog("ON DELETE CASCADE").auditing("users", "posts"),
      "delete users 1", .saved(as: "DELETE FROM users WHERE id = 1")),
    Example(
      "a child is moved out of a cascade's way", blog("ON DELETE CASCADE"),
      "sql update posts set author = 2 where id = 1\ndelete users 1",
      .saved(as: "UPDATE posts SET author = 2 WHERE id = 1; DELETE FROM users WHERE id = 1")),
    Example(
      "a deleted row's key and unique value are taken", blog("ON DELETE CASCADE"),
      "delete users 1\nadd users id=1 name=Ada",
      .saved(as: "DELETE FROM users WHERE id = 1; INSERT INTO users VALUES (1, 'Ada')")),
    Example(
      "a cycle is erased", .teams, "erase teams 1",
      .saved(
        as: """
          UPDATE teams SET captain = NULL WHERE id = 1; DELETE FROM members WHERE team = 1;
          DELETE FROM teams WHERE id = 1
          """)),
    Example("a tree is deleted", .tree(), "sql delete from tasks", .saved(as: "DELETE FROM tasks")),
  ]

  private static let updates: [Example] = [
    Example(
      "a record is cloned after triggers have changed it", .countedProjects(),
      "delete tasks 2\nclone projects 1\nset slug b",
      .saved(as: "DELETE FROM tasks WHERE id = 2; INSERT INTO projects(slug, n) VALUES ('b', 1)")),
    Example(
      "a changed key cascades", blog("ON UPDATE CASCADE").auditing("users", "posts"),
      "edit users 1\nset id 0\ndone", .saved(as: "UPDATE users SET id = 0 WHERE id = 1")),
    Example(
      "a key that cascades is changed twice", blog("ON UPDATE CASCADE"),
      "edit users 1\nset id 7\nset id 8\ndone", .saved(as: "UPDATE users SET id = 8 WHERE id = 1")),
    Example(
      "another field is set before such a key is changed twice", blog("ON UPDATE CASCADE"),
      "edit users 1\nset name x\nset id 7\nset id 8\ndone",
      .saved(as: "UPDATE users SET id = 8, name = 'x' WHERE id = 1")),
    Example(
      "a key that cascades is changed and changed back", blog("ON UPDATE CASCADE"),
      "edit users 1\nset id 7\nset id 1\ndone\nedit users 2\nset id 9\ndone",
      .saved(as: "UPDATE users SET id = 9 WHERE id = 2")),
    Example(
      "a key cascades before its row refers to a new one", mentoring,
      "edit users 1\nset id 7\nadd teams\nset team new1\ndone",
      .saved(
        as: "INSERT INTO teams VALUES (1, NULL); UPDATE users SET id = 7, team = 1 WHERE id = 1")),
    Example(
      "one of a row's two parents has its key changed again", mentoring,
      "sql update users set id = id + 10\nsql update users set id = 20 where id = 12",
      .saved(as: "UPDATE users SET id = 11 WHERE id = 1; UPDATE users SET id = 20 WHERE id = 2")),
    Example(
      "a key is changed again along with that of its child's other parent", mentoring,
      "sql update users set id = 0 where id = 1\nsql update users set id = id + 10",
      .saved(as: "UPDATE users SET id = 10 WHERE id = 1; UPDATE users SET id = 12 WHERE id = 2")),
    Example(
      "a changed key is followed by hand", blog(),
      "sql update users set id = 0 where id = 1\nsql update posts set author = 0 where author = 1",
      .saved(
        as: """
          INSERT INTO users VALUES (0, NULL); UPDATE posts SET author = 0 WHERE author = 1;
          DELETE FROM users WHERE id = 1; UPDATE users SET name = 'Ada' WHERE id = 0
          """)),
    Example(
      "unique values are exchanged", blog(),
      "sql update users set name = case id when 1 then 'Bo' else 'Ada' end",
      .saved(
        as: """
          UPDATE users SET name = NULL;
          UPDATE users SET name = CASE id WHEN 1 THEN 'Bo' ELSE 'Ada' END
          """)),
  ]

  private static let inserts: [Example] = [
    Example(
      "a new parent has new children", blog().auditing("users", "posts"),
      "add users name=Cy\nadd posts author=new1\nadd posts author=new1",
      .saved(as: "INSERT INTO users(name) VALUES ('Cy'); INSERT INTO posts(author) VALUES (3), (3)")
    ),
    Example(
      "a new child comes before its new parent", blog(),
      "new posts\nadd users name=Cy\nset author new2\ndone",
      .saved(as: "INSERT INTO users(name) VALUES ('Cy'); INSERT INTO posts(author) VALUES (3)")),
    Example(
      "a trigger takes the next key",
      blog().adding(triggers: [
        Trigger("AFTER INSERT ON users", runs: "INSERT INTO posts(author) VALUES (new.id)")
      ]), "add users name=Cy\nadd posts author=new1 body=mine",
      .saved(
        as:
          "INSERT INTO users(name) VALUES ('Cy'); INSERT INTO posts(author, body) VALUES (3, 'mine')"
      )),
    Example(
      "a trigger takes the next key of a row that is referred to",
      blog().adding(triggers: [
        Trigger(
          "AFTER DELETE ON posts", runs: "INSERT INTO users(name) VALUES ('ghost ' || old.id)")
      ]), "delete posts 1\nadd users name=Cy\nadd posts author=new1",
      .saved(
        as: """
          DELETE FROM posts WHERE id = 1; INSERT INTO users(name) VALUES ('Cy');
          INSERT INTO posts(author) VALUES (4)
          """)),
    Example(
      "a new row refers to itself", .tree(), "new tasks\nset parent_id new1\ndone",
      .saved(as: "INSERT INTO tasks VALUES (5, 5)")),
    Example(
      "an audited new row must refer to itself",
      Setup("CREATE TABLE t(id KEY, root INTEGER NOT NULL REFERENCES t)").auditing("t"),
      "new t\nset root new1\ndone", .saved(as: "INSERT INTO t VALUES (1, 1)")),
    Example(
      "new rows refer to each other", .teams,
      "new teams\nadd members team=new1\nset captain new2\ndone",
      .saved(
        as: """
          INSERT INTO teams(name) VALUES (NULL); INSERT INTO members(team) VALUES (3);
          UPDATE teams SET captain = 4 WHERE id = 3
          """)),
    Example(
      "a new key is part of a child's key", .orders(),
      "add orders\nadd lines order_id=new1 no=1\nsql insert into refunds(order_id, no) values (new1, 1)",
      .saved(
        as: """
          INSERT INTO orders(who) VALUES (NULL); INSERT INTO lines VALUES (3, 1, NULL);
          INSERT INTO refunds(order_id, no) VALUES (3, 1)
          """)),
    Example(
      "a text has what a client could take for its own", blog(),
      #"add users name="it's\n.quit\n\\q :a \"é\";\r\n--\x1B""#,
      .saved(as: "INSERT INTO users(name) VALUES ('it''s\n.quit\n\\q :a \"é\";\r\n--\u{1B}')")),
  ]

  /// Each name as SQL has it between its quotes, and as it is typed between them.
  private static let oddNames: [Example] = [
    ("select", "select"), ("a\"\"b;--", #"a\"b;--"#), ("a\\b :c", #"a\\b :c"#),
    ("a\tb", #"a\tb"#), ("a\nb", #"a\nb"#), ("a\u{1B}b", #"a\x1Bb"#),
  ].map { sql, typed in
    Example(
      "a table and a field are named \(typed)",
      """
      CREATE TABLE "\(sql)"(id KEY, "\(sql)" TEXT); INSERT INTO "\(sql)" VALUES (1, 'a'), (2, 'b')
      """,
      """
      add "\(typed)" "\(typed)"=c
      edit "\(typed)" 2
      set "\(typed)" d
      done
      delete "\(typed)" 1
      """,
      .saved(
        as: """
          INSERT INTO "\(sql)" VALUES (3, 'c'); UPDATE "\(sql)" SET "\(sql)" = 'd' WHERE id = 2;
          DELETE FROM "\(sql)" WHERE id = 1
          """))
  }

  @Test(arguments: Backend.engines, deletes + updates + inserts + oddNames)
  func theDiffRunsInTheEnginesClient(backend: Backend, example: Example) throws {
    try example.checkSave(on: backend)
    try example.checkDiffSQL(on: backend)
  }
}
