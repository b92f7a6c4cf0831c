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
      try Self.namingInvisibleCause(in: line) { try continueStatement(with: line) }
      return output.hasBacklog ? try settle() : ()
    }
    guard let text = try TypedLine.checkedCommand(in: line) else {
      if line.starts(with: Self.patchHeading.utf8) { patch = RunningPatch(depth: store.depth) }
      return
    }
    store.readsSQLByForm = patch == nil
    defer { followPatch() }
    do {
      try Self.namingInvisibleCause(in: text) { try run(command: text, allowing: only) }
    } catch {
      let passwords = Passwords(in: text)
      guard !passwords.isEmpty else { throw error }
      var failure = Failure(error, in: self)
      failure.passwords = passwords
      throw failure
    }
  }

  static func namingInvisibleCause(in text: [UInt8], _ body: () throws -> Void) throws {
    do { try body() } catch { throw invisibleCause(in: text, of: error) ?? error }
  }

  private func run(command text: [UInt8], allowing only: Command?) throws {
    var arguments = Arguments(text)
    guard let name = try arguments.word() else { return }
    let command = try Command.named(name)
    guard only == nil || only === command else {
      throw Refusal(.notADeclaration(name: command.name))
    }
    arguments.usage = command.syntaxes[0].usage
    // Resting lets a file's writers in. A server's are never kept out, and each new start is a round trip.
    defer { if patch?.lookahead == nil { store.restIfDue() } }
    guard try !closesSandboxSavedAfterAll(before: command) else { return }
    if let memo = patch?.lookahead?.memo {
      try store.remembering(memo) { try command.run(self, &arguments) }
    } else {
      try command.run(self, &arguments)
    }
    if output.hasBacklog { try settle() }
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
