import StetDrafts

#if canImport(Darwin)
  import Darwin

  private let addressSpaceResource: Int32 = RLIMIT_AS
#else
  import Glibc

  private let addressSpaceResource: Int32 = Int32(RLIMIT_AS.rawValue)
#endif

/// Swift cannot survive an allocation that fails, so what is too large is refused before it is tried.
package enum Memory {
  /// The machine's memory, or the process's own limit if that is lower.
  private static let available: Int = {
    var limit = rlimit()
    let own = getrlimit(addressSpaceResource, &limit) == 0 ? Int(clamping: limit.rlim_cur) : .max
    return min(own, max(sysconf(Int32(_SC_PHYS_PAGES)), 1 << 16) * sysconf(Int32(_SC_PAGESIZE)))
  }()

  /// For one row of the file. It is copied several times on its way to a draft or to the screen.
  package static let rowBytes: Int = max(available / 24, 4 * Limits.fieldBytes)

  /// Refuses a command whose rows have grown to this size.
  package static func admit(_ bytes: Int) throws {
    guard bytes > available / 4 else { return }
    throw Refusal(.tooMuchMemory)
  }
}
