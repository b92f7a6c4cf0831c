import TestSupport
import Testing

/// What `erase`, `merge`, `clone` and `link` have in common.
@Suite struct WholeRecordConformance {
  @Test(
    arguments: Backend.each(with: [
      ("erase", "the key is missing"), ("erase customer 9", "list shows the keys"),
      ("merge customer 1 2", "into between"),
      ("merge customer 1 into 1", "give two records"),
      ("merge customer 1 into 9", "there is no customer 9"),
      ("clone customer 1 with line", "copied with it"),
      ("clone customer 1 with tag", "name tagging"),
      ("clone customer 1 with", "a table is missing"), ("link tag 1", "no sandbox"),
      ("edit customer 3\nunlink tag 1", "is not linked"),
      ("edit orders 10\nlink visit 1", "no junction"),
    ]))
  func refuses(backend: Backend, script: String, advice: String) throws {
    #expect(try Bench(backend, .shop()).refuse(script).contains(advice))
  }

  @Test(
    arguments: Backend.engines,
    [
      "erase customer where id < 3", "erase customer 1", "merge customer 1 into 3",
      "merge orders 10 into 11",
      "clone orders 10 with line, remark",
    ])
  func eachIsOneStepThatPatchesAndReverts(backend: Backend, line: String) throws {
    let shop = try Bench(backend, .shop())
    let twin = try shop.twin()
    let before = try shop.contents()
    let patch = shop.folder.path("p")
    try shop.accept(line, "undo", "expect 0 changed", "redo", "patch \(patch)", "done")
    try twin.accept("source \(patch)")
    #expect(try shop.contents() == twin.contents() && shop.contents() != before)
    try shop.accept("revert", "done")
    #expect(try shop.contents() == before)
  }

  @Test(arguments: Backend.engines, ["erase customer 1", "merge customer 1 into 3"])
  func aDependantThatComesMeanwhileStopsTheSave(backend: Backend, line: String) throws {
    let shop = try Bench(backend, .shop())
    let stet = try shop.start(line)
    try shop.application("INSERT INTO orders VALUES (13, 1, 0)")
    #expect(try stet.finish(with: "done").status != 0)
    #expect(try shop.rows("SELECT count(*) FROM customer") == ["3"])
  }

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
            ", r\(number) INTEGER \(reference.isRequired ? "NOT NULL" : "") REFERENCES LATER t\(reference.parent) \(action)"
        }
        return "CREATE TABLE t\(table)(id KEY\(columns.joined()), note TEXT);"
      }.joined() + rows
    }
  }

  @Test(arguments: Backend.engines, ["erase", "merge"])
  func randomWebsEndAsInTheEngineAndRevert(backend: Backend, command: String) throws {
    for seed in Dice.seeds(count: 60) {
      let web = Web(Dice(seed: seed))
      let bench = try Bench(backend, Setup(web.schema()))
      let before = try bench.contents()
      var moves = ""
      for (number, reference) in web.references.enumerated()
      where reference.parent == 0 && command == "merge" {
        moves += "UPDATE t\(reference.table) SET r\(number) = 2 WHERE r\(number) = 1;"
      }
      let wanted = try Bench(backend, Setup(web.schema(asErase: true)))
        .contents(after: moves + "DELETE FROM t0 WHERE id = 1")
      let shell = try bench.shell()
      try shell.run(command == "erase" ? "erase t0 1" : "merge t0 1 into 2", "done")
      try #require(try bench.contents() == wanted, "seed \(seed)")
      try shell.run("revert", "done")
      try #require(try bench.contents() == before, "seed \(seed)")
    }
  }
}
