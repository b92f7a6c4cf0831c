import StetDrafts
import StetShell

/// `$VISUAL` or `$EDITOR`, which by custom is a shell command such as `code --wait`.
enum UsersEditor {
  private static let commandNotFound: Int32 = 127

  static func edit(fileAt path: String) throws {
    let editor = setting("VISUAL") ?? setting("EDITOR") ?? "vi"
    switch try ForegroundProgram(script: editor + " \"$@\"", arguments: [path]).wait() {
    case 0: return
    case commandNotFound:
      throw Refusal("the editor \(editor) was not found; set VISUAL or EDITOR to one you have")
    case let code:
      throw Refusal("the editor failed with exit code \(code), so nothing was staged; try again")
    }
  }
}
