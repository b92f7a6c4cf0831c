import StetEngine
import StetShell
import Synchronization

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// Says that a command is still at work, once it has taken a second.
///
/// A thread of its own draws it, so it keeps counting through a sort, a wait for a lock or a sync.
enum ProgressLine {
  private struct State {
    var start: Stopwatch?
    var detail: String = ""
    var isDrawn: Bool = false
    var hasThread: Bool = false
  }

  private static let state: Mutex<State> = Mutex(State())
  private static let erase: String = "\r\u{1B}[K"

  static func start() {
    guard Screen.isCapable && Screen.showsOutput else { return }
    state.withLock { state in
      (state.start, state.detail) = (Stopwatch(), "")
      if !state.hasThread { state.hasThread = startThread() }
    }
  }

  /// Call before anything else is shown.
  static func stop() {
    state.withLock { state in
      if state.isDrawn { Screen.show(erase) }
      state.start = nil
      state.isDrawn = false
    }
  }

  static func report(_ detail: String) {
    state.withLock { $0.detail = " " + detail + "," }
  }

  /// Lets `body` show something, after which the line is drawn again below it.
  static func erased(_ body: () throws -> Int) rethrows -> Int {
    try state.withLock { state in
      if state.isDrawn { Screen.show(erase) }
      state.isDrawn = false
      return try body()
    }
  }

  private static func startThread() -> Bool {
    var thread = Platform.blankThread
    return Signals.held { _ in
      pthread_create(&thread, nil, { _ in ProgressLine.drawForever() }, nil) == 0
    }
  }

  private static func drawForever() -> UnsafeMutableRawPointer? {
    while true {
      usleep(250_000)
      state.withLock { state in
        guard let seconds = state.start.map({ Int($0.seconds) }), seconds > 0 else {
          return
        }
        let text = "working…\(state.detail) \(seconds) s (\(hint))"
        Screen.show(erase + DisplayWidth.shortened(text, to: Screen.size.columns - 3))
        state.isDrawn = true
      }
    }
  }

  private static var hint: String {
    if Signals.hasArrived(SIGINT) { return "stopping" }
    if Signals.hasArrived(SIGTSTP) { return "suspends when this ends; Ctrl-C ends it now" }
    return "Ctrl-C stops it"
  }
}
