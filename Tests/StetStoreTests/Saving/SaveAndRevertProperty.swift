import Foundation
import StetDrafts
import StetStore
import TestSupport
import Testing

/// Random statements are staged in stet, and run by SQLite with its foreign keys on. The save must
/// leave what SQLite left, and its revert what was there before.
@Suite struct SaveAndRevertProperty {
  /// `STET_SEEDS` raises it.
  private static let seeds: Int =
    ProcessInfo.processInfo.environment["STET_SEEDS"].flatMap(Int.init) ?? 20

  @Test(arguments: RandomSchema.Family.allCases)
  func aSaveMatchesSQLiteAndItsRevertRestoresEveryTable(family: RandomSchema.Family) throws {
    try forEachTrial(family) { try $0.matchSQLite() }
  }

  /// Here the statements may break rules, and the application writes while the draft is open.
  @Test(arguments: RandomSchema.Family.allCases)
  func aContestedSaveLosesNothingAndIsReverted(family: RandomSchema.Family) throws {
    var saves = 0
    try forEachTrial(family) { for _ in 0..<3 where try $0.contest() { saves += 1 } }
    #expect(saves >= Self.seeds / 2, "too few of the drafts were saved to tell anything")
  }

  private func forEachTrial(_ family: RandomSchema.Family, _ body: (inout Trial) throws -> Void)
    throws
  {
    for seed in 0..<Self.seeds {
      var trial = try Trial(family, seed: seed)
      do { try body(&trial) } catch {
        Issue.record("seed \(seed): \(error)\n\(trial.story.joined(separator: ";\n"))")
        return
      }
    }
  }
}

private struct Trial {
  private struct Mismatch: Error {
    let step: String
    let extra: [String]
    let missing: [String]
  }

  /// All that was done, to tell in a failure.
  private(set) var story: [String]
  private var schema: RandomSchema
  private let bench: Workbench
  private let oracle: PlainDatabase
  private let store: Store

  init(_ family: RandomSchema.Family, seed: Int) throws {
    schema = RandomSchema(family, seed: seed)
    oracle = try PlainDatabase(":memory:", "PRAGMA foreign_keys = ON")
    story = ["CREATE TABLE bystander(n)"] + schema.creation()
    story = story.filter { [oracle] in (try? oracle.execute($0)) != nil }
    bench = try Workbench("BEGIN; \(story.joined(separator: ";")); COMMIT", journal: .wal)
    store = try Store(path: bench.path)
  }

  mutating func matchSQLite() throws {
    var states: [(save: Int, before: [String])] = []
    for _ in 0..<2 {
      let before = try oracle.contents()
      try store.edit()
      try edit(depth: 1)
      // Any other write makes the save compare and cascade all its rows again.
      if schema.chance(2) {
        try bench.application("INSERT INTO bystander VALUES (1); DELETE FROM bystander")
      }
      story.append("-- done")
      if let save = try store.done()?.number { states.append((save, before)) }
      try require(oracle.contents(), after: "the save")
    }
    for (save, before) in states.reversed() {
      story.append("-- revert \(save)")
      try store.edit()
      try store.revert(store.logEntry(save))
      if schema.chance(2) {
        try bench.application("INSERT INTO bystander VALUES (1); DELETE FROM bystander")
      }
      try store.done()
      try require(before, after: "the revert")
    }
  }

  /// Returns whether the draft was saved in the end.
  mutating func contest() throws -> Bool {
    try store.edit()
    for _ in 0..<4 {
      let sql = schema.statement()
      story.append(sql)
      let statement = try store.statement(sql)
      _ = try store.stage(statement, in: #require(statement.target))
    }
    let original = try bench.contents()
    let application = try bench.application("PRAGMA foreign_keys = ON")
    for _ in 0..<10 {
      let sql = schema.statement()
      if (try? application.execute(sql)) != nil { story.append("-- meanwhile: \(sql)") }
    }
    let before = try bench.contents()
    for attempt in 0..<4 {
      do {
        story.append("-- done")
        guard let save = try store.done()?.number else { return false }
        // Unless the save stopped to show them, the application's rows are all still there.
        let after = try bench.contents()
        let lost = before.filter { attempt == 0 && !original.contains($0) && !after.contains($0) }
        let orphans = try bench.rows("PRAGMA foreign_key_check")
        guard lost.isEmpty && orphans.isEmpty else {
          throw Mismatch(step: "the save", extra: orphans, missing: lost)
        }
        try store.edit()
        try store.revert(store.logEntry(save))
        do { try store.done() } catch { throw Mismatch(step: "\(error)", extra: [], missing: []) }
        try require(before, after: "the revert")
        return true
      } catch let stop as SaveStop {
        try require(before, after: "the stop")
        guard !stop.conflicts.isEmpty else { continue }
        let side: Store.Side = schema.chance(2) ? .mine : .theirs
        story.append("-- resolve \(side)")
        try store.resolve(side)
      } catch let refusal as Refusal where refusal.description.contains("fixed") {
        break
      }
    }
    try store.cancel()
    try require(before, after: "giving up")
    return false
  }

  private mutating func edit(depth: Int) throws {
    for _ in 0..<8 {
      let isNested = depth == 1 && schema.chance(8)
      let isKept = !schema.chance(6)
      try oracle.execute("SAVEPOINT step")
      if isNested {
        story.append("-- edit")
        try store.edit()
        try edit(depth: 2)
        story.append(isKept ? "-- done" : "-- cancel")
        if isKept { try store.done() } else { try store.cancel() }
      } else if case let sql = schema.statement(), (try? oracle.execute(sql)) != nil {
        story.append(sql + (isKept ? "" : " -- undo"))
        let statement = try store.statement(sql)
        let step = try store.stage(statement, in: #require(statement.target)).step
        if !isKept && !step.changes.isEmpty { try store.undo() }
      }
      try oracle.execute(isKept ? "RELEASE step" : "ROLLBACK TO step; RELEASE step")
    }
  }

  private func require(_ expected: [String], after step: String) throws {
    let found = try bench.contents()
    guard found != expected else { return }
    throw Mismatch(
      step: step, extra: found.filter { !expected.contains($0) },
      missing: expected.filter { !found.contains($0) })
  }
}
