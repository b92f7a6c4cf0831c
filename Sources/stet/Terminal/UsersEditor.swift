import StetDrafts
import StetEngine
import StetShell

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// `$VISUAL` or `$EDITOR`, which by custom is a shell command such as `code --wait`.
enum UsersEditor {
  private static let commandNotFound: Int32 = 127

  static func edit(fileAt path: String) throws {
    let hasKeyboard = isatty(STDIN_FILENO) == 1
    guard let editor = setting("VISUAL") ?? setting("EDITOR") ?? (hasKeyboard ? "vi" : nil) else {
      throw Refusal(.noEditor)
    }
    // Piped input is the rest of a script, which the editor must not read.
    let detour = "exec </dev/null >&2; (: </dev/tty) 2>/dev/null && exec </dev/tty >/dev/tty\n"
    let input = hasKeyboard ? "" : detour
    switch try ForegroundProgram(script: input + editor + " \"$@\"", arguments: [path]).wait() {
    case 0: return
    case commandNotFound:
      throw Refusal(.editorNotFound(name: editor))
    case let code:
      throw Refusal(.editorFailed(code: code))
    }
  }
}
