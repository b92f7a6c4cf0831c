import Testing

/// `new1` is how an unsaved row's key is typed and shown, and never what is stored.
@Suite struct UnsavedKeyConformance {
  /// SQL sees a number in place of the key. Saved numbers near the ends of its type are still data.
  @Test(
    arguments: Backend.engines,
    [
      ("SMALLKEY", "SMALLINT", Int64(Int16.max)), ("KEY", "INTEGER", Int64(Int32.max)),
      ("BIGKEY", "BIGINT", Int64.max),
    ])
  func noSavedNumberIsTakenForTheKey(
    backend: Backend, width: (key: String, type: String, highest: Int64)
  ) throws {
    let numbers = (0..<100).map { width.highest - $0 }
    let bench = try Bench(
      backend,
      """
      CREATE TABLE t(id \(width.key), n \(width.type)); CREATE TABLE copy(id KEY, n \(width.type));
      INSERT INTO t(n) VALUES \(numbers.map { "(\($0))" }.joined(separator: ", "))
      """)
    let output = try bench.output(
      of: "select * from t order by id", after: "edit", "add t n=0", flags: ["--json"])
    let saved = numbers.enumerated().map { index, number in
      "{\"id\":\(index + 1),\"n\":\(number)}"
    }
    let wanted = saved + [#"{"id":"new1","n":0}"#]
    #expect(Set(output.split(separator: "\n").map(String.init)).symmetricDifference(wanted) == [])
    try bench.accept("edit", "add t n=0", "sql insert into copy(n) select n from t", "done")
    #expect(
      try bench.rows("SELECT n FROM copy ORDER BY n DESC") == (numbers + [0]).map(String.init))
  }

  private static let schema: Setup =
    "CREATE TABLE t(id KEY, note TEXT, n INTEGER); CREATE TABLE log(id KEY, n TEXT)"

  @Test(arguments: Backend.engines)
  func aCopyOfTheKeyIsFilledIn(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    try bench.accept("new t", "set note := id", "set n := id", "done")
    #expect(try bench.rows("SELECT note, n FROM t") == ["1|1"])
  }

  @Test(
    arguments: Backend.engines,
    ["'row ' || id", "id + 1", "id % 2", "length('' || id)", "substr('' || id, 2)", "-id"])
  func aValueWorkedOutFromTheKeyIsRefused(backend: Backend, expression: String) throws {
    let bench = try Bench(backend, Self.schema)
    #expect(try bench.refuse("new t", "set note := \(expression)").contains("key of new1"))
    let statement = "sql insert into log(n) select \(expression) from t"
    #expect(try bench.refuse("new t", statement).contains("key of new1"))
  }
}
