import Testing

/// A stored view sees the sandbox, however deep the tables lie beneath it.
@Suite struct ViewConformance {
  private static let schema: Setup = Setup.projects(onDelete: "CASCADE").adding(
    """
    CREATE VIEW sizes AS SELECT p.id, slug, count(t.id) AS size FROM projects p
      LEFT JOIN tasks t ON t.project = p.id GROUP BY p.id, slug;
    CREATE VIEW busy AS SELECT * FROM sizes WHERE size > 1;
    CREATE VIEW busy_titles(word) AS SELECT title FROM tasks WHERE project IN (SELECT id FROM busy);
    CREATE VIEW "All Words" AS SELECT title AS word FROM tasks UNION SELECT slug FROM projects WHERE slug IS NOT NULL;
    CREATE VIEW hidden AS WITH tasks AS (SELECT id FROM projects) SELECT count(*) AS n FROM tasks
    """)

  private static let changes: [String] = [
    "insert into projects(id, slug) values (7, 'g'), (8, 'h')",
    "insert into tasks values (11, 7, 'draw'), (12, 7, 'paint'), (13, 2, 'test')",
    "update tasks set title = 'send' where id = 3", "delete from projects where id = 1",
  ]
  private static let commands: String = changes.map { "sql " + $0 }.joined(separator: "\n")

  @Test(
    arguments: Backend.engines,
    [
      "select * from sizes order by id", "select * from busy order by id",
      "select word from busy_titles order by word", "select word from \"All Words\" order by word",
      "select n from hidden",
      "select title, size from tasks join busy on busy.id = project order by title",
      "with busy as (select id from sizes where size = 0) select id from busy",
      "select id from projects p where not exists (select 1 from busy b where b.id = p.id)",
    ])
  func aQueryGivesWhatItWouldOnACopy(backend: Backend, query: String) throws {
    let bench = try Bench(backend, Self.schema)
    let pending = try bench.pendingRows(query, after: Self.commands)
    let saved = try bench.rows(query)
    try bench.application(Self.changes.joined(separator: ";"))
    #expect(try pending == bench.rows(query) && pending != saved)
  }

  @Test(arguments: Backend.engines)
  func aNestedSandboxAndAnUnsavedKeyShowThroughViews(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let lines = "edit\nadd projects slug=z\nedit\nadd tasks project=new1\nadd tasks project=new1"
    #expect(try bench.output(of: "count busy", after: lines) == "2\n")
    #expect(try bench.output(of: "count busy", after: lines, "cancel") == "1\n")
    #expect(try bench.pendingRows("select id from busy where slug = 'z'", after: lines) == ["new1"])
  }

  @Test(
    arguments: Backend.engines,
    [
      "update projects set n = (select size from sizes where sizes.id = projects.id)",
      "update projects set n = size from busy where busy.id = projects.id",
      "delete from tasks where title in (select word from busy_titles where word < 'q')",
      "insert into tasks select id + 20, id, slug from busy",
    ])
  func aStatementTakesItsInputFromAView(backend: Backend, statement: String) throws {
    let sql = (Self.changes + [statement]).joined(separator: ";")
    try Example(statement, Self.schema, Self.commands + "\nsql " + statement, .saved(as: sql))
      .checkSave(on: backend)
  }

  @Test(arguments: Backend.engines)
  func aViewIsListedButNotEdited(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    #expect(try bench.accept("list busy_titles").contains("plan"))
    for line in [
      "edit busy 1", "edit busy where true", "new busy", "add busy slug=x", "delete busy 1",
      "delete busy where true", "sql delete from busy", "sql update busy set size = 1",
      "sql insert into busy_titles values ('a')",
    ] {
      #expect(try bench.refuse(line).contains("is a view"), "\(line)")
    }
  }
}
