#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// The terminal's settings as stet found them, kept where a signal handler can put them back.
enum TerminalMode {
  nonisolated(unsafe) private static var original: termios = termios()
  nonisolated(unsafe) private static var isChanged: Bool = false
  nonisolated(unsafe) private static var bracketsPastes: Bool = false

  /// Call before anything changes the settings.
  static func remember() {
    isChanged = tcgetattr(STDIN_FILENO, &original) == 0
  }

  /// Asks the terminal to mark where each paste starts and ends, until `restore`.
  static func bracketPastes() {
    bracketsPastes = true
    Screen.show("\u{1B}[?2004h")
  }

  /// Safe in a signal handler.
  static func restore() {
    if bracketsPastes {
      let stopBracketing: StaticString = "\u{1B}[?2004l"
      _ = write(Screen.descriptor, stopBracketing.utf8Start, stopBracketing.utf8CodeUnitCount)
    }
    if isChanged { tcsetattr(STDIN_FILENO, TCSANOW, &original) }
    bracketsPastes = false
    isChanged = false
  }
}
