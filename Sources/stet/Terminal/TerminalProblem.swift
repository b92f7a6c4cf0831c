import StetDrafts

/// What can go wrong with the terminal, or with a program that stet starts on it.
enum TerminalProblem: Cause {
  case noLineEditing
  case noShell(error: String)
  case noEditor
  case editorNotFound(name: String)
  case editorFailed(code: Int32)

  var description: String {
    switch self {
    case .noLineEditing:
      "cannot start line editing; install libedit, or give commands with -c or through a pipe"
    case .noShell(let error): "cannot start /bin/sh: \(error); try again"
    case .noEditor: "no editor is set; set VISUAL or EDITOR"
    case .editorNotFound(let name):
      "the editor \(name) was not found; set VISUAL or EDITOR to one you have"
    case .editorFailed(let code):
      "the editor failed with exit code \(code), so nothing was staged; try again"
    }
  }
}

extension Refusal {
  init(_ problem: TerminalProblem) {
    self.init(cause: problem)
  }
}
