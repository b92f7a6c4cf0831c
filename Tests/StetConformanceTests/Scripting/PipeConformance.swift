import TestSupport
import Testing

/// A script saves what it says, and nothing after a failure or in a trial.
@Suite struct PipeConformance {
  private static let schema: Setup = """
    CREATE TABLE t(id KEY, a INTEGER, b INTEGER);
    INSERT INTO t VALUES (1, 1, 1)
    """

  @Test(arguments: Backend.engines)
  func aScriptSavesWithNoPromptOrGreeting(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let script = "\u{FEFF}# a fix\r\n\r\n  EDIT 1\r\nset a 2\r\ndone"
    let stet = try bench.launch()
    try stet.send(script)
    let result = try stet.finish()
    #expect(
      (result.status, result.output, result.errors) == (0, "a: 1 → 2\nsaved #1: 1 updated\n", ""))
    #expect(try bench.rows("SELECT * FROM t ORDER BY id") == ["1|2|1"])
  }

  @Test(arguments: Backend.engines)
  func keepGoingSavesNothingAfterAFailure(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let script = "add a=2\ntypo\nadd a=3\ncount\n"
    let result = try bench.run(script, flags: ["--keep-going"])
    #expect(result.status == 1 && result.output.hasSuffix("\n2\n"))
    #expect(result.errors.contains("line 3: not saved: an earlier command failed"))
    #expect(try bench.rows("SELECT * FROM t ORDER BY id") == ["1|1|1", "2|2|NULL"])
  }

  @Test(arguments: Backend.engines)
  func aClosedOutputEndsTheRunBeforeTheNextSave(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let process = try bench.launch()
    process.closeOutput()
    try process.send("edit 1\nset a 2\ndone\n")
    let result = try process.finish()
    #expect(result.status == 1 && result.errors.contains("output cannot be written (broken pipe)"))
    #expect(result.errors.count { $0 == "\n" } == 1)
    #expect(try bench.rows("SELECT * FROM t ORDER BY id") == ["1|1|1"])
  }

  @Test(arguments: Backend.engines)
  func aScriptWithATypoSavesNothing(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let errors = try bench.refuse("edit 1", "set a 2", "sett a 3", "set id 7", "done")
    #expect(errors.contains("line 3"))
  }

  @Test(arguments: Backend.engines)
  func readOnlyAllowsSandboxesAndRefusesEverySave(backend: Backend) throws {
    let bench = try Bench(backend, Self.schema)
    let flags = ["--read-only"]
    #expect(try bench.accept("edit 1", "set a 2", "diff", "cancel", flags: flags).contains("1 → 2"))
    for lines in ["edit 1\nset a 2\ndone", "add a=2", "delete 1"] {
      #expect(try bench.refuse(lines, flags: flags).contains("--read-only"))
    }
  }

  @Test(arguments: Backend.engines)
  func aDryRunSeesItsEarlierSavesAndKeepsNone(backend: Backend) throws {
    let bench = try Bench(
      backend, "CREATE TABLE item(id KEY, qty INTEGER); INSERT INTO item(qty) VALUES (1), (2), (3)")
    let before = try bench.contents()
    let output = try bench.accept(
      "add qty=9", "edit 4", "set qty := qty + 1", "done", "delete 1",
      "select sum(qty) as sum from item",
      flags: ["--dry-run"])
    #expect(try bench.refuse("add id=9", "add id=9", flags: ["--dry-run"]).contains("unique"))
    #expect(
      try output.hasSuffix(" 15\n") && output.ranges(of: "would save").count == 3
        && bench.contents() == before)
  }

  @Test(arguments: Backend.engines)
  func aDryRunGivesKeysAboveThoseOfItsEarlierSaves(backend: Backend) throws {
    let bench = try Bench(
      backend, Self.schema.adding("INSERT INTO t(id) VALUES (2)", needs: [.assignsKeyAboveHighest]))
    let output = try bench.accept(
      "add a=2", "edit 3", "set id 9", "done", "add id=3 a=3", "add a=4", "delete 2",
      "list (id, a)", flags: ["--dry-run"])
    #expect(output.hasSuffix("id  a\n 1  1\n 3  3\n 9  2\n10  4\n"))
  }
}
