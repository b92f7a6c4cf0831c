import Testing

/// A count that triggers keep ends as it does when the engine runs the same statements.
@Suite struct CounterConformance {
  private static func statements(_ name: String, _ sql: String...) -> Example {
    Example(
      name, .countedProjects(onDelete: "CASCADE"), sql.map { "sql " + $0 }.joined(separator: "\n"),
      .saved(as: sql.joined(separator: ";")))
  }

  private static let examples: [Example] = [
    statements(
      "children are added, moved and deleted", "insert into tasks(project) values (1), (2), (2)",
      "update tasks set project = 2 where id = 1", "delete from tasks where id in (2, 3)"),
    statements(
      "a count is typed before its children change", "update projects set n = 10",
      "delete from tasks where id = 1"),
    statements(
      "a count is typed after its children change", "delete from tasks where id = 1",
      "update projects set n = 10"),
    statements(
      "a count is typed on both sides of a child's delete",
      "update projects set n = 10 where id = 1",
      "delete from tasks where id = 1", "update projects set slug = 'z' where id = 1"),
    statements(
      "a counted parent goes after one of its children", "delete from tasks where id = 1",
      "delete from projects where id = 1"),
    statements(
      "a child is replaced under its key", "delete from tasks where id = 1",
      "insert into tasks values (1, 2, 'again')"),
    Example(
      "a new parent counts its new children", .countedProjects(),
      "new projects\nadd tasks project=new1\nadd tasks project=new1\nset slug z\ndone",
      .saved(
        as: "INSERT INTO projects(slug) VALUES ('z'); INSERT INTO tasks(project) VALUES (3), (3)")),
    Example(
      "what is undone is not counted", .countedProjects(),
      "add tasks project=1\nundo\nedit\ndelete tasks 1\ncancel\ndelete tasks 3",
      .saved(as: "DELETE FROM tasks WHERE id = 3")),
  ]

  @Test(arguments: Backend.engines, examples)
  func theCountIsTheEngines(backend: Backend, example: Example) throws {
    try example.checkSave(on: backend)
    try example.checkDiffSQL(on: backend)
    try example.checkPatch(on: backend)
    try example.checkProposal(on: backend)
  }
}
