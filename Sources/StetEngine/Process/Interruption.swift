import Synchronization

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// Ctrl-C. A signal handler sets the flag; long loops, queries and waits for a lock obey it.
package enum Interruption {
  private static let flag: Atomic<Bool> = Atomic(false)
  private static let deferrals: Atomic<Int> = Atomic(0)

  package static var isRequested: Bool {
    get { flag.load(ordering: .relaxed) }
    set { flag.store(newValue, ordering: .relaxed) }
  }

  package static var isDue: Bool { isRequested && deferrals.load(ordering: .relaxed) == 0 }

  package static func check() throws {
    if isDue { throw DatabaseError.interrupted }
  }

  /// Waits so many seconds, or until Ctrl-C.
  package static func pause(for seconds: Double) throws {
    let age = Stopwatch()
    while age.seconds < seconds {
      try check()
      usleep(UInt32(min(max(seconds - age.seconds, 0), 0.05) * 1_000_000))
    }
  }

  /// Outside a terminal, these signals end the process. While `body` runs, they only interrupt it.
  package static func catchingSignals<Result>(_ body: () throws -> Result) rethrows -> Result {
    isRequested = false
    let numbers = [SIGINT, SIGTERM]
    let earlier = numbers.map { signal($0) { _ in Interruption.isRequested = true } }
    defer {
      for (number, handler) in zip(numbers, earlier) { signal(number, handler) }
      isRequested = false
    }
    return try body()
  }

  /// For commits and for cleaning up, which Ctrl-C must not cut short.
  package static func deferring<Result>(_ body: () throws -> Result) rethrows -> Result {
    deferrals.add(1, ordering: .relaxed)
    defer { deferrals.subtract(1, ordering: .relaxed) }
    return try body()
  }
}
