#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// Work on a thread of its own, which leaves every signal to the others.
final class BackgroundThread {
  private let body: () -> Void

  private init(_ body: @escaping () -> Void) {
    self.body = body
  }

  /// Returns false if the system has no thread to spare.
  static func start(_ body: @escaping () -> Void) -> Bool {
    // The new thread inherits this mask.
    var all = sigset_t()
    var usual = sigset_t()
    sigfillset(&all)
    pthread_sigmask(SIG_SETMASK, &all, &usual)
    defer { pthread_sigmask(SIG_SETMASK, &usual, nil) }

    let reference = Unmanaged.passRetained(BackgroundThread(body))
    let thread = UnsafeMutablePointer<pthread_t>.allocate(capacity: 1)
    defer { thread.deallocate() }
    let code = pthread_create(
      thread, nil,
      { argument in
        if let address: UnsafeMutableRawPointer = argument {
          Unmanaged<BackgroundThread>.fromOpaque(address).takeRetainedValue().body()
        }
        return nil
      }, reference.toOpaque())
    guard code == 0 else {
      reference.release()
      return false
    }
    pthread_detach(thread.pointee)
    return true
  }
}
