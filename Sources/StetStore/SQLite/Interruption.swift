import CSQLite
import Synchronization

/// Ctrl-C. A signal handler sets the flag; long loops, queries and waits for a lock obey it.
package enum Interruption {
  private static let flag: Atomic<Bool> = Atomic(false)

  package static var isRequested: Bool {
    get { flag.load(ordering: .relaxed) }
    set { flag.store(newValue, ordering: .relaxed) }
  }

  package static func check() throws {
    if isRequested { throw DatabaseError(code: SQLITE_INTERRUPT, message: "interrupted") }
  }
}
