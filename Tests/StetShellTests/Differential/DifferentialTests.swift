import Foundation
import StetStore
import TestSupport
import Testing

@testable import StetShell

/// Runs random scripts through stet and through SQLite. Every way to the same save is compared: `done`,
/// `check`, a patch on a twin, a proposal, and a draft that is resumed. Then the save is reverted.
@Suite struct DifferentialTests {
  private static let seeds: Range<Int> = Dice.seeds(count: 100)

  @Test(arguments: World.Triggers.allCases)
  func stetGivesWhatSQLiteGivesOrSavesNothing(triggers: World.Triggers) throws {
    var (refusals, unpatched, unproposed): (Int, Int, Int) = (0, 0, 0)
    for seed in Self.seeds {
      let script = try Script(triggers, seed: seed)
      do {
        let trial = try Trial(script)
        if trial.isRefused { refusals += 1 } else if !trial.hasPatch { unpatched += 1 }
        if trial.isUnproposed { unproposed += 1 }
      } catch {
        let story = script.setUp.map { $0 + ";" } + script.lines.map(\.command)
        Issue.record("seed \(seed): \(error)\n\(story.joined(separator: "\n"))\n\(script.files)")
        return
      }
    }
    // Only a trigger that changes rows gives stet a reason to stop.
    #expect(refusals <= (triggers == .events ? Self.seeds.count / 4 : 0))
    #expect(unpatched <= Self.seeds.count / (triggers == .none ? 20 : 2))
    #expect(unproposed <= (triggers == .events ? Self.seeds.count / 2 : 0))
  }
}

private struct Trial {

  private(set) var isRefused: Bool = false
  private(set) var hasPatch: Bool = false
  private(set) var isUnproposed: Bool = false
  private let script: Script
  private let folder: TemporaryFolder

  init(_ script: Script) throws {
    (self.script, folder) = (script, try TemporaryFolder())
    for (name, text) in script.files { try folder.write(name, text) }
    let setUp = "PRAGMA synchronous = OFF; BEGIN; \(script.setUp.joined(separator: ";")); COMMIT"
    for name in ["own", "twin", "left", "asked"] { try PlainDatabase(folder.path(name), setUp) }
    let shell = try staged(on: "own")
    guard shell.session.hasPendingChanges else { return }
    hasPatch = shell.error("patch \(folder.path("patch"))").isEmpty
    let check = Result { try shell.run("check") }
    try require(contents(of: "own"), script.before, "after check")
    let done = Result { try shell.run("done") }
    guard case .success(let report) = done else {
      isRefused = true
      try require(["\(check)"], ["\(done)"], "check against done")
      if !["of this save", "not saved: t"].contains(where: "\(done)".contains) {
        _ = try done.get()
      }
      try require(contents(of: "own"), script.before, "after a refusal")
      return
    }
    let expected = try script.saved.contents()
    try require(contents(of: "own"), expected, "after done")
    let lines = { (text: String) in text.split(separator: "\n").map(String.init) }
    try require(
      lines(try check.get().replacing("would save", with: "saved #1")),
      lines(report).filter { !$0.hasPrefix("new") }, "check against done")
    if script.world.triggers != .events {
      try require(lines(report).filter { $0.hasPrefix("warning") }, [], "the prediction")
    }
    if hasPatch {
      try InProcessShell("--no-history", folder.path("twin")).run("source \(folder.path("patch"))")
      try require(contents(of: "twin"), expected, "after the patch")
    }
    try proposeAndReview(expecting: expected)
    try abandonDraft()
    try InProcessShell(folder.path("left")).run("resume", "done")
    try require(contents(of: "left"), expected, "after resume")
    try revert(in: shell)
  }

  private func staged(on file: String, keepsDraft: Bool = false) throws -> InProcessShell {
    let shell = try InProcessShell(folder.path(file))
    if keepsDraft { shell.session.store.enableRecovery() }
    for (command, rows) in script.lines {
      let output = try shell.run(command.replacing(/rows\d+\.json/) { folder.path(String($0.0)) })
      guard let rows else { continue }
      try require(output.split(separator: "\n").dropFirst().map(String.init), rows, command)
    }
    return shell
  }

  private mutating func proposeAndReview(expecting expected: [String]) throws {
    let refusal = try staged(on: "asked").error("propose it")
    isUnproposed = !refusal.isEmpty
    guard !isUnproposed else {
      return try require([refusal].filter { !$0.contains("trigger") }, [], "the refusal")
    }
    try InProcessShell(folder.path("asked")).run("review 1", "done")
    try require(contents(of: "asked"), expected, "after the proposal")
  }

  private func abandonDraft() throws {
    let shell = try staged(on: "left", keepsDraft: true)
    try shell.session.checkpoint()
    shell.session.store.releaseStoredDraft()
  }

  /// The log only grows. All else goes back, whatever triggers did to it.
  private func revert(in shell: InProcessShell) throws {
    guard try script.saved.contents() != script.before else { return }
    try shell.run("revert", "done")
    let kept = { (rows: [String]) in rows.filter { !$0.hasPrefix("log") } }
    try require(kept(contents(of: "own")), kept(script.before), "after the revert")
  }

  private func contents(of file: String) throws -> [String] {
    try PlainDatabase(folder.path(file)).contents()
  }

}

struct Mismatch: Error, CustomStringConvertible {
  let description: String
}

func require(_ found: [String], _ expected: [String], _ subject: String) throws {
  guard found != expected else { return }
  throw Mismatch(
    description: "\(subject): only stet has \(found.filter { !expected.contains($0) }), "
      + "and only the engine \(expected.filter { !found.contains($0) })")
}
