import TestSupport
import Testing

struct LongValueTests {
  private static let filler: String = String(repeating: "lorem ipsum dolor ", count: 60)

  private func shown(changing value: String, by line: String) throws -> [String] {
    let bench = try Workbench(
      "CREATE TABLE t(id INTEGER PRIMARY KEY, v TEXT); INSERT INTO t VALUES (1, '\(value)')")
    let terminal = try bench.terminal()
    try terminal.enter("edit 1", until: "> ")
    let set = try terminal.enter(line, until: "t[1*]> ").split(separator: "\n").dropFirst()
      .dropLast().map(String.init)
    let diff = try terminal.enter("diff", until: "t[1*]> ").split(separator: "\n").dropFirst(2)
      .dropLast()
    #expect(diff.map { String($0.dropFirst(2)) } == set)
    return set
  }

  @Test func showsTheWordsThatChanged() throws {
    #expect(
      try shown(
        changing: Self.filler + "cat " + Self.filler + "cat",
        by: "set v := replace(v, 'cat', 'dog')") == [
          "v: …lorem ipsum dolor cat lorem ipsum dolor… → …lorem ipsum dolor dog lorem ipsum dolor…",
          "v: …lorem ipsum dolor cat → …lorem ipsum dolor dog",
        ])
  }

  @Test func showsWhereOneLongWordChanged() throws {
    let line = try shown(
      changing: String(repeating: "x", count: 2000) + "A", by: "set v := replace(v, 'A', 'B')")[0]
    #expect(line.contains("xA → …x") && line.hasSuffix("xB"))
  }

  @Test func showsTheLinesThatChanged() throws {
    #expect(
      try shown(changing: "one\ntwo\nthree\nfour", by: #"set v "one\n2\nthree\nfour\n\x1B[2J""#)
        == ["v, line 2:", "  - two", "  + 2", "v, line 5:", #"  + \x1B[2J"#])
  }

  @Test func showsTheMembersThatChanged() throws {
    #expect(
      try shown(
        changing: #"{"a":{"b":1,"c":[1,2,3]},"d e":true}"#,
        by: #"set v {"a":{"b":2,"c":[1,3]},"f":null}"#) == [
          "v.a.b: 1 → 2", "v.a.c[1]: 2 → (absent)", #"v."d e": true → (absent)"#,
          "v.f: (absent) → null",
        ])
  }

  @Test func showSaysWhatRefersToARecordOnlyAtATerminal() throws {
    let shop = try Workbench.shop()
    #expect(
      try shop.terminal().enter("show customer 1", until: "> ").contains(
        "← 2 rows of orders, by customer"))
    #expect(try !shop.accept("show customer 1").contains("←"))
  }

  @Test func aWideTableNamesWhatItHidesAndOneRowStandsUpright() throws {
    let columns = (1...30).map { "column_\($0) DEFAULT 'value \($0)'" }.joined(separator: ", ")
    let bench = try Workbench(
      "CREATE TABLE t(\(columns)); INSERT INTO t DEFAULT VALUES; INSERT INTO t DEFAULT VALUES")
    let terminal = try bench.terminal()
    #expect(try terminal.enter("list", until: "t> ").contains("column_30\n2 rows"))
    #expect(
      try terminal.enter("list limit 1", until: "t> ").contains("\ncolumn_30  value 30\n1 row"))
  }

  @Test func aSlowSearchShowsMatchesAndProgressAndStopsAtCtrlC() throws {
    let bench = try Workbench(
      "CREATE VIEW endless AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT iif(i = 5, 'needle', 'hay') AS v FROM n"
    )
    let terminal = try bench.terminal()
    try terminal.enter("find NEEDLE in endless", until: "endless v: needle")
    try terminal.wait(for: " rows, 1 found")
    try terminal.send(PseudoTerminal.Key.control("C"))
    #expect(try terminal.wait(for: "endless> ").contains("interrupted"))
  }
}
