#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// Names a file whatever its path, for as long as it exists. An inode's number is soon given again, so the
/// moment of the file's creation is part of it, where the system keeps that.
package enum FileIdentity {
  package static func of(_ path: String) -> String? {
    var status = stat()
    guard stat(path, &status) == 0 else { return nil }
    #if canImport(Darwin)
      return "\(status.st_ino) \(status.st_birthtimespec.tv_sec) \(status.st_birthtimespec.tv_nsec)"
    #else
      return "\(status.st_ino) \(birth(of: path))"
    #endif
  }

  #if !canImport(Darwin)
    private typealias Statx =
      @convention(c) (Int32, UnsafePointer<CChar>, Int32, UInt32, UnsafeMutableRawPointer?) -> Int32

    /// Swift's module for the C library leaves this call out.
    private static let statx: Statx? = dlsym(nil, "statx").map { unsafeBitCast($0, to: Statx.self) }
    /// `STATX_BTIME`, and where `struct statx` has that time.
    private static let birthFlag: UInt32 = 0x800
    private static let birthOffset: Int = 80

    private static func birth(of path: String) -> String {
      withUnsafeTemporaryAllocation(byteCount: 256, alignment: 8) { answer in
        guard statx?(AT_FDCWD, path, 0, birthFlag, answer.baseAddress) == 0,
          answer.load(as: UInt32.self) & birthFlag != 0
        else { return "" }
        let seconds = answer.load(fromByteOffset: birthOffset, as: Int64.self)
        return "\(seconds) \(answer.load(fromByteOffset: birthOffset + 8, as: UInt32.self))"
      }
    }
  #endif
}
