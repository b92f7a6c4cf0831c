#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// What the last failed system call reported.
package var systemError: String { String(cString: strerror(errno)).lowercased() }
