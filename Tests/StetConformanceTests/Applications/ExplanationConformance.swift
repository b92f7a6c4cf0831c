import TestSupport
import Testing

/// `erase` and `merge` say how they came to each row, and whose else it is.
@Suite struct ExplanationConformance {
  private static let setup: Setup = """
    CREATE TABLE users(id KEY, name TEXT);
    CREATE TABLE roles(id KEY, user_id INTEGER NOT NULL REFERENCES users, granter_id INTEGER NOT NULL REFERENCES users);
    CREATE TABLE friends(a INTEGER NOT NULL REFERENCES users, b INTEGER NOT NULL REFERENCES users, PRIMARY KEY(a, b));
    INSERT INTO users VALUES (1, 'Ann'), (2, 'Bob'), (3, 'Cy');
    INSERT INTO roles VALUES (1, 2, 3); INSERT INTO friends VALUES (1, 2)
    """

  @Test(arguments: Backend.engines)
  func anErasurePointsOutRowsOfOtherOwners(backend: Backend) throws {
    let shell = try Bench(backend, Self.setup).shell()
    #expect(
      try shell.run("erase users 3") == """
        roles: 1 deleted
        users: 1 deleted
        roles: 1 row reached from users, through the field granter_id
        roles: 1 row also belongs, through user_id, to users 2, which stays
        """)
    #expect(
      try shell.run("diff").contains(
        "delete roles 1\n  (reached from users 3 by granter_id; also belongs to users 2 by user_id)"
      ))
  }

  @Test(arguments: Backend.engines)
  func anOwnerThatGoesTooIsNoOtherOwner(backend: Backend) throws {
    let summary = try Bench(backend, Self.setup).shell().run("erase users where true")
    #expect(summary.contains("roles: 1 row reached from users") && !summary.contains("also belong"))
  }

  @Test(arguments: Backend.engines)
  func aMergeSaysWhenItJoinsARecordToItself(backend: Backend) throws {
    #expect(
      try Bench(backend, Self.setup).shell().run("merge users 1 into 2")
        .hasSuffix("warning: friends 2,2 now joins users 2 to itself, by a and b"))
  }
}
