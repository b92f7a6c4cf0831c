import Synchronization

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

  /// For commits and for cleaning up, which Ctrl-C must not cut short.
  package static func deferring<Result>(_ body: () throws -> Result) rethrows -> Result {
    deferrals.add(1, ordering: .relaxed)
    defer { deferrals.subtract(1, ordering: .relaxed) }
    return try body()
  }
}
