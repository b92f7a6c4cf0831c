import StetDrafts
import StetEngine
import StetShell

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// The loop of prompt, line and output, and the session's way to the person.
final class InteractiveShell: Terminal {
  private let runner: TerminalRunner
  private let editor: LineEditor
  private let pager: Pager
  private var session: Session { runner.session }

  init(_ runner: TerminalRunner) throws {
    self.runner = runner
    editor = try LineEditor(
      writesHistory: runner.session.store.options.keepsHistory, complete: runner.session.completion)
    pager = Pager { [unowned runner] in !runner.isInScript && !runner.session.printsJSON }
  }

  func run() throws -> ExitCode {
    Signals.install()
    session.terminal = self
    defer { session.terminal = nil }
    if Screen.showsOutput { session.output.sink = pager }
    try runner.greet(on: DescriptorSink(Screen.descriptor))
    while !session.hasEnded {
      switch editor.readCommand(prompt: session.promptPieces) {
      case .line(let line):
        run(line)
        editor.remember(line, goesOn: session.isInStatement)
      case .endOfInput: if !dropOpenStatement() { run("quit") }
      case .interrupted:
        Interruption.take()
        dropOpenStatement()
      case .undecodable:
        dropOpenStatement()
        Screen.show("error: the terminal sent bytes that are not UTF-8; set it to UTF-8\n")
        editor.dropRestOfPaste()
      // Nobody chose to drop the sandboxes, so they stay for `resume`.
      case .hungUp: return .failure
      }
      if runner.isCutOff { return .failure }
    }
    defer { clearScreenForPerson() }
    return runner.finish()
  }

  @discardableResult
  private func dropOpenStatement() -> Bool {
    defer { clearScreenForPerson() }
    editor.forgetOpenStatement()
    return runner.dropOpenStatement()
  }

  private func run(_ line: String) {
    Interruption.take()
    ProgressLine.start()
    let succeeded = runner.run(Array(line.utf8), before: editor.pastedLines)
    clearScreenForPerson()
    if Signals.take(SIGINT) || !succeeded { editor.dropRestOfPaste() }
  }

  private func clearScreenForPerson() {
    ProgressLine.stop()
    pager.finish()
  }

  var width: Int? { Screen.showsOutput ? Screen.size.columns : nil }
  var usesColor: Bool { Screen.usesColor }

  func report(progress: String) { ProgressLine.report(progress) }

  func reloadTypedLines() { editor.reloadHistory() }

  func answer(to question: String) -> String? {
    clearScreenForPerson()
    defer {
      Interruption.take()
      ProgressLine.start()
    }
    guard case .line(let answer) = editor.readAnswer(prompt: question) else { return nil }
    return answer
  }

  func withoutProgress<Result>(_ body: () throws -> Result) rethrows -> Result {
    ProgressLine.stop()
    defer { ProgressLine.start() }
    return try body()
  }

  func edit(fileAt path: String) throws {
    clearScreenForPerson()
    defer { ProgressLine.start() }
    try UsersEditor.edit(fileAt: path)
  }
}
