import StetDrafts
import StetEngine
import StetStore
import StetValues

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// Runs the lines that a person types. A failure ends nothing, and the stack is kept on disk.
package final class TerminalRunner {
  package let session: Session
  private let errors: ErrorStream
  /// A terminal shows what was typed by itself, so `--echo` only matters where output goes elsewhere.
  private let echoes: Bool
  private let showsErrorsInLine: Bool
  private var lineNumber: Int = 0
  private var isDraftSafe: Bool = true
  /// Set when the output has gone, so that the shell must end.
  package private(set) var isCutOff: Bool = false

  init(_ session: Session, _ options: Options, errors: ErrorStream) {
    let isShown = isatty(STDOUT_FILENO) == 1
    (self.session, self.errors) = (session, errors)
    echoes = options.echoes && !isShown
    showsErrorsInLine = (isShown || echoes) && !options.printsJSON
    session.store.enableRecovery()
    guard !showsErrorsInLine else { return }
    session.warn = { [unowned self] message in
      try self.session.settle()
      errors.warn(message, line: options.printsJSON ? lineNumber : nil)
    }
  }

  /// Whether output comes from a script, and so bit by bit.
  package var isInScript: Bool { session.scriptDepth > 0 }

  /// The greeting is for the person, and no part of the output.
  package func greet(on screen: any OutputSink) throws {
    let usual = session.output.sink
    session.output.sink = screen
    defer { session.output.sink = usual }
    try session.greet()
    try session.settle()
  }

  /// `pasted` are the lines that came along with it. Returns whether it went well. Either way no transaction is open afterwards.
  package func run(_ line: [UInt8], before pasted: some Sequence<[UInt8]>) -> Bool {
    lineNumber += 1
    session.expect(pasted)
    return attempt {
      if echoes { try session.echo(line: line) }
      try session.run(line: line)
    }
  }

  /// For Ctrl-C and Ctrl-D. Returns whether a statement was being typed.
  package func dropOpenStatement() -> Bool {
    guard session.isInStatement else { return false }
    _ = attempt(session.requireNoOpenStatement)
    return true
  }

  package func finish() -> ExitCode {
    session.dropSandboxes()
    return attempt { try session.parameters.requireAllDeclared(includingOuter: true) }
      ? .success : .failure
  }

  private func attempt(_ body: () throws -> Void) -> Bool {
    var failure: Failure?
    do {
      try body()
    } catch {
      failure = Failure(error, in: session)
    }
    if Interruption.take() && session.output.hasBacklog { session.output.discard() }
    keepDraft()
    if let failure { report(failure) }
    do { try session.settle() } catch {
      Interruption.take()
      if failure == nil { report(Failure(error, in: session)) }
      return false
    }
    return failure == nil
  }

  private func keepDraft() {
    session.store.idle()
    do {
      try session.checkpoint()
      isDraftSafe = true
    } catch {
      if Interruption.take() { return keepDraft() }
      if isDraftSafe { try? session.warn("\(error)") }
      isDraftSafe = false
    }
  }

  private func report(_ failure: Failure) {
    isCutOff = isCutOff || failure.isFatal
    let isInLine = showsErrorsInLine && !failure.isFatal
    if isInLine { try? session.print(failure) }
    try? session.settle()
    guard !isInLine || (echoes && !errors.isAlsoTheOutput) else { return }
    errors.report(failure, line: errors.printsJSON ? lineNumber : nil)
  }
}

extension Interruption {
  /// Whether Ctrl-C was pressed. From here on it stops nothing more.
  @discardableResult
  package static func take() -> Bool {
    defer { isRequested = false }
    return isRequested
  }
}

extension Session {
  /// What a person is told before the first prompt.
  fileprivate func greet() throws {
    try say(
      verbatim: "stet \(About.version). help lists the commands; quit or Ctrl-D leaves.",
      style: .faint)
    if store.isInMemory {
      try say(
        verbatim: "This store is in memory, and nothing is kept. To keep one: stet --create FILE")
    } else {
      let place = try whereabouts().text
      try say(verbatim: place.prefix(1).uppercased() + place.dropFirst() + ".")
      if baseTable == nil {
        try say(verbatim: "tables lists the tables, and use TABLE picks one.", style: .faint)
      }
    }
    if let notice = store.notice { try say(verbatim: notice, style: .warning) }
    for mention in [mentionProposals, mentionDrafts] {
      do { try mention() } catch { try warn("\(error)") }
    }
  }

  private func mentionProposals() throws {
    let count = try store.options.keepsHistory ? store.openProposals().count : 0
    guard count > 0 else { return }
    try say(
      verbatim:
        "\(counted(count, "proposal")) \(count == 1 ? "waits; review lists it" : "wait; review lists them")",
      style: .warning)
  }

  private func mentionDrafts() throws {
    let drafts = try store.abandonedDrafts()
    guard let last = drafts.last else { return }
    try say(
      verbatim:
        "\(counted(drafts.count, "unsaved draft")) left\(drafts.count > 1 ? ", the last" : ":") \(last.summary); "
        + "resume brings it back\(drafts.count > 1 ? ", drafts lists all" : "")", style: .warning)
  }
}
