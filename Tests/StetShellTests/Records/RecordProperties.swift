import TestSupport
import Testing

@testable import StetShell

/// Compares what stet works out for searches and JSON members with what SQLite does.
struct RecordProperties {
  @Test func findAgreesWithSQLite() throws {
    let dice = Dice(seed: 1)
    func text(_ length: Int) -> String {
      (0..<length).map { _ in dice.pick("a", "A", "b", "1", "0", "-", ".", "@", "`", "é") }.joined()
    }
    let values = (0..<300).map { _ in
      dice.pick(
        "('\(text(dice.number(0...30)))')", "(\(dice.number(-200...20000)))",
        "(\(dice.number(0...200)).5)")
    }
    let bench = try Workbench(
      "CREATE TABLE t(v); INSERT INTO t VALUES \(values.joined(separator: ","))")
    let shell = try InProcessShell(bench.folder.path("a.db"))
    var total = 0
    for _ in 0..<150 {
      let needle = text(dice.number(1...4))
      let found = try shell.run("find '\(needle)'").split(separator: "\n").filter {
        $0.hasPrefix("t ")
      }.map { String($0.split(separator: " ")[1]) }
      let wanted = try bench.database.rows(
        "SELECT rowid FROM t WHERE instr(lower(v), lower('\(needle)'))")
      try #require(found == wanted, "\(needle)")
      total += found.count
    }
    #expect(total > 1000)
  }

  @Test func settingAMemberAgreesWithJSONSet() throws {
    let dice = Dice(seed: 2)
    func json(_ depth: Int) -> String {
      guard depth > 0 && !dice.oneIn(5) else { return dice.pick("1.50", "null", "\"é\\n\"", "-0") }
      let names = ["a", "b", "c"].prefix(dice.number(0...3))
      let gap = dice.pick(",", ", ", "\n,")
      return dice.oneIn(3)
        ? "[" + names.map { _ in json(depth - 1) }.joined(separator: gap) + "]"
        : "{" + names.map { "\"\($0)\" :" + json(depth - 1) }.joined(separator: gap) + "}"
    }
    let oracle = try PlainDatabase(":memory:")
    let shell = try InProcessShell()
    try shell.run("edit person 1")
    var changes = 0
    for _ in 0..<400 {
      let (document, value) = ("{\"a\":\(json(3))}", json(1).replacing("\n", with: ""))
      let path =
        ".a"
        + (0..<dice.number(0...2)).map { _ in dice.pick(".a", ".b", ".d", "[0]", "[1]") }.joined()
      try shell.run("set name := '\(document.replacing("\n", with: "' || char(10) || '"))'")
      let isRefused = !shell.error("set name\(path) \(value)").isEmpty
      let stored = shell.session.store.selectedRows[0].record[1].string ?? ""
      // Where stet refuses, SQLite silently leaves the value out.
      let wanted = try oracle.rows("SELECT json_set('\(document)', '$\(path)', json('\(value)'))")
      try #require(
        try oracle.rows("SELECT json('\(stored)')") == wanted, "\(document) \(path) \(value)")
      if !isRefused { changes += 1 }
    }
    #expect(changes > 150)
  }
}
