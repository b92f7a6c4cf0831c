import StetEngine
import Synchronization

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// Signals at a terminal. Most are only noted, and acted on while stet waits for a key.
///
/// So Ctrl-Z during a command takes effect when the command ends: a stopped process would keep its
/// lock on the database.
enum Signals {
  private static let noted: [Int32] = [SIGINT, SIGTSTP, SIGCONT, SIGWINCH]
  private static let fatal: [Int32] = [SIGHUP, SIGTERM, SIGQUIT, SIGABRT, SIGILL, SIGTRAP]
  private static let arrived: Atomic<UInt64> = Atomic(0)

  static func install() {
    // Globals are set up at first use, which must not be in a handler.
    arrived.store(0, ordering: .relaxed)
    Interruption.isRequested = false
    _ = Screen.descriptor
    for number in noted {
      // Ctrl-C alone breaks a wait, such as for a named pipe that nobody writes to.
      handle(number, flags: number == SIGINT ? 0 : SA_RESTART) { number in
        Signals.arrived.bitwiseOr(1 << number, ordering: .relaxed)
        if number == SIGINT { Interruption.isRequested = true }
      }
    }
    for number in fatal {
      handle(number, flags: 0) { number in
        TerminalMode.restore()
        signal(number, SIG_DFL)
        raise(number)
      }
    }
  }

  static var hasAnyArrived: Bool { arrived.load(ordering: .relaxed) != 0 }

  static func hasArrived(_ number: Int32) -> Bool {
    arrived.load(ordering: .relaxed) & (1 << number) != 0
  }

  /// Whether the signal came since it was last taken.
  @discardableResult
  static func take(_ number: Int32) -> Bool {
    arrived.bitwiseAnd(~(1 << number), ordering: .relaxed).oldValue & (1 << number) != 0
  }

  /// Stops the process, and returns when it is continued.
  static func suspend() {
    let restore = replace([SIGTSTP: SIG_DFL])
    raise(SIGTSTP)
    restore()
  }

  /// Puts other handlers in place, and returns what undoes that.
  static func replace(_ handlers: [Int32: sig_t?]) -> () -> Void {
    let previous = handlers.map { number, handler in
      var action = Platform.action(calling: handler)
      var previous = sigaction()
      sigaction(number, &action, &previous)
      return (number, previous)
    }
    return { for (number, var action) in previous { sigaction(number, &action, nil) } }
  }

  /// Runs `body` with every signal held back. A thread started there keeps it so.
  static func held<Result>(_ body: (_ usualMask: UnsafePointer<sigset_t>) -> Result) -> Result {
    var all = sigset_t()
    var usual = sigset_t()
    sigfillset(&all)
    pthread_sigmask(SIG_BLOCK, &all, &usual)
    defer { pthread_sigmask(SIG_SETMASK, &usual, nil) }
    return body(&usual)
  }

  private static func handle(_ number: Int32, flags: Int32, _ handler: sig_t) {
    var action = Platform.action(calling: handler)
    action.sa_flags = flags
    sigaction(number, &action, nil)
  }
}
