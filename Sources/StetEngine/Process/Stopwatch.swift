#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// Time since it was made. `ContinuousClock` would link the concurrency runtime, which slows every start.
package struct Stopwatch: Sendable {
  private let start: Double = Stopwatch.now

  package init() {}

  package var seconds: Double { Self.now - start }

  private static var now: Double {
    var time = timespec()
    clock_gettime(CLOCK_MONOTONIC, &time)
    return Double(time.tv_sec) + Double(time.tv_nsec) / 1e9
  }
}
