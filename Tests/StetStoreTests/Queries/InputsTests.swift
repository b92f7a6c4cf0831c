import StetDrafts
import StetStore
import Testing

/// What SQLite says that a statement reads.
@Suite struct InputsTests {
  private static let schema: String = """
    CREATE TABLE a(id INTEGER PRIMARY KEY, v TEXT, rev INT); CREATE TABLE b(k INTEGER PRIMARY KEY, rev INT);
    CREATE TABLE t(id INTEGER PRIMARY KEY, v TEXT, rev INT);
    CREATE VIEW whole AS SELECT * FROM a; CREATE VIEW revs AS SELECT rev FROM whole;
    CREATE VIEW paired AS SELECT k FROM a JOIN b USING (rev); CREATE VIEW outer_paired AS SELECT * FROM paired;
    CREATE VIEW alike AS SELECT k FROM A NATURAL JOIN b;
    INSERT INTO a VALUES (1, 'x', 1); INSERT INTO b VALUES (5, 1)
    """

  @Test(
    arguments: [
      ("insert into t select * from a", ["a": ["id", "v", "rev"]]),
      ("insert into t select * from whole", ["a": ["id", "v", "rev"]]),
      ("insert into t(rev) select * from revs", ["a": ["rev"]]),
      ("insert into t(rev) select count(*) from whole", ["a": []]),
      ("insert into t(rev) select k from outer_paired", ["a": ["rev"], "b": ["k", "rev"]]),
      ("insert into t(rev) select k from alike", ["a": ["*"], "b": ["*"]]),
    ] as [(String, [String: Set<String>])], [false, true])
  func viewsAndStarsLeadToTheBaseTables(
    example: (sql: String, tables: [String: Set<String>]), hasPendingRows: Bool
  ) throws {
    let store = try Store(schema: Self.schema)
    try store.edit()
    func stage(_ sql: String) throws -> Step {
      let typed = try store.statement(sql)
      return try store.stage(typed, in: #require(typed.target)).step
    }
    if hasPendingRows { _ = try stage("update a set v = 'y'") }
    var inputs = Inputs()
    if case .computed(let known) = try stage(example.sql).changes.first?.origin { inputs = known }
    #expect(Set(inputs.tables.keys) == Set(example.tables.keys))
    for (table, columns) in example.tables {
      #expect(inputs.tables[table]?.isSuperset(of: columns) == true, "\(table)")
    }
  }
}
