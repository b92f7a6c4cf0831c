import StetDrafts
import StetStore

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
    guard let text = try TypedLine.checkedCommand(in: line) else { return }
    try Self.namingInvisibleCause(in: text) { try run(command: text, allowing: only) }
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
    defer { store.restIfDue() }
    try command.run(self, &arguments)
    if output.hasBacklog { try settle() }
  }

  /// A line that looks right on a screen may have failed for a character that does not show.
  private static func invisibleCause(in text: [UInt8], of error: any Error) -> Refusal? {
    guard error is Refusal else { return nil }
    if text.holdsLineEndInside { return Refusal(.carriageReturns) }
    let scalars = String(decoding: text, as: UTF8.self).unicodeScalars
    guard let space = scalars.first(where: \.isOddSpace),
      "\(error)".unicodeScalars.contains(space)
        || !scalars.contains(where: { "'\"".unicodeScalars.contains($0) })
    else { return nil }
    return Refusal(.oddSpace(code: space.value, cause: error))
  }
}

extension Unicode.Scalar {
  fileprivate var isOddSpace: Bool {
    !isASCII && (properties.generalCategory == .spaceSeparator || value == 0x200B)
  }
}
