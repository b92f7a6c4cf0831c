import StetDrafts
import StetStore
import StetValues

extension Session {
  /// Runs one line. If it throws, the drafts are as they were, apart from what a save took in.
  package func run(line: [UInt8], allowing only: Command? = nil) throws {
    guard line.count <= Limits.lineBytes else {
      openStatement = nil
      throw Refusal(.lineTooLong)
    }
    guard !isInStatement else {
      defer { store.restIfDue() }
      try recording(line) {
        try Self.namingInvisibleCause(in: line) { try continueStatement(with: line) }
        return .sql
      }
      return output.hasBacklog ? try settle() : ()
    }
    guard let text = try TypedLine.checkedCommand(in: line) else {
      if line.starts(with: Self.patchHeading.utf8) { patch = RunningPatch(depth: store.depth) }
      return
    }
    guard !BareSQL.isComment(text) || text.holdsLineEndInside else { return }
    if transactionStart?.depth ?? 0 > store.depth { transactionStart = nil }
    store.readsSQLByForm = patch == nil
    store.runsDeclaredActions = patch == nil
    store.namesJoinRows = patch != nil
    defer { followPatch() }
    do {
      try recording(text) {
        try Self.namingInvisibleCause(in: text) { try run(command: text, allowing: only) }
      }
    } catch {
      let passwords = Passwords(in: text)
      guard !passwords.isEmpty else { throw error }
      var failure = Failure(error, in: self)
      failure.passwords = passwords
      throw failure
    }
  }

  /// Keeps a line for `propose` if it has changed the open sandboxes. `body` returns the line's command.
  private func recording(_ line: [UInt8], _ body: () throws -> Command?) throws {
    guard !typedCommands.isFull || store.depth == 0 else {
      guard try body() === Command.undo, store.depth == 1 else { return }
      return typedCommands.finish(with: .other, at: 1, stepCount: store.stack.topStepCount)
    }
    let version = store.stackVersion
    typedCommands.add(line, at: store.depth, continuesStatement: isInStatement)
    let command = try body()
    guard !isInStatement, store.depth > 0, store.stackVersion != version else { return }
    let effect: TypedCommands.Effect =
      switch command?.name {
      case "done", "done!": .fold
      case "cancel", "undo", "redo", "source": .other
      default: .change
      }
    typedCommands.finish(with: effect, at: store.depth, stepCount: store.stack.topStepCount)
  }

  static func namingInvisibleCause<Result>(in text: [UInt8], _ body: () throws -> Result) throws
    -> Result
  {
    do { return try body() } catch { throw invisibleCause(in: text, of: error) ?? error }
  }

  private func run(command text: [UInt8], allowing only: Command?) throws -> Command? {
    var arguments = Arguments(text)
    guard let command = try Command.starting(&arguments) else { return nil }
    guard only == nil || only === command else {
      throw Refusal(.notADeclaration(name: command.name))
    }
    guard !store.options.isForAgent || Command.forAgents.contains(where: { $0 === command }) else {
      throw Refusal(.notForAgents(what: command.name))
    }
    arguments.usage = command.syntaxes[0].usage
    // Resting lets a file's writers in. A server's are never kept out, and each new start is a round trip.
    defer { if patch?.lookahead == nil { store.restIfDue() } }
    guard try !closesSandboxSavedAfterAll(before: command) else { return command }
    if let memo = patch?.lookahead?.memo {
      try store.remembering(memo) { try command.run(self, &arguments) }
    } else if command === Command.edit || command === Command.set {
      try store.trustingSchema { [arguments] in
        var arguments = arguments
        try command.run(self, &arguments)
      }
    } else {
      try command.run(self, &arguments)
    }
    if output.hasBacklog { try settle() }
    return command
  }

  /// Asks again after a commit whose answer was lost. Returns true if it went through, and `command` has
  /// nothing left to do.
  private func closesSandboxSavedAfterAll(before command: Command) throws -> Bool {
    guard store.hasUnansweredSave else { return false }
    let finishes = [Command.done, .doneAnyway, .refresh, .resolve].contains { $0 === command }
    // Other commands may do without the server, and say so themselves if they cannot.
    guard
      let report = finishes ? try store.settleUnansweredSave() : try? store.settleUnansweredSave()
    else { return false }
    noteSave()
    try print(report, verb: "saved")
    return finishes || command === Command.cancel
  }

  /// A line that looks right on a screen may have failed for a character that does not show.
  private static func invisibleCause(in text: [UInt8], of error: any Error) -> Refusal? {
    guard let refusal = error as? Refusal else { return nil }
    if case .oddSpace? = refusal.cause as? CommandProblem { return nil }
    if text.holdsLineEndInside { return Refusal(.carriageReturns) }
    let scalars = String(decoding: text, as: UTF8.self).unicodeScalars
    guard let space = scalars.first(where: \.isOddSpace),
      "\(error)".unicodeScalars.contains(space)
        || !scalars.contains(where: { "'\"".unicodeScalars.contains($0) })
    else { return nil }
    return Refusal(.oddSpace(code: space.value, cause: error))
  }
}
