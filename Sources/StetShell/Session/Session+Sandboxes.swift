import StetDrafts
import StetEngine
import StetStore

extension Session {
  /// Whether no sandbox is open, or none that the running script opened.
  var isAtTopLevel: Bool { store.depth <= floor }

  /// Whether `add` and `delete` are saved without a sandbox of the user's.
  var savesAtOnce: Bool { isAtTopLevel && !store.options.isForAgent }

  func requireSandbox() throws {
    guard isAtTopLevel else { return }

    throw store.depth > 0 ? Refusal(.scriptHasNoSandbox) : Refusal(.noSandbox)
  }

  /// Runs `body`, which opens a sandbox. A script's own outermost one starts again at `new1`.
  func opening<Result>(_ body: () throws -> Result) rethrows -> Result {
    if isAtTopLevel { store.unsavedNumberOffset = floor == 0 ? 0 : store.stack.lastUnsavedNumber }
    return try body()
  }

  func openGroup(fallback table: Table? = nil) throws {
    try opening { try store.push(nil, currentTable: currentTableName ?? table?.name) }
  }

  /// For a bulk change: at top level it gets a sandbox, which stays open unless the change fails.
  func staging<Result>(in table: Table? = nil, _ body: () throws -> Result) throws -> Result {
    guard isAtTopLevel else { return try body() }
    try openGroup(fallback: table)
    do { return try body() } catch {
      dropSandboxes(above: floor)
      throw error
    }
  }

  /// For `add` and `delete` at top level: one change that is saved at once, or leaves no trace.
  func savingAtOnce(_ body: () throws -> Step) throws {
    try staging {
      for warning in try body().warnings { try warn(warning) }
      do { try finish(note: nil, isDraftKept: false) } catch let stop as SaveStop {
        throw Failure(stop, in: self, isDraftKept: false)
      }
    }
  }

  /// `done`. `isDraftKept` says whether the sandbox stays open if this fails.
  func finish(note: String?, acceptingRisks: Bool = false, isDraftKept: Bool = true) throws {
    if store.depth == floor + 1 && store.stack.top.hasChanges {
      try parameters.requireAllDeclared(includingOuter: floor == 0)
    }
    guard store.depth == 1 else {
      let tally = store.stack.topTally
      try store.done()
      let verb = tally.total == 0 ? "" : "kept in the parent sandbox: "
      return try say(verb + tally.description, tally.members)
    }
    guard store.stack.top.hasChanges || store.options.isForAgent else {
      let hint = store.stack.top.reviewedProposal.map {
        ", and proposal \($0.number) stays open until you say reject \($0.number)"
      }
      try store.done()
      return try say("no changes; nothing was written" + (hint ?? ""), Tally().members)
    }
    guard !isSpoiled || store.isInMemory else {
      throw Refusal(.spoiled)
    }
    if store.options.isForAgent || store.options.needsApproval { try store.requireMaySave() }
    if store.options.isDryRun && !store.stack.top.isBlocked(asOutermost: true) {
      try printDiff(store.stack.top.changes)
    }
    try confirmSave(isDraftKept: isDraftKept && scriptDepth == 0)
    try settle()
    let isRevert = store.stack.top.revertedSave != nil
    var report =
      try showingProgress { try store.done(note: note, acceptingRisks: acceptingRisks) }
      ?? SaveReport()
    // Rows that are put back or copied keep their keys, so those are no news.
    report.inserted.removeAll { isRevert || $0.isCopied }
    if !store.options.isDryRun { noteSave() }
    try print(report, verb: store.options.isDryRun ? "would save" : "saved")
  }
}
