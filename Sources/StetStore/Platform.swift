// The module's only platform import.
#if canImport(Darwin)
  @_exported import Darwin

  extension stat {
    var modified: timespec { st_mtimespec }
  }
#else
  @_exported import Glibc

  extension stat {
    var modified: timespec { st_mtim }
  }
#endif
