import StetDrafts
import StetShell

/// `$VISUAL` or `$EDITOR`, which by custom is a shell command such as `code --wait`.
enum UsersEditor {
  private static let commandNotFound: Int32 = 127

  static func edit(fileAt path: String) throws {
    let hasKeyboard = isatty(STDIN_FILENO) == 1
    guard let editor = setting("VISUAL") ?? setting("EDITOR") ?? (hasKeyboard ? "vi" : nil) else {
      throw Refusal("no editor is set; set VISUAL or EDITOR")
    }
    // Piped input is the rest of a script, which the editor must not read.
    let detour = "exec </dev/null >&2; (: </dev/tty) 2>/dev/null && exec </dev/tty >/dev/tty\n"
    let input = hasKeyboard ? "" : detour
    switch try ForegroundProgram(script: input + editor + " \"$@\"", arguments: [path]).wait() {
    case 0: return
    case commandNotFound:
      throw Refusal("the editor \(editor) was not found; set VISUAL or EDITOR to one you have")
    case let code:
      throw Refusal("the editor failed with exit code \(code), so nothing was staged; try again")
    }
  }
}
