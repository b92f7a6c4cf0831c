import StetDrafts
import StetSQLite

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// A lock that says that a draft's shell is alive. The system drops it however the process ends.
final class DraftClaim {
  let token: Int64
  private let history: HistoryFile
  private let path: String
  private let descriptor: Int32

  /// Nil if another process holds it.
  init?(_ token: Int64, in history: HistoryFile) throws {
    guard let base = history.path else { return nil }
    let path = "\(base)-\(String(token, radix: 36)).lock"
    let descriptor = try history.create(path) ?? open(path, O_RDONLY | O_CLOEXEC)
    guard descriptor >= 0 else { return nil }
    guard flock(descriptor, LOCK_EX | LOCK_NB) == 0 else {
      close(descriptor)
      return nil
    }
    (self.token, self.history, self.path, self.descriptor) = (token, history, path, descriptor)
  }

  deinit {
    // A process that another thread is just starting has a copy of the descriptor, which would keep the lock.
    flock(descriptor, LOCK_UN)
    close(descriptor)
  }

  func remove() {
    unlink(path)
  }

  func discardDraft() throws {
    try history.writing(isDurable: true) { connection in
      try connection.run("DELETE FROM draft WHERE token = ?", [.integer(token)])
      try connection.run("DELETE FROM draft_event WHERE draft = ?", [.integer(token)])
    }
    remove()
  }
}
