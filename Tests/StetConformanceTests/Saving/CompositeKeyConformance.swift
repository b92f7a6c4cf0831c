import Testing

/// A key of several fields is found, referred to and changed as a whole.
@Suite struct CompositeKeyConformance {
  private static let cascading: Setup = .orders(refundAction: "ON UPDATE CASCADE ON DELETE CASCADE")

  /// The reference names the key's columns in another order than the key does.
  private static let crossed: Setup = """
    CREATE TABLE seat(a INTEGER NOT NULL, b INTEGER NOT NULL, PRIMARY KEY(b, a));
    CREATE TABLE guest(
      id KEY, x INTEGER, y INTEGER,
      FOREIGN KEY(x, y) REFERENCES seat(a, b) ON DELETE SET NULL ON UPDATE CASCADE);
    INSERT INTO seat VALUES (1, 2), (2, 1); INSERT INTO guest VALUES (1, 1, 2), (2, 2, 1)
    """

  private static let saves: [Example] = [
    Example(
      "one part of a key changes and cascades", cascading, "edit lines 1,2\nset no 5\ndone",
      .saved(as: "UPDATE lines SET no = 5 WHERE order_id = 1 AND no = 2")),
    Example(
      "a delete cascades by the whole key", cascading, "delete lines 1,1\ndelete lines 2,3",
      .saved(as: "DELETE FROM lines WHERE no <> 2")),
    Example(
      "keys move up into each other's places", cascading, "sql update lines set no = no + 1",
      .saved(as: "UPDATE lines SET no = no + 11; UPDATE lines SET no = no - 10")),
    Example(
      "keys are exchanged, and children follow", cascading,
      "sql update lines set no = 3 - no where order_id = 1",
      .saved(
        as: """
          UPDATE lines SET no = no + 10 WHERE order_id = 1;
          UPDATE lines SET no = 13 - no WHERE order_id = 1
          """)),
    Example(
      "a deleted key is taken again", cascading, "delete lines 1,2\nadd lines order_id=1 no=2",
      .saved(as: "DELETE FROM lines WHERE no = 2; INSERT INTO lines VALUES (1, 2, NULL)")),
    Example(
      "a reference is changed a field at a time", .orders(),
      "edit refunds 1\nset order_id 2\nset no 3\ndone",
      .saved(as: "UPDATE refunds SET order_id = 2, no = 3")),
    Example(
      "a grandchild names a new key that is part of its parent's", .orders(),
      "add orders\nadd lines order_id=new1 no=1\nadd refunds order_id=new1 no=1",
      .saved(
        as: """
          INSERT INTO orders(who) VALUES (NULL); INSERT INTO lines VALUES (3, 1, NULL);
          INSERT INTO refunds(order_id, no) VALUES (3, 1)
          """)),
    Example(
      "a key is typed in its own order", crossed, "delete seat 2,1",
      .saved(as: "DELETE FROM seat WHERE b = 2 AND a = 1")),
    Example(
      "a cascade pairs the columns as the reference does", crossed, "edit seat 2,1\nset a 7\ndone",
      .saved(as: "UPDATE seat SET a = 7 WHERE b = 2")),
    Example(
      "a reference with a NULL in it refers to nothing", crossed, "add guest x=9",
      .saved(as: "INSERT INTO guest(x) VALUES (9)")),
  ]

  private static let stops: [Example] = [
    Example(
      "a whole key is taken", .orders(), "add lines order_id=1 no=2",
      .stopped(saying: "must be unique")),
    Example(
      "each part of a reference exists, but not the pair", .orders(),
      "add refunds order_id=2 no=1", .stopped(saying: "which does not exist")),
    Example(
      "part of a key changes under a child", .orders(), "edit lines 1,2\nset no 5\ndone",
      .stopped(saying: "1 row of refunds still refers")),
  ]

  @Test(arguments: Backend.engines, saves + stops)
  func theSaveIsTheEngines(backend: Backend, example: Example) throws {
    try example.checkSave(on: backend)
  }

  @Test(arguments: Backend.engines, saves)
  func theSaveIsHandedOverAndReverted(backend: Backend, example: Example) throws {
    try example.checkDiffSQL(on: backend)
    try example.checkPatch(on: backend)
    try example.checkProposal(on: backend)
    try example.checkRevert(on: backend)
  }
}
