import TestSupport
import Testing

/// The commands of one sandbox on a small database, and what must come of saving them.
struct Example: Sendable, CustomTestStringConvertible {
  enum Outcome {
    /// The save leaves what the engine leaves when it runs this SQL.
    case saved(as: String)
    /// The same, or the save stops and leaves everything as it was.
    case savedOrStopped(as: String)
    /// The save stops, and its error has these words.
    case stopped(saying: String)
  }

  let name: String
  let setup: Setup
  let commands: String
  let outcome: Outcome

  init(_ name: String, _ setup: Setup, _ commands: String, _ outcome: Outcome) {
    self.name = name
    self.setup = setup
    self.commands = commands
    self.outcome = outcome
  }

  var testDescription: String { name }

  /// `done` has the outcome. So has `check`, if that is to stop.
  func checkSave(on backend: Backend) throws {
    let bench = try Bench(backend, setup)
    try expectOutcome(of: "edit\n\(commands)\ndone", in: bench)
    guard case .stopped = outcome else { return }
    try expectOutcome(of: "edit\n\(commands)\ncheck", in: bench)
  }

  /// A patch of the commands has the outcome on a twin.
  func checkPatch(on backend: Backend) throws {
    let bench = try Bench(backend, setup)
    let result = try bench.run("edit", commands, "patch fix.stet", "cancel")
    if case .savedOrStopped = outcome, result.status == 1 {
      return #expect(result.errors.contains("patch") && !bench.folder.contains("fix.stet"))
    }
    try #require(result.status == 0, "\(result.errors)")
    try expectOutcome(of: bench.folder.read("fix.stet"), in: bench.twin())
  }

  /// A proposal of the commands has the outcome, unless triggers could tell it from the commands themselves.
  func checkProposal(on backend: Backend) throws {
    let bench = try Bench(backend, setup)
    let result = try bench.run("edit", commands, "propose it")
    guard result.status == 0 else {
      return #expect(!setup.triggers.isEmpty && result.errors.contains("trigger"), "\(result)")
    }
    try expectOutcome(of: "review 1\ndone", in: bench)
  }

  /// The engine's own client runs `diff sql` as it is printed, and leaves what `done` leaves.
  func checkDiffSQL(on backend: Backend) throws {
    let bench = try Bench(backend, setup)
    let script = try bench.output(of: "diff sql", after: "edit", commands)
    let byClient = try bench.twin()
    let result = try byClient.database.runInClient(script)
    try #require(result.status == 0, "\(result.errors)\(script)")
    let byStet = try bench.twin()
    try byStet.accept("edit", commands, "done")
    #expect(try byClient.contents() == byStet.contents(), "\(script)")
  }

  /// Reverting the save leaves what was there before it.
  func checkRevert(on backend: Backend) throws {
    let bench = try Bench(backend, setup)
    let before = try bench.contents()
    try bench.accept("edit", commands, "done", "revert", "done")
    #expect(try bench.contents() == before)
  }

  private func expectOutcome(of script: String, in bench: Bench) throws {
    switch outcome {
    case .saved(let sql):
      try bench.accept(script)
      #expect(try bench.contents() == bench.contentsOfTwin(after: sql))
    case .savedOrStopped(let sql):
      let before = try bench.contents()
      let result = try bench.run(script)
      if result.status == 0 {
        #expect(try bench.contents() == bench.contentsOfTwin(after: sql))
      } else {
        // A stop says what to do next, after a semicolon.
        #expect(["not saved: ", "trigger", "; "].allSatisfy(result.errors.contains), "\(result)")
        #expect(try bench.contents() == before)
      }
    case .stopped(let words):
      let errors = try bench.refuse(script)
      #expect(errors.contains(words))
    }
  }
}
