import StetDrafts

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// A call into a C library that blocks and that nothing can cut short. It runs on a thread of its own, so
/// that Ctrl-C or a deadline can end the wait. A call that is given up runs on, and its result is dropped.
package enum Errand {
  /// Nil if the time ran out.
  package static func run<Result>(for seconds: Double = .infinity, _ body: @escaping () -> Result)
    throws -> Result?
  {
    var result: Result?
    guard let job = Job({ result = body() }), job.start() else { return body() }
    let age = Stopwatch()
    while !job.waitBriefly() {
      try Interruption.check()
      guard age.seconds < seconds else { return nil }
    }
    return result
  }
}

/// The thread writes a byte into a pipe when it has finished.
private final class Job {
  private let body: () -> Void
  private var ends: [Int32] = [-1, -1]

  init?(_ body: @escaping () -> Void) {
    self.body = body
    guard pipe(&ends) == 0 else { return nil }
    for end in ends { _ = fcntl(end, F_SETFD, FD_CLOEXEC) }
  }

  deinit {
    for end in ends where end >= 0 { close(end) }
  }

  func start() -> Bool {
    BackgroundThread.start(perform)
  }

  private func perform() {
    body()
    _ = write(ends[1], ".", 1)
  }

  /// Whether it has finished.
  func waitBriefly() -> Bool {
    var wanted = pollfd(fd: ends[0], events: Int16(POLLIN), revents: 0)
    return poll(&wanted, 1, 50) > 0
  }
}
