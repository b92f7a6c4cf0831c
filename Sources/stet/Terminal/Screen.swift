import StetEngine
import StetExchange
import StetShell

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// The terminal that the person looks at. Prompts go there even when the output goes elsewhere.
enum Screen {
  static let showsOutput: Bool = isatty(STDOUT_FILENO) == 1

  static let descriptor: Int32 =
    [STDOUT_FILENO, STDERR_FILENO].first { isatty($0) == 1 } ?? STDIN_FILENO

  /// Whether it understands escape sequences.
  static let isCapable: Bool = (setting("TERM") ?? "dumb") != "dumb"

  static let usesColor: Bool = isCapable && showsOutput && setting("NO_COLOR") == nil

  /// Asked afresh each time, since the window can change. Serial lines report no size.
  static var size: (columns: Int, rows: Int) {
    var window = winsize()
    _ = ioctl(descriptor, UInt(TIOCGWINSZ), &window)
    return (
      window.ws_col > 0 ? Int(window.ws_col) : 80, window.ws_row > 0 ? Int(window.ws_row) : 24
    )
  }

  /// Writes at once, after anything that libedit has buffered.
  static func show(_ text: String) {
    fflush(nil)
    var text = text
    text.withUTF8 { _ = writeAll($0, to: descriptor) }
  }

  /// Moves to a new row and blanks what a wrapped line left there.
  static func startRow() {
    show(isCapable ? "\n\u{1B}[J" : "\n")
  }
}
