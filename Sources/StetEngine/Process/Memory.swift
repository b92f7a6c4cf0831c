import StetDrafts
import Synchronization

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

  /// What has been taken since the system was last asked.
  private static let unchecked: Atomic<Int> = Atomic(0)
  private static let bytesBetweenChecks: Int = 4 << 20
  /// What a draft or a list keeps for each row, beside its values.
  private static let overheadOfRow: Int = 128

  /// Call for each row that is kept. It refuses the command once a quarter of the memory is in use, since
  /// staging and saving those rows takes as much again, several times.
  package static func hold(_ record: Record?) throws {
    try hold(byteCount: (record?.bytes.count ?? 0) + overheadOfRow)
  }

  package static func hold(byteCount size: Int) throws {
    guard unchecked.add(size, ordering: .relaxed).newValue > bytesBetweenChecks else { return }
    unchecked.store(0, ordering: .relaxed)
    Heap.expectGrowth()
    guard bytesInUse > available / 4 else { return }
    returnFreedPages()
    if bytesInUse > available / 4 { throw Refusal(.tooMuchMemory) }
  }

  #if canImport(Darwin)
    private static var bytesInUse: Int { mstats().bytes_used }

    private static func returnFreedPages() {}
  #else
    /// The resident pages, less those of files.
    private static var bytesInUse: Int {
      let file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC)
      guard file >= 0 else { return 0 }
      defer { close(file) }
      var text = [UInt8](repeating: 32, count: 200)
      _ = read(file, &text, text.count)
      let pages = text.split(separator: 32).compactMap { Int(String(decoding: $0, as: UTF8.self)) }
      return pages.count > 2 ? (pages[1] - pages[2]) * sysconf(Int32(_SC_PAGESIZE)) : 0
    }

    /// What earlier commands have freed would count as in use. Swift's Glibc does not declare this function.
    private static func returnFreedPages() {
      typealias Trim = @convention(c) (_ keptBytes: Int) -> Int32
      _ = dlsym(nil, "malloc_trim").map { unsafeBitCast($0, to: Trim.self)(0) }
    }
  #endif
}
