import TestSupport
import Testing

@Suite(.enabled(if: PostgresDatabase.isAvailable)) struct ServerInheritanceTests {
  private let database: PostgresDatabase

  init() throws {
    database = try PostgresDatabase(
      """
      CREATE TABLE p(id int PRIMARY KEY, v text);
      CREATE TABLE a(x int, PRIMARY KEY(id)) INHERITS (p); CREATE TABLE b(PRIMARY KEY(id)) INHERITS (p);
      INSERT INTO p VALUES (1, 'own'); INSERT INTO a VALUES (2, 'a', 7); INSERT INTO b VALUES (3, 'b')
      """)
  }

  @Test func aParentShowsAndEditsItsChildrensRows() throws {
    let before = try database.contents()
    #expect(try database.accept("count p", "export p p.csv").hasPrefix("3\nexported 3 rows"))
    let output = try database.accept(
      "edit p 2", "set v x", "sql update p set v = v || '!'", "sql update only p set v = v || '?'",
      "select string_agg(v, ' ' order by id) as all from p", "done")
    #expect(output.contains("own!? x! b!\nsaved #1: 3 updated\n") && !output.contains("trigger"))
    #expect(try database.rows("SELECT * FROM a") == ["2|x!|7"])
    try database.accept("revert", "done")
    #expect(try database.contents() == before)
  }

  @Test func whatOnlyTheChildCanRecordIsLeftToIt() throws {
    for lines in ["delete p 2", "edit p 2\nset id 9"] {
      #expect(try database.refuse(lines).contains("make it in a"))
    }
    #expect(
      try database.refuse("edit p 2", "set v x", "edit a 2", "set v y", "done", "done").contains(
        "both names"))
    try database.addTrigger("AFTER UPDATE ON b", "NULL")
    #expect(try database.refuse("edit p 3", "set v x").contains("make it in b"))
    try database.accept("delete a 2", "delete p 1")
  }

  @Test(arguments: [
    "edit p 2", "edit p where true\nset v x", "sql update p set v = 'x'", "delete p where id = 2",
  ])
  func aKeyThatTwoChildrenHaveIsRefused(lines: String) throws {
    try database.rows("INSERT INTO b VALUES (2, 'twin')")
    #expect(try database.accept("list p").contains("twin"))
    #expect(try database.refuse(lines).contains("is the key of several rows"))
  }

  @Test func anExtensionsOwnRelationsAreNotListed() throws {
    try PostgresSession(database.uri(role: "postgres")).rows("CREATE EXTENSION pg_buffercache")
    #expect(try !database.accept("tables", "find own").contains("pg_buffercache"))
  }
}
