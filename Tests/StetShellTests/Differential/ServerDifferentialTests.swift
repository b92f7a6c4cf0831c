import TestSupport
import Testing

@testable import StetShell

/// Runs random scripts through stet and through psql. The save meets a rival writer and a connection that
/// is cut, and must come out the same all the same, as must a patch, a proposal and a resumed draft. Then it is
/// reverted.
@Suite(.enabled(if: PostgresDatabase.isAvailable)) struct ServerDifferentialTests {
  @Test(arguments: [false, true])
  func stetGivesWhatPostgreSQLGives(hasAudits: Bool) throws {
    let (database, relay) = (try PostgresDatabase(""), try Relay())
    let seeds = Dice.seeds(count: 20)
    var unpatched = 0
    for seed in seeds {
      try database.rows(
        "DROP SCHEMA IF EXISTS oracle, own, twin, lone, asked CASCADE; CREATE SCHEMA oracle; SET search_path = oracle"
      )
      let script = try ServerScript(seed: seed, hasAudits: hasAudits, on: database)
      do {
        if try !ServerTrial(script, seed: seed, on: database, through: relay).hasPatch {
          unpatched += 1
        }
      } catch {
        Issue.record(
          "seed \(seed): \(error)\n\((script.setUp.map { $0 + ";" } + script.lines.map(\.command)).joined(separator: "\n"))"
        )
        return
      }
    }
    #expect(unpatched <= seeds.count / (hasAudits ? 2 : 10))
  }
}

private struct ServerTrial {
  private(set) var hasPatch: Bool = true
  private let script: ServerScript
  private let database: PostgresDatabase
  private let relay: Relay
  private let dice: Dice
  private let folder: TemporaryFolder

  init(_ script: ServerScript, seed: Int, on database: PostgresDatabase, through relay: Relay)
    throws
  {
    (self.script, self.database, self.relay, dice, folder) = (
      script, database, relay, Dice(seed: ~seed), try TemporaryFolder()
    )
    let shell = try staged(in: "own")
    guard shell.session.hasPendingChanges else { return }
    hasPatch = shell.error("patch \(folder.path("patch"))").isEmpty
    let check = try shell.run("check")
    try require(database.contents(), script.before, "after check")
    if !script.hasAudits {
      try require(
        check.split(separator: "\n").filter { $0.contains("cascade") && $0.hasPrefix("warning") }
          .map(String.init), [], "the prediction")
    }
    try saveDespiteRivalAndCut(shell)
    if script.after != script.before {
      try shell.run("revert", "done")
      try note("NULL")
      let kept = { (rows: [String]) in rows.filter { !$0.hasPrefix("log") } }
      try require(kept(database.contents()), kept(script.before), "after the revert")
    }
    if hasPatch {
      try open("twin", isNew: true).run("source \(folder.path("patch"))")
      try require(database.contents(), script.after, "after the patch")
    }
    let refusal = try staged(in: "asked").error("propose it")
    if refusal.isEmpty {
      try open("asked", isNew: false).run("review 1", "done")
      try require(database.contents(), script.after, "after the proposal")
    } else if !script.hasAudits || !refusal.contains("trigger") {
      throw Mismatch(description: refusal)
    }
    let dying = try staged(in: "lone", keepsDraft: true)
    try dying.session.checkpoint()
    dying.session.store.releaseStoredDraft()
    try open("lone", isNew: false).run("resume", "done")
    try require(database.contents(), script.after, "after resume")
  }

  /// The rival's notes must all survive, and the draft must be saved exactly once.
  private func saveDespiteRivalAndCut(_ shell: InProcessShell) throws {

    let noted = { (condition: String) in
      try database.rows(
        script.tableNames.map { "SELECT name FROM \($0) WHERE \(condition)" }.joined(
          separator: " UNION ALL "))
    }
    try note("'rival'", where: "name % 4 = \(dice.number(0...3))")
    let rivals = Set(try noted("note = 'rival'"))
    let faults: [Relay.Fault] = [
      .beforeCommit, .afterCommit(staysAway: false), .afterMessages(dice.number(0...300)),
    ]
    relay.prepare(dice.pick(from: faults))
    defer { relay.prepare(nil) }
    for attempt in 0... {
      try database.rows(script.sequenceReset)
      let error = shell.error("done")
      if error.isEmpty { break }
      guard attempt < 6,
        ["conflict", "others have changed", "connection"].contains(where: error.contains)
      else {
        throw Mismatch(description: error)
      }
      if error.contains("conflict") { _ = shell.error("resolve mine") }
    }
    relay.prepare(nil)
    try require(noted("note IS NULL").filter(rivals.contains), [], "the rival's notes")
    try note("NULL")
    try require(database.contents(), script.after, "after done")
    try require(["\(shell.session.store.log().count)"], ["1"], "the number of saves")
  }

  private func note(_ value: String, where condition: String = "note IS NOT NULL") throws {
    try database.rows(
      script.tableNames.map { "UPDATE \($0) SET note = \(value) WHERE \(condition)" }.joined(
        separator: ";"))
  }

  private func open(_ schema: String, isNew: Bool) throws -> InProcessShell {
    if isNew {
      try database.rows(
        "CREATE SCHEMA \(schema); SET search_path = \(schema); "
          + (script.setUp + [script.sequenceReset]).joined(separator: ";"))
    }
    let uri = database.uri(host: relay.folder.root) + "&options=-csearch_path%3D\(schema)"
    return try InProcessShell("--history", folder.path(schema), uri)
  }

  private func staged(in schema: String, keepsDraft: Bool = false) throws -> InProcessShell {
    let shell = try open(schema, isNew: true)
    if keepsDraft { shell.session.store.enableRecovery() }
    for (command, rows) in script.lines {
      let output = try shell.run(command)
      guard let rows else { continue }
      try require(output.split(separator: "\n").dropFirst().map(String.init), rows, command)
    }
    return shell
  }
}
