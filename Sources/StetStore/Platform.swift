// The module's only platform import.
#if canImport(Darwin)
  @_exported import Darwin

  let addressSpaceResource: Int32 = RLIMIT_AS

  extension stat {
    var modified: timespec { st_mtimespec }
  }
#else
  @_exported import Glibc

  let addressSpaceResource: Int32 = Int32(RLIMIT_AS.rawValue)

  extension stat {
    var modified: timespec { st_mtim }
  }
#endif
