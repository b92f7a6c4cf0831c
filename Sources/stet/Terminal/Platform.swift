#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// What differs between Linux and macOS.
enum Platform {
  #if canImport(Darwin)
    static let utf8Locale: String = "UTF-8"
    static var blankSpawnActions: posix_spawn_file_actions_t? { nil }
    static var blankSpawnAttributes: posix_spawnattr_t? { nil }
    static var blankThread: pthread_t? { nil }
  #else
    static let utf8Locale: String = "C.UTF-8"
    static var blankSpawnActions: posix_spawn_file_actions_t { posix_spawn_file_actions_t() }
    static var blankSpawnAttributes: posix_spawnattr_t { posix_spawnattr_t() }
    static var blankThread: pthread_t { pthread_t() }
  #endif

  static func action(calling handler: sig_t?) -> sigaction {
    var action = sigaction()
    #if canImport(Darwin)
      action.__sigaction_u.__sa_handler = handler
    #else
      action.__sigaction_handler.sa_handler = handler
    #endif
    return action
  }
}
