import TestSupport
import Testing

@testable import StetShell

/// Compares what stet works out for whole records, searches and JSON members with what SQLite does.
struct RecordProperties {
  /// Four tables that refer to each other at random, in cycles too.
  private struct Web {
    struct Reference {
      let table: Int
      let parent: Int
      let isRequired: Bool
      let action: String
    }

    let references: [Reference]
    let rows: String

    init(_ dice: Dice) {
      let references = (0..<dice.number(2...7)).map { _ in
        let isRequired = dice.oneIn(2)
        let action = dice.pick(
          "", "", "ON DELETE RESTRICT", "ON DELETE CASCADE", isRequired ? "" : "ON DELETE SET NULL")
        return Reference(
          table: dice.number(0...3), parent: dice.number(0...3), isRequired: isRequired,
          action: action)
      }
      self.references = references
      rows = (0..<20).map { row in
        let values = references.filter { $0.table == row / 5 }.map {
          !$0.isRequired && dice.oneIn(3) ? "NULL" : "\(dice.number(1...5))"
        }
        return
          "INSERT INTO t\(row / 5) VALUES (\((["\(row % 5 + 1)"] + values + ["NULL"]).joined(separator: ",")));"
      }.joined()
    }

    /// With `asErase`, each reference has the action that `erase` stands in for.
    func schema(asErase: Bool = false) -> String {
      (0..<4).map { table in
        let columns = references.enumerated().filter { $1.table == table }.map {
          number, reference in
          let isOpen = reference.action.isEmpty || reference.action.hasSuffix("RESTRICT")
          let action =
            asErase && isOpen
            ? "ON DELETE " + (reference.isRequired ? "CASCADE" : "SET NULL") : reference.action
          return
            ", r\(number) INTEGER \(reference.isRequired ? "NOT NULL" : "") REFERENCES t\(reference.parent) \(action)"
        }
        return "CREATE TABLE t\(table)(id INTEGER PRIMARY KEY\(columns.joined()), note TEXT);"
      }.joined() + rows
    }
  }

  @Test(arguments: ["erase", "merge"])
  func wholeRecordsEndAsInSQLiteAndRevert(command: String) throws {
    for seed in 0..<60 {
      let web = Web(Dice(seed: seed))
      let bench = try Workbench(web.schema(), twin: web.schema(asErase: true))
      let before = try bench.database.contents()
      let moves = web.references.enumerated().filter { $1.parent == 0 && command == "merge" }.map {
        "UPDATE t\($1.table) SET r\($0) = 2 WHERE r\($0) = 1;"
      }
      try bench.twin.execute(
        "PRAGMA foreign_keys = ON; \(moves.joined()) DELETE FROM t0 WHERE id = 1")
      let shell = try InProcessShell(bench.folder.path("a.db"))
      try shell.run(command == "erase" ? "erase t0 1" : "merge t0 1 into 2", "done")
      let (found, wanted) = try (bench.database.contents(), bench.twin.contents())
      try #require(found == wanted, "seed \(seed)")
      try shell.run("revert", "done")
      try #require(try bench.database.contents() == before, "seed \(seed)")
    }
  }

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
