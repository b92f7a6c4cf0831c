import StetDrafts
import StetStore
import StetValues

/// Runs lines that no person is typing, and keeps the score for the exit code.
final class ScriptRunner {
  private let session: Session
  private let options: Options
  /// Nil in a transcript, which has all in line.
  private let errors: ErrorStream?
  private var lineNumber: Int = 0
  private var firstFailure: Failure?

  init(_ session: Session, _ options: Options, errors: ErrorStream?) {
    (self.session, self.options, self.errors) = (session, options, errors)
    guard let errors, !options.echoes || options.printsJSON else { return }
    session.warn = { [unowned self] message in
      try self.session.settle()
      errors.warn(message, line: lineNumber)
    }
  }

  func run(_ lines: LineReader) -> ExitCode {
    session.expect(linesOf: lines)
    do {
      while !session.hasEnded, let line = try lines.next(beforeWaiting: session.idle) {
        if !session.isInStatement { lineNumber = lines.number }
        if options.echoes { try session.echo(line: line) }
        try session.lookAhead(from: line, in: lines)
        if !run(line) { break }
      }
    } catch {
      lineNumber = lines.number
      report(Failure(error, in: session))
    }
    return finish()
  }

  /// Returns whether to go on.
  func run(_ line: [UInt8]) -> Bool {
    do {
      try session.run(line: line)
      return true
    } catch {
      let failure = Failure(error, in: session)
      report(failure)
      // In a transcript a person goes on, and may well save.
      session.isSpoiled = errors != nil
      return (options.keepsGoing || errors == nil) && !failure.isFatal
    }
  }

  func finish() -> ExitCode {
    if firstFailure == nil || options.keepsGoing || errors == nil {
      do {
        try session.requireNoOpenStatement()
        if session.hasPendingChanges { throw Refusal(.unfinishedInput) }
        try session.parameters.requireAllDeclared(includingOuter: true)
      } catch {
        report(Failure(error))
      }
    }
    session.store.releaseStoredDraft()
    session.dropSandboxes()
    do { try session.settle() } catch {
      if firstFailure == nil { report(Failure(error, in: session)) }
    }
    guard let firstFailure else { return .success }
    return firstFailure.isContention && !session.hasSaved ? .contention : .failure
  }

  private func report(_ failure: Failure) {
    firstFailure = firstFailure ?? failure
    let isInLine = errors == nil || (options.echoes && !options.printsJSON && !failure.isFatal)
    if isInLine { try? session.print(failure) }
    try? session.settle()
    if !isInLine || errors?.isAlsoTheOutput == false { errors?.report(failure, line: lineNumber) }
  }
}

extension Session {
  /// A blank line or a comment only counts inside a statement.
  func echo(line: [UInt8]) throws {
    let whole: [UInt8] = line.last == 13 ? line.dropLast() : line
    if let command = isInStatement ? whole : TypedLine.command(in: line) { try echo(command) }
  }

  /// Prints the prompt and a command, as a terminal would have shown them.
  func echo(_ command: [UInt8]) throws {
    var text = Array(prompt.utf8)
    let command = Self.withoutSourcePassword(command)
    // A tab is kept, so that the line can be replayed.
    for (index, piece) in command.split(separator: 9, omittingEmptySubsequences: false).enumerated()
    {
      if index > 0 { text.append(9) }
      piece.withUnsafeBufferPointer { Quoting.appendEscaped($0, inQuotes: false, to: &text) }
    }
    output.bytes += command.isEmpty ? text.dropLast() : text[...]
    try output.endLine()
  }

  /// In other commands a URI is a value, which a transcript needs whole to be replayed.
  private static func withoutSourcePassword(_ command: [UInt8]) -> [UInt8] {
    var arguments = Arguments(command)
    guard
      arguments.take(keyword: "compare") || arguments.take(keyword: "copy")
        || arguments.take(keyword: "param"),
      case let passwords = Passwords(in: command), !passwords.isEmpty
    else { return command }
    return Array(passwords.hiding(in: String(decoding: command, as: UTF8.self)).utf8)
  }
}
